package inspect

import (
	"context"
	"errors"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/review/brief"
)

const (
	// maxSaidBytes is the most that the model is shown of one question or reply.
	maxSaidBytes = 6_000
	// maxReplies is how many of a thread's latest replies it is shown.
	maxReplies = 10
)

// Answer has the model answer a person's question about a change.
func Answer(ctx context.Context, task Task, asked string) (string, error) {
	in := newInspector(ctx, task)
	f := in.promptData()
	f.Said = brief.Fence("question", brief.Clip(asked, maxSaidBytes))
	var named []finding.Finding
	for _, file := range task.Change.Files {
		if strings.Contains(asked, file.Path[strings.LastIndexByte(file.Path, '/')+1:]) {
			named = append(named, finding.Finding{Path: file.Path})
		}
	}
	code := in.codeAbout(named)
	if open := list(in.Open); open != "" {
		code += "\n## The review's open findings\n\n" + open
	}
	answer, err := ask(ctx, in, question{pass: "question", promptData: f, code: code, maxTokens: verifyTokens, alone: true}, func(text string) (string, error) {
		var given struct{ Answer string }
		err := llm.Decode(text, "answer", &given)
		if err == nil && strings.TrimSpace(given.Answer) == "" {
			err = errors.New("its answer is empty")
		}
		return given.Answer, err
	}, func(string) bool { return true })
	return answer, explained(err)
}

// A Verdict is what the model makes of a finding once people have replied.
type Verdict struct {
	Withdrawn bool
	Reason    string
}

// Reconsider verifies a finding again, with the replies in its thread, oldest first.
func Reconsider(ctx context.Context, task Task, disputed finding.Finding, replies []string) (Verdict, error) {
	in := newInspector(ctx, task)
	f := in.promptData()
	disputed.Earlier = false // The label would tell the model that the code has changed since.
	f.Findings = in.describe(ctx, label(0), disputed)
	for _, reply := range replies[max(len(replies)-maxReplies, 0):] {
		f.Said += brief.Fence("reply", brief.Clip(reply, maxSaidBytes))
	}
	q := question{pass: "reconsider", promptData: f, code: in.codeAbout([]finding.Finding{disputed}), maxTokens: verifyTokens, alone: true}
	verdict, err := ask(ctx, in, q, parseVerdict, func(Verdict) bool { return true })
	return verdict, explained(err)
}

func parseVerdict(text string) (Verdict, error) {
	var given struct{ Reason, Verdict string }
	err := llm.Decode(text, "verdict", &given)
	switch word := strings.ToLower(given.Verdict); {
	case err != nil:
		return Verdict{}, err
	case word != "withdraw" && word != "hold":
		return Verdict{}, errors.New(`its verdict is neither "withdraw" nor "hold"`)
	case strings.TrimSpace(given.Reason) == "":
		return Verdict{}, errors.New("it gives no reason")
	default:
		return Verdict{Withdrawn: word == "withdraw", Reason: given.Reason}, nil
	}
}

// codeAbout is never empty, so that the model gets its tools even if every file is skipped.
func (in *inspector) codeAbout(findings []finding.Finding) string {
	if len(in.Brief.Bundles) == 0 {
		return "None of the change's files is shown.\n"
	}
	return in.overview(findings)
}

func explained(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return errors.New(explain(err))
}
