package action

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
)

// write adds a comment to pull request 1, a second after whatever came before, and returns its event.
func (r *rig) write(by, body string) trigger {
	r.Update(func(world *github.World) {
		world.Now = world.Now.Add(time.Second)
		world.Pull(1).Comments = append(world.Pull(1).Comments, github.Comment{Author: by, Body: body, CreatedAt: world.Now})
	})
	comments, on := r.Pull(1).Comments, onComment(by, body)
	on.payload["comment"].(object)["id"] = comments[len(comments)-1].ID
	return on
}

func (r *rig) push() {
	r.Update(func(world *github.World) {
		world.Now = world.Now.Add(time.Second)
		world.Pull(1).Commits = append(world.Pull(1).Commits, "More")
	})
}

func (r *rig) replies() (bodies []string) {
	for _, comment := range r.Pull(1).Comments {
		if strings.Contains(comment.Body, "pullgate:command") {
			bodies = append(bodies, comment.Body)
		}
	}
	return bodies
}

// wantReplies requires one reply for each text, in order.
func (r *rig) wantReplies(texts ...string) {
	r.t.Helper()
	if got := r.replies(); !slices.EqualFunc(got, texts, strings.Contains) {
		r.t.Errorf("the replies are %q, want %q", got, texts)
	}
}

// commandRig has a pull request by alice. zoe has no write access, and olga is an administrator.
func commandRig(t *testing.T, policy string, pull *github.Pull) *rig {
	world := configured(policy, pull)
	world.Now, world.Permissions = time.Now().Truncate(time.Second), map[string]string{"zoe": "READ", "tess": "TRIAGE", "olga": "ADMIN"}
	return newRig(t, github.TokenActions, world)
}

func TestACommentIsAnsweredOnceAndGetsAReaction(t *testing.T) {
	r := commandRig(t, "", &github.Pull{})
	on := r.write("bob", "/pullgate overide ci Oops.\n/pullgate help")
	r.run(on)
	r.run(on)
	r.wantReplies("Did you mean `/pullgate override`?")
	if comment := r.Pull(1).Comments[0]; fmt.Sprint(comment.Reactions) != "[+1]" || !strings.Contains(r.replies()[0], "`/pullgate unhold`") {
		t.Errorf("the reactions are %q, and the reply is %s", comment.Reactions, r.replies())
	}
}

func TestHelpListsWhatThisPersonMayDo(t *testing.T) {
	r := commandRig(t, "", &github.Pull{})
	for _, by := range []string{"zoe", "alice", "bob"} {
		r.run(r.write(by, "/pullgate help"))
	}
	for i, want := range []string{"false false", "true false", "true true"} {
		if reply := r.replies()[i]; fmt.Sprint(strings.Contains(reply, "/pullgate hold"), strings.Contains(reply, "/pullgate override")) != want {
			t.Errorf("hold and override should be listed: %s\n%s", want, reply)
		}
	}
}

func TestAStrangerChangesNothingAndIsAnsweredOnlyAFewTimes(t *testing.T) {
	r := commandRig(t, "", &github.Pull{Labels: []string{"on hold"}})
	for _, name := range []string{"merge", "unhold", "hold", "merge", "help"} {
		r.run(r.write("tess", "/pullgate "+name))
	}
	r.wantReplies("takes write access", "takes write access", "takes write access")
	if pull := r.Pull(1); fmt.Sprint(pull.Labels, pull.Comments[0].Reactions) != "[on hold] [confused]" {
		t.Errorf("the labels are %q, and the reactions %q", pull.Labels, pull.Comments[0].Reactions)
	}
}

func TestHoldAndUnholdMoveTheGate(t *testing.T) {
	r := commandRig(t, "", &github.Pull{})
	hold := r.write("bob", "/pullgate hold")
	r.want(r.run(hold), "WAIT", "do-not-merge")
	r.change(func(pull *github.Pull) { pull.Labels = append(pull.Labels, "On Hold", "bug") })
	r.want(r.run(r.write("bob", "/pullgate unhold")), "MERGE")
	r.run(hold)
	if labels := r.Pull(1).Labels; fmt.Sprint(labels) != "[bug]" {
		t.Errorf("the labels are %q", labels)
	}

	// The earlier of two events comes last.
	unhold := r.write("bob", "/pullgate unhold")
	r.run(r.write("bob", "/pullgate hold"))
	r.run(unhold)
	r.wantPublished(1, "ready PENDING", "ready SUCCESS", "ready PENDING")
}

func TestMergeIsTheCommentersConsentToTheHeadThatTheySaw(t *testing.T) {
	for want, pushed := range map[string]bool{"MERGED": false, "OPEN": true} {
		r := commandRig(t, "", &github.Pull{Author: "zoe", Fork: "zoe"})
		r.set("INPUT_JOBS=ready,merge")
		on := r.write("bob", "/pullgate merge")
		if pushed {
			r.push()
			r.write("zoe", "/pullgate merge")
		}
		if got := r.run(on); r.Pull(1).State != want {
			t.Errorf("it is %s, want %s: %s", r.Pull(1).State, want, got)
		}
	}
}

func TestWhoMayOverrideWhat(t *testing.T) {
	const waive = "/pullgate override ci The runner is down."
	for _, test := range []struct{ policy, by, body, verdict, reply string }{
		{"", "bob", waive, "MERGE", "is overridden"},
		{"", "alice", waive, "FIX", "other than the pull request"},
		{"", "zoe", waive, "FIX", "takes write access"},
		{"", "tess", waive, "FIX", "takes write access"},
		{"", "bob", "/pullgate override ci", "FIX", "needs a reason"},
		{"", "bob", "/pullgate override cii It is down.", "FIX", "did you mean"},
		{"", "bob", "/pullgate override draft It is fine.", "FIX", "cannot waive what GitHub enforces"},
		{"override: {by: [writers]}", "alice", waive, "MERGE", "is overridden"},
		{"override: {by: [admins]}", "bob", waive, "FIX", "does not include you"},
		{"override: {by: [admins]}", "olga", waive, "MERGE", "is overridden"},
		{"override: {by: ['@Bob', '@zoe']}", "bob", waive, "MERGE", "is overridden"},
		{"override: {by: ['@Bob', '@zoe']}", "zoe", waive, "FIX", "takes write access"},
		{"override: {by: []}", "olga", waive, "FIX", "does not include you"},
		{"override: {signals: [size, 'bot:*']}", "bob", waive, "FIX", "does not list"},
		{"ready: {strict: true}", "bob", waive, "MERGE", "is overridden"},
	} {
		t.Run(test.policy+" "+test.by+" "+test.reply, func(t *testing.T) {
			r := commandRig(t, test.policy, &github.Pull{Checks: failingChecks()})
			on := r.write(test.by, test.body)
			r.want(r.run(onPull("edited")), test.verdict) // It counts, or does not, before any reply.
			r.run(on)
			r.wantReplies(test.reply)
			r.want(r.run(onPull("edited")), test.verdict)
		})
	}
}

func TestAnOverrideEnds(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"with a push":          (*rig).push,
		"with a new base":      func(r *rig) { r.change(func(pull *github.Pull) { pull.Base = "release" }) },
		"with an edit":         func(r *rig) { r.change(func(pull *github.Pull) { pull.Comments[0].Editor = "alice" }) },
		"with its deletion":    func(r *rig) { r.change(func(pull *github.Pull) { pull.Comments = pull.Comments[1:] }) },
		"with the role":        func(r *rig) { r.Update(func(world *github.World) { world.Permissions["bob"] = "READ" }) },
		"once the forge cares": func(r *rig) { r.Update(requireTest) },
	} {
		t.Run(name, func(t *testing.T) {
			r := commandRig(t, "", &github.Pull{Checks: failingChecks()})
			r.want(r.run(r.write("bob", "/pullgate override ci The runner is down.")), "MERGE", "bob", "The runner is down")
			if said := r.Pull(1).Statuses[0].Description; said != "MERGE: @bob overrode ci: The runner is down." {
				t.Errorf("the status says %q", said)
			}
			end(r)
			r.want(r.run(onPull("edited")), "FIX")
		})
	}
}

func requireTest(world *github.World) {
	world.Protection.Ruleset = &github.Rules{Checks: []github.RequiredCheck{{Name: "test"}}}
}

func TestAPushBeforeTheAnswerIsNotOverridden(t *testing.T) {
	r := commandRig(t, "", &github.Pull{Checks: failingChecks()})
	on := r.write("bob", "/pullgate override ci The runner is down.")
	r.push()
	r.run(on)
	r.wantReplies("may have been pushed after your comment")
	r.want(r.run(onPull("edited")), "FIX")
}

func TestWithoutThePushesAnOverrideNeedsItsReply(t *testing.T) {
	r := commandRig(t, "", &github.Pull{Checks: failingChecks()})
	r.Before(func(request github.Request) *github.Reply {
		if strings.HasSuffix(request.Path, "/activity") {
			return &github.Reply{Status: http.StatusNotFound}
		}
		return nil
	})
	on := r.write("bob", "/pullgate override ci The runner is down.")
	r.want(r.run(onPull("edited")), "FIX")
	r.want(r.run(on), "MERGE")
	r.push()
	r.want(r.run(onPull("edited")), "FIX")
}

func TestARequirementIsOverriddenInCheckAndInReady(t *testing.T) {
	r := commandRig(t, "{ready: {check: true}, check: {enforcement_level: strict, skip: [review-requested, description]}}", &github.Pull{})
	r.set("INPUT_JOBS=ready,check")
	r.want(r.run(onPull("opened")), "FIX")
	r.want(r.run(r.write("bob", "/pullgate override linked-issue It is a hotfix.")), "MERGE", "It is a hotfix")
	r.wantPublished(1, "check FAILURE", "ready FAILURE", "check SUCCESS", "ready SUCCESS")
}

func TestARequestedReviewLeavesNoPassOverItsFindings(t *testing.T) {
	for _, commands := range []string{"/pullgate review", "/pullgate ready\n/pullgate review"} {
		r := commandRig(t, "", &github.Pull{Files: []github.File{{Path: "src/cart.test.ts", Content: "test.only(\"total\", () => {});\n"}}})
		r.set("INPUT_MODEL=none")
		r.run(onPull("opened"))
		r.run(r.write("bob", commands))
		r.wantPublished(1, "ready SUCCESS", "ready FAILURE")
	}
}

func TestARerunMovesTheGateThatAnAnsweredCommandLeftStanding(t *testing.T) {
	r := commandRig(t, "", &github.Pull{})
	r.run(onPull("opened"))
	hold := r.write("bob", "/pullgate hold")
	r.set("INPUT_PUBLISH=false") // As if the run had ended after its reply.
	r.run(hold)
	r.set("INPUT_PUBLISH=true")
	r.run(hold)
	r.wantReplies("Added the label")
	r.wantPublished(1, "ready SUCCESS", "ready PENDING")
}
