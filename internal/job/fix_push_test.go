//go:build unix

package job_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/apply"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/fix"
	fixjob "pullgate/internal/job/fix"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/source"
)

// A pushRig is a desk without a checkout, whose pull request adds the shop.
type pushRig struct {
	*checkout
	server  *fake.Server
	options fixjob.Options
}

func newPushRig(t *testing.T, edit func(*fake.World, *fake.Pull)) *pushRig {
	pull := &fake.Pull{Reviews: []fake.Review{}, Files: []fake.File{{Path: "src/cart.sh", Content: shopCode}, {Path: "tests/cart_test.sh", Content: shopSuite}}}
	world := fake.With(pull)
	world.Files = texts{".pullgate.yml": "review: {decide: true}"}
	if edit != nil {
		edit(&world, pull)
	}
	c := &pushRig{checkout: emptyCheckout(t), options: repairing(mendNet+testNet, netBug)}
	c.server = c.serve(world)
	c.options.Scope, c.options.Push = source.Scope{Pull: "1"}, true
	c.useModel(&c.options, mind{})
	return c
}

func (c *pushRig) run() (*fix.Result, error) {
	runner := c.runner()
	runner.Sleep = func(context.Context, time.Duration) error { return nil }
	return c.tryFix(runner, c.options)
}

func (c *pushRig) want(outcomes string) *fix.Result {
	c.t.Helper()
	result, err := c.run()
	c.must(err)
	c.wantOutcomes(result, outcomes)
	return result
}

// onPush changes the pull request once a push has arrived.
func (c *pushRig) onPush(change func(*fake.Pull)) {
	c.server.After(func(request fake.Request) *fake.Reply {
		if request.Method == http.MethodPost && strings.HasSuffix(request.Path, "git-receive-pack") {
			c.server.Update(func(world *fake.World) { change(world.Pull(1)) })
		}
		return nil
	})
}

func (c *pushRig) wantReviews(states ...string) {
	c.t.Helper()
	var got []string
	for _, review := range c.server.Pull(1).Reviews {
		got = append(got, review.State)
	}
	if !slices.Equal(got, states) {
		c.t.Errorf("the reviews are %q, want %q:\n%s", got, states, asJSON(c.server.Pull(1)))
	}
}

// wantNothingNew runs again, which may write nothing.
func (c *pushRig) wantNothingNew() {
	c.t.Helper()
	earlier := len(c.server.Requests())
	_, err := c.run()
	c.must(err)
	for _, request := range c.server.Requests()[earlier:] {
		if request.IsWrite() && !request.IsGit() {
			c.t.Errorf("a second run wrote: %s %s %s", request.Method, request.Path, request.Body)
		}
	}
}

func TestAGreenPushIsReviewedAgain(t *testing.T) {
	c := newPushRig(t, nil)
	before := c.server.Pull(1).HeadOID
	result := c.want("net proved in 1, done")
	if !result.Pushed || result.Unconfirmed() || result.Saved != "" || c.server.Pull(1).HeadOID != result.Commit {
		t.Errorf("got %+v", result)
	}
	commit := c.git("--git-dir", c.server.GitDir(fake.DefaultRepo), "show", "--format=%P %an %B", "--no-patch", result.Commit)
	c.wantWords(commit, before+" Maya fix: resolve AI review findings on PR #1\n", "(src/cart.sh:2)", "\nCo-Authored-By: ")
	c.wantReviews("APPROVED")
	c.wantNothingNew()
}

func TestAFindingThatWasNotPickedStillBlocksAnApproval(t *testing.T) {
	c := newPushRig(t, nil)
	c.options.Answer, c.options.Only = repairing("", netBug, taxBug).Answer, []string{"net"}
	if result := c.want("net proved in 1, done"); !result.Pushed || !result.Unconfirmed() {
		t.Errorf("got %+v", result)
	}
	c.wantReviews("CHANGES_REQUESTED")
	c.wantWords(asJSON(c.server.Pull(1).Threads), taxBug["claim"])
}

func TestUnderGovernanceTheIssueFollowsThePush(t *testing.T) {
	c := newPushRig(t, func(world *fake.World, pull *fake.Pull) {
		world.Files[".pullgate.yml"], pull.Body, pull.Number = "extends: [governance]", "Closes #2", 1
		world.Issues = []*fake.Issue{{Number: 2, Labels: []string{"ai:in-progress"}}}
	})
	reviewed, err := reviewjob.Run(t.Context(), c.runner(), c.options.Options)
	c.must(errors.Join(err, c.apply(reviewed.Plan)))

	c.want("net proved in 1, done")
	c.wantReviews("DISMISSED", "APPROVED")
	c.wantWords(fmt.Sprint(c.server.Pull(1).Labels), "[ai:review-passed]")
	c.server.View(func(world *fake.World) {
		c.wantWords(fmt.Sprint(world.Issue(2).Labels, world.Issue(2).Comments), "[ai:review-requested]", "PR Re-Review #1 Record — PR #1", "- [x] **src/cart.sh:2**")
	})
	c.wantNothingNew()
}

func TestOnlyCIOnThePushedCommitConfirmsIt(t *testing.T) {
	for doubt, after := range map[string]fake.Pull{
		"failed: build": {Checks: []fake.Check{{Conclusion: "FAILURE"}}},
		// As in github.com/promptdriven/pdd/issues/924.
		// A quick check reports, and the tests never do.
		"never started: build": {Checks: []fake.Check{{Name: "labeler", Workflow: "Labels"}}},
		// As in github.com/red-hat-data-services/rhai-org-pulse/pull/917.
		"with the Actions token, it starts no workflow": {Checks: []fake.Check{}},
		"never started: build.":                         {Checks: []fake.Check{{Conclusion: "SKIPPED"}}},
		"waits for a maintainer's approval":             {Checks: []fake.Check{}, Suites: []fake.Suite{{}}},
		"had not finished":                              {Checks: []fake.Check{{Status: "IN_PROGRESS"}}},
	} {
		t.Run(doubt, func(t *testing.T) {
			c := newPushRig(t, func(world *fake.World, _ *fake.Pull) { world.ActionsMayApprove = true })
			if strings.Contains(doubt, "Actions") {
				t.Setenv("GH_TOKEN", fake.TokenActions)
			}
			c.options.Agent, c.options.CITimeout = mendNet, 4*time.Second
			c.onPush(func(pull *fake.Pull) { pull.Checks, pull.Suites = after.Checks, after.Suites })
			result := c.want("net unverified in 1, done")
			c.wantWords(fmt.Sprint(result.Gaps), doubt)
			c.wantReviews("COMMENTED")
			if !result.Pushed || !result.Unconfirmed() || result.Blocking() != strings.HasPrefix(doubt, "failed") {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestAPushThatLosesARaceIsSavedAndForcesNothing(t *testing.T) {
	// The other push comes before the head is read again, or after that.
	for name, moment := range map[string]func(fake.Request) bool{
		"early": func(request fake.Request) bool {
			return request.IsGit() && request.Method == http.MethodPost && strings.Contains(request.Body, "fetch")
		},
		"late": func(request fake.Request) bool { return strings.HasSuffix(request.URL, "service=git-receive-pack") },
	} {
		t.Run(name, func(t *testing.T) {
			c := newPushRig(t, nil)
			race := func(request fake.Request) *fake.Reply {
				c.server.Update(func(world *fake.World) {
					if pull := world.Pull(1); moment(request) && !slices.Contains(pull.Commits, "Theirs") {
						pull.Commits = append(pull.Commits, "Theirs")
					}
				})
				return nil
			}
			c.server.After(race)
			result, err := c.run()
			if !errors.Is(err, apply.ErrStale) || result.Pushed {
				t.Fatalf("got %+v, %v", result, err)
			}
			c.wantWords(c.read(result.Saved), "/ 100")
			c.wantWords(c.git("--git-dir", c.server.GitDir(fake.DefaultRepo), "log", "-1", "feature-1"), "Theirs")
			c.wantReviews()
		})
	}
}

func TestAPushWhoseReplyIsLostHappensOnce(t *testing.T) {
	c := newPushRig(t, nil)
	c.server.After(func(request fake.Request) *fake.Reply {
		if strings.HasSuffix(request.Path, "git-receive-pack") {
			return &fake.Reply{Lost: true}
		}
		return nil
	})
	if result := c.want("net proved in 1, done"); c.server.Pull(1).HeadOID != result.Commit {
		t.Errorf("got %+v", result)
	}
}

func TestAtTheCapAPersonIsAskedOnce(t *testing.T) {
	c := newPushRig(t, func(world *fake.World, _ *fake.Pull) { world.Files["CODEOWNERS"] = "src/ @bob\n" })
	c.options.Agent = "echo $$ >> README.md"
	c.want("net open in 3, cap")
	c.wantWords(asJSON(c.server.Pull(1)), "Escalation", netBug["claim"], `"requested":["bob"]`)
	c.wantNothingNew()
}

func TestAForksCodeRunsOnlyWhenTrusted(t *testing.T) {
	c := newPushRig(t, func(_ *fake.World, pull *fake.Pull) { pull.Fork, pull.MaintainerCanModify = "alice", true })
	c.options.Agent = "echo >> ~/ran; " + c.options.Agent
	_, err := c.run()
	c.wantWords(fmt.Sprint(err), "alice's fork", "--trust-fork")

	c.options.TrustFork = func(string) (bool, error) { return true, nil }
	if result := c.want("net proved in 1, done"); !result.Pushed || c.read(c.home+"/ran") != "\n" {
		t.Errorf("got %+v", result)
	}
}

func TestABranchThatCannotBePushedToGetsSuggestions(t *testing.T) {
	c := newPushRig(t, func(_ *fake.World, pull *fake.Pull) { pull.Fork = "alice" })
	c.options.TrustFork = func(string) (bool, error) { return true, nil }
	result := c.want("net proved in 1, done")
	if threads := c.server.Pull(1).Threads; result.Pushed || result.Saved == "" || len(threads) != 2 || threads[0].Line != 2 {
		t.Fatalf("got %+v and %+v", result, threads)
	}
	c.wantWords(c.server.Pull(1).Threads[0].Comments[0].Body, "```suggestion\n  echo $(($1 - $1 * $2 / 100))\n```")
	c.wantReviews("COMMENTED")
	c.wantNothingNew()
}

func TestThreadsAreTheUnresolvedOnesOfBotsAndNotOfStrangers(t *testing.T) {
	c := newPushRig(t, func(world *fake.World, pull *fake.Pull) {
		world.Permissions = map[string]string{"stranger": "READ"}
		by := func(author string) []fake.Comment {
			return []fake.Comment{{Author: author, Body: "_⚠️ Potential issue_ | _🟠 Major_\n\n**A percentage is taken for a fraction.**"}}
		}
		pull.Threads = []fake.Thread{
			{Line: 2, Comments: by("coderabbitai[bot]")}, {Line: 5, Comments: by("coderabbitai[bot]"), Resolved: true}, {Line: 4, Comments: by("stranger")},
		}
	})
	c.options.Answer, c.options.Threads, c.options.Push, c.options.DryRun = nil, true, false, true
	if result := c.want("line 2 proved in 1, done"); !result.Findings[0].Severity.Blocking() || result.Saved != "" {
		t.Errorf("got %+v", result)
	}
}

func TestThreadsKeepAFindingThatIsOnNoLine(t *testing.T) {
	c := newPushRig(t, func(world *fake.World, pull *fake.Pull) {
		world.Issues = []*fake.Issue{{Number: 2, Body: "## Acceptance criteria\n- [ ] A discount applies"}}
		pull.Number, pull.Closes = 1, []string{"#2"}
	})
	c.options.Answer.Text = `{"findings": [], "criteria": [{"id": "C1", "status": "pass", "evidence": "It subtracts.", "tested": false}]}`
	reviewed, err := reviewjob.Run(t.Context(), c.runner(), c.options.Options)
	c.must(err)
	c.must(c.apply(reviewed.Plan))
	c.options.Answer, c.options.Threads, c.options.Push = nil, true, false
	if result := c.want("line 0 open in 0, done"); !result.Blocking() {
		t.Errorf("got %+v", result)
	}
}
