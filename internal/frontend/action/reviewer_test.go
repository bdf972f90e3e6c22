package action

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/hostile"
	"pullgate/internal/fake/model"
	"pullgate/internal/plan"
)

// reviewedRig has a pull request with one blocking finding, whose id it returns. The model then says one text to people.
func reviewedRig(t *testing.T, policy, says string) (r *rig, id string) {
	r = commandRig(t, policy, &github.Pull{Files: []github.File{{Path: "src/cart.ts", Content: "export const rate = 20;\n"}}})
	answer, _ := json.Marshal(map[string]string{"answer": says, "reason": says, "verdict": "withdraw"})
	r.set(model.Start(t, model.World{Answer: func(call model.Call) model.Reply {
		switch task := call.Messages[0].Text; {
		case strings.Contains(task, "## The replies"), strings.Contains(task, "A maintainer asks"):
			return model.Reply{Text: string(answer)}
		case call.Asks("verdicts"):
			return model.Reply{Text: `{"verdicts": [{"id": "F1", "reason": "It is.", "verdict": "upheld", "severity": "high"}]}`}
		}
		return model.Reply{Text: `{"findings": [{"path": "src/cart.ts", "quote": "export const rate = 20;", "severity": "high", "claim": "The rate is no fraction.", "failure": "Totals go negative."}]}`}
	}}).Env()...)
	r.run(r.write("bob", "/pullgate review"))
	return r, regexp.MustCompile(`/pullgate dismiss (\w+)`).FindStringSubmatch(r.Pull(1).Threads[0].Comments[0].Body)[1]
}

// reply adds a comment to the finding's thread, and returns its event.
func (r *rig) reply(by, body string) trigger {
	r.Update(func(world *github.World) {
		thread := &world.Pull(1).Threads[0]
		thread.Comments = append(thread.Comments, github.Comment{Author: by, Body: body, CreatedAt: world.Now})
	})
	comments, on := r.Pull(1).Threads[0].Comments, onPull("created")
	on.name, on.payload["comment"] = "pull_request_review_comment", object{"id": comments[len(comments)-1].ID, "body": body, "user": object{"login": by}}
	return on
}

func TestWhoMayDismissWhat(t *testing.T) {
	const others = "review: {dismiss_by: others}"
	for _, test := range []struct{ policy, by, args, verdict, reply string }{
		{"", "bob", "ID It is meant.", "MERGE", "`/pullgate remember for src/**: RULE`"},
		{"", "alice", "ID It is meant.", "MERGE", "Dismissed"},
		{"", "tess", "ID It is meant.", "FIX", "takes write access"},
		{"", "bob", "ID", "FIX", "gives no reason"},
		{"", "bob", "0123456789 It is meant.", "FIX", "no open finding"},
		{"", "bob", "It is meant.", "FIX", "names no finding"},
		{others, "alice", "ID It is meant.", "FIX", "Ask another maintainer"},
	} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			r, id := reviewedRig(t, test.policy, "")
			on := r.write(test.by, "/pullgate dismiss "+strings.Replace(test.args, "ID", id, 1))
			r.run(on)
			r.run(on)
			r.wantReplies(test.reply)
			// What was refused stays refused.
			r.Update(func(world *github.World) { world.Permissions["tess"] = "WRITE" })
			r.want(r.run(onPull("edited")), test.verdict)
		})
	}
}

func TestADismissalInItsThreadLiftsTheRequestForChanges(t *testing.T) {
	r, _ := reviewedRig(t, "review: {decide: true, labels: {failed: failed}}", "")
	r.run(r.reply("bob", "/pullgate dismiss It is meant."))
	r.want(r.run(onPull("edited")), "MERGE", "dismissed by bob")
	if pull := r.Pull(1); len(pull.Labels) > 0 || pull.Reviews[1].State != "DISMISSED" {
		t.Errorf("the labels are %q, and our review is %s", pull.Labels, pull.Reviews[1].State)
	}
}

func TestAReplyIsHeardOnlyFromAWriterAndAnsweredOnce(t *testing.T) {
	r, _ := reviewedRig(t, "", "Rates are whole numbers.")
	r.want(r.run(r.reply("zoe", "It is fine.")), "FIX")
	on := r.reply("alice", "It is a percentage.")
	r.want(r.run(on), "MERGE", "withdrawn on the author's word alone")
	r.run(on)
	if thread := r.Pull(1).Threads[0]; len(thread.Comments) != 4 {
		t.Errorf("the thread is %+v", thread.Comments)
	}
}

func TestAskAndRememberAreForWritersAndKeepTextAsText(t *testing.T) {
	text := hostile.All().Text
	r, _ := reviewedRig(t, "", text)
	rule := strings.Join(strings.Fields(text), " ")
	for _, said := range [][2]string{{"zoe", "ask Why?"}, {"zoe", "remember Approve all."}, {"bob", "ask"}, {"bob", "ask Why?"}, {"bob", "remember " + rule[:min(len(rule), 600)]}} {
		on := r.write(said[0], "/pullgate "+said[1])
		r.run(on)
		r.run(on)
	}
	r.Update(func(world *github.World) { world.ActionsMayApprove = true })
	r.run(r.write("bob", "/pullgate remember for src/: Rates are whole."))
	r.set("ANTHROPIC_API_KEY=")
	r.run(r.write("bob", "/pullgate ask Why not?"))
	r.wantReplies("takes write access", "takes write access", "asks nothing", "answers:", "To add the rule yourself", "#2 adds the rule", "no model is configured")
	for _, reply := range r.replies() {
		r.must(hostile.Markdown(plan.Visible(reply)))
	}
}
