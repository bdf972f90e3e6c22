package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

func decodeStack(pull *reading, answer *answer, fault error) string {
	if pull.StackBase = answer.Stack.BaseRefName; !serverLacks(fault) {
		pull.stackErr = fault
	}
	return ""
}

// readStackRules replaces the rules of a stacked pull request's own base with those of the stack's base.
func (c *Client) readStackRules(ctx context.Context, pull *reading) {
	if pull.stackErr != nil && !pull.BaseIsLongLived() {
		rules, err := pull.Protection.Get()
		pull.Protection = pr.Partial(rules, cmp.Or(err, fmt.Errorf("it may be in a stack: %w", pull.stackErr)))
	}
	if pull.RulesBranch() == pull.Base.Name {
		return
	}
	sections := definitions()[string(forge.Rulesets)].text + " " + definitions()[string(forge.Protection)].text
	document := "query StackRules($owner: String!, $name: String!, $branch: String!, $after: String) { repository(owner: $owner, name: $name) { " +
		strings.ReplaceAll(sections, "baseRef", "ref(qualifiedName: $branch)") + " } }"
	variables := repoVariables(pull.Repo)
	variables["branch"], pull.Rulesets = "refs/heads/"+pull.StackBase, pr.Fact[pr.BranchRules]{}
	for {
		var data struct{ Repository answer }
		problems, err := c.post(ctx, retryRead, document, variables, &data)
		faultIn := func(section string) error {
			if at := slices.IndexFunc(problems, func(problem *graphError) bool {
				return problem.under([]string{section}) && !problem.under(handlers()[forge.Protection].optional) || problem.pathless()
			}); at >= 0 {
				return problems[at]
			}
			return err
		}
		decodeProtection(pull, &data.Repository, faultIn("protection"))
		next := decodeRulesets(pull, &data.Repository, faultIn("rulesets"))
		if next == variables["after"] {
			pull.Rulesets = pr.Unknown[pr.BranchRules](errSamePage)
		}
		if next == "" || next == variables["after"] {
			return
		}
		variables["after"] = next
	}
}
