package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Rulesets, and the creation of an App from a manifest.

func (c *call) listRulesets() *Reply {
	var all []object
	for i, name := range c.repo.Rulesets {
		all = append(all, object{"id": i + 1, "name": name, "source": c.repo.Name, "enforcement": "active"})
	}
	return c.list(all)
}

// createRuleset models required checks on the default branch.
func (c *call) createRuleset() *Reply {
	var input struct {
		Name       string
		Conditions struct {
			Ref struct{ Include []string } `json:"ref_name"`
		}
		Rules []struct {
			Parameters struct {
				Checks []struct {
					Context string
					App     int `json:"integration_id"`
				} `json:"required_status_checks"`
			}
		}
	}
	switch problem := c.decode(&input); {
	case c.token.permission(c.repo) != "ADMIN":
		return c.refused()
	case problem != nil:
		return problem
	case slices.Contains(c.repo.Rulesets, input.Name):
		return invalid("Ruleset", "name", "custom", "Name must be unique")
	case !slices.Equal(input.Conditions.Ref.Include, []string{"~DEFAULT_BRANCH"}):
		c.t.Errorf("fake GitHub: a ruleset for %q is not modelled", input.Conditions.Ref.Include)
	}
	if c.repo.Protection.Ruleset == nil {
		c.repo.Protection.Ruleset = &Rules{}
	}
	for _, rule := range input.Rules {
		for _, check := range rule.Parameters.Checks {
			required := RequiredCheck{Name: check.Context, App: map[int]string{OwnAppID: "pullgate"}[check.App]}
			c.repo.Protection.Ruleset.Checks = append(c.repo.Protection.Ruleset.Checks, required)
		}
	}
	c.repo.Rulesets = append(c.repo.Rulesets, input.Name)
	return jsonReply(http.StatusCreated, object{"id": len(c.repo.Rulesets), "name": input.Name, "source": c.repo.Name, "enforcement": "active"})
}

// deleteNothing models the deletion of something that does not exist.
func (c *call) deleteNothing() *Reply {
	if !c.mayWrite() {
		return c.refused()
	}
	return missing()
}

// AppWebhookSecret is the secret of an App that was made from a manifest.
const AppWebhookSecret = "secret-from-the-manifest"

// eventPermissions names the permission without which an App cannot subscribe to an event.
func eventPermissions() map[string]string {
	return map[string]string{
		"check_run": "checks", "check_suite": "checks", "issue_comment": "issues", "merge_group": "merge_queues", "push": "contents", "status": "statuses", "workflow_run": "actions",
		"pull_request": "pull_requests", "pull_request_review": "pull_requests", "pull_request_review_comment": "pull_requests", "pull_request_review_thread": "pull_requests",
	}
}

// registerApp is the page that a browser posts a manifest to, with the person's confirmation.
func (c *call) registerApp(body string) *Reply {
	form, _ := url.ParseQuery(body) // What is malformed has no manifest.
	var manifest struct {
		URL         string
		Hook        struct{ URL string } `json:"hook_attributes"`
		Redirect    string               `json:"redirect_url"`
		Permissions map[string]string    `json:"default_permissions"`
		Events      []string             `json:"default_events"`
	}
	if json.Unmarshal([]byte(form.Get("manifest")), &manifest) != nil || manifest.URL == "" || manifest.Hook.URL == "" {
		return restError(http.StatusUnprocessableEntity, "Invalid GitHub App configuration")
	}
	for _, event := range manifest.Events {
		if manifest.Permissions[eventPermissions()[event]] == "" {
			return restError(http.StatusUnprocessableEntity, "Default events are not supported by permissions: "+event)
		}
	}
	app := &c.world.App
	app.Permissions, app.Events, app.WebhookURL, app.Code = manifest.Permissions, manifest.Events, manifest.Hook.URL, "one-time-code"
	back := manifest.Redirect + "?" + url.Values{"code": {app.Code}, "state": {c.query("state")}}.Encode()
	return &Reply{Status: http.StatusFound, Header: http.Header{"Location": {back}}}
}

func (c *call) convertManifest(path string) *Reply {
	if c.world.App.Code == "" || path != "/app-manifests/"+c.world.App.Code+"/conversions" {
		return missing()
	}
	c.world.App.Code = ""
	return jsonReply(http.StatusCreated, object{"id": OwnAppID, "slug": "pullgate", "html_url": c.URL + "/apps/pullgate", "pem": string(AppKey()), "webhook_secret": AppWebhookSecret})
}

func (c *call) getInstallation(path string) *Reply {
	app := c.world.App
	for _, installation := range app.Installations {
		if slices.ContainsFunc(installation.Repos, func(repo string) bool { return strings.EqualFold(path, fmt.Sprintf("/repos/%s/installation", repo)) }) {
			return jsonReply(http.StatusOK, object{"id": installation.ID, "permissions": app.Permissions, "events": app.Events})
		}
	}
	return missing()
}
