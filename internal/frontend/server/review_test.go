package server

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/model"
	"pullgate/internal/llm"
)

const defect = "return gross - gross * percent;"

func pullWith(line string) *github.Pull {
	return &github.Pull{Files: []github.File{{Path: "src/cart.ts", Content: "export function total(gross, percent) {\n  " + line + "\n}\n"}}}
}

// finding finds the defect, and upholds it.
func finding(call model.Call) model.Reply {
	switch {
	case call.Asks("verdicts"):
		return model.Reply{Text: `{"verdicts": [{"id": "F1", "reason": "Rates are whole.", "verdict": "upheld", "severity": "high"}]}`}
	case strings.Contains(call.Text(), defect):
		return model.Reply{Text: `{"findings": [{"path": "src/cart.ts", "quote": "` + defect + `", "severity": "high", "lens": "correctness",
			"claim": "The percentage is used as a fraction.", "failure": "total(10, 20) returns -190.", "fix": "Divide it by 100."}]}`}
	}
	return model.Reply{Text: `{"findings": []}`}
}

func (r *rig) withModel(answer func(model.Call) model.Reply) *model.Server {
	reviewer := model.Start(r.t, model.World{Answer: answer})
	r.setenv(reviewer.Env()...)
	r.config.Model.Model, r.config.Model.Price = "sonnet", "1/1"
	r.withDefaults("serve: {review: true}")
	return reviewer
}

func TestAHeadIsReviewedOnceAndItsFindingsCount(t *testing.T) {
	draft, bumped := pullWith(defect), pullWith(defect)
	draft.Draft, bumped.Author = true, "dependabot[bot]"
	asBoth(t, github.With(pullWith(defect), draft, bumped), func(r *rig) {
		reviewer := r.withModel(finding)
		r.start().announce(1, 2, 3)
		r.drain()
		calls := len(reviewer.Calls())
		r.announce(1)
		r.drain()
		r.want("calls", len(reviewer.Calls()), calls)
		r.want("reviews", r.runs(reviewPull, "done"), 1)
		r.want("threads", []int{len(r.github.Pull(1).Threads), len(r.github.Pull(2).Threads), len(r.github.Pull(3).Threads)}, "[1 0 0]")
		r.want("the verdict", r.verdict(1), "FAILURE")
	})
}

func TestAPushCancelsItsReview(t *testing.T) {
	r := newRig(t, github.With(pullWith("return firstTry;")))
	reviewer := r.withModel(func(call model.Call) model.Reply {
		if strings.Contains(call.Text(), "firstTry") {
			return model.Reply{Hang: true}
		}
		return finding(call)
	})
	r.start().announce(1)
	r.until("the model is asked", func() bool { return len(reviewer.Calls()) > 0 })
	r.change(1, func(pull *github.Pull) { pull.Files = pullWith(defect).Files })
	r.announce(1)
	r.drain()
	pull := r.github.Pull(1)
	r.want("cancelled reviews, and threads", fmt.Sprint(r.runs(reviewPull, "cancelled"), len(pull.Threads)), "1 1")
	r.want("the reviewed commit", pull.Threads[0].Commit, pull.HeadOID)
}

func TestSlowReviewsHoldUpNoVerdict(t *testing.T) {
	var world github.World
	var all []int
	for i := range laneSizes()[verdictLane] + 2 {
		world.Pulls, all = append(world.Pulls, pullWith(fmt.Sprintf("return %d;", i))), append(all, i+1)
	}
	r := newRig(t, world)
	reviewer := r.withModel(model.Script(model.Reply{Hang: true}))
	r.start().announce(all...)
	r.until("every review waits", func() bool {
		return len(reviewer.Calls()) > 0 && int(r.metric(`pullgate_tasks{lane="reviews"}`)) == len(all)
	})
	r.change(1, func(pull *github.Pull) { pull.Checks[0].Conclusion = "FAILURE" })
	r.announce(1)
	r.until("the verdict has changed", func() bool { return r.verdict(1) == "FAILURE" })
	r.want("finished reviews", r.runs(reviewPull, "done"), 0)
}

func TestADailyBudgetStopsOnlyItsRepositorysReviews(t *testing.T) {
	world := github.With(pullWith("return 1;"), pullWith("return 2;"))
	world.Others = []*github.Repo{{Name: "acme/docs", Pulls: []*github.Pull{pullWith("return 3;")}}}
	r := newRig(t, world)
	reviewer := r.withModel(model.Script(model.Reply{Text: `{"findings": []}`, Usage: llm.Usage{Input: 700_000}}))
	r.config.DailyBudgetUSD = 1
	r.start().announce(1)
	r.drain()
	r.want("dollars", r.metric("pullgate_model_dollars_total"), 0.7)

	r.stop() // What was spent is remembered.
	r.start().announce(2)
	r.send(github.PullDelivery("acme/docs", 0, 1))
	r.until("both reviews have been tried", func() bool { return r.runs(reviewPull, "delayed") == 1 && r.runs(reviewPull, "done") == 1 })
	r.want("calls", len(reviewer.Calls()), 2)
	r.want("the unreviewed one's verdict", r.verdict(2), "SUCCESS")
}

func TestOnlyAWriterHasAnIncompleteReviewRunAgain(t *testing.T) {
	world := github.With(pullWith("return gross;"))
	world.Permissions = map[string]string{"robin": "READ"}
	r := newRig(t, installed(world))
	var recovered atomic.Bool
	r.withModel(func(call model.Call) model.Reply {
		if !recovered.Load() {
			return model.SpendLimit()
		}
		return finding(call)
	})
	r.start().announce(1)
	r.drain()
	recovered.Store(true)
	for _, each := range [][2]string{{"robin", "PENDING"}, {"maya", "SUCCESS"}} {
		r.deliver("issue_comment", `"action":"created","issue":{"number":1,"pull_request":{}},"comment":{"body":"/pullgate review","user":{"login":%q}}`, each[0])
		r.drain()
		r.want("the verdict after the request of "+each[0], r.verdict(1), each[1])
	}
}

func TestANewBaseIsReviewedAgain(t *testing.T) {
	r := newRig(t, github.With(pullWith("return gross;"))).withDefaults("serve: {review: true}").start()
	r.announce(1)
	r.drain()
	head := r.github.Pull(1).HeadOID
	r.change(1, func(pull *github.Pull) { pull.Base = "release" })
	r.announce(1)
	r.drain()
	r.want("the head", r.github.Pull(1).HeadOID, head)
	r.want("reviews", r.runs(reviewPull, "done"), 2)
}

func TestAReviewThatIsPostedInPartFailsTheGate(t *testing.T) {
	var before, after strings.Builder
	for i := range 200 {
		fmt.Fprintf(&before, "test(\"case %d\", () => {});\n", i)
		fmt.Fprintf(&after, "test.skip(\"case %d\", () => {});\n", i)
	}
	world := github.With(&github.Pull{Files: []github.File{{Path: "src/cart.test.ts", Content: after.String()}}})
	world.Files = map[string]string{"src/cart.test.ts": before.String()}
	r := newRig(t, world).withDefaults("serve: {review: true}")
	r.github.Before(func(request github.Request) *github.Reply {
		if request.IsWrite() && strings.HasSuffix(request.Path, "/issues/1/comments") {
			return &github.Reply{Status: 403, Body: "{}"}
		}
		return nil
	})
	r.start().announce(1)
	r.until("the gate fails", func() bool { return r.verdict(1) == "FAILURE" && r.runs(reviewPull, "retried") > 0 })
}

func TestPostedFindingsFailTheGateThoughALaterWriteFails(t *testing.T) {
	r := newRig(t, github.With(pullWith("return gross;")))
	r.withModel(finding)
	r.withDefaults("{serve: {review: true}, review: {labels: {failed: needs-work}}}")
	r.change(1, func(pull *github.Pull) { pull.Files = pullWith(defect).Files })
	r.github.Before(func(request github.Request) *github.Reply {
		if request.IsWrite() && strings.Contains(request.Path, "/labels") {
			return &github.Reply{Status: 422, Body: "{}"}
		}
		return nil
	})
	r.start().announce(1)
	r.until("the gate fails", func() bool { return r.verdict(1) == "FAILURE" && r.runs(reviewPull, "retried") > 0 })
	r.want("finished reviews", r.runs(reviewPull, "done"), 0)
}

func TestQuestionsAndRepliesWaitInTheReviewsLaneAndDrawOnTheDailyBudget(t *testing.T) {
	r := newRig(t, github.With(pullWith(defect)))
	r.withModel(func(call model.Call) model.Reply {
		if task := call.Messages[0].Text; strings.Contains(task, "## The replies") || strings.Contains(task, "A maintainer asks") {
			return model.Reply{Text: `{"answer": "It is in percent.", "reason": "It is a fraction.", "verdict": "withdraw"}`}
		}
		return finding(call)
	})
	r.start().announce(1)
	r.drain()
	ask := func(id int) string {
		const body = "/pullgate ask What unit?"
		r.change(1, func(pull *github.Pull) { pull.Comments = append(pull.Comments, github.Comment{ID: id, Body: body}) })
		r.deliver("issue_comment", `"action":"created","issue":{"number":1,"pull_request":{}},"comment":{"id":%d,"body":%q,"user":{"login":"bob"}}`, id, body)
		r.drain()
		comments := r.github.Pull(1).Comments
		return comments[len(comments)-1].Body
	}
	r.want("the answer", strings.Contains(ask(1), "It is in percent."), true)

	r.change(1, func(pull *github.Pull) {
		pull.Threads[0].Comments = append(pull.Threads[0].Comments, github.Comment{ID: 2, Body: "It is 0.2.", CreatedAt: time.Now()})
	})
	for range 2 {
		r.deliver("pull_request_review_comment", `"action":"created","pull_request":{"number":1},"comment":{"id":2,"body":"It is 0.2.","user":{"login":"bob"}}`)
		r.drain()
	}
	r.want("the thread's length, the verdict and the slow tasks", fmt.Sprintf("%d %s %d", len(r.github.Pull(1).Threads[0].Comments), r.verdict(1), r.runs(answerWithModel, "done")), "3 SUCCESS 2")

	r.stop()
	r.config.DailyBudgetUSD = 0.0001
	r.start()
	r.want("the refusal", strings.Contains(ask(3), "daily model budget is spent"), true)
}

func TestALabelledHeadIsReviewedBeforeItIsMerged(t *testing.T) {
	world := github.With(pullWith(defect), pullWith("return gross;"))
	for _, pull := range world.Pulls {
		pull.Labels, pull.Events = []string{"automerge"}, []github.Event{{Labeled: "automerge"}}
	}
	r := newRig(t, world)
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	r.withModel(func(call model.Call) model.Reply {
		<-released
		return finding(call)
	})
	r.withDefaults("serve: {review: true, merge: true}").start().announce(1, 2)
	r.until("merging has been tried", func() bool { return r.runs(mergePulls, "done")+r.runs(mergePulls, "delayed") > 0 })
	release()
	r.until("#2 is merged and #1 fails", func() bool { return r.github.Pull(2).State == "MERGED" && r.verdict(1) == "FAILURE" })
	r.want("the state of #1", r.github.Pull(1).State, "OPEN")
}
