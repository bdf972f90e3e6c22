package job_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pullgate/internal/apply"
	fake "pullgate/internal/fake/github"
	fakelinear "pullgate/internal/fake/linear"
	checkjob "pullgate/internal/job/check"
	triagejob "pullgate/internal/job/triage"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/triage"
)

// An scenario is a job on pull request 1, which differs from a sound contribution in one way.
type scenario struct {
	// preset is ghe for check, and n8n for triage.
	preset  string
	change  func(*fake.Pull)
	options triage.Options
	// steps are the kinds in the plan of a clean run.
	steps string
}

func scenarios() map[string]scenario {
	const noTicketForIssue = "An empty cart no longer crashes the checkout page.\n\nFixes #4"
	unsigned := func(pull *fake.Pull) { pull.Labels = pull.Labels[1:] }
	return map[string]scenario{
		"check": {preset: "ghe", steps: "file comment comment"},
		"check again": {preset: "ghe", steps: "file edit comment", change: func(pull *fake.Pull) {
			pull.Comments = []fake.Comment{{Author: "maya", Body: plan.WithMarker("Earlier.", plan.Marker{Job: "check"})}}
		}},
		"retitle": {preset: "n8n", steps: "label retitle ticket-move comment label", change: func(pull *fake.Pull) {
			pull.Title, pull.Body = "fix: handle empty carts.", noTicketForIssue
		}},
		"hand over its own ticket":   {preset: "n8n", steps: "label ticket-move comment label", change: func(pull *fake.Pull) { pull.Body = noTicketForIssue }},
		"hand over the issue's":      {preset: "n8n", steps: "label ticket-link ticket-comment ticket-move ticket-move comment label"},
		"send back":                  {preset: "n8n", steps: "label ticket-link ticket-comment comment label", change: unsigned},
		"close":                      {preset: "n8n", steps: "label ticket-move comment close label", options: triage.Options{Close: triage.Bundled}},
		"clean up after another bot": {preset: "n8n", steps: "ticket-move label", change: func(pull *fake.Pull) { pull.Author = "aikido-autofix[bot]" }},
		"hold": {preset: "n8n", steps: "label comment", options: triage.Options{Waive: []triage.Waiver{triage.WaiveSize}}, change: func(pull *fake.Pull) {
			pull.Body, pull.Labels[1] = "An empty cart no longer crashes the checkout page.\n\nFixes #5", "triage:needs-info"
		}},
		"create a ticket": {preset: "n8n", steps: "label ticket-create comment label", options: triage.Options{CreateTicket: true}, change: func(pull *fake.Pull) {
			pull.Body, pull.Comments = noTicketForIssue, nil
		}},
		"take over": {preset: "n8n", steps: "label label ticket-move comment label", options: triage.Options{Force: true}, change: func(pull *fake.Pull) {
			pull.Body, pull.Labels[1], pull.Events = noTicketForIssue, "triage:in-progress", []fake.Event{{Labeled: "triage:in-progress"}}
		}},
	}
}

// An services is the GitHub, the Linear and the folder that an errand changes.
type services struct {
	scenario
	t      *testing.T
	github *fake.Server
	linear *fakelinear.Server
	dir    string
}

func startServices(t *testing.T, task scenario) *services {
	pull := &fake.Pull{
		Number: 1, Title: "fix: Handle empty carts", Body: "An empty cart no longer crashes the checkout page.\n\nFixes #3",
		Labels:   []string{"cla-signed", "triage:pending", "triage:urgent", "community", "status:pending-assignment"},
		Comments: []fake.Comment{{Author: "n8n-assistant[bot]", Body: `Tracked as "GHC-1".`}},
	}
	if task.change != nil {
		task.change(pull)
	}
	world := fake.With(pull, &fake.Pull{Number: 2, Body: "Fixes #5"})
	world.Issues = []*fake.Issue{{Number: 3, Labels: []string{"phase:review"}, Comments: []fake.Comment{{Body: "VERDICT: PASS"}}}, {Number: 4}, {Number: 5}}
	o := &services{scenario: task, t: t, github: fake.Start(t, world), dir: t.TempDir()}
	o.linear = fakelinear.Start(t, fakelinear.World{Tickets: []*fakelinear.Ticket{
		{Identifier: "GHC-1"}, {Identifier: "GHC-2", State: "Todo", Description: "https://github.com/acme/shop/issues/3"},
	}})
	for _, variable := range slices.Concat(o.github.Env(fake.TokenWrite), o.linear.Env(), []string{"GH_HOST=github.com", "GH_CONFIG_DIR=" + o.dir}) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return o
}

// plan starts a new run, as `--yes --allow-close` would, and stops short of writing.
func (o *services) plan() (*load.Loader, plan.Plan) {
	o.t.Helper()
	runner := load.New(load.Settings{Dir: o.dir, Repo: fake.DefaultRepo, Presets: []string{o.preset}})
	runner.Sleep = func(ctx context.Context, _ time.Duration) error { return ctx.Err() }
	selection := load.Selection{Names: []string{"1"}}
	if o.preset == "ghe" {
		result, err := checkjob.Run(o.t.Context(), runner, selection, checkjob.Options{})
		if err != nil {
			o.t.Fatal(err)
		}
		return runner, result.Plan
	}
	queue, err := triagejob.Run(o.t.Context(), runner, selection, o.options)
	if err != nil {
		o.t.Fatal(err)
	} else if queue[0].Skipped != nil {
		return runner, queue[0].Skipped.Plan
	}
	result, err := queue[0].Result.Decide(triage.Unattended(true))
	if err != nil {
		o.t.Fatal(err)
	}
	return runner, result.Plan
}

func (o *services) run() plan.Plan {
	o.t.Helper()
	runner, todo := o.plan()
	if _, err := apply.Plan(o.t.Context(), runner, todo); err != nil {
		o.t.Fatal(err)
	}
	return todo
}

// state describes all that a write can change.
func (o *services) state() (lines []string) {
	note := func(values ...any) { lines = append(lines, fmt.Sprintln(values...)) }
	o.github.View(func(world *fake.World) {
		pull := world.Pull(1)
		note(pull.State, pull.Title, slices.Sorted(slices.Values(pull.Labels)))
		for _, comment := range slices.Concat(pull.Comments, world.Issue(3).Comments) {
			note(comment.Author, comment.Body)
		}
	})
	o.linear.View(func(world *fakelinear.World) {
		for _, ticket := range world.Tickets {
			note(ticket.Identifier, ticket.Title, ticket.State, ticket.Labels, ticket.Links, ticket.Comments)
		}
	})
	reports, _ := filepath.Glob(filepath.Join(o.dir, "GHE_REPORTS", "*"))
	for _, path := range reports {
		text, err := os.ReadFile(path)
		note(string(text), err)
	}
	return lines
}

// onWrites calls a function before and after each write to either service, with
// its number from 1. A status replaces the reply, and lostReply drops it.
func (o *services) onWrites(hook func(number int, after bool) (status int)) {
	var mutex sync.Mutex
	count := 0
	ask := func(isWrite, after bool) int {
		mutex.Lock()
		defer mutex.Unlock()
		if !isWrite {
			return 0
		} else if !after {
			count++
		}
		return hook(count, after)
	}
	for after, add := range map[bool]func(fake.Hook){false: o.github.Before, true: o.github.After} {
		add(func(request fake.Request) *fake.Reply {
			if status := ask(request.IsWrite(), after); status != 0 {
				return &fake.Reply{Status: status, Lost: status == lostReply}
			}
			return nil
		})
	}
	for after, add := range map[bool]func(fakelinear.Hook){false: o.linear.Before, true: o.linear.After} {
		add(func(request fakelinear.Request) *fakelinear.Reply {
			if status := ask(request.IsWrite(), after); status != 0 {
				return &fakelinear.Reply{Status: status, Lost: status == lostReply}
			}
			return nil
		})
	}
}

const lostReply = -1

func (o *services) wantOneStateLabel() {
	states := []string{"triage:pending", "triage:in-progress", "triage:complete", "triage:needs-info", "triage:tests-needed"}
	labels := o.github.Pull(1).Labels
	if count(labels, func(name string) bool { return slices.Contains(states, name) }) != 1 || !slices.Contains(labels, "triage:urgent") {
		o.t.Errorf("the labels are %q", labels)
	}
}

// A run dies at each write in turn, before and after it takes effect. Two more
// go on through a failure of every write. The seed chooses the kind of failure.
func TestAnyFailedWriteEndsAsACleanRunDoes(t *testing.T) {
	for name, task := range scenarios() {
		t.Run(name, func(t *testing.T) {
			clean, writes := startServices(t, task), 0
			clean.onWrites(func(number int, _ bool) int { writes = number; return 0 })
			var kinds []string
			for _, step := range clean.run().Steps {
				kinds = append(kinds, step.Kind())
			}
			if got := strings.Join(kinds, " "); got != task.steps {
				t.Fatalf("the steps are %q, want %q", got, task.steps)
			}
			if again := clean.run().Steps; len(again) > 0 {
				t.Errorf("a second run would %v", again)
			}
			random := rand.New(rand.NewPCG(1, uint64(writes)))
			for i := range 2 * (writes + 1) {
				status := []int{lostReply, http.StatusInternalServerError, http.StatusBadGateway}[random.IntN(3)]
				failing := fault{diesAt: i / 2, after: i%2 == 1, status: status}
				t.Run(fmt.Sprintf("%+v", failing), func(t *testing.T) {
					if diff := cmp.Diff(clean.state(), startServices(t, task).survive(failing)); diff != "" {
						t.Errorf("(-clean +resumed):\n%s", diff)
					}
				})
			}
		})
	}
}

type fault struct {
	// diesAt is the number of a write; with 0 the run lives, and each write fails once.
	diesAt, status int
	after          bool
}

// survive runs into a fault, runs again, and returns the end state.
func (o *services) survive(failing fault) []string {
	ctx, die := context.WithCancel(o.t.Context())
	defer die()
	o.onWrites(func(number int, after bool) int {
		o.wantOneStateLabel()
		switch isRetry := !after && number%2 == 0; {
		case after != failing.after:
		case number == failing.diesAt:
			die()
			return failing.status
		case failing.diesAt == 0 && !isRetry:
			return failing.status
		}
		return 0
	})
	runner, todo := o.plan()
	if _, err := apply.Plan(ctx, runner, todo); (err != nil) != (failing.diesAt > 0) {
		o.t.Errorf("the first run gave %v", err)
	}
	o.run()
	return o.state()
}

// As in github.com/reviewdog/reviewdog/issues/355.
func TestACommentThatLandedBehindA502IsNotSentAgain(t *testing.T) {
	o, writes := startServices(t, scenarios()["check"]), 0
	o.onWrites(func(number int, after bool) int {
		if writes = number; after {
			return http.StatusBadGateway
		}
		return 0
	})
	if o.run(); writes != 2 {
		t.Errorf("%d writes for the two comments", writes)
	}
}

func TestOfTwoRunsThatReadAtOnceTheSecondRepeatsNothing(t *testing.T) {
	for _, name := range []string{"check", "send back", "hand over the issue's", "close"} {
		o := startServices(t, scenarios()[name])
		runner, todo := o.plan()
		todo.Steps = slices.DeleteFunc(todo.Steps, func(step plan.Step) bool { return step.Effect().Target == plan.Disk })
		o.run()
		want := o.state()
		o.onWrites(func(int, bool) int { o.wantOneStateLabel(); return 0 })
		if _, err := apply.Plan(t.Context(), runner, todo); err != nil || !slices.Equal(o.state(), want) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, o.state()))
		}
	}
}

func TestAStalePlanWritesNothing(t *testing.T) {
	for name, change := range map[string]func(*fake.Pull){
		"pushed":   func(pull *fake.Pull) { pull.Commits = append(pull.Commits, "More") },
		"merged":   func(pull *fake.Pull) { pull.State = "MERGED" },
		"retitled": func(pull *fake.Pull) { pull.Title = "fix: Keep my own title" },
		"triaged": func(pull *fake.Pull) {
			pull.Comments = append(pull.Comments, fake.Comment{Author: "maya", Body: plan.WithMarker("Other words.", plan.Marker{Job: "triage"})})
		},
	} {
		o := startServices(t, scenarios()["retitle"])
		runner, todo := o.plan()
		o.github.Update(func(world *fake.World) { change(world.Pull(1)) })
		want := o.state()
		if _, err := apply.Plan(t.Context(), runner, todo); !errors.Is(err, apply.ErrStale) || !slices.Equal(o.state(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAPushStopsAClosingAtTheLastMoment(t *testing.T) {
	o := startServices(t, scenarios()["close"])
	o.github.After(func(request fake.Request) *fake.Reply {
		if request.IsWrite() && strings.HasSuffix(request.Path, "/comments") {
			o.github.Update(func(world *fake.World) { world.Pull(1).Commits = []string{"First", "More"} })
		}
		return nil
	})
	runner, todo := o.plan()
	if _, err := apply.Plan(t.Context(), runner, todo); !errors.Is(err, apply.ErrStale) || o.github.Pull(1).State != "OPEN" {
		t.Errorf("got %v", err)
	}
}

func TestAHandedOverTicketIsLeftToItsTeam(t *testing.T) {
	for _, name := range []string{"hand over its own ticket", "hand over the issue's", "create a ticket"} {
		o := startServices(t, scenarios()[name])
		o.run()
		o.linear.Update(func(world *fakelinear.World) {
			for _, ticket := range world.Tickets {
				ticket.State = "In Progress"
			}
		})
		o.github.Update(func(world *fake.World) { world.Pull(1).Commits = []string{"First", "More"} })
		if steps := o.run().Steps; len(steps) != 3 || steps[1].Kind() != "edit" {
			t.Errorf("%s: after a push it would %v", name, steps)
		}
	}
}

func TestATokenThatCannotLabelLeavesLinearAlone(t *testing.T) {
	const fineGrained = "github_pat_readOnly"
	resume := scenario{preset: "n8n", change: func(pull *fake.Pull) {
		pull.Labels[1], pull.Events = "triage:in-progress", []fake.Event{{Labeled: "triage:in-progress", Actor: "maya"}}
	}}
	cleanUp := scenarios()["clean up after another bot"]
	for name, test := range map[string]struct {
		scenario
		token string
	}{
		"a reader":             {cleanUp, fake.TokenRead},
		"Actions":              {cleanUp, fake.TokenReadOnly},
		"a fine-grained token": {cleanUp, fineGrained},
		"resuming a claim":     {resume, fake.TokenRead},
	} {
		t.Run(name, func(t *testing.T) {
			o := startServices(t, test.scenario)
			o.github.Update(func(world *fake.World) {
				world.Tokens = map[string]fake.Token{fineGrained: {Permission: "WRITE", ReadOnly: true}}
			})
			t.Setenv("GH_TOKEN", test.token)
			before := o.state()
			runner, todo := o.plan()
			if _, err := apply.Plan(t.Context(), runner, todo); !errors.Is(err, apply.ErrReadOnly) || todo.Steps[0].Effect().Target != plan.Tracker {
				t.Errorf("applying %v: %v, want a read-only token", todo.Steps, err)
			}
			if diff := cmp.Diff(before, o.state()); diff != "" {
				t.Error(diff)
			}
		})
	}

	o := startServices(t, cleanUp)
	t.Setenv("GH_TOKEN", fake.TokenActions)
	if o.run(); len(o.run().Steps) > 0 {
		t.Error("an App's token that can write left the clean-up undone")
	}
}
