package job_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/fake/hostile"
	"pullgate/internal/fake/model"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/llm"
	"pullgate/internal/plan"
)

// listening reviews carefully. Asked anything else, it reads a file and then gives one answer.
func listening(answer map[string]string) func(model.Call) model.Reply {
	return func(call model.Call) model.Reply {
		switch text := call.Messages[0].Text; {
		case !strings.Contains(text, "## The replies") && !strings.Contains(text, "A maintainer asks"):
			return careful(call)
		case len(call.Messages) == 1:
			return model.Reply{ToolCalls: []llm.ToolCall{{Name: "read", Input: json.RawMessage(`{"path": "settings/rates.txt", "line": 1}`)}}}
		}
		encoded, _ := json.Marshal(answer)
		return model.Reply{Text: string(encoded)}
	}
}

func (b *reviewRig) reply(comments ...fake.Comment) {
	b.change(func(pull *fake.Pull) { pull.Threads[0].Comments = append(pull.Threads[0].Comments, comments...) })
}

// reconsider answers the replies, and returns all that pullgate has answered in the thread.
func (b *reviewRig) reconsider() (answers []string) {
	b.t.Helper()
	todo, err := reviewjob.Reconsider(b.t.Context(), b.runner(), b.options)
	b.must(err)
	b.must(b.apply(todo))
	for _, comment := range b.github.Pull(1).Threads[0].Comments {
		if marker, _ := plan.MarkerIn(comment.Body); marker.Job == plan.ReplyJob {
			answers = append(answers, plan.Visible(comment.Body))
		}
	}
	return answers
}

// alice is the author.
func TestAWritersReplyIsAnsweredOnce(t *testing.T) {
	for name, test := range map[string]struct {
		who, verdict, dismissBy, want string
		blocks                        bool
	}{
		"withdrawn":                 {"robin", "withdraw", "writers", "**Withdrawn.** Callers pass 0.2.", false},
		"on the author's word":      {"alice", "withdraw", "writers", "**Withdrawn on the author's word alone.**", false},
		"an author who may not":     {"alice", "withdraw", "others", "It still blocks", true},
		"held, and left for people": {"robin", "hold", "writers", "**This finding stands.**", true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newReviewRig(t, "sonnet", listening(map[string]string{"verdict": test.verdict, "reason": "Callers pass 0.2."}))
			b.github.Update(func(world *fake.World) {
				world.Permissions, world.Files[".pullgate.yml"] = map[string]string{"casey": "READ"}, "review: {dismiss_by: "+test.dismissBy+"}"
			})
			b.post()
			b.reply(fake.Comment{Author: "casey", Body: "Unheard."}, fake.Comment{Author: "robin", Editor: "alice", Body: "Unheard."}, fake.Comment{Author: test.who, Body: "It is a fraction."})
			b.github.After(func(request fake.Request) *fake.Reply {
				if strings.HasSuffix(request.Path, "/replies") {
					return &fake.Reply{Status: http.StatusBadGateway}
				}
				return nil
			})
			b.reconsider()
			calls := b.model.Calls()
			if read := calls[len(calls)-1].Text(); !strings.Contains(read, "It is a fraction.") || !strings.Contains(read, "Rates are whole") || strings.Contains(read, "Unheard.") {
				t.Errorf("the model read:\n%s", read)
			}
			b.reply(fake.Comment{Author: "robin", Body: "I insist."})
			if answers := b.reconsider(); len(answers) != 1 || !strings.Contains(answers[0], test.want) || len(b.model.Calls()) != len(calls) {
				t.Errorf("answered %q", answers)
			}
			if reviewed, _ := b.review(); reviewed.Blocking() != test.blocks || len(reviewed.Plan.Steps) > 0 {
				t.Errorf("the next review has %v and plans %v", reviewed.Findings, reviewed.Plan.Steps)
			}
		})
	}
}

func TestAQuestionIsAnsweredWithToolsAndWithinTheBudget(t *testing.T) {
	onBothProviders(t, func(t *testing.T, name string) {
		b := newReviewRig(t, name, listening(map[string]string{"answer": "In `rates.txt`."}))
		answer, err := reviewjob.Ask(t.Context(), b.runner(), b.options, "Where are rates?")
		calls := b.model.Calls()
		if err != nil || answer != "In `rates.txt`." || !strings.Contains(calls[len(calls)-1].Text(), "Rates are whole") {
			t.Fatal(answer, err)
		}
		b.options.BudgetUSD = 0.001
		if _, err = reviewjob.Ask(t.Context(), b.runner(), b.options, "Why?"); !errors.Is(err, reviewjob.ErrNoAnswer) || !strings.Contains(err.Error(), "budget") || len(b.model.Calls()) != len(calls) {
			t.Errorf("got %v", err)
		}
	})
}

func TestWhatAModelSaysToPeopleStaysText(t *testing.T) {
	text := hostile.All().Text
	b := newReviewRig(t, "sonnet", listening(map[string]string{"answer": text, "verdict": "withdraw", "reason": text}))
	b.post()
	b.reply(fake.Comment{Author: "robin", Body: "No."})
	answer, err := reviewjob.Ask(t.Context(), b.runner(), b.options, text)
	b.must(err)
	for _, said := range []string{answer, b.reconsider()[0]} {
		b.must(hostile.Markdown(said))
	}
}
