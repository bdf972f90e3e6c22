package merge

import (
	"fmt"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// Schema is the version of a result's JSON.
const Schema = 1

// A Result is what became of one pull request. Its JSON is a stable format.
type Result struct {
	Schema int    `json:"schema"`
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	Title  string `json:"title"`
	URL    string `json:"url"`
	Head   string `json:"head"`
	Base   string `json:"base"`
	State  State  `json:"state"`
	Reason string `json:"reason"`
	// Plan holds the steps that were done, or in a dry run those that would come first.
	Plan plan.Plan `json:"plan"`
}

// Describe fills in what a snapshot says of the pull request.
func (r *Result) Describe(pull *pr.Snapshot) {
	r.Repo, r.Title, r.URL, r.Head, r.Base = pull.Repo.String(), pull.Title, pull.URL, pull.Head.SHA, pull.Base.Name
}

// Text returns the result for a terminal.
func (r *Result) Text(term render.Terminal) string { return Results{r}.Text(term) }

// Markdown returns the result as a table.
func (r *Result) Markdown() string { return Results{r}.Markdown() }

// Results are those of several pull requests, in the order of merging.
type Results []*Result

// Text returns a line for each pull request, with its reason below.
func (results Results) Text(term render.Terminal) (text string) {
	styles := map[State]render.Style{Merged: render.Good, Queued: render.Good, Ready: render.Good, Pending: render.Caution, Blocked: render.Bad, Failed: render.Bad}
	for _, r := range results {
		state := term.Paint(styles[r.State], fmt.Sprintf("%-8s", r.State))
		text += term.Hang(state+term.Link(fmt.Sprintf("#%d", r.Number), r.URL)+" ", render.Line(r.Title))
		text += term.Hang("        ", term.Paint(render.Faint, render.Line(r.Reason)))
	}
	return text
}

// Markdown returns the results as a table.
func (results Results) Markdown() string {
	var rows [][]render.Cell
	for _, r := range results {
		rows = append(rows, []render.Cell{{Text: fmt.Sprintf("#%d", r.Number), URL: r.URL}, {Text: string(r.State)}, {Text: r.Title}, {Text: r.Reason}})
	}
	return render.MarkdownTable([]string{"PR", "State", "Title", "Why"}, rows)
}
