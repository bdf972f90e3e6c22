package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// A wireRule is one rule of a ruleset. REST spells the same names in snake case.
type wireRule struct {
	Type       pr.RuleType
	Parameters struct {
		RequiredStatusChecks []struct {
			Context       string
			IntegrationID int64
		}
		RequiredApprovingReviewCount   int
		RequireCodeOwnerReview         bool
		RequireLastPushApproval        bool
		RequiredReviewThreadResolution bool
		AllowedMergeMethods            []pr.MergeMethod
	}
}

type restRule struct {
	Type       pr.RuleType
	Parameters struct {
		RequiredStatusChecks []struct {
			Context       string
			IntegrationID int64 `json:"integration_id"`
		} `json:"required_status_checks"`
		RequiredApprovingReviewCount   int              `json:"required_approving_review_count"`
		RequireCodeOwnerReview         bool             `json:"require_code_owner_review"`
		RequireLastPushApproval        bool             `json:"require_last_push_approval"`
		RequiredReviewThreadResolution bool             `json:"required_review_thread_resolution"`
		AllowedMergeMethods            []pr.MergeMethod `json:"allowed_merge_methods"`
	}
}

func (r *wireRule) rules() pr.BranchRules {
	parameters := r.Parameters
	rules := pr.BranchRules{
		Approvals: parameters.RequiredApprovingReviewCount, CodeOwners: parameters.RequireCodeOwnerReview,
		LastPushApproval: parameters.RequireLastPushApproval, ResolveThreads: parameters.RequiredReviewThreadResolution,
	}
	for _, check := range parameters.RequiredStatusChecks {
		rules.Checks = append(rules.Checks, pr.RequiredCheck{Name: check.Context, AppID: max(check.IntegrationID, 0)})
	}
	for _, method := range []pr.MergeMethod{pr.Squash, pr.MergeCommit, pr.Rebase} {
		allows := func(allowed pr.MergeMethod) bool { return strings.EqualFold(string(allowed), string(method)) }
		if len(parameters.AllowedMergeMethods) > 0 && !slices.ContainsFunc(parameters.AllowedMergeMethods, allows) {
			rules.BannedMethods = append(rules.BannedMethods, method)
		}
	}
	switch kind := pr.RuleType(strings.ToUpper(string(r.Type))); kind {
	case "PULL_REQUEST", "REQUIRED_STATUS_CHECKS": // Described in full above.
	case "CREATION", "DELETION", "NON_FAST_FORWARD": // No merge can break these.
	case "REQUIRED_REVIEW_THREAD_RESOLUTION":
		rules.ResolveThreads = true
	default:
		rules.Others = []pr.RuleType{kind}
	}
	return rules
}

func decodeRulesets(pull *reading, answer *answer, fault error) string {
	rules, earlier := pull.Rulesets.Get()
	if pull.Rulesets.IsZero() {
		earlier = nil
	}
	var page pr.Fact[[]pr.BranchRules]
	next := extend(&page, answer.Rulesets.Rules, fault, func(rule *wireRule) (pr.BranchRules, bool) { return rule.rules(), true })
	found, err := page.Get()
	for _, more := range found {
		rules = rules.And(more)
	}
	pull.Rulesets, pull.lacksRulesets = pr.Partial(rules, cmp.Or(earlier, err)), serverLacks(fault)
	return next
}

// completeRulesets asks REST for the rules that GraphQL failed to give, as it
// has done for rule types newer than its schema. Answers are kept by branch.
func (c *Client) completeRulesets(ctx context.Context, pull *reading, byBranch map[string]pr.Fact[pr.BranchRules]) {
	if _, err := pull.Rulesets.Get(); err == nil || pull.Rulesets.IsZero() {
		return
	}
	branch := pull.RulesBranch()
	if _, asked := byBranch[branch]; !asked {
		rules, err := c.restRules(ctx, pull.Repo, branch)
		if pull.lacksRulesets && forge.HasStatus(err, http.StatusNotFound) {
			err = nil // Neither API knows of rulesets, so this server has none.
		} else if forge.HasStatus(err, http.StatusForbidden) && needsUpgrade(err) {
			err = nil
		}
		byBranch[branch] = pr.Partial(rules, err)
	}
	if rules, err := byBranch[branch].Get(); err == nil {
		pull.Rulesets = pr.Known(rules)
	}
}

// needsUpgrade reports whether a refusal says that the repository's plan has no such rules.
// That is so for a private repository on the free plan.
func needsUpgrade(err error) bool {
	return err != nil && strings.Contains(strings.ToLower(err.Error()), "upgrade to github")
}

// restRules decodes the rules itself, because go-github drops unfamiliar ones.
func (c *Client) restRules(ctx context.Context, repo pr.Repo, branch string) (pr.BranchRules, error) {
	var rules pr.BranchRules
	for page := 1; page != 0; {
		path := fmt.Sprintf("repos/%s/rules/branches/%s?per_page=100&page=%d", repo, url.PathEscape(branch), page)
		var found []restRule
		response, err := call(ctx, c.rest, http.MethodGet, path, nil, &found)
		if err != nil {
			return rules, err
		}
		for _, rule := range found {
			rules = rules.And((*wireRule)(&rule).rules())
		}
		page = response.NextPage
	}
	return rules, nil
}

// wireProtection is classic branch protection, in its reduced and its full form.
// The reduced one shows zeros to a viewer who may bypass it, so both are read.
type wireProtection struct {
	RefUpdateRule struct {
		RequiredStatusCheckContexts    []string
		RequiredApprovingReviewCount   int
		RequiresCodeOwnerReviews       bool
		RequiresConversationResolution bool
		RequiresLinearHistory          bool
		RequiresSignatures             bool
	}
	BranchProtectionRule struct {
		RequiresStatusChecks bool
		RequiredStatusChecks []struct {
			Context string
			App     struct{ DatabaseID int64 }
		}
		RequiresApprovingReviews       bool
		RequiredApprovingReviewCount   int
		RequiresCodeOwnerReviews       bool
		RequireLastPushApproval        bool
		RequiresConversationResolution bool
		RequiresLinearHistory          bool
		RequiresCommitSignatures       bool
	}
}

func decodeProtection(pull *reading, answer *answer, fault error) string {
	switch {
	case needsUpgrade(fault):
		pull.Protection = pr.Known(pr.BranchRules{})
	case answer.Protection == nil:
		pull.Protection = pr.Unknown[pr.BranchRules](cmp.Or(fault, errNoValue))
	default:
		pull.Protection = pr.Partial(answer.Protection.rules(), fault)
	}
	return ""
}

func (p *wireProtection) rules() pr.BranchRules {
	reduced, full := p.RefUpdateRule, p.BranchProtectionRule
	rules := pr.BranchRules{
		Approvals:      reduced.RequiredApprovingReviewCount,
		CodeOwners:     reduced.RequiresCodeOwnerReviews,
		ResolveThreads: reduced.RequiresConversationResolution || full.RequiresConversationResolution,
	}
	if full.RequiresApprovingReviews {
		rules = rules.And(pr.BranchRules{Approvals: full.RequiredApprovingReviewCount, CodeOwners: full.RequiresCodeOwnerReviews, LastPushApproval: full.RequireLastPushApproval})
	}
	if full.RequiresStatusChecks {
		for _, check := range full.RequiredStatusChecks {
			rules.Checks = append(rules.Checks, pr.RequiredCheck{Name: check.Context, AppID: check.App.DatabaseID})
		}
	}
	for _, name := range reduced.RequiredStatusCheckContexts {
		if name != "" && !slices.ContainsFunc(rules.Checks, func(check pr.RequiredCheck) bool { return check.Name == name }) {
			rules.Checks = append(rules.Checks, pr.RequiredCheck{Name: name})
		}
	}
	if reduced.RequiresLinearHistory || full.RequiresLinearHistory {
		rules.Others = append(rules.Others, pr.RuleLinearHistory)
	}
	if reduced.RequiresSignatures || full.RequiresCommitSignatures {
		rules.Others = append(rules.Others, pr.RuleSignatures)
	}
	return rules
}
