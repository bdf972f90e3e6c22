package github

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

func TestAStackIsUnderTheRulesOfItsBase(t *testing.T) {
	world := fake.With(&fake.Pull{Base: "carts", StackBase: "main"})
	world.Protection.Ruleset = &fake.Rules{Approvals: 2, Other: append(slices.Repeat([]string{"DELETION"}, 100), "CODE_SCANNING")}
	world.Protection.Classic = &fake.Rules{CodeOwners: true}
	rules, err := newRig(t, world, fake.TokenWrite).pull().Rules()
	if err != nil || rules.Approvals != 2 || !rules.CodeOwners || !rules.Has(pr.RuleCodeScanning) {
		t.Errorf("got %+v, %v", rules, err)
	}
}

func TestAStackThatCannotBeReadLeavesTheRulesUnknown(t *testing.T) {
	for _, test := range []struct {
		base    string
		faults  fake.Faults
		unknown []forge.Part
	}{
		{"carts", fake.Faults{Broken: []string{"PullRequest.stack"}}, []forge.Part{forge.Protection}},
		{"carts", fake.Faults{Missing: []string{"PullRequest.stack"}}, nil},
		{"main", fake.Faults{Broken: []string{"PullRequest.stack"}}, nil},
	} {
		world := fake.With(&fake.Pull{Base: test.base})
		world.Faults = test.faults
		wantUnknown(t, newRig(t, world, fake.TokenWrite).pull(), test.unknown...)
	}
}

func TestTheFreePlanHasNoRulesets(t *testing.T) {
	for message, unknown := range map[string][]forge.Part{
		"Upgrade to GitHub Pro or make this repository public to enable this feature.": nil,
		"Resource not accessible by integration":                                       {forge.Rulesets},
	} {
		world := worldOf(1)
		world.Faults.Forbidden = []string{"Ref.rules"}
		r := newRig(t, world, fake.TokenWrite)
		r.server.Before(func(request fake.Request) *fake.Reply {
			if strings.Contains(request.Path, "/rules/branches/") {
				return &fake.Reply{Status: http.StatusForbidden, Body: `{"message":"` + message + `"}`}
			}
			return nil
		})
		wantUnknown(t, r.pull(), unknown...)
	}
}
