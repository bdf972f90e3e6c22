package gitea

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// requireCheck adds a check to the rule that covers the default branch. Only one rule
// applies to a branch, so a new one is made only where there is none.
func (c *Client) requireCheck(ctx context.Context, step plan.RequireCheck) (forge.Receipt, error) {
	settings, err := get[struct {
		Default string `json:"default_branch"`
	}](ctx, c, repoPath(step.Repo, ""))
	if err != nil {
		return forge.Receipt{}, err
	}
	var base branch
	required := func() (bool, error) {
		base, err = c.readBranch(ctx, step.Repo, settings.Default)
		return slices.Contains(base.requiredChecks(), step.Name), err
	}
	if done, err := required(); err != nil {
		return forge.Receipt{}, err
	} else if done {
		return forge.Receipt{Skipped: "the branch's rule has it"}, nil
	}
	rule := object{"enable_status_check": true, "status_check_contexts": append(base.requiredChecks(), step.Name)}
	request := change{method: http.MethodPatch, path: repoPath(step.Repo, "/branch_protections/%s", url.PathEscape(base.RuleName)), body: rule}
	if !base.Protected {
		// By default a new rule would also forbid every push.
		rule["rule_name"], rule["enable_push"] = settings.Default, true
		request.method, request.path = http.MethodPost, repoPath(step.Repo, "/branch_protections")
	}
	return forge.Receipt{}, c.write(ctx, request, required)
}

// webhookEvents are those that the server needs, as a webhook's settings name them. Forgejo ignores those that it lacks.
func webhookEvents() []string {
	return []string{
		"push", "status", "workflow_run", "pull_request", "pull_request_label", "pull_request_comment",
		"pull_request_review", "pull_request_review_request", "pull_request_sync",
	}
}

// webhook makes a new webhook before it deletes the old one, because Gitea's API cannot change a secret.
func (c *Client) webhook(ctx context.Context, step plan.Webhook) error {
	type wireHook struct {
		ID     int64
		Config struct{ URL string }
	}
	existing := func() ([]wireHook, error) {
		hooks, err := route[wireHook](ctx, c, repoPath(step.Repo, "/hooks")).all()
		return slices.DeleteFunc(hooks, func(hook wireHook) bool { return hook.Config.URL != step.URL }), err
	}
	old, err := existing()
	if err != nil {
		return err
	}
	hook := object{"type": "gitea", "active": true, "events": webhookEvents(), "config": object{"url": step.URL, "content_type": "json", "secret": step.Secret}}
	if err := c.write(ctx, change{method: http.MethodPost, path: repoPath(step.Repo, "/hooks"), body: hook}, func() (bool, error) {
		now, err := existing()
		return len(now) > len(old), err
	}); err != nil {
		return err
	}
	for _, hook := range old {
		if _, err := c.call(ctx, http.MethodDelete, repoPath(step.Repo, "/hooks/%d", hook.ID), nil, nil); err != nil && !notFound(err) {
			return err
		}
	}
	return nil
}

// RefusedWrites implements [forge.Forge]. Each probe deletes something that does not exist. Gitea
// checks the token's scopes and the account's role first, and answers 403 if either falls short.
func (c *Client) RefusedWrites(ctx context.Context, repo pr.Repo, permissions []string) (map[string]error, error) {
	code, issues := repoPath(repo, "/contents/pullgate-probe-%s", rand.Text()), repoPath(repo, "/labels/0")
	settings, err := c.readRepo(ctx, repo)
	if err != nil {
		return nil, err
	}
	probe := func(path string) error {
		if role := settings.role(); role == pr.Read {
			return fmt.Errorf("its account's role in %s is read", repo)
		}
		_, answer := c.call(ctx, http.MethodDelete, path, object{"sha": "0"}, nil)
		if forge.HasStatus(answer, http.StatusForbidden) {
			return answer
		} else if !forge.HasStatus(answer, http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity) {
			err = errors.Join(err, answer)
		}
		return nil
	}
	codeRefusal, issueRefusal := probe(code), probe(issues)
	refused := map[string]error{}
	for _, name := range permissions {
		// A pull request's comments and labels are an issue's, and its reviews are the repository's.
		if name != "issues" && codeRefusal != nil {
			refused[name] = codeRefusal
		} else if (name == "issues" || name == "pull-requests") && issueRefusal != nil {
			refused[name] = issueRefusal
		}
	}
	return refused, err
}
