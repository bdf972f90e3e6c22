// Package plan describes writes as values.
//
// A job never writes. It returns a [Plan], which can be printed, put to the
// user, and applied. Plans are made from what is already there, so one made
// after a crash holds only the steps that are left, and each step is also safe
// to repeat. What a job has said is recognised by a hidden [Marker].
package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// A Plan is the writes for one pull request, in order. Its JSON is the list of its steps.
type Plan struct {
	Pull pr.IssueRef
	// Head, Base and State are what the plan was made for. It is not applied once they have changed.
	Head, Base string
	State      pr.State
	// Title, the count of Comments and the ids of Reviews show whether someone else has written since.
	Title    string
	Comments int
	Reviews  []int64
	Steps    []Step
	Rejudge  Rejudge
}

// A Rejudge reads and judges a pull request again while its plan is being applied. It gets the
// steps that are left, and returns those that the present facts call for. It is called before
// an irreversible step, and after the last step with none left. A nil Rejudge changes nothing.
type Rejudge func(ctx context.Context, left []Step) ([]Step, error)

// For returns a plan for a pull request as it was read.
func For(pull *pr.Snapshot, steps ...Step) Plan {
	comments, _ := pull.Comments.Get()
	made := Plan{Pull: pull.Ref(), Head: pull.Head.SHA, Base: pull.Base.Name, State: pull.State, Title: pull.Title, Comments: len(comments), Steps: steps}
	reviews, _ := pull.Reviews.Get()
	for _, review := range reviews {
		made.Reviews = append(made.Reviews, review.ID)
	}
	return made
}

// A Step is one write.
type Step interface {
	// Kind names the sort of write in JSON.
	Kind() string
	// String says what the step does, as an instruction: "close #7".
	String() string
	Effect() Effect
}

// MarshalJSON gives each step's own fields with its "kind" and "summary".
func (p Plan) MarshalJSON() ([]byte, error) {
	steps := make([]map[string]any, len(p.Steps))
	for i, step := range p.Steps {
		fields, err := json.Marshal(step)
		if err == nil {
			err = json.Unmarshal(fields, &steps[i])
		}
		if err != nil {
			return nil, err
		}
		steps[i]["kind"], steps[i]["summary"] = step.Kind(), step.String()
	}
	return json.Marshal(steps)
}

// A Speech is a step that says something to people.
type Speech interface {
	Step
	// Words returns what they will read.
	Words() string
}

// Text lists the steps, each with the words that it would post.
func (p Plan) Text(term render.Terminal) string {
	if len(p.Steps) == 0 {
		return term.Paint(render.Bold, "PLAN") + "\n  Nothing to write.\n"
	}
	var page strings.Builder
	page.WriteString(term.Paint(render.Bold, "PLAN") + "\n")
	for i, step := range p.Steps {
		page.WriteString(term.Hang(fmt.Sprintf("  %d. ", i+1), render.Line(step.String())))
		if speech, ok := step.(Speech); ok {
			// The entity that disarms a mention is invisible on the forge too.
			page.WriteString(term.Quote("     ", strings.ReplaceAll(speech.Words(), "&#8203;", "")))
		}
	}
	return page.String()
}
