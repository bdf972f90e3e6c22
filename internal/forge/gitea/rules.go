package gitea

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gobwas/glob"

	"pullgate/internal/pr"
)

// A branch is a base branch with the rules that the token can read.
type branch struct {
	Commit       struct{ Timestamp time.Time }
	Protected    bool
	Approvals    int      `json:"required_approvals"`
	ChecksOn     bool     `json:"enable_status_check"`
	Checks       []string `json:"status_check_contexts"`
	UserCanMerge bool     `json:"user_can_merge"`
	RuleName     string   `json:"effective_branch_protection_name"`

	// rule is zero unless the token may administer the repository.
	rule protection
}

// protection is the part of a branch rule that only an administrator can read.
type protection struct {
	Name           string `json:"rule_name"`
	UpToDate       bool   `json:"block_on_outdated_branch"`
	NoRejections   bool   `json:"block_on_rejected_reviews"`
	NoRequests     bool   `json:"block_on_official_review_requests"`
	IgnoreStale    bool   `json:"ignore_stale_approvals"`
	Signatures     bool   `json:"require_signed_commits"`
	ProtectedFiles string `json:"protected_file_patterns"`
}

func (c *Client) readBranch(ctx context.Context, repo pr.Repo, name string) (found branch, err error) {
	var rules []protection
	err = together(
		into(&found, func() (branch, error) { return get[branch](ctx, c, repoPath(repo, "/branches/%s", escapePath(name))) }),
		into(&rules, func() ([]protection, error) {
			if settings, err := c.readRepo(ctx, repo); err != nil || !settings.Permissions.Admin {
				return nil, err
			}
			return get[[]protection](ctx, c, repoPath(repo, "/branch_protections"))
		}),
	)
	if notFound(err) {
		return found, fmt.Errorf("the branch %s no longer exists", name)
	}
	if at := slices.IndexFunc(rules, func(rule protection) bool { return rule.Name == found.RuleName }); at >= 0 && found.Protected {
		found.rule = rules[at]
	}
	return found, err
}

// requiredChecks returns the patterns of the checks that must pass. A rule that
// requires checks and names none requires all of them, and at least one.
func (b branch) requiredChecks() []string {
	switch {
	case !b.ChecksOn:
		return nil
	case len(b.Checks) == 0:
		return []string{"*"}
	}
	return b.Checks
}

// checksPass reports whether each required pattern matches a check, and all that it matches have passed.
func (b branch) checksPass(dialect pr.Dialect, checks []pr.Check) bool {
	for _, pattern := range b.requiredChecks() {
		matched := slices.DeleteFunc(slices.Clone(checks), func(check pr.Check) bool { return !dialect.MatchesCheck(pattern, check.Name) })
		if len(matched) == 0 || slices.ContainsFunc(matched, func(check pr.Check) bool {
			return check.State != pr.Success && check.State != pr.Skipped && check.State != pr.Neutral
		}) {
			return false
		}
	}
	return true
}

// awaitsReview reports whether the rules want more approvals, or an answer to a request.
func (b branch) awaitsReview(reviews reviewList) bool {
	counted := slices.DeleteFunc(slices.Clone(reviews), func(review wireReview) bool { return review.Stale && b.rule.IgnoreStale })
	return counted.count(approved) < b.Approvals || b.rule.NoRequests && reviews.count(requested) > 0
}

// protects reports whether the rule forbids changes to a file. In its patterns "*" stops at a dot as well as at a slash.
func (p protection) protects(path string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(p.ProtectedFiles), ";"), func(pattern string) bool {
		matcher, err := glob.Compile(strings.TrimSpace(pattern), '.', '/')
		return err == nil && matcher.Match(strings.ToLower(path))
	})
}

// rules returns the base branch's rules.
func (r *pullReader) rules() (pr.BranchRules, error) {
	base, err := r.branch()
	rules := pr.BranchRules{
		Approvals: base.Approvals,
		Checks:    mapped(base.requiredChecks(), func(pattern string) pr.RequiredCheck { return pr.RequiredCheck{Name: pattern} }),
	}
	if base.rule.Signatures {
		rules.Others = append(rules.Others, pr.RuleSignatures)
	}
	if r.excludesToken(base) {
		rules.Others = append(rules.Others, pr.RuleRestrictUpdates)
	}
	return rules, err
}

// excludesToken reports whether a rule lets only others merge, although the token's
// account may write. Gitea gives its Actions account no role in a pull request's reply.
func (r *pullReader) excludesToken(base branch) bool {
	pull, _ := r.pull()
	return base.Protected && !base.UserCanMerge && pull.Base.Repo.Permissions.Push
}

// decision sums up the reviews as GitHub does: it is empty if no rule asks for any and nobody objects.
func (r *pullReader) decision() (pr.ReviewDecision, error) {
	var reviews reviewList
	var base branch
	switch err := together(into(&reviews, r.reviews), into(&base, r.branch)); {
	case err != nil:
		return "", err
	case reviews.count(rejected) > 0:
		return pr.DecisionChangesRequested, nil
	case base.awaitsReview(reviews):
		return pr.DecisionReviewRequired, nil
	case base.Approvals > 0:
		return pr.DecisionApproved, nil
	}
	return "", nil
}
