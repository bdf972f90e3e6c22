package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
)

func TestAVerdictIsPublishedOnceHoweverOftenItIsAnnounced(t *testing.T) {
	t.Parallel()
	asBoth(t, github.With(&github.Pull{}, &github.Pull{Draft: true}), func(r *rig) {
		r.start().announce(1, 2)
		r.drain()
		r.announce(1, 2, 1)
		// A late delivery, from before the pull request was reopened and pushed to.
		r.deliver("pull_request", `"action":"closed","pull_request":{"number":1,"state":"closed","head":{"sha":%q}}`, github.OldCommit)
		r.drain()
		r.want("the verdicts", []string{r.verdict(1), r.verdict(2)}, "[SUCCESS FAILURE]")
		r.want("writes", r.count(func(request github.Request) bool {
			return request.IsWrite() && strings.HasPrefix(request.Path, "/repos/")
		}), 2)
		r.want("they are check runs", len(r.github.Pull(1).Statuses) == 0, r.config.App.Registered())
	})
}

func TestABurstDuringARunMakesOneMoreRunAfterIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.With(&github.Pull{}, &github.Pull{})).start()
	release := r.holdReading()
	r.change(1, func(pull *github.Pull) { pull.Draft = true })
	r.announce(slices.Repeat([]int{1}, 50)...)
	r.announce(2)
	r.until("a later event has been served", func() bool { return r.verdict(2) != "" })
	r.want("readings while the first is under way", r.readings(1), "[1]")
	release()
	r.drain()
	r.want("readings", r.readings(1), "[2]")
	r.want("the verdict", r.verdict(1), "FAILURE")
}

func TestEachTransitionOfAForksCheckIsJudged(t *testing.T) {
	t.Parallel()
	asBoth(t, github.With(&github.Pull{Fork: "robin"}), func(r *rig) {
		r.start()
		for _, step := range []struct {
			check github.Check
			want  string
		}{
			{github.Check{Conclusion: "FAILURE"}, "FAILURE"},
			{github.Check{Status: "IN_PROGRESS"}, "PENDING"},
			{github.Check{}, "SUCCESS"},
		} {
			r.change(1, func(pull *github.Pull) { pull.Checks[0] = step.check })
			r.deliver("check_run", `"check_run":{"name":"build","head_sha":%q,"pull_requests":[]}`, r.github.Pull(1).HeadOID)
			r.drain()
			r.want("the verdict", r.verdict(1), step.want)
		}
	})
}

func TestARequiredGateDoesNotWaitForItself(t *testing.T) {
	t.Parallel()
	world := github.With(&github.Pull{Draft: true})
	world.Protection.Ruleset = &github.Rules{Checks: []github.RequiredCheck{{Name: "build"}, {Name: "pullgate/ready"}}}
	asBoth(t, world, func(r *rig) {
		r.start().announce(1)
		r.drain()
		r.want("the draft's verdict", r.verdict(1), "FAILURE")
		r.change(1, func(pull *github.Pull) { pull.Draft = false })
		r.announce(1)
		r.drain()
		r.want("the verdict", r.verdict(1), "SUCCESS")
	})
}

func TestATwinHoldsAPullRequestBackOnlyWhileTheyShareAHead(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*github.Pull){
		"closed": func(twin *github.Pull) { twin.State = "CLOSED" },
		"pushed": func(twin *github.Pull) { twin.Commits = append(twin.Commits, "Go on") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, github.With(&github.Pull{}, &github.Pull{Twin: 1, Draft: true})).start()
			r.announce(1, 2)
			r.drain()
			r.want("the shared verdict", r.verdict(1), "FAILURE")
			r.change(2, leave)
			r.announce(2)
			r.drain()
			r.want("its own verdict", r.verdict(1), "SUCCESS")
		})
	}
}

func TestAPassEndsWhenItsBaseGetsAPullRequest(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.With(&github.Pull{Head: "bottom", State: "CLOSED"}, &github.Pull{Base: "bottom"})).start()
	r.announce(2)
	r.drain()
	r.want("the verdict with nothing below", r.verdict(2), "SUCCESS")
	r.change(1, func(bottom *github.Pull) { bottom.State = "OPEN" })
	r.announce(1)
	r.drain()
	r.want("the verdict in a stack", r.verdict(2), "PENDING")
}

func TestAMergeQueuesCommitPassesWhatIsPublished(t *testing.T) {
	t.Parallel()
	asBoth(t, github.World{}, func(r *rig) {
		commit := r.github.Pull(1).HeadOID
		r.withDefaults("serve: {check: true}").start().deliver("merge_group", `"action":"checks_requested","merge_group":{"head_sha":%q}`, commit)
		r.drain()
		for _, name := range []string{"pullgate/ready", "pullgate/check"} {
			r.want(name, history(r.github.Pull(1), name), "[SUCCESS]")
		}
	})
}

func TestAPushToTheBaseJudgesAgainByTheNewPolicy(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.With(&github.Pull{Draft: true}, &github.Pull{Draft: true, Base: "release"}))
	r.withDefaults("ready: {signals: {draft: off}}").start().announce(1, 2)
	r.drain()
	r.want("the verdict by the server's defaults", r.verdict(1), "SUCCESS")
	r.github.Update(func(world *github.World) { world.Files[".pullgate.yml"] = "ready: {signals: {draft: on}}" })
	r.deliver("push", `"ref":"refs/heads/main"`)
	r.drain()
	r.want("the verdict by the repository's own policy", r.verdict(1), "FAILURE")
	r.want("readings", r.readings(2), "[2 1]")
}

func TestConfigurationTurnsOnCheckAndTriage(t *testing.T) {
	asBoth(t, github.With(&github.Pull{Fork: "robin", Author: "robin", Title: "stuff", Reviews: []github.Review{}}), func(r *rig) {
		said := func() (jobs []string) {
			pull := r.github.Pull(1)
			for _, comment := range pull.Comments {
				_, marker, _ := strings.Cut(comment.Body, "<!-- pullgate:")
				jobs = append(jobs, strings.Fields(marker + " none")[0])
			}
			return append(jobs, history(pull, "pullgate/check")...)
		}
		r.start().announce(1)
		r.drain()
		r.want("said by default", said(), "[]")
		r.github.Update(func(world *github.World) { world.Files[".pullgate.yml"] = "serve: {check: true, triage: true}" })
		for range 2 {
			r.announce(1)
			r.drain()
			r.want("said", said(), "[check triage SUCCESS]")
		}
	})
}

func TestAFailedReadIsPendingAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.With(&github.Pull{Broken: []string{"title"}})).start()
	r.announce(1)
	r.until("it has failed", func() bool { return r.runs(judge, "retried") > 0 })
	r.change(1, func(pull *github.Pull) { pull.Broken = nil })
	r.drain()
	r.want("the verdicts", history(r.github.Pull(1), "pullgate/ready"), "[PENDING SUCCESS]")
}

func TestARefusedWriteIsShownAndNotRepeated(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.World{Tokens: map[string]github.Token{github.TokenWrite: {ReadOnly: true}}})
	r.start().announce(1)
	r.drain()
	r.want("runs that failed for good, and readings", fmt.Sprint(r.runs(judge, "failed"), r.readings(1)), "1 [1]")
	if _, page := r.get("/pulls/acme/shop/1", "Authorization", "Bearer sesame"); !strings.Contains(page, "was not published") {
		t.Error(page)
	}
}

func TestARateLimitDelaysOnlyItsInstallation(t *testing.T) {
	t.Parallel()
	const limited, crowd = 12, 40
	world := installed(github.World{Others: []*github.Repo{{Name: "busy/app", Pulls: []*github.Pull{{}}}}})
	world.App.Installations = append(world.App.Installations, github.Installation{ID: limited, Repos: []string{"busy/app"}})
	r := newRig(t, world)
	isLimited := func(request github.Request) bool {
		return strings.HasSuffix(request.Header.Get("Authorization"), github.InstallationToken(limited))
	}
	r.github.Before(func(request github.Request) *github.Reply {
		if isLimited(request) {
			return &github.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}, Body: "{}"}
		}
		return nil
	})
	r.start().send(github.PullDelivery("busy/app", limited, 1))
	r.until("the limit is met", func() bool { return r.runs(judge, "delayed") == 1 })
	refused := r.count(isLimited)
	for number := 2; number <= crowd; number++ { // More than there are workers.
		r.send(github.PullDelivery("busy/app", limited, number))
	}
	r.announce(1)
	r.until("the other installation is served", func() bool { return r.runs(judge, "done") == 1 && r.runs(judge, "delayed") == crowd })
	r.want("its verdict", r.verdict(1), "SUCCESS")
	r.want("requests under the limit", r.count(isLimited)-refused, 0)
	// A run is counted a moment before its task is deleted.
	r.until("only the delayed tasks are kept", func() bool { return r.metric("pullgate_tasks") == crowd })
}

func TestWorkResumesWhenARateLimitEnds(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.World{Faults: github.Faults{SecondaryLimit: 1, RetryAfter: 3}}).start()
	r.announce(1)
	r.drain()
	r.want("the verdict, and delays", fmt.Sprint(r.verdict(1), " ", r.runs(judge, "delayed")), "SUCCESS 1")
}

func TestAnInstallationsTokenIsRenewed(t *testing.T) {
	t.Parallel()
	for life, wantRenewal := range map[time.Duration]bool{time.Hour: false, time.Second: true} {
		t.Run(life.String(), func(t *testing.T) {
			r := newRig(t, installed(github.World{App: github.App{TokenLife: life}})).start()
			r.announce(1)
			r.drain()
			r.want("the verdict", r.verdict(1), "SUCCESS")
			r.want("renewed", r.count(func(request github.Request) bool { return strings.HasSuffix(request.Path, "/access_tokens") }) > 1, wantRenewal)
		})
	}
}
