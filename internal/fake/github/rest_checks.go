package github

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Statuses, check runs and Actions' jobs.

const summaryLimit = 65_535

// reportsOn returns the lists that hold what is reported on a commit: those of
// each pull request that has it, or else the repository's own.
func (r *Repo) reportsOn(commit *gitObject) (statuses []*[]Status, checks []*[]Check) {
	for _, pull := range r.Pulls {
		if slices.Contains(pull.state.commits, commit) {
			statuses, checks = append(statuses, &pull.Statuses), append(checks, &pull.Checks)
		}
	}
	if statuses == nil {
		return []*[]Status{&r.Statuses}, []*[]Check{&r.Checks}
	}
	return statuses, checks
}

func noCommit(oid string) *Reply {
	return restError(http.StatusUnprocessableEntity, "No commit found for SHA: "+oid)
}

func (c *call) createStatus() *Reply {
	var input struct {
		State, Context, Description string
		TargetURL                   string `json:"target_url"`
	}
	commit := c.repo.git.objects[c.request.PathValue("sha")]
	switch problem := c.decode(&input); {
	case !c.mayWrite():
		return c.refused()
	case problem != nil:
		return problem
	case commit == nil:
		return noCommit(c.request.PathValue("sha"))
	case !slices.Contains([]string{"error", "failure", "pending", "success"}, input.State):
		return invalid("Status", "state", "custom", "state is not included in the list")
	case utf8.RuneCountInString(input.Description) > descriptionLimit:
		return invalid("Status", "description", "custom", "description is too long (maximum is 140 characters)")
	case strings.ContainsFunc(input.Description, func(r rune) bool { return utf16.RuneLen(r) != 1 }):
		return invalid("Status", "description", "custom", "description doesn't accept 4-byte Unicode")
	}
	status := Status{
		Context: cmp.Or(input.Context, "default"), State: strings.ToUpper(input.State), Description: input.Description,
		URL: input.TargetURL, Creator: c.token.Login, Commit: commit.oid, CreatedAt: c.now(),
	}
	c.assignID(&status.ID)
	lists, _ := c.repo.reportsOn(commit)
	for _, list := range lists {
		*list = append(*list, status)
	}
	return jsonReply(http.StatusCreated, c.statusJSON(status))
}

func (c *call) listStatuses() *Reply {
	commit := c.repo.resolve(c.request.PathValue("ref"))
	if commit == nil {
		return missing()
	}
	lists, _ := c.repo.reportsOn(commit)
	statuses := filter(*lists[0], func(status Status) bool { return status.Commit == "" || status.Commit == commit.oid })
	slices.Reverse(statuses)
	return c.list(each(statuses, c.statusJSON))
}

func (c *call) statusJSON(status Status) object {
	return object{
		"id": status.ID, "node_id": nodeID("StatusContext", c.repo, status.ID), "url": c.api("/statuses/%s", status.Commit),
		"state": strings.ToLower(status.State), "context": status.Context, "description": orNull(status.Description), "target_url": orNull(status.URL),
		"creator": c.userJSON(status.Creator), "avatar_url": nil, "created_at": status.CreatedAt, "updated_at": status.CreatedAt,
	}
}

type checkRunInput struct {
	Name, Status, Conclusion string
	HeadSHA                  string `json:"head_sha"`
	Output                   struct{ Title, Summary string }
}

// readCheckRun returns a reply only if the write is refused.
func (c *call) readCheckRun(input *checkRunInput) *Reply {
	switch problem := c.decode(input); {
	case !c.token.isInstallation():
		return restError(http.StatusForbidden, "You must authenticate via a GitHub App.")
	case c.token.NoChecks:
		return c.refused()
	case problem != nil:
		return problem
	case len(input.Output.Summary) > summaryLimit:
		return invalid("CheckRun", "summary", "custom", "summary exceeds a maximum bytesize of 65535")
	}
	return nil
}

// applyTo leaves a completed run completed, whatever is asked, as GitHub does.
func (input checkRunInput) applyTo(check *Check) {
	check.Title, check.Summary = input.Output.Title, input.Output.Summary
	if input.Conclusion != "" {
		check.Status, check.Conclusion = completed, strings.ToUpper(input.Conclusion)
	} else if check.Status != completed {
		check.Status = cmp.Or(strings.ToUpper(input.Status), "QUEUED")
	}
}

func (c *call) createCheckRun() *Reply {
	var input checkRunInput
	if refusal := c.readCheckRun(&input); refusal != nil {
		return refusal
	}
	commit := c.repo.git.objects[input.HeadSHA]
	if commit == nil {
		return noCommit(input.HeadSHA)
	}
	return jsonReply(http.StatusCreated, c.checkRunJSON(c.addCheckRun(c.repo, commit, c.token, input)))
}

func (s *Server) addCheckRun(repo *Repo, commit *gitObject, token Token, input checkRunInput) Check {
	slug, _ := botName(token.Login)
	check := Check{Name: input.Name, App: slug, Commit: commit.oid, StartedAt: s.now()}
	input.applyTo(&check)
	s.assignID(&check.ID)
	_, lists := repo.reportsOn(commit)
	for _, list := range lists {
		*list = append(*list, check)
	}
	return check
}

func (c *call) editCheckRun() *Reply {
	var input checkRunInput
	if refusal := c.readCheckRun(&input); refusal != nil {
		return refusal
	}
	slug, _ := botName(c.token.Login)
	reply := missing()
	for _, checks := range append(each(c.repo.Pulls, func(pull *Pull) []Check { return pull.Checks }), c.repo.Checks) {
		at := slices.IndexFunc(checks, func(check Check) bool { return check.ID == c.number("check_run_id") })
		if at >= 0 && checks[at].App != slug {
			return c.refused()
		} else if at >= 0 {
			input.applyTo(&checks[at])
			reply = jsonReply(http.StatusOK, c.checkRunJSON(checks[at]))
		}
	}
	return reply
}

func (c *call) listCheckRuns() *Reply {
	commit := c.repo.resolve(c.request.PathValue("ref"))
	if c.token.NoChecks {
		return c.refused()
	} else if commit == nil {
		return noCommit(c.request.PathValue("ref"))
	}
	_, lists := c.repo.reportsOn(commit)
	checks := filter(*lists[0], func(check Check) bool {
		return cmp.Or(check.Commit, commit.oid) == commit.oid && cmp.Or(c.query("check_name"), check.Name) == check.Name
	})
	return c.listUnder("check_runs", each(checks, c.checkRunJSON))
}

// progressJSON holds the fields that a check run and a job have in common.
func (c *call) progressJSON(check Check) object {
	return object{
		"id": check.ID, "node_id": nodeID("CheckRun", c.repo, check.ID), "name": check.Name, "head_sha": check.Commit,
		"status": strings.ToLower(check.Status), "conclusion": orNull(strings.ToLower(check.Conclusion)),
		"url": c.api("/check-runs/%d", check.ID), "html_url": orNull(check.URL), "started_at": check.StartedAt, "completed_at": nil,
	}
}

func (c *call) checkRunJSON(check Check) object {
	fields := withValue(c.progressJSON(check), nil, "details_url external_id check_suite")
	fields["pull_requests"] = []object{}
	fields["output"] = object{
		"title": orNull(check.Title), "summary": orNull(check.Summary), "text": nil,
		"annotations_count": 0, "annotations_url": c.api("/check-runs/%d/annotations", check.ID),
	}
	fields["app"] = withLinks(object{
		"id": AppID(check.App), "node_id": "App " + check.App, "slug": check.App, "name": check.App, "owner": c.userJSON(c.repo.owner()),
		"description": nil, "created_at": commitDate(), "updated_at": commitDate(), "permissions": object{}, "events": []string{},
	}, webHost+"/apps/"+check.App, "external html")
	return fields
}

func (c *call) listJobs() *Reply {
	if c.token.NoActions {
		return c.refused()
	}
	run := c.number("run_id")
	checks := slices.Concat(slices.Concat(each(c.repo.Pulls, func(pull *Pull) []Check { return pull.Checks })...), c.repo.Checks)
	checks = lastOfEach(filter(checks, func(check Check) bool { return check.Run == run }), func(check Check) string { return check.Name })
	return c.listUnder("jobs", each(checks, func(check Check) object {
		fields := withValue(c.progressJSON(check), nil, "head_branch runner_id runner_group_id runner_group_name")
		fields["run_id"], fields["run_url"], fields["check_run_url"] = run, c.api("/actions/runs/%d", run), fields["url"]
		fields["workflow_name"], fields["runner_name"] = check.Workflow, orNull(check.Runner)
		fields["labels"], fields["created_at"] = []string{}, check.StartedAt
		return fields
	}))
}
