package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/fake/contract/validate"
)

// route is one REST operation. Its template is spelled as in the contract.
type route struct {
	method, template string
	answer           func(*call) *Reply
}

func routes() []route {
	const (
		repo  = "/repos/{owner}/{repo}"
		issue = repo + "/issues/{issue_number}"
		pull  = repo + "/pulls/{pull_number}"
	)
	return []route{
		{http.MethodGet, "/user", (*call).getUser},
		{http.MethodGet, repo + "/collaborators/{username}/permission", (*call).getPermission},
		{http.MethodGet, repo + "/rules/branches/{branch}", (*call).listRules},
		{http.MethodGet, repo + "/rulesets", (*call).listRulesets},
		{http.MethodPost, repo + "/rulesets", (*call).createRuleset},
		{http.MethodDelete, repo + "/actions/runs/{run_id}", (*call).deleteNothing},
		{http.MethodDelete, repo + "/pulls/comments/{comment_id}", (*call).deleteNothing},
		{http.MethodGet, repo + "/code-scanning/alerts", (*call).listAlerts},
		{http.MethodGet, repo + "/contents/{path}", (*call).getContents},
		{http.MethodGet, repo + "/git/blobs/{file_sha}", (*call).getBlob},
		{http.MethodGet, repo + "/compare/{basehead}", (*call).getComparison},
		{http.MethodPost, repo + "/statuses/{sha}", (*call).createStatus},
		{http.MethodGet, repo + "/commits/{ref}/statuses", (*call).listStatuses},
		{http.MethodGet, repo + "/commits/{ref}/check-runs", (*call).listCheckRuns},
		{http.MethodPost, repo + "/check-runs", (*call).createCheckRun},
		{http.MethodPatch, repo + "/check-runs/{check_run_id}", (*call).editCheckRun},
		{http.MethodGet, repo + "/actions/runs/{run_id}/jobs", (*call).listJobs},
		{http.MethodGet, repo + "/actions/jobs/{job_id}/logs", (*call).getJobLog},
		{http.MethodPatch, repo + "/pulls/comments/{comment_id}", (*call).editInlineComment},
		{http.MethodPost, repo + "/labels", (*call).createLabel},
		{http.MethodGet, repo + "/labels/{name}", (*call).getLabel},
		{http.MethodDelete, repo + "/labels/{name}", (*call).deleteLabel},
		{http.MethodPost, repo + "/branches/{branch}/rename", (*call).renameBranch},
		{http.MethodGet, repo + "/issues/comments/{comment_id}", (*call).getComment},
		{http.MethodPatch, repo + "/issues/comments/{comment_id}", (*call).editComment},
		{http.MethodDelete, repo + "/issues/comments/{comment_id}", (*call).deleteComment},
		{http.MethodPost, repo + "/issues/comments/{comment_id}/reactions", (*call).react},
		{http.MethodPost, repo + "/pulls/comments/{comment_id}/reactions", (*call).react},
		{http.MethodPatch, issue, (*call).editIssue},
		{http.MethodGet, issue + "/comments", (*call).listComments},
		{http.MethodPost, issue + "/comments", (*call).createComment},
		{http.MethodGet, issue + "/labels", (*call).listLabels},
		{http.MethodPost, issue + "/labels", (*call).addLabels},
		{http.MethodPut, issue + "/labels", (*call).replaceLabels},
		{http.MethodDelete, issue + "/labels/{name}", (*call).removeLabel},
		{http.MethodGet, pull, (*call).getPull},
		{http.MethodPatch, pull, (*call).editPull},
		{http.MethodPut, pull + "/merge", (*call).mergePull},
		{http.MethodPut, pull + "/update-branch", (*call).updateBranch},
		{http.MethodPost, repo + "/actions/runs/{run_id}/rerun-failed-jobs", (*call).rerunFailedJobs},
		{http.MethodPut, repo + "/contents/{path}", (*call).putContents},
		{http.MethodPost, repo + "/pulls", (*call).createPull},
		{http.MethodGet, pull + "/comments", (*call).listInlineComments},
		{http.MethodPost, pull + "/comments/{comment_id}/replies", (*call).createReply},
		{http.MethodGet, repo + "/git/ref/{ref}", (*call).getRef},
		{http.MethodPost, createRefRoute, (*call).setRef},
		{http.MethodPatch, branchRefRoute, (*call).setRef},
		{http.MethodDelete, branchRefRoute, (*call).deleteBranch},
		{http.MethodGet, activityRoute, (*call).listActivity},
		{http.MethodGet, pull + "/files", (*call).listFiles},
		{http.MethodGet, pull + "/reviews", (*call).listReviews},
		{http.MethodPost, pull + "/reviews", (*call).createReview},
		{http.MethodPut, pull + "/reviews/{review_id}", (*call).editReview},
		{http.MethodPut, pull + "/reviews/{review_id}/dismissals", (*call).dismissReview},
		{http.MethodPost, pull + "/requested_reviewers", (*call).requestReviewers},
	}
}

// match reports whether the request is for this route, and if so gives it the
// values of the path's parameters.
func (r route) match(request *http.Request) bool {
	want := strings.Split(r.template, "/")
	limit := -1
	if slices.Contains([]string{"{path}", "{branch}", "{basehead}", "{ref}"}, want[len(want)-1]) {
		limit = len(want) // These may hold slashes.
	}
	got := strings.SplitN(trimLayout(request.URL.EscapedPath()), "/", limit)
	isParameter := func(segment string) bool { return strings.HasPrefix(segment, "{") }
	if request.Method != r.method || !slices.EqualFunc(want, got, func(want, got string) bool { return want == got || isParameter(want) }) {
		return false
	}
	for i, segment := range want {
		if isParameter(segment) {
			value, _ := url.PathUnescape(got[i]) // EscapedPath is always well formed.
			request.SetPathValue(strings.Trim(segment, "{}"), value)
		}
	}
	return true
}

// call is one REST request, with the things that its path names.
type call struct {
	pullView
	talk    conversation
	request *http.Request
	body    []byte
}

func (s *Server) answerREST(incoming *http.Request, request Request, token Token) (reply *Reply) {
	matched := find(routes(), func(route route) bool { return route.match(incoming) })
	if matched.answer == nil {
		s.t.Errorf("fake GitHub: %s %s is not modelled", request.Method, request.URL)
		return missing()
	}
	c := &call{request: incoming, body: []byte(request.Body)}
	if strings.HasSuffix(matched.template, "{issue_number}/labels") && strings.HasPrefix(request.Body, "[") {
		// The contract allows a bare list of labels in its prose, but not in its schema.
		c.body = []byte(`{"labels":` + request.Body + `}`)
	}
	c.view = &view{Server: s, token: token}
	s.access(request.IsWrite(), func() {
		switch {
		case !c.locate():
			reply = missing()
		case request.IsWrite() && token.ReadOnly:
			reply = c.refused()
		default:
			reply = matched.answer(c)
		}
	})
	if s.validates && !slices.Contains([]string{activityRoute, createRefRoute, branchRefRoute}, matched.template) {
		err := validate.GitHubREST(incoming.Context(), validate.RESTExchange{
			Template: matched.template, Request: incoming, RequestBody: c.body,
			Status: reply.Status, ContentType: reply.Header.Get("Content-Type"), ReplyBody: []byte(reply.Body),
		})
		if err != nil {
			s.t.Errorf("fake GitHub: %s %s breaks the published contract: %v", request.Method, request.URL, err)
		}
	}
	return reply
}

// locate finds the repository and the issue or pull request that the path names.
func (c *call) locate() (found bool) {
	value := c.request.PathValue
	if value("owner") == "" {
		return true
	}
	if c.repo = c.world.repo(value("owner") + "/" + value("repo")); c.repo == nil && strings.HasSuffix(c.request.URL.Path, "/activity") {
		c.repo = &c.world.Repo // A fork is not modelled apart from its pull requests.
	} else if c.repo == nil {
		return false
	}
	if value("issue_number")+value("pull_number") == "" {
		return true
	}
	c.talk, found = c.repo.conversation(c.number("issue_number") + c.number("pull_number"))
	c.pull = c.talk.pull
	return found && (c.pull != nil || value("pull_number") == "")
}

// number returns a parameter of the path, or zero.
func (c *call) number(name string) int {
	number, _ := strconv.Atoi(c.request.PathValue(name))
	return number
}

func (c *call) query(name string) string { return c.request.URL.Query().Get(name) }

// accepts reports whether the request asks for a media type such as "raw" or "diff".
func (c *call) accepts(format string) bool {
	return strings.Contains(c.request.Header.Get("Accept"), "."+format)
}

// decode reads the body, and returns a reply only if it cannot.
func (c *call) decode(into any) *Reply {
	if json.Unmarshal(c.body, into) != nil {
		return restError(http.StatusBadRequest, "Problems parsing JSON")
	}
	return nil
}

// list replies with the page of items that the request asks for.
func (c *call) list(items []object) *Reply { return c.listUnder("", items) }

// listUnder is list for the routes that put the page under a key, beside a count.
func (c *call) listUnder(key string, items []object) *Reply {
	size, _ := strconv.Atoi(c.query("per_page"))
	number, _ := strconv.Atoi(c.query("page"))
	size, number = min(cmp.Or(max(size, 0), 30), pageLimit), max(number, 1)
	start := min((number-1)*size, len(items))
	end := min(start+size, len(items))
	var body any = append([]object{}, items[start:end]...)
	if key != "" {
		body = object{"total_count": len(items), key: body}
	}
	reply := jsonReply(http.StatusOK, body)
	link := func(number int, relation string) string {
		query := c.request.URL.Query()
		query.Set("page", strconv.Itoa(number))
		return fmt.Sprintf(`<%s%s?%s>; rel="%s"`, c.URL, c.request.URL.EscapedPath(), query.Encode(), relation)
	}
	if end < len(items) {
		reply.Header.Set("Link", link(number+1, "next")+", "+link((len(items)+size-1)/size, "last"))
	}
	return reply
}

func (c *call) refused() *Reply { return restError(http.StatusForbidden, c.token.refusal()) }

func missing() *Reply { return restError(http.StatusNotFound, "Not Found") }

// invalid is the 422 whose errors are objects. Reviews give strings instead.
func invalid(resource, field, code, message string) *Reply {
	return restError(http.StatusUnprocessableEntity, "Validation Failed",
		object{"resource": resource, "field": field, "code": code, "message": message})
}

func textReply(format, text string) *Reply {
	return &Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/vnd.github." + format}}, Body: text}
}
