package plan

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// Comment adds a comment to a pull request or an issue. Its body ends with a marker.
type Comment struct {
	On   pr.IssueRef `json:"on"`
	Body string      `json:"body"`
	// Announce tells the user where it was posted.
	Announce bool `json:"-"`
	// OnePer is the account that keeps only one comment with this marker's job and key, if any does.
	OnePer pr.Actor `json:"-"`
}

// Delete removes one of our own comments, which a race between two runs has doubled.
type Delete struct {
	On pr.IssueRef `json:"on"`
	ID int64       `json:"id"`
}

// Edit replaces the body of one of our own comments.
type Edit struct {
	On   pr.IssueRef `json:"on"`
	ID   int64       `json:"id"`
	Body string      `json:"body"`
	// Announce tells the user where it was posted.
	Announce bool `json:"-"`
}

// Label adds and removes labels in one write. Labels that the repository lacks are created.
type Label struct {
	On     pr.IssueRef `json:"on"`
	Add    []string    `json:"add"`
	Remove []string    `json:"remove"`
	// Unwanted are removed too, should someone have added them since the plan was made.
	Unwanted []string `json:"-"`
	// Colors gives the colour of a label that has to be created.
	Colors map[string]string `json:"-"`
	// Claim makes the step fail if someone else has added the label meanwhile.
	Claim bool `json:"-"`
	// Passing says that the label reports a pass. Other tools may merge on seeing it, which cannot be undone.
	Passing bool `json:"-"`
}

// Retitle sets a pull request's title.
type Retitle struct {
	On    pr.IssueRef `json:"on"`
	Title string      `json:"title"`
}

// EditIssue replaces an issue's description. It is skipped if the token may not,
// or if the description is no longer the one that was read.
type EditIssue struct {
	On   pr.IssueRef `json:"on"`
	Body string      `json:"body"`
	Was  string      `json:"-"`
	// Purpose says what the edit does, as in "tick 2 acceptance criteria".
	Purpose string `json:"-"`
}

// Close closes a pull request.
type Close struct {
	On pr.IssueRef `json:"on"`
}

// Status reports a result on a commit: as a check run of an App, or else as a commit status.
type Status struct {
	Repo        pr.Repo       `json:"repo"`
	Commit      string        `json:"commit"`
	Name        string        `json:"name"`
	State       pr.CheckState `json:"state"`
	Description string        `json:"description"`
	URL         string        `json:"url"`

	// App is the slug of the App whose check run it is. Only a check run has the fields after it.
	App    string `json:"app,omitempty"`
	Report string `json:"report,omitempty"`
	// ID is the check run to update, or zero for a new one.
	ID int64 `json:"id,omitempty"`
}

// Equal reports whether another result is the same one, wherever it links to.
func (s Status) Equal(other Status) bool {
	return s.State == other.State && s.Description == other.Description && s.Report == other.Report
}

// File creates a file under the checkout's root. It never replaces one.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (Comment) Kind() string   { return "comment" }
func (Edit) Kind() string      { return "edit" }
func (Delete) Kind() string    { return "delete" }
func (Label) Kind() string     { return "label" }
func (Retitle) Kind() string   { return "retitle" }
func (EditIssue) Kind() string { return "edit-issue" }
func (Close) Kind() string     { return "close" }
func (Status) Kind() string    { return "status" }
func (File) Kind() string      { return "file" }

func (s Comment) String() string   { return "comment on " + s.On.String() }
func (s Edit) String() string      { return "update our comment on " + s.On.String() }
func (s Delete) String() string    { return "delete our duplicate comment on " + s.On.String() }
func (s Retitle) String() string   { return fmt.Sprintf("retitle %s as %q", s.On, s.Title) }
func (s EditIssue) String() string { return s.Purpose + " in " + s.On.String() }
func (s Close) String() string     { return "close " + s.On.String() }
func (s File) String() string      { return "write " + s.Path }

func (s Status) String() string {
	return fmt.Sprintf("set %s to %s on %s", s.Name, render.Constant(s.State), pr.Short(s.Commit))
}

func (s Label) String() string {
	var changes []string
	if len(s.Add) > 0 {
		changes = append(changes, "add "+strings.Join(s.Add, ", "))
	}
	if len(s.Remove) > 0 {
		changes = append(changes, "remove "+strings.Join(s.Remove, ", "))
	}
	return "label " + s.On.String() + ": " + strings.Join(changes, "; ")
}

func (s Comment) Words() string { return Visible(s.Body) }
func (s Edit) Words() string    { return Visible(s.Body) }
func (s Status) Words() string  { return s.Description }

// SameKey reports whether another body has this comment's job and key.
func (s Comment) SameKey(body string) bool {
	own, _ := MarkerIn(s.Body)
	other, marked := MarkerIn(body)
	return marked && other.Job == own.Job && other.Key == own.Key
}

// Relabel returns the step that makes a set of labels hold those to add and
// none of the others to remove, or no step if it already does.
func Relabel(on pr.IssueRef, have pr.Labels, add, remove []string, colors map[string]string) []Step {
	step := Label{On: on, Add: []string{}, Remove: []string{}, Colors: colors}
	for _, name := range add {
		if name != "" && !have.Has(name) && !pr.Labels(step.Add).Has(name) {
			step.Add = append(step.Add, name)
		}
	}
	step.Unwanted = slices.DeleteFunc(slices.Clone(remove), pr.Labels(add).Has)
	for _, name := range have {
		if pr.Labels(step.Unwanted).Has(name) {
			step.Remove = append(step.Remove, name)
		}
	}
	if len(step.Add)+len(step.Remove) == 0 {
		return nil
	}
	return []Step{step}
}
