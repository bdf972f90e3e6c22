package bots

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pullgate/internal/fake/contract"
	"pullgate/internal/pr"
)

type sample struct {
	Tool, Login, Marker, Path, Body string
	Reply                           bool `json:"is_reply"`
}

func samples(t *testing.T) []sample {
	t.Helper()
	data, err := os.ReadFile(contract.Path(t, "data/bot-comments/comments.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	for row := range bytes.Lines(data) {
		var next sample
		if err := json.Unmarshal(row, &next); err != nil {
			t.Fatal(err)
		}
		all = append(all, next)
	}
	return all
}

func TestRealMarkersGiveTheirGrade(t *testing.T) {
	marked := 0
	for row, each := range samples(t) {
		if each.Marker == "" {
			continue
		}
		marked++
		doc := read(each.Body)
		if got := gradeOf(pr.Comment{}, doc); got.String() != strings.ToLower(each.Marker) || doc.headline() == "" {
			t.Errorf("row %d (%s): got %q headed %q, want %q", row+1, each.Tool, got, doc.headline(), each.Marker)
		}
	}
	if marked == 0 {
		t.Error("no comment is marked")
	}
	t.Logf("%d marked comments", marked)
}

func TestRealUnmarkedCommentsRaiseNoFalseAlarm(t *testing.T) {
	known := builtIn()
	for row, each := range samples(t) {
		if each.Marker != "" || each.Reply {
			continue
		}
		author := pr.Actor{Login: pr.ParseActor(each.Login).Login, Bot: true}
		if _, ok := AuthorOf(pr.Comment{Author: author}, known); !ok {
			author = acme
		}
		pull := snapshot(comment(author, each.Body, 1))
		if each.Path != "" {
			pull = snapshot(thread(author, each.Body))
		}
		report := Reports(pull, nil, known)[0]
		blocks := report.GateFailed != nil || len(report.Open) > 0 && report.Open[0].Blocking
		if want := strings.Contains(each.Body, "**Must Fix:**"); blocks != want {
			t.Errorf("row %d (%s): got %s", row+1, each.Tool, describe([]Report{report}))
		}
		if want := strings.Contains(each.Body, "Rate limit exceeded") || strings.Contains(each.Body, "usage limits"); (report.Idle != "") != want {
			t.Errorf("row %d (%s): idle is %q", row+1, each.Tool, report.Idle)
		}
	}
}

func TestRealReviewsShowAReview(t *testing.T) {
	known, reviews := builtIn(), 0
	for row, each := range samples(t) {
		author := pr.Actor{Login: pr.ParseActor(each.Login).Login, Bot: true}
		if name, ok := AuthorOf(pr.Comment{Author: author}, known); ok && each.Path == "" {
			present := gather(snapshot(comment(author, each.Body, 1)), nil, known)[name]
			if present.isUnclear() {
				t.Errorf("row %d (%s) is neither a review, an aside nor a notice: %.80q", row+1, each.Tool, each.Body)
			}
			reviews += len(present.reviews())
		}
	}
	t.Logf("%d reviews", reviews)
}
