package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
)

// requireCheck adds a ruleset that has the check's name. Rulesets add up, so no other rule changes.
func (c *Client) requireCheck(ctx context.Context, step plan.RequireCheck) (forge.Receipt, error) {
	exists := func() (bool, error) {
		// A repository can have 75 rulesets, so one page holds them all.
		options := &rest.RepositoryListRulesetsOptions{IncludesParents: new(false), ListOptions: rest.ListOptions{PerPage: 100}}
		rulesets, _, err := c.rest.Repositories.GetAllRulesets(ctx, step.Repo.Owner, step.Repo.Name, options)
		at := slices.IndexFunc(rulesets, func(ruleset *rest.RepositoryRuleset) bool { return ruleset.Name == step.Name })
		if at >= 0 && rulesets[at].Enforcement != rest.RulesetEnforcementActive {
			return false, fmt.Errorf("the ruleset %s exists, but is not active: turn it on in the repository's settings", step.Name)
		}
		return at >= 0, plain(err)
	}
	if found, err := exists(); err != nil {
		return forge.Receipt{}, err
	} else if found {
		return forge.Receipt{Skipped: "its ruleset exists"}, nil
	}
	type object = map[string]any
	check := object{"context": step.Name}
	if step.AppID != 0 {
		check["integration_id"] = step.AppID
	}
	ruleset := object{
		"name": step.Name, "target": "branch", "enforcement": "active",
		"conditions": object{"ref_name": object{"include": []string{"~DEFAULT_BRANCH"}, "exclude": []string{}}},
		"rules": []object{{
			"type":       "required_status_checks",
			"parameters": object{"required_status_checks": []object{check}, "strict_required_status_checks_policy": false},
		}},
	}
	return forge.Receipt{}, c.write(ctx, func() error {
		_, err := call(ctx, c.rest, http.MethodPost, fmt.Sprintf("repos/%s/rulesets", step.Repo), ruleset, nil)
		return err
	}, exists)
}
