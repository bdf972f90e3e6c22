package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/pr"
)

func TestSay(t *testing.T) {
	said := func(author, editor string, marker Marker, words string) pr.Comment {
		return pr.Comment{Author: pr.ParseActor(author), Editor: pr.ParseActor(editor), Body: WithMarker(words, marker)}
	}
	const action = "github-actions[bot]"
	own := Marker{Job: "check"}
	for name, test := range map[string]struct {
		comments []pr.Comment
		want     string
	}{
		"nothing yet":                 {nil, "comment"},
		"the same words":              {[]pr.Comment{said("maya", "", own, "New.")}, ""},
		"other words":                 {[]pr.Comment{said("maya", "maya", own, "Old.")}, "edit 1"},
		"other data":                  {[]pr.Comment{said("maya", "", own.WithState(1), "New.")}, "edit 1"},
		"another key":                 {[]pr.Comment{said("maya", "", Marker{Job: "check", Key: "k"}, "New.")}, "comment"},
		"the Action has said it":      {[]pr.Comment{said(action, "", own, "New.")}, ""},
		"the Action's is out of date": {[]pr.Comment{said(action, "", own, "Old.")}, "comment"},
		"the latest word counts":      {[]pr.Comment{said(action, "", own, "New."), said("maya", "", own, "Old.")}, "edit 2"},
		"a stranger's copy":           {[]pr.Comment{said("eve", "", own, "New.")}, "comment"},
		"a person with a bot's name":  {[]pr.Comment{said("github-actions", "", own, "New.")}, "comment"},
		"edited by someone else":      {[]pr.Comment{said(action, "eve", own, "New.")}, "comment"},
		// As in github.com/dotCMS/core/issues/36761.
		"another job's, by the same account": {[]pr.Comment{said("maya", "", Marker{Job: "triage"}, "Old.")}, "comment"},
	} {
		for i := range test.comments {
			test.comments[i].ID, test.comments[i].CreatedAt = int64(i+1), time.Unix(int64(i), 0)
		}
		voice := Identity{viewer: pr.Actor{Login: "maya"}, identities: []string{action}}
		var steps []string
		for _, step := range voice.Upsert(pr.IssueRef{Number: 7}, test.comments, own, "New.") {
			steps = append(steps, step.Kind())
			if edit, ok := step.(Edit); ok {
				steps = append(steps, fmt.Sprint(edit.ID))
			}
		}
		if got := strings.Join(steps, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAnUnknownViewerHasNoVoice(t *testing.T) {
	if _, err := IdentityOf(&pr.Snapshot{}, nil); err == nil {
		t.Error("got a voice")
	}
}

func TestRelabelPlansOnlyTheDifference(t *testing.T) {
	have := pr.Labels{"Bug", "old"}
	if steps := Relabel(pr.IssueRef{}, have, []string{"bug", ""}, []string{"bug", "absent"}, nil); steps != nil {
		t.Errorf("got %v", steps)
	}
	step := Relabel(pr.IssueRef{}, have, []string{"new", "NEW"}, []string{"OLD", "new", "absent"}, nil)[0].(Label)
	if !slices.Equal(step.Add, []string{"new"}) || !slices.Equal(step.Remove, []string{"old"}) || !slices.Equal(step.Unwanted, []string{"OLD", "absent"}) {
		t.Errorf("got %#v", step)
	}
}
