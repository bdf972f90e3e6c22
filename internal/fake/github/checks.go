package github

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"pullgate/internal/fake/graphql"
)

// rollup lists every attempt of every check, then the statuses. It is null when
// nothing has reported.
func (v pullView) rollup() any {
	checks, statuses := v.pull.currentChecks(), v.pull.currentStatuses()
	if len(checks)+len(statuses) == 0 {
		return nil
	}
	contexts := func(given args) any {
		found := graphql.Connection(given, slices.Concat(each(checks, v.checkRun), each(statuses, v.statusContext)), itself)
		if connection, ok := found.(object); ok {
			maps.Copy(connection, object{
				"checkRunCount": len(checks), "statusContextCount": len(statuses),
				"checkRunCountsByState":      countByState(each(checks, Check.runState)),
				"statusContextCountsByState": countByState(each(statuses, func(status Status) string { return status.State })),
			})
		}
		return found
	}
	return object{"state": rollupState(v.pull.results()), "contexts": contexts}
}

// runState is GraphQL's CheckRunState, which has no REQUESTED.
func (c Check) runState() string {
	if c.Status == "REQUESTED" {
		return pending
	}
	return cmp.Or(c.Conclusion, c.Status)
}

func countByState(states []string) []object {
	counts := map[string]int{}
	for _, state := range states {
		counts[state]++
	}
	return each(slices.Sorted(maps.Keys(counts)), func(state string) object { return object{"state": state, "count": counts[state]} })
}

func (v pullView) checkRun(check Check) any {
	if v.token.NoChecks {
		return v.forbidden()
	}
	var completedAt time.Time
	if check.Status == completed {
		completedAt = check.StartedAt.Add(time.Minute)
	}
	return object{
		"__typename": "CheckRun", "id": nodeID("CheckRun", v.repo, check.ID), "databaseId": check.ID,
		"name": check.Name, "status": check.Status, "conclusion": orNull(check.Conclusion),
		"title": orNull(check.Title), "summary": orNull(check.Summary), "url": check.URL, "detailsUrl": check.URL,
		"startedAt": check.StartedAt, "completedAt": completedAt, "isRequired": v.isRequired(check.Name, check.App),
		"checkSuite": func() any { return v.checkSuite(check.origin()) },
	}
}

func (v pullView) statusContext(status Status) any {
	creator, _ := botName(status.Creator)
	return object{
		"__typename": "StatusContext", "id": nodeID("StatusContext", v.repo, status.ID),
		"context": status.Context, "state": status.State, "description": orNull(status.Description), "targetUrl": orNull(status.URL),
		"createdAt": status.CreatedAt, "creator": actor(status.Creator), "isRequired": v.isRequired(status.Context, creator),
	}
}

// isRequired answers for the pull request that its argument names, so that a
// batch which mixes up its numbers gets the wrong answer here too.
func (v pullView) isRequired(name, appSlug string) func(args) any {
	return func(given args) any {
		_, _, number := v.parseID(given.String("pullRequestId"))
		pull := v.repo.Pull(cmp.Or(number, given.Int("pullRequestNumber")))
		if pull == nil {
			return graphql.Error{Type: "UNPROCESSABLE", Message: "A pull request ID or pull request number is required."}
		}
		return slices.ContainsFunc(v.repo.demands(pull.Base).Checks, func(required RequiredCheck) bool { return required.matches(name, appSlug) })
	}
}

// origin identifies the suite that a run belongs to. Having no status tells it
// from a suite that the world declares.
func (c Check) origin() Suite {
	return Suite{App: c.App, Workflow: c.Workflow, Event: c.Event, Run: c.Run}
}

func (v pullView) checkSuites(given args) any {
	if v.token.NoChecks {
		return v.forbidden()
	}
	withRuns := lastOfEach(each(v.pull.currentChecks(), Check.origin), itself)
	return graphql.Connection(given, append(withRuns, v.pull.Suites...), v.checkSuite)
}

func (v pullView) checkSuite(suite Suite) object {
	id := cmp.Or(suite.Run, numericID(fmt.Sprint(v.pull.HeadOID, suite)))
	runs := filter(v.pull.currentChecks(), func(check Check) bool { return check.origin() == suite })
	if len(runs) > 0 {
		suite.Status, suite.Conclusion = outcome(runs)
	}
	fields := object{
		"id": nodeID("CheckSuite", v.repo, id), "databaseId": id, "url": fmt.Sprintf("%s/checks?check_suite_id=%d", v.url(), id),
		"status": suite.Status, "conclusion": orNull(suite.Conclusion), "createdAt": v.pull.UpdatedAt,
		"app": app(suite.App), "checkRuns": page(runs, v.checkRun), "workflowRun": nil,
	}
	switch {
	case suite.Workflow == "":
	case v.token.NoActions:
		fields["workflowRun"] = v.forbidden()
	default:
		fields["workflowRun"] = object{
			"databaseId": id, "url": fmt.Sprintf("%s/actions/runs/%d", v.repo.url(), id), "event": suite.Event,
			"workflow": object{"databaseId": numericID(suite.Workflow), "name": suite.Workflow},
		}
	}
	return fields
}

// outcome sums up a suite by the newest attempt of each of its runs.
func outcome(runs []Check) (status, conclusion string) {
	conclusion = success
	for _, run := range lastOfEach(runs, func(run Check) string { return run.Name }) {
		switch reduce(run.Conclusion) {
		case pending:
			return "IN_PROGRESS", ""
		case "FAILURE":
			conclusion = run.Conclusion
		}
	}
	return completed, conclusion
}
