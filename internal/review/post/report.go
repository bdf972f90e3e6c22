package post

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/render"
	"pullgate/internal/review/report"
	"pullgate/internal/review/walkthrough"
	"pullgate/internal/rules/ledger"
)

// How the bytes of a body are shared out. A report's findings come first, so
// that a cut can only take from what follows them.
const (
	// reportRoom and continuationRoom are for findings, as text and in the marker.
	reportRoom       = 24000
	continuationRoom = 60000
	filesRoom        = 14000
	criteriaRoom     = 4000
	fixedRoom        = 5000
	regradedRoom     = 2000
	mentionedRoom    = 2000
	outlineRoom      = 5000
	dismissedRoom    = 5000
	blockingRoom     = 1500
)

// maxContinuations keeps a review to ten comments, with its report, walkthrough, conclusion and escalation.
const maxContinuations = 6

// A draft is a report whose Markdown is not written yet.
type draft struct {
	writer report.Writer
	record ledger.Record
	// places holds the findings that are shown elsewhere, and own the rest.
	places map[string]report.Placement
	own    []finding.Finding
	notes  []string
	// blocking holds the ids of all findings that block.
	blocking []string
}

// report returns the steps that say what is new.
func (in *input) report(c conclusion) []plan.Step {
	var steps []plan.Step
	switch {
	case in.config.CommentStyle == policy.Summary:
		if in.hasUpdate(c) {
			steps = in.summary(c)
		}
		if in.sendsEvent(c) {
			steps = append(steps, in.eventReview(c))
		}
	case in.hasUpdate(c):
		steps = append(steps, in.review(c))
	}
	return steps
}

// sendsEvent reports whether the plan has a review in it.
func (in *input) sendsEvent(c conclusion) bool {
	if in.config.CommentStyle != policy.Summary {
		return in.hasUpdate(c)
	}
	return in.allowedEvent(c) != plan.CommentOnly && in.past.LastEvent().Outcome != c.outcome()
}

func (in *input) draft(c conclusion) draft {
	whole := in.config.CommentStyle == policy.Summary // It replaces the text that showed the earlier ones.
	result := *in.result
	result.Findings = slices.Clone(result.Findings)
	made := draft{record: in.record(c), places: map[string]report.Placement{}, own: in.changes.unposted, notes: in.notes(c)}
	if whole {
		made.own, made.record = nil, made.record.WithDismissed(in.dismissedWithoutThread(), dismissedRoom)
	} else {
		result.Documentation, result.Remarks, result.CI = in.changes.suggestions, in.changes.remarks, in.changes.causes
		if !in.reportHasWalkthrough() {
			result.Walkthrough = walkthrough.Walkthrough{}
		}
	}
	for i := range result.Findings {
		each := &result.Findings[i]
		if each.Severity.Blocking() {
			made.blocking = append(made.blocking, each.ID)
		}
		switch entry, posted := in.posted(each.ID); {
		case posted && (entry.Thread != nil || !whole):
			made.places[each.ID], each.URL = report.Before, entry.Finding.URL
		case !posted && each.Earlier:
			made.places[each.ID] = report.Elsewhere
		case whole:
			each.Earlier = false
			made.own = append(made.own, *each)
		}
	}
	made.writer = report.NewWriter(&result, in.config, in.pull.Dialect)
	return made
}

// dismissedWithoutThread returns the dismissed findings that only a report holds.
func (in *input) dismissedWithoutThread() (findings []finding.Finding) {
	for _, each := range in.result.Dismissed {
		if in.dismissed[each.ID].Thread == nil {
			findings = append(findings, each.Finding)
		}
	}
	return findings
}

func (in *input) notes(c conclusion) []string {
	var notes []string
	if in.allowedEvent(c) != c.event {
		notes = append(notes, report.NoteOwnPull)
	}
	for _, why := range []string{c.objection, c.notApproved} {
		if why != "" {
			notes = append(notes, "Not approved: "+strings.TrimSuffix(why, ".")+".")
		}
	}
	return notes
}

// record returns what the next review has to know of this one.
func (in *input) record(c conclusion) ledger.Record {
	record := ledger.Record{
		Serial: in.past.Last().Serial + 1, Head: c.head, Base: c.base, Complete: c.complete, Judged: c.judged, Outcome: c.outcome(),
		Fixed: ledger.PackWithin(in.changes.fixed, fixedRoom), Mentioned: ledger.PackWithin(in.changes.mentioned, mentionedRoom),
		Regraded: ledger.PackWithin(in.changes.regraded, regradedRoom),
	}
	record.Outline = packOutline(in.result.Outline)
	if !c.complete || !c.judged {
		return record
	}
	if criteria := slices.Clone(in.result.Criteria); len(criteria) > 0 {
		const evidenceBytes = 400
		for i := range criteria {
			criteria[i].Evidence = render.Shorten(criteria[i].Evidence, evidenceBytes)
		}
		encoded, _ := json.Marshal(criteria)
		if record.Criteria = ledger.Pack[json.RawMessage](encoded); len(record.Criteria) > criteriaRoom {
			record.Criteria = ""
			return record // Without the criteria, every file needs another look.
		}
	}
	found := map[string][]string{}
	for _, each := range in.result.Findings {
		found[each.Path] = append(found[each.Path], each.ID)
	}
	var files []ledger.File
	for _, path := range slices.Sorted(maps.Keys(in.result.Reviewed)) {
		files = append(files, ledger.File{Path: path, Digest: in.result.Reviewed[path], Findings: found[path]})
	}
	record.Files = ledger.PackWithin(files, filesRoom)
	return record
}

// review returns one review, with every plainer form of it that could be needed.
func (in *input) review(c conclusion) plan.Review {
	unanchored := in.draft(c)
	anchored, comments := in.anchored(unanchored)
	events := slices.Compact([]plan.Event{in.allowedEvent(c), plan.CommentOnly})
	var forms []plan.Form
	addForms := func(made draft, comments []plan.Inline, notes ...string) {
		for _, event := range events {
			if event != events[0] {
				notes = append(notes, report.NoteEventRefused)
			}
			form := made.form(event, notes...)
			form.Comments = comments
			forms = append(forms, form)
		}
	}
	addForms(anchored, comments)
	if len(comments) > 0 {
		addForms(unanchored, nil, report.NoteInlineRefused)
	}
	forms = append(forms, unanchored.form("", report.NoteReviewRefused))
	return plan.Review{On: in.pull.Ref(), Commit: c.head, Form: forms[0], Fallbacks: forms[1:]}
}

// anchored moves the most severe findings that lie in the diff to comments on their lines.
func (in *input) anchored(made draft) (draft, []plan.Inline) {
	files := make(map[string]diff.File, len(in.result.Change.Files))
	for _, file := range in.result.Change.Files {
		files[file.Path] = file
	}
	var comments []plan.Inline
	candidates := made.own
	made.own, made.places = nil, maps.Clone(made.places)
	for _, each := range candidates {
		inline, exact := anchor(each, files[each.Path])
		if inline.Line == 0 || len(comments) >= in.config.MaxInline {
			made.own = append(made.own, each)
			continue
		}
		inline.Body = plan.WithMarker(made.writer.Inline(each, exact), ledger.Record{}.WithFindings(each).Marker(ledger.FindingKey))
		comments, made.places[each.ID] = append(comments, inline), report.OnItsLine
	}
	return made, comments
}

func (made draft) form(event plan.Event, notes ...string) plan.Form {
	made.record.Event = event
	pages := made.pages(notes)
	form := plan.Form{Event: event, Body: plan.WithMarker(pages[0].words, pages[0].record.Marker(ledger.ReportKey))}
	for _, more := range pages[1:] {
		form.More = append(form.More, plan.WithMarker(more.words, more.record.Marker(ledger.MoreKey)))
	}
	return form
}

// A page is one body: its words, and the record of the findings in them.
type page struct {
	words  string
	record ledger.Record
}

// pages returns the report, and then its continuations. Findings that fit in none are only counted.
func (made draft) pages(notes []string) []page {
	groups, room := [][]finding.Finding{nil}, reportRoom-len(made.record.Outline)-len(made.record.Dismissed)
	places := maps.Clone(made.places)
	for i, each := range made.own {
		size := len(made.writer.Item(each)) + 1 + ledger.MarkerSize(each)
		if size > room && len(groups) > maxContinuations {
			made.record.Omitted = ledger.Omit(made.own[i:])
			for _, omitted := range made.own[i:] {
				places[omitted.ID] = report.Omitted
			}
			break
		} else if size > room {
			groups, room = append(groups, nil), continuationRoom
		}
		last := len(groups) - 1
		if groups[last], room = append(groups[last], each), room-size; last > 0 {
			places[each.ID] = report.Below
		}
	}
	var blocking []string
	for _, id := range made.blocking {
		if places[id] != report.Omitted && places[id] != report.Elsewhere {
			blocking = append(blocking, id)
		}
	}
	made.record.Blocking = ledger.PackWithin(blocking, blockingRoom)
	pages := []page{{made.writer.Summary(places, slices.Concat(made.notes, notes)), made.record.WithFindings(groups[0]...)}}
	for _, group := range groups[1:] {
		pages = append(pages, page{made.writer.Continuation(group), ledger.Record{Serial: made.record.Serial}.WithFindings(group...)})
	}
	return pages
}

// summary keeps one comment up to date, and as many continuations as it has ever needed.
func (in *input) summary(c conclusion) []plan.Step {
	made := in.draft(c)
	pages := made.pages(nil)
	comments, _ := in.pull.Comments.Get()
	steps := in.identity.Upsert(in.pull.Ref(), comments, pages[0].record.Marker(ledger.ReportKey), pages[0].words)
	for i, step := range steps {
		switch step := step.(type) {
		case plan.Comment:
			step.Announce = true
			steps[i] = step
		case plan.Edit:
			step.Announce = true
			steps[i] = step
		}
	}
	for number := 1; ; number++ {
		key := ledger.MoreKey + "-" + strconv.Itoa(number)
		next := page{words: made.writer.Continuation(nil)}
		if number < len(pages) {
			next = pages[number]
		} else if _, exists := in.identity.Latest(comments, ledger.Job, hasKey(key)); !exists {
			return steps
		}
		steps = append(steps, in.identity.Upsert(in.pull.Ref(), comments, next.record.Marker(key), next.words)...)
	}
}

// eventReview carries the event that a summary, being a comment, cannot.
func (in *input) eventReview(c conclusion) plan.Review {
	writer := report.NewWriter(in.result, in.config, in.pull.Dialect)
	form := func(event plan.Event, notes ...string) plan.Form {
		record := ledger.Record{Serial: in.past.Last().Serial + 1, Head: c.head, Event: event, Outcome: c.outcome()}
		return plan.Form{Event: event, Body: plan.WithMarker(writer.Opening(notes), record.Marker(ledger.EventKey))}
	}
	return plan.Review{
		On: in.pull.Ref(), Commit: c.head, Form: form(c.event),
		Fallbacks: []plan.Form{form(plan.CommentOnly, report.NoteEventRefused), form("", report.NoteReviewRefused)},
	}
}

func hasKey(key string) func(plan.Marker) bool {
	return func(marker plan.Marker) bool { return marker.Key == key }
}
