package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/policy"
)

// A Job is work that a workflow or the server does unasked.
type Job string

// The jobs.
const (
	Ready    Job = "ready"
	Check    Job = "check"
	Review   Job = "review"
	Triage   Job = "triage"
	Merge    Job = "merge"
	Commands Job = "commands"
)

// AllJobs lists the jobs in the order in which they are shown.
func AllJobs() []Job { return []Job{Ready, Check, Review, Triage, Merge, Commands} }

// Purpose says in a few words what a job does.
func (j Job) Purpose() string {
	return map[Job]string{
		Ready:    "say whether each pull request can merge",
		Check:    "check the project's requirements, such as a linked issue",
		Review:   "review the code of each push",
		Triage:   "check outside contributions, and route them to their owners",
		Merge:    "merge what has the label automerge and passes the gate",
		Commands: `obey comments such as "/pullgate review"`,
	}[j]
}

// ParseJobs reads names that commas or spaces separate. "all" is every job.
func ParseJobs(text string) ([]Job, error) {
	names := strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " "))
	for _, name := range names {
		if name == "fix" {
			return nil, errors.New("fix needs no setting up: it runs a pull request's code, so run `pullgate fix` on your own machine")
		} else if name != "all" && !slices.Contains(AllJobs(), Job(name)) {
			return nil, fmt.Errorf("%q is not a job: choose from %s, or all", name, joinJobs(AllJobs(), ", "))
		}
	}
	return jobsWhere(func(job Job) bool { return slices.Contains(names, "all") || slices.Contains(names, string(job)) }), nil
}

// ServerJobs returns the jobs that the server runs under a policy.
func ServerJobs(config *policy.Policy) []Job {
	on := map[Job]bool{Ready: true, Check: config.Serve.Check, Review: config.Serve.Review, Triage: config.Serve.Triage, Merge: config.Serve.Merge, Commands: true}
	return jobsWhere(func(job Job) bool { return on[job] })
}

func jobsWhere(wanted func(Job) bool) []Job {
	return slices.DeleteFunc(AllJobs(), func(job Job) bool { return !wanted(job) })
}

func joinJobs(jobs []Job, separator string) string {
	names := make([]string, len(jobs))
	for i, job := range jobs {
		names[i] = string(job)
	}
	return strings.Join(names, separator)
}
