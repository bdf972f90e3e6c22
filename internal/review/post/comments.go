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

// summaryMarker is the data in an account's marker.
type summaryMarker struct {
	Serial  int    `json:"serial"`
	Outcome string `json:"outcome"`
}

// statusComments plans the conclusion, the escalation and the issue records. It omits those
// already posted for this head and outcome.
func (d *input) statusComments(v conclusion) ([]plan.Step, error) {
	var steps []plan.Step
	var failure error
	commentOnce := func(on pr.IssueRef, comments []pr.Comment, key, message string) []plan.Step {
		step, err := d.commentOnce(v, on, comments, key, message)
		failure = cmp.Or(failure, err)
		return step
	}
	comments, _ := d.pull.Comments.Get()
	if d.config.Conclusion {
		steps = commentOnce(d.pull.Ref(), comments, conclusionKey, "conclusion.md")
	}
	if v.escalated {
		// The request goes first: once the comment is there, nobody is asked again.
		if escalation := commentOnce(d.pull.Ref(), comments, escalationKey, "escalation.md"); len(escalation) > 0 {
			steps = slices.Concat(steps, d.requestHumanReview(), escalation)
		}
	}
	for _, issue := range d.ownIssues() {
		comments, err := issue.Comments.Get()
		if err != nil || !d.config.IssueRecord {
			continue
		}
		if record := commentOnce(issue.IssueRef, comments, recordKey+d.pull.Ref().String(), "record.md"); len(record) > 0 {
			created, err := d.createdRecord(issue.IssueRef, comments)
			steps, failure = slices.Concat(steps, created, record), cmp.Or(failure, err)
		}
	}
	return steps, failure
}

// commentOnce plans the comment with a key, unless the last comment with that key had the same
// outcome.
func (d *input) commentOnce(v conclusion, on pr.IssueRef, comments []pr.Comment, key, message string) ([]plan.Step, error) {
	var last summaryMarker
	for _, comment := range comments {
		if marker, ok := d.identity.Marker(comment, ledger.Job); ok && marker.Key == key {
			marker.ReadState(&last)
		}
	}
	counts := d.counts()
	next := summaryMarker{Serial: last.Serial + 1, Outcome: plan.Digest(v.outcome(), fmt.Sprint(counts, d.approves(v)))}
	if last.Outcome == next.Outcome {
		return nil, nil
	}
	text, err := messages.ReadFile("messages/" + message)
	body := func(event plan.Event) string {
		data := d.summaryData(v, event, on)
		data.Again = max(d.options.Round, last.Serial)
		words, fillErr := render.Fill(message, string(text), data)
		err = cmp.Or(err, fillErr)
		return plan.WithMarker(words, plan.Marker{Job: ledger.Job, Key: key}.WithState(next))
	}
	event := d.event(v)
	comment := plan.Comment{On: on, Body: body(event)}
	if event == plan.CommentOnly || !d.sendsEvent(v) {
		return []plan.Step{comment}, err
	}
	otherwise := body(plan.CommentOnly)
	return []plan.Step{plan.Conclusion{Comment: comment, Pull: d.pull.Ref(), Commit: v.head, Event: event, Otherwise: otherwise}}, err
}

// event returns the event that the plan sends or, if it is already there, the one that GitHub took.
func (d *input) event(v conclusion) plan.Event {
	switch {
	case d.sendsEvent(v), d.allowedEvent(v) == plan.CommentOnly:
		return d.allowedEvent(v)
	case d.config.CommentStyle == policy.Summary:
		return cmp.Or(d.past.LastEvent().Event, plan.CommentOnly)
	}
	return cmp.Or(d.past.Last().Event, plan.CommentOnly)
}

// approves is the conclusion's decision. It follows what was found, not the event.
func (d *input) approves(v conclusion) bool {
	return d.passes(v) && !v.ciFailed && v.objection == "" && !v.escalated
}

// counts returns the numbers of findings by rank.
func (d *input) counts() (counts [3]int) {
	for _, each := range d.result.Findings {
		counts[rank(each.Severity)]++
	}
	return counts
}

func (d *input) summaryData(v conclusion, event plan.Event, on pr.IssueRef) summaryData {
	data := summaryData{
		Number: d.pull.Number, Round: d.options.Round, Link: render.Link(fmt.Sprintf("PR #%d", d.pull.Number), d.pull.URL),
		Reviewer: render.Markdown(d.viewer.String()), Model: item(cmp.Or(d.result.Usage.Model, "none")),
		Commit: pr.Short(v.head), Date: d.options.Now.Format(time.DateOnly), Approved: d.approves(v), Event: event,
		Resolved: checklist(d.result.Fixed), Unresolved: checklist(d.result.Findings), Notes: d.summaryNotes(v, event), Metadata: d.metadata(v, event),
	}
	names := d.config.Severities
	for place, name := range []string{names.Critical, names.High, names.Minor} {
		var paths []string
		for _, each := range d.result.Findings {
			if rank(each.Severity) == place && each.Path != "" {
				paths = append(paths, item(each.Path))
			}
		}
		slices.Sort(paths)
		data.Tally = append(data.Tally, tally{Name: item(name), Count: d.counts()[place], Files: cmp.Or(render.List(slices.Compact(paths), 5), "—")})
	}
	for _, each := range d.result.Criteria {
		if each.Issue.Is(on) {
			data.Criteria = append(data.Criteria, criterion{ID: item(each.ID), Text: item(each.Text), Status: report.StatusName(each.Status)})
		}
	}
	return data
}

func (d *input) summaryNotes(v conclusion, event plan.Event) []string {
	var notes []string
	add := func(applies bool, note string) {
		if applies {
			notes = append(notes, item(report.NameForge(note, d.pull.Dialect)))
		}
	}
	add(!v.complete, "The review is INCOMPLETE: "+strings.Join(d.result.Gaps, "; "))
	add(v.complete && !v.judged, "No model judged the code.")
	add(len(v.failed) > 0, "Acceptance criteria not met: "+strings.Join(v.failed, ", ")+".")
	add(v.unassessed && v.judged && v.notApproved == "", "An acceptance criterion was not assessed.")
	add(v.ciFailed && v.notApproved == "", "CI has failed.")
	for _, note := range d.notes(v) {
		add(true, note)
	}
	add(event != d.allowedEvent(v), report.NoteEventRefused)
	if d.config.IssueRecord {
		_, err := d.pull.Issues.Get()
		for _, issue := range d.ownIssues() {
			_, unread := issue.Comments.Get()
			err = cmp.Or(err, unread)
		}
		add(err != nil, "A linked issue could not be read, so it has no record of this review.")
		add(err == nil && len(d.ownIssues()) == 0, "No issue of this repository is linked.")
	}
	return notes
}

// metadata is for other tools. JSON escapes ">", so nothing in it can end its comment.
func (d *input) metadata(v conclusion, event plan.Event) string {
	decision, counts := "rejected", d.counts()
	if d.approves(v) {
		decision = "approved"
	}
	encoded, _ := json.Marshal(map[string]any{
		"decision": decision, "model": render.Shorten(cmp.Or(d.result.Usage.Model, "none"), maxItemBytes), "pr": d.pull.Number, "repo": d.pull.Repo.String(),
		"findings":     map[string]int{"critical": counts[0], "medium": counts[1], "low": counts[2]},
		"review_event": event, "timestamp": d.options.Now.Format(time.RFC3339),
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
