package github

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"
)

// contentsLimit is the size above which the contents API needs the raw media type.
const contentsLimit = 1 << 20

func (c *call) getUser() *Reply {
	if c.token.isInstallation() {
		return c.refused()
	}
	fields := withValue(c.userJSON(c.token.Login), nil, "name bio blog company email hireable location")
	fields["user_view_type"] = "public"
	withValue(fields, 0, "followers following public_gists public_repos")
	return jsonReply(http.StatusOK, withValue(fields, commitDate(), "created_at updated_at"))
}

func (c *call) getPermission() *Reply {
	if !canWrite(c.token.permission(c.repo)) {
		return restError(http.StatusForbidden, "Must have push access to view collaborator permission.")
	}
	login := c.request.PathValue("username")
	role := strings.ToLower(c.repo.permission(login))
	legacy := cmp.Or(map[string]string{"maintain": "write", "triage": "read"}[role], role)
	return jsonReply(http.StatusOK, object{"permission": legacy, "role_name": role, "user": withValue(c.userJSON(login), role, "role_name")})
}

func (c *call) listRules() *Reply {
	ruleset := c.repo.protection(c.request.PathValue("branch")).Ruleset
	return c.list(each(ruleset.asRuleset(), func(rule object) object {
		fields := respell(rule)
		fields["ruleset_id"], fields["ruleset_source_type"], fields["ruleset_source"] = 1, "Repository", c.repo.Name
		return fields
	}))
}

// respell turns a rule of GraphQL's into REST's, which has the same fields in
// snake case, its enums in lower case, and no nulls.
func respell(fields object) object {
	converted := object{}
	for name, value := range fields {
		switch typed := value.(type) {
		case object:
			if value = nil; typed != nil {
				value = respell(typed)
			}
		case []object:
			value = each(typed, respell)
		case []string:
			value = each(typed, strings.ToLower)
		case string:
			if name == "type" {
				value = strings.ToLower(typed)
			}
		}
		if value != nil && name != "__typename" {
			converted[snakeCase(name)] = value
		}
	}
	return converted
}

func snakeCase(name string) string {
	var snake strings.Builder
	for _, letter := range name {
		if unicode.IsUpper(letter) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}

// listAlerts finds a pull request's alerts by its ref or its number. The default
// branch has none.
func (c *call) listAlerts() *Reply {
	switch {
	case !canWrite(c.token.permission(c.repo)):
		return c.refused()
	case c.repo.NoCodeScanning:
		return restError(http.StatusNotFound, "no analysis found")
	}
	var alerts []object
	for _, pull := range c.repo.Pulls {
		ref := fmt.Sprintf("refs/pull/%d/merge", pull.Number)
		if c.query("ref") != ref && c.query("pr") != fmt.Sprint(pull.Number) {
			continue
		}
		for _, alert := range pull.Alerts {
			if cmp.Or(c.query("state"), alert.State) == alert.State {
				alerts = append(alerts, c.alertJSON(alert, pull, ref))
			}
		}
	}
	return c.list(alerts)
}

func (c *call) alertJSON(alert Alert, pull *Pull, ref string) object {
	rule := object{"id": alert.Rule, "name": alert.Rule, "description": alert.Rule, "severity": alert.Severity}
	if slices.Contains([]string{"critical", "high", "medium", "low"}, alert.Severity) {
		rule["severity"], rule["security_severity_level"] = "warning", alert.Severity
	}
	url := c.api("/code-scanning/alerts/%d", alert.ID)
	return withValue(object{
		"number": alert.ID, "state": alert.State, "created_at": pull.UpdatedAt, "rule": rule, "tool": object{"name": alert.Tool},
		"url": url, "instances_url": url + "/instances", "html_url": fmt.Sprintf("%s/security/code-scanning/%d", c.repo.url(), alert.ID),
		"most_recent_instance": object{
			"ref": ref, "state": alert.State, "commit_sha": pull.HeadOID, "message": object{"text": alert.Message},
			"location": object{"path": alert.Path, "start_line": alert.Line, "end_line": alert.Line},
		},
	}, nil, "dismissed_by dismissed_at dismissed_reason")
}

func (c *call) getContents() *Reply {
	location := c.request.PathValue("path")
	found := c.repo.lookUp(cmp.Or(c.query("ref"), "HEAD") + ":" + location)
	switch {
	case found == nil:
		return missing()
	case found.kind == kindTree:
		return jsonReply(http.StatusOK, each(found.entries, func(entry treeEntry) object {
			return c.contentJSON(entry.object, path.Join(location, entry.name))
		}))
	case c.accepts("raw"):
		return textReply("raw", found.data)
	}
	fields := c.contentJSON(found, location)
	fields["encoding"], fields["content"] = "none", ""
	if len(found.data) <= contentsLimit {
		fields["encoding"], fields["content"] = "base64", base64.StdEncoding.EncodeToString([]byte(found.data))
	}
	return jsonReply(http.StatusOK, fields)
}

func (c *call) contentJSON(found *gitObject, location string) object {
	url := c.api("/git/%ss/%s", found.kind, found.oid)
	return withValue(object{
		"type": map[string]string{kindBlob: "file", kindTree: "dir"}[found.kind], "name": path.Base(location), "path": location,
		"sha": found.oid, "size": len(found.data), "url": url, "git_url": url, "_links": object{"self": url, "git": url, "html": nil},
	}, nil, "html_url download_url")
}

func (c *call) getBlob() *Reply {
	blob := c.repo.git.objects[c.request.PathValue("file_sha")]
	switch {
	case blob == nil || blob.kind != kindBlob:
		return missing()
	case c.accepts("raw"):
		return textReply("raw", blob.data)
	}
	return jsonReply(http.StatusOK, object{
		"sha": blob.oid, "node_id": nodeID(kindBlob, c.repo, blob.oid), "url": c.api("/git/blobs/%s", blob.oid),
		"size": len(blob.data), "encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(blob.data)),
	})
}

func (c *call) listComments() *Reply { return c.list(each(*c.talk.comments, c.commentJSON)) }

func (c *call) getComment() *Reply {
	for c.talk = range c.repo.conversations() {
		for _, comment := range *c.talk.comments {
			if comment.ID == c.number("comment_id") {
				return jsonReply(http.StatusOK, c.commentJSON(comment))
			}
		}
	}
	return missing()
}

func (c *call) listLabels() *Reply { return c.list(each(*c.talk.labels, c.labelJSON)) }

func (c *call) getLabel() *Reply {
	at := indexFold(c.repo.Labels, c.request.PathValue("name"))
	if at < 0 {
		return missing()
	}
	return jsonReply(http.StatusOK, c.labelJSON(c.repo.Labels[at]))
}

func (c *call) listReviews() *Reply { return c.list(each(c.visibleReviews(), c.reviewJSON)) }
