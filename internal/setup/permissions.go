package setup

import (
	"maps"
	"slices"

	"pullgate/internal/policy"
)

// The levels of a permission.
const (
	Read  = "read"
	Write = "write"
)

// Permissions holds levels by name, both as a GitHub workflow spells them.
type Permissions map[string]string

// A Need is one permission that a job uses.
type Need struct {
	Name, Level string
	// To says what it is for, such as "create labels".
	To string
	// Optional says that the job does the rest of its work without it.
	Optional bool
}

func (n Need) String() string { return n.Name + ": " + n.Level }

// Allow reports whether the permissions meet a need.
func (p Permissions) Allow(need Need) bool {
	return p[need.Name] == Write || p[need.Name] == need.Level
}

// Lines returns each permission as "name: level", in order.
func (p Permissions) Lines() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		lines = append(lines, Need{Name: name, Level: p[name]}.String())
	}
	return lines
}

// Circumstances are what a job's needs depend on.
type Circumstances struct {
	Policy *policy.Policy
	// App says that it runs as a GitHub App, which publishes check runs and gets webhooks.
	App bool
	// Unpublished says that ready and check do not report on the commit.
	Unpublished bool
}

// Needs is the table of permissions by job. The workflows, the App's manifest and doctor all follow it.
func (c Circumstances) Needs(job Job) []Need {
	when := func(applies bool, needs ...Need) []Need { return map[bool][]Need{true: needs}[applies] }
	var (
		basics  = []Need{{"contents", Read, "read the policy and the code", false}, {"pull-requests", Read, "read pull requests", false}}
		ci      = []Need{{"actions", Read, "read CI", false}, {"checks", Read, "read CI", false}, {"statuses", Read, "read CI", false}}
		issues  = []Need{{"issues", Read, "read linked issues", false}}
		post    = []Need{{"pull-requests", Write, "comment and label", false}}
		labels  = []Need{{"issues", Write, "create labels", true}}
		publish = when(!c.Unpublished, Need{map[bool]string{false: "statuses", true: "checks"}[c.App], Write, "publish the result", false})
		verdict = slices.Concat(basics, ci, when(c.Policy.Ready.Check, issues...),
			when(c.Policy.Ready.Security.CodeScanning, Need{"security-events", Read, "read code-scanning alerts", false}))
	)
	return map[Job][]Need{
		Ready: slices.Concat(verdict, publish, when(c.Policy.Nudge.After.Duration() > 0 && !c.Unpublished, Need{"pull-requests", Write, "post reminders", true}), when(c.App,
			Need{"issues", Read, "get the events of comments", false},
			Need{"metadata", Read, "list repositories", false}, Need{"merge-queues", Read, "pass a merge queue's commits", true}, Need{"members", Read, "name requested teams", true})),
		Check: slices.Concat(basics, ci, issues, post, publish,
			when(c.Policy.Check.Reports.Issue, Need{"issues", Write, "report on the linked issue", false})),
		Review: slices.Concat(basics, ci, issues, post, labels, []Need{{"contents", Write, "resolve threads", true}},
			when(c.Policy.Review.IssueRecord, Need{"issues", Write, "keep a record on the linked issue", false})),
		Triage: slices.Concat(basics, issues, post, labels),
		Merge:  slices.Concat(verdict, post, []Need{{"contents", Write, "merge and update branches", false}, {"actions", Write, "run a flaky check again", true}}),
		Commands: slices.Concat(verdict, publish, issues, labels,
			[]Need{{"pull-requests", Write, "answer comments", true}, {"contents", Write, "obey remember, dismiss and merge", true}}),
	}[job]
}

// Permissions returns the least that meets all needs of some jobs.
func (c Circumstances) Permissions(jobs ...Job) Permissions {
	all := Permissions{}
	for _, job := range jobs {
		for _, need := range c.Needs(job) {
			if !all.Allow(need) {
				all[need.Name] = need.Level
			}
		}
	}
	return all
}
