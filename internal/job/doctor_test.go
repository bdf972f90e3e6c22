package job_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	fake "pullgate/internal/fake/github"
	doctorjob "pullgate/internal/job/doctor"
	"pullgate/internal/ready"
	"pullgate/internal/setup"
)

func TestDoctorFailsOnWhatNoPullRequestShows(t *testing.T) {
	refusing := func(field string) fake.World {
		world := requiring(configured(fake.With(&fake.Pull{}), "shadow: false"), "deploy")
		world.Faults.Forbidden = []string{field}
		return world
	}
	for name, test := range map[string]struct {
		world fake.World
		want  []string
	}{
		"one odd pull request": {fake.With(&fake.Pull{}, &fake.Pull{State: "MERGED", Broken: []string{"baseRef"}}), nil},
		"checks":               {refusing("Commit.statusCheckRollup"), []string{"permissions"}},
		"suites":               {refusing("Commit.checkSuites"), []string{"permissions", "required-checks"}},
		"the comparison":       {refusing("Ref.compare"), []string{"permissions", "required-checks"}},
		"the policy":           {refusing("Repository.object"), []string{"configuration"}},
	} {
		t.Run(name, func(t *testing.T) {
			diagnosis, err := doctorjob.Run(t.Context(), gateOn(t, fake.TokenWrite, test.world).runner(), doctorjob.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var failed []string
			for _, each := range diagnosis.Checks {
				if each.Status == ready.Fail {
					failed = append(failed, each.ID)
				}
			}
			if !slices.Equal(failed, test.want) {
				t.Errorf("%q failed, want %q: %v", failed, test.want, diagnosis.Checks)
			}
		})
	}
}

func TestDoctorSaysWhichChecksAreRequired(t *testing.T) {
	for want, world := range map[string]fake.World{
		"no check is required":   fake.With(&fake.Pull{}),
		"reported lately: build": requiring(fake.With(&fake.Pull{}), "build"),
	} {
		diagnosis, err := doctorjob.Run(t.Context(), gateOn(t, fake.TokenWrite, world).runner(), doctorjob.Options{})
		if err != nil || !strings.Contains(fmt.Sprint(diagnosis.Checks), want) {
			t.Errorf("got %v, %v; want %q", diagnosis, err, want)
		}
	}
}

func TestDoctorNamesThePermissionsThatAnAppLacks(t *testing.T) {
	for token, want := range map[fake.Token][]string{
		{Login: "gate[bot]"}:                   nil,
		{Login: "gate[bot]", NoIssues: true}:   {"issues: write"},
		{Login: "gate[bot]", NoContents: true}: {"contents: write"},
	} {
		world := fake.With(&fake.Pull{})
		world.Tokens = map[string]fake.Token{fake.TokenApp: token}
		diagnosis, err := doctorjob.Run(t.Context(), gateOn(t, fake.TokenApp, world).runner(), doctorjob.Options{Jobs: setup.AllJobs()})
		if err != nil {
			t.Fatal(err)
		}
		named := slices.DeleteFunc([]string{"issues: write", "contents: write"}, func(permission string) bool {
			return !slices.ContainsFunc(diagnosis.Checks, func(item doctorjob.Item) bool { return strings.Contains(item.Summary, permission) })
		})
		if !slices.Equal(named, want) {
			t.Errorf("%+v lacks %q, want %q", token, named, want)
		}
	}
}
