package post

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review/report"
	"pullgate/internal/rules/ledger"
)

//go:embed messages/*.md
var messages embed.FS

const (
	conclusionKey = "conclusion"
	escalationKey = "escalation"
	recordKey     = "record:"

	maxItems     = 40
	maxItemBytes = 200
)

// summaryData fills the templates of the conclusion, the issue record and the escalation.
// Other tools read those comments, so they are always in English. Its texts are escaped
// Markdown.
type summaryData struct {
	Number, Again, Round                int
	Link, Reviewer, Model, Commit, Date string
	Approved                            bool
	Event                               plan.Event
	Tally                               []tally
	Criteria                            []criterion
	Resolved, Unresolved, Notes         []string
	Metadata                            string
}

type tally struct {
	Name, Files string
	Count       int
}

type criterion struct{ ID, Text, Status string }

// summaryMarker is the data in the marker of one of those comments.
type summaryMarker struct {
	Serial  int    `json:"serial"`
	Outcome string `json:"outcome"`
}

// statusComments plans the conclusion, the escalation and the issue records. It omits those
// already posted for this head and outcome.
func (in *input) statusComments(c conclusion) ([]plan.Step, error) {
	var steps []plan.Step
	var failure error
	commentOnce := func(on pr.IssueRef, comments []pr.Comment, key, message string) []plan.Step {
		step, err := in.commentOnce(c, on, comments, key, message)
		failure = cmp.Or(failure, err)
		return step
	}
	comments, _ := in.pull.Comments.Get()
	if in.config.Conclusion {
		steps = commentOnce(in.pull.Ref(), comments, conclusionKey, "conclusion.md")
	}
	if c.escalated {
		// The request goes first: once the comment is there, nobody is asked again.
		if escalation := commentOnce(in.pull.Ref(), comments, escalationKey, "escalation.md"); len(escalation) > 0 {
			steps = slices.Concat(steps, in.requestHumanReview(), escalation)
		}
	}
	for _, issue := range in.ownIssues() {
		comments, err := issue.Comments.Get()
		if err != nil || !in.config.IssueRecord {
			continue
		}
		if record := commentOnce(issue.IssueRef, comments, recordKey+in.pull.Ref().String(), "record.md"); len(record) > 0 {
			created, err := in.createdRecord(issue.IssueRef, comments)
			steps, failure = slices.Concat(steps, created, record), cmp.Or(failure, err)
		}
	}
	return steps, failure
}

// commentOnce plans the comment with a key, unless the last comment with that key had the same
// outcome.
func (in *input) commentOnce(c conclusion, on pr.IssueRef, comments []pr.Comment, key, message string) ([]plan.Step, error) {
	var last summaryMarker
	for _, comment := range comments {
		if marker, ok := in.identity.Marker(comment, ledger.Job); ok && marker.Key == key {
			marker.ReadState(&last)
		}
	}
	counts := in.counts()
	next := summaryMarker{Serial: last.Serial + 1, Outcome: plan.Digest(c.outcome(), fmt.Sprint(counts, in.approves(c)))}
	if last.Outcome == next.Outcome {
		return nil, nil
	}
	text, err := messages.ReadFile("messages/" + message)
	body := func(event plan.Event) string {
		data := in.summaryData(c, event, on)
		data.Again = max(in.options.Round, last.Serial)
		words, fillErr := render.Fill(message, string(text), data)
		err = cmp.Or(err, fillErr)
		return plan.WithMarker(words, plan.Marker{Job: ledger.Job, Key: key}.WithState(next))
	}
	event := in.event(c)
	comment := plan.Comment{On: on, Body: body(event)}
	if event == plan.CommentOnly || !in.sendsEvent(c) {
		return []plan.Step{comment}, err
	}
	otherwise := body(plan.CommentOnly)
	return []plan.Step{plan.Conclusion{Comment: comment, Pull: in.pull.Ref(), Commit: c.head, Event: event, Otherwise: otherwise}}, err
}

// event returns the event that the plan sends or, if it is already there, the one that the forge took.
func (in *input) event(c conclusion) plan.Event {
	switch {
	case in.sendsEvent(c), in.allowedEvent(c) == plan.CommentOnly:
		return in.allowedEvent(c)
	case in.config.CommentStyle == policy.Summary:
		return cmp.Or(in.past.LastEvent().Event, plan.CommentOnly)
	}
	return cmp.Or(in.past.Last().Event, plan.CommentOnly)
}

// approves is the conclusion's decision. It follows what was found, not the event.
func (in *input) approves(c conclusion) bool {
	return in.passes(c) && !c.ciFailed && c.objection == "" && !c.escalated
}

// counts returns the numbers of findings by rank.
func (in *input) counts() (counts [3]int) {
	for _, each := range in.result.Findings {
		counts[rank(each.Severity)]++
	}
	return counts
}

func (in *input) summaryData(c conclusion, event plan.Event, on pr.IssueRef) summaryData {
	data := summaryData{
		Number: in.pull.Number, Round: in.options.Round, Link: render.Link(fmt.Sprintf("PR #%d", in.pull.Number), in.pull.URL),
		Reviewer: render.Markdown(in.viewer.String()), Model: item(cmp.Or(in.result.Usage.Model, "none")),
		Commit: pr.Short(c.head), Date: in.options.Now.Format(time.DateOnly), Approved: in.approves(c), Event: event,
		Resolved: checklist(in.result.Fixed), Unresolved: checklist(in.result.Findings), Notes: in.summaryNotes(c, event), Metadata: in.metadata(c, event),
	}
	names := in.config.Severities
	for place, name := range []string{names.Critical, names.High, names.Minor} {
		var paths []string
		for _, each := range in.result.Findings {
			if rank(each.Severity) == place && each.Path != "" {
				paths = append(paths, item(each.Path))
			}
		}
		slices.Sort(paths)
		data.Tally = append(data.Tally, tally{Name: item(name), Count: in.counts()[place], Files: cmp.Or(render.List(slices.Compact(paths), 5), "—")})
	}
	for _, each := range in.result.Criteria {
		if each.Issue.Is(on) {
			data.Criteria = append(data.Criteria, criterion{ID: item(each.ID), Text: item(each.Text), Status: report.StatusName(each.Status)})
		}
	}
	return data
}

func (in *input) summaryNotes(c conclusion, event plan.Event) []string {
	var notes []string
	add := func(applies bool, note string) {
		if applies {
			notes = append(notes, item(report.NameForge(note, in.pull.Dialect)))
		}
	}
	add(!c.complete, "The review is INCOMPLETE: "+strings.Join(in.result.Gaps, "; "))
	add(c.complete && !c.judged, "No model judged the code.")
	add(len(c.failed) > 0, "Acceptance criteria not met: "+strings.Join(c.failed, ", ")+".")
	add(c.unassessed && c.judged && c.notApproved == "", "An acceptance criterion was not assessed.")
	add(c.ciFailed && c.notApproved == "", "CI has failed.")
	for _, note := range in.notes(c) {
		add(true, note)
	}
	add(event != in.allowedEvent(c), report.NoteEventRefused)
	if in.config.IssueRecord {
		_, err := in.pull.Issues.Get()
		for _, issue := range in.ownIssues() {
			_, unread := issue.Comments.Get()
			err = cmp.Or(err, unread)
		}
		add(err != nil, "A linked issue could not be read, so it has no record of this review.")
		add(err == nil && len(in.ownIssues()) == 0, "No issue of this repository is linked.")
	}
	return notes
}

// metadata is for other tools. JSON escapes ">", so nothing in it can end its comment.
func (in *input) metadata(c conclusion, event plan.Event) string {
	decision, counts := "rejected", in.counts()
	if in.approves(c) {
		decision = "approved"
	}
	encoded, _ := json.Marshal(map[string]any{
		"decision": decision, "model": render.Shorten(cmp.Or(in.result.Usage.Model, "none"), maxItemBytes), "pr": in.pull.Number, "repo": in.pull.Repo.String(),
		"findings":     map[string]int{"critical": counts[0], "medium": counts[1], "low": counts[2]},
		"review_event": event, "timestamp": in.options.Now.Format(time.RFC3339),
	})
	return string(encoded)
}

func checklist(findings []finding.Finding) []string {
	var items []string
	for _, each := range findings[:min(len(findings), maxItems)] {
		items = append(items, "**"+item(report.Location(each))+"** — "+render.Prose(render.Shorten(each.Claim, maxItemBytes)))
	}
	if left := len(findings) - maxItems; left > 0 {
		items = append(items, fmt.Sprintf("… %d more", left))
	}
	return items
}

func item(text string) string { return render.Markdown(render.Shorten(text, maxItemBytes)) }
