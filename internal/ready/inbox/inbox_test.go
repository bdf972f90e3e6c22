package inbox

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"pullgate/internal/fake/hostile"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/render"
)

const day = 24 * time.Hour

var (
	now                    = time.Date(2026, 3, 20, 12, 0, 0, 0, time.UTC)
	gate, author, reviewer = pr.Actor{Login: "gate"}, pr.Actor{Login: "contributor"}, pr.Actor{Login: "maintainer"}
)

// A scene is a pull request whose review was asked for five days ago, under a policy that reminds after three.
type scene struct {
	pull   *pr.Snapshot
	result *ready.Result
	config *policy.Policy
}

func newScene() *scene {
	s := &scene{config: policy.Default(), pull: &pr.Snapshot{
		Number: 1, Author: author, Viewer: pr.Known(gate), Draft: pr.Known(false), Comments: pr.Known([]pr.Comment{}), Reviews: pr.Known([]pr.Review{}),
		Requests: pr.Known([]pr.Request{{Reviewer: reviewer}}), Activity: pr.Known(pr.Activity{Opened: now.Add(-5 * day)}),
	}}
	s.config.Nudge.After = "3d"
	s.result = &ready.Result{Author: author.Login, Verdict: ready.Wait, Signals: []ready.Signal{{ID: "reviews", Status: ready.Warn, Pending: true}}}
	s.waitOn(reviewer.Login, 5*day)
	return s
}

func (s *scene) waitOn(name string, waited time.Duration) {
	s.result.WaitingOn = append(s.result.WaitingOn, ready.Person{Name: name, Since: now.Add(-waited)})
}

func (s *scene) fail(step string) {
	s.result.Verdict, s.result.Next, s.result.WaitingOn = ready.Fix, []ready.NextStep{{Who: ready.Author, Text: step}}, nil
	s.waitOn(author.Login, 4*day)
}

// nudge posts as an account, and returns who was mentioned.
func (s *scene) nudge(by pr.Actor, at time.Time) (mentioned string, next time.Time) {
	todo, next := Nudge(s.pull, s.result, s.config, at)
	for _, step := range todo.Steps {
		comment, _ := step.(plan.Comment)
		said, _ := s.pull.Comments.Get()
		s.pull.Comments = pr.Known(append(said, pr.Comment{Author: by, Body: comment.Body, CreatedAt: at}))
		mentioned += strings.Join(regexp.MustCompile(`@[\w/-]+`).FindAllString(comment.Body, -1), " ")
	}
	return mentioned, next
}

func TestWhoIsReminded(t *testing.T) {
	passing := func(s *scene) { s.result = &ready.Result{Verdict: ready.Merge} }
	for name, test := range map[string]struct {
		change func(*scene)
		want   string
	}{
		"the reviewer":           {func(*scene) {}, "@maintainer"},
		"off by default":         {func(s *scene) { s.config = policy.Default() }, ""},
		"only the author of red": {func(s *scene) { s.fail("Fix @everyone's check") }, "@contributor"},
		"a team, and no bot": {func(s *scene) {
			s.pull.Requests = pr.Known([]pr.Request{{Team: "acme/core"}, {Reviewer: pr.Actor{Login: "copilot", Bot: true}}, {}})
			s.waitOn("acme/core", 4*day)
			s.waitOn("copilot[bot]", 4*day)
		}, "@acme/core"},
		"a review that is not required": {passing, "@maintainer"},
		"a second one that is not required": {func(s *scene) {
			passing(s)
			s.pull.Reviews = pr.Known([]pr.Review{{State: pr.Approved}})
		}, ""},
		"a draft":         {func(s *scene) { s.fail("Mark it ready"); s.pull.Draft = pr.Known(true) }, ""},
		"a hold":          {func(s *scene) { s.result.Signals[0].ID = "hold" }, ""},
		"unread comments": {func(s *scene) { s.pull.Comments = pr.Unknown[[]pr.Comment](errors.New("502")) }, ""},
	} {
		s := newScene()
		test.change(s)
		if got, _ := s.nudge(gate, now); got != test.want {
			t.Errorf("%s: mentioned %q, want %q", name, got, test.want)
		}
	}
}

func TestAnOutdatedBranchIsUpdatedFirstOnlyIfTheForgeDemandsIt(t *testing.T) {
	for signal, want := range map[string]string{"mergeable": "Update its branch, then merge it", "behind": "Merge it, if its advice can wait"} {
		result := &ready.Result{Verdict: ready.Wait, Signals: []ready.Signal{{ID: signal, Status: ready.Warn}}, Next: make([]ready.NextStep, 1)}
		result.Next[0].Action.Kind = pr.UpdateBranch
		if got := MergeTurn(result, reviewer.Login).Step; got != want {
			t.Errorf("%s: got %q", signal, got)
		}
	}
}

func TestEachWaitGetsOneReminder(t *testing.T) {
	s := newScene()
	s.pull.Requests = pr.Known([]pr.Request{{Reviewer: reviewer}, {Reviewer: pr.Actor{Login: "late"}}})
	s.waitOn("late", day)
	expect := func(by pr.Actor, at time.Time, want string, wantNext time.Time) {
		t.Helper()
		if got, next := s.nudge(by, at); got != want || !next.Equal(wantNext) {
			t.Errorf("on %s it mentioned %q with the next due at %v, want %q and %v", at.Format(time.DateOnly), got, next, want, wantNext)
		}
	}
	expect(author, now, "@maintainer", now.Add(2*day)) // Someone else's copy of a reminder does not count.
	expect(gate, now, "@maintainer", now.Add(2*day))
	expect(gate, now.Add(day), "", now.Add(2*day))
	expect(gate, now.Add(2*day), "@late", time.Time{})
	s.result.WaitingOn[0].Since = now.Add(-4 * day) // A new estimate of the same wait's start.
	expect(gate, now.Add(30*day), "", time.Time{})
	s.result.WaitingOn[0].Since = now.Add(31 * day) // The review was asked for again.
	expect(gate, now.Add(32*day), "", now.Add(34*day))
	expect(gate, now.Add(34*day), "@maintainer", time.Time{})
}

func TestOtherPeoplesTextFitsEightyColumnsAsText(t *testing.T) {
	text := "\x1b[2J\n" + hostile.Markup + strings.Repeat("長い題", 60)
	result := &ready.Result{Title: text, Author: strings.Repeat("a", 39)}
	pull := pr.Selector{Repo: pr.Repo{Owner: "acme", Name: "shop"}, Number: 7}
	list := &List{Owner: "maintainer", Now: now, Items: []Item{
		{Row: ready.Row{Pull: pull, Result: result}, Turn: Turn{Role: ready.Author, Step: text, Since: now.Add(-400 * day)}, Priority: Priority{Label: text, Place: 1}},
		{Row: ready.Row{Pull: pull, Err: errors.New("GitHub answered 502")}},
	}}
	for line := range strings.Lines(list.Text(render.Terminal{Width: 80})) {
		if ansi.StringWidth(line) > 80 || strings.Contains(line, "\x1b") {
			t.Errorf("%q", line)
		}
	}
	if piped := list.Text(render.Terminal{}); strings.Count(piped, "\n") != 2 || list.Complete() {
		t.Errorf("%q", piped)
	}
}
