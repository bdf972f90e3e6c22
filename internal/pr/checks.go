package pr

import "time"

// A Check is one attempt of a check run, or a commit status.
type Check struct {
	Name  string     `json:"name"`
	State CheckState `json:"state"`
	URL   string     `json:"url,omitempty"`
	// Description is a status's description, or a check run's title.
	Description string `json:"description,omitempty"`
	// Required is the forge's own word. The branch rules may require more.
	Required bool `json:"required,omitempty"`
	// Own marks the job that pullgate itself runs in.
	Own bool `json:"own,omitempty"`
	// Started is zero for an attempt that has not started.
	Started time.Time `json:"started,omitzero"`
	// Finished is zero for an attempt that has not finished, and for a status.
	Finished time.Time `json:"finished,omitzero"`

	// Status marks a commit status, which has a Creator and none of the fields after it.
	Status  bool  `json:"status,omitempty"`
	Creator Actor `json:"creator,omitzero"`

	ID      int64 `json:"id,omitempty"`
	App     App   `json:"app,omitzero"`
	SuiteID int64 `json:"suite_id,omitempty"`
	// SuiteState is the state of the whole suite, which for Actions is one run of a workflow.
	SuiteState CheckState `json:"suite_state,omitempty"`
	// Run is zero outside Actions, and where the token may not read Actions.
	Run WorkflowRun `json:"run,omitzero"`
}

// CheckState is a finished check's conclusion, or else its progress.
type CheckState string

// The states of check runs, check suites and commit statuses.
const (
	Success        CheckState = "SUCCESS"
	Neutral        CheckState = "NEUTRAL"
	Skipped        CheckState = "SKIPPED"
	Failure        CheckState = "FAILURE"
	Errored        CheckState = "ERROR"
	TimedOut       CheckState = "TIMED_OUT"
	Cancelled      CheckState = "CANCELLED"
	StartupFailure CheckState = "STARTUP_FAILURE"
	ActionRequired CheckState = "ACTION_REQUIRED"
	Stale          CheckState = "STALE"
	InProgress     CheckState = "IN_PROGRESS"
	Queued         CheckState = "QUEUED"
	Requested      CheckState = "REQUESTED"
	Waiting        CheckState = "WAITING"
	Pending        CheckState = "PENDING"
	Expected       CheckState = "EXPECTED"
)

// An App is the GitHub App behind a check run.
type App struct {
	ID   int64  `json:"id"`
	Slug string `json:"slug"`
}

// IsActions reports whether the app is GitHub Actions.
func (a App) IsActions() bool { return a.Slug == "github-actions" }

// A WorkflowRun is one run of an Actions workflow.
type WorkflowRun struct {
	ID         int64  `json:"id"`
	URL        string `json:"url,omitempty"`
	Event      string `json:"event"`
	Workflow   string `json:"workflow"`
	WorkflowID int64  `json:"workflow_id"`
}

// A Job is one job of a workflow's run.
type Job struct {
	Name string
	// Runner is empty where it is unknown.
	Runner   string
	Finished bool
}

// A Suite groups one app's check runs. It is the only trace of a workflow
// that has started no job.
type Suite struct {
	ID    int64       `json:"id"`
	App   App         `json:"app"`
	State CheckState  `json:"state"`
	Run   WorkflowRun `json:"run,omitzero"`
}

// An Alert is an open code-scanning alert.
type Alert struct {
	Tool     string `json:"tool"`
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	URL      string `json:"url"`
}

// The names under which pullgate publishes its own results.
const (
	ReadyName = "pullgate/ready"
	CheckName = "pullgate/check"
)
