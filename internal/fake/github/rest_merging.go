package github

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"pullgate/internal/fake/graphql"
)

// The routes that the cut of GitHub's contract leaves out. They follow GitHub's documentation.
const (
	activityRoute  = "/repos/{owner}/{repo}/activity"
	branchRefRoute = "/repos/{owner}/{repo}/git/refs/heads/{branch}"
)

// mergePull lets an administrator merge past the rules, as GitHub does without being asked.
func (c *call) mergePull() *Reply {
	var input struct {
		SHA    string
		Method string `json:"merge_method"`
	}
	problem, pull := c.decode(&input), c.pull
	_, state := c.repo.mergeability(pull)
	refuse := func(message string) *Reply { return restError(http.StatusMethodNotAllowed, message) }
	switch bypasses := c.token.permission(c.repo) == "ADMIN"; {
	case !c.mayWrite():
		return c.refused()
	case problem != nil:
		return problem
	case input.SHA != "" && input.SHA != pull.HeadOID:
		return restError(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case pull.State != stateOpen, pull.Draft, state == "DIRTY":
		return refuse("Pull Request is not mergeable")
	case !slices.Contains(c.repo.MergeMethods, strings.ToUpper(cmp.Or(input.Method, "merge"))):
		return refuse("That merge method is not allowed on this repository.")
	case !bypasses && (state == "BLOCKED" || state == "BEHIND" || c.repo.demands(pull.Base).MergeQueue):
		return refuse("Repository rule violations found")
	}
	pull.State, pull.MergedWith = "MERGED", cmp.Or(input.Method, "merge")
	c.touch()
	// The base's files stay as they are. Only its movement is modelled.
	for _, other := range c.repo.Pulls {
		if other.State == stateOpen && other.Base == pull.Base {
			other.BehindBy++
		}
	}
	return jsonReply(http.StatusOK, object{"sha": pull.HeadOID, "merged": true, "message": "Pull Request successfully merged"})
}

// updateBranch makes a new head that has no checks yet.
func (c *call) updateBranch() *Reply {
	var input struct {
		Head string `json:"expected_head_sha"`
	}
	switch problem, pull := c.decode(&input), c.pull; {
	case !c.mayWrite():
		return c.refused()
	case problem != nil:
		return problem
	case input.Head != "" && input.Head != pull.HeadOID:
		return restError(http.StatusUnprocessableEntity, "expected head sha didn't match current head ref.")
	case len(pull.Conflicts) > 0:
		return restError(http.StatusUnprocessableEntity, "merge conflict between base and head")
	}
	pull := c.pull
	for i := range pull.Checks {
		pull.Checks[i].Commit = cmp.Or(pull.Checks[i].Commit, pull.HeadOID)
	}
	pull.Commits, pull.BehindBy, pull.Pusher = append(pull.Commits, "Merge branch '"+pull.Base+"'"), 0, c.token.Login
	c.touch()
	return jsonReply(http.StatusAccepted, object{"message": "Updating pull request branch.", "url": c.api("/pulls/%d", pull.Number)})
}

func (c *call) rerunFailedJobs() *Reply {
	if !c.mayWrite() || c.token.NoActions {
		return c.refused()
	}
	for _, pull := range c.repo.Pulls {
		for i, check := range pull.Checks {
			if check.Run == c.number("run_id") && reduce(check.Conclusion) == "FAILURE" {
				pull.Checks[i].Status, pull.Checks[i].Conclusion = "QUEUED", ""
				return jsonReply(http.StatusCreated, object{})
			}
		}
	}
	return restError(http.StatusForbidden, "This workflow run has no failed jobs")
}

// deleteBranch closes the pull requests into the branch, as GitHub does.
func (c *call) deleteBranch() *Reply {
	if !c.mayWrite() {
		return c.refused()
	}
	name := c.request.PathValue("branch")
	for _, pull := range c.repo.Pulls {
		if pull.State == stateOpen && (pull.Base == name || pull.Head == name && pull.Fork == "") {
			pull.State = "CLOSED"
		}
	}
	c.repo.Deleted = append(c.repo.Deleted, name)
	return &Reply{Status: http.StatusNoContent, Header: http.Header{}}
}

// listActivity also answers for the forks that hold pull requests' branches.
func (c *call) listActivity() *Reply {
	var activity []object
	for _, pull := range c.repo.Pulls {
		if "refs/heads/"+pull.Head == c.query("ref") && cmp.Or(pull.Fork, c.repo.owner()) == c.request.PathValue("owner") {
			for _, push := range slices.Backward(pull.state.pushes) {
				activity = append(activity, object{"after": push.head, "timestamp": push.at, "activity_type": "push", "actor": object{"login": push.by}})
			}
		}
	}
	return c.list(activity)
}

// notePushes records each head that is new, as pushed now by the pull request's Pusher.
func (s *Server) notePushes() {
	for _, pull := range s.world.Pulls {
		switch pushes := pull.state.pushes; {
		case len(pushes) == 0:
			pull.state.pushes = []push{{pull.HeadOID, pull.Author, pull.CreatedAt}}
		case pushes[len(pushes)-1].head != pull.HeadOID:
			pull.state.pushes = append(pull.state.pushes, push{pull.HeadOID, cmp.Or(pull.Pusher, pull.Author), s.now()})
		}
		pull.Pusher = ""
	}
}

func (v *view) enqueue(given args) any {
	input := given.Input("input")
	typeName, repo, number := v.parseID(input.String("pullRequestId"))
	if typeName != "PullRequest" {
		return notFound("a node with the global id of '%s'", input.String("pullRequestId"))
	}
	pull := find(repo.Pulls, func(pull *Pull) bool { return pull.Number == number })
	switch _, state := repo.mergeability(pull); {
	case !v.in(repo).mayWrite():
		return v.forbidden()
	case input.String("expectedHeadOid") != pull.HeadOID, !repo.demands(pull.Base).MergeQueue, state == "BLOCKED", state == "DIRTY":
		return graphql.Error{Type: "UNPROCESSABLE", Message: "Pull request is not mergeable"}
	}
	pull.QueuePosition = 1 + len(filter(repo.Pulls, func(other *Pull) bool { return other.QueuePosition > 0 }))
	return object{"mergeQueueEntry": object{"position": pull.QueuePosition}}
}
