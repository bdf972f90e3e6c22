package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/render"
	"pullgate/internal/review/brief"
)

const (
	// batchSize is the most findings that one conversation verifies.
	batchSize = 10
	// excerptReach is how many lines on either side of a finding go with it.
	excerptReach = 12
)

// A decision is what the verifier says of a finding. Any other value means that it is not
// verified.
type decision string

const (
	upheld    decision = "upheld"
	refuted   decision = "refuted"
	unsettled decision = "unsettled"
	duplicate decision = "duplicate"
)

type verification struct {
	ID, Reason string
	Verdict    decision
	Severity   finding.Severity
}

// verify tries to refute new findings. One that gets no verdict stays, and leaves a gap.
func (in *inspector) verify(ctx context.Context, code string, findings []finding.Finding) Outcome {
	var outcome Outcome
	finding.Sort(findings)
	for batch := range slices.Chunk(findings, batchSize) {
		in.report("Verifying %s", render.Count(len(batch), "finding"))
		verdicts, err := in.askVerifier(ctx, code, batch)
		err = cmp.Or(err, errors.New("the verifier gave no verdict"))
		kept := len(outcome.Findings)
		for i, each := range batch {
			verification := verdicts[i]
			switch {
			case verification.Verdict == refuted:
				outcome.Dropped = append(outcome.Dropped, each.Drop("refuted: "+verification.Reason))
				continue
			case verification.Verdict == duplicate && len(outcome.Findings) > kept:
				outcome.Dropped = append(outcome.Dropped, each.Drop("a duplicate: "+verification.Reason))
				continue
			case verification.Verdict == unsettled:
				each.Unsettled = strings.TrimSpace("Only running it can tell. " + verification.Reason)
			case verification.Verdict != upheld:
				each.Unsettled = fmt.Sprintf("It was not verified, as %s.", explain(err))
				outcome.Gaps = append(outcome.Gaps, fmt.Sprintf("A finding in %s was not verified: %s.", each.Path, explain(err)))
			}
			each.Severity = lower(each.Severity, verification.Severity)
			outcome.Findings = append(outcome.Findings, each)
		}
	}
	return outcome
}

// recheck asks whether earlier findings, whose code is still there, have been fixed around it.
func (in *inspector) recheck(ctx context.Context) Outcome {
	var outcome Outcome
	for batch := range slices.Chunk(in.Recheck, batchSize) {
		in.report("Checking %s", render.Count(len(batch), "earlier finding"))
		verdicts, err := in.askVerifier(ctx, in.overview(batch), batch)
		if err != nil {
			outcome.Gaps = append(outcome.Gaps, fmt.Sprintf("Earlier findings were not checked again: %s.", explain(err)))
		}
		for i, each := range batch {
			if verdicts[i].Verdict == refuted {
				outcome.Fixed = append(outcome.Fixed, each.ID)
			}
		}
	}
	return outcome
}

// askVerifier returns a verdict for each finding, which is zero where there is none.
func (in *inspector) askVerifier(ctx context.Context, code string, findings []finding.Finding) ([]verification, error) {
	f := in.promptData()
	for i, each := range findings {
		f.Findings += in.describe(ctx, label(i), each)
	}
	given, err := ask(ctx, in, question{pass: "verify", promptData: f, code: code, maxTokens: verifyTokens}, func(text string) ([]verification, error) {
		verdicts, err := llm.DecodeList[verification](text, "verdicts")
		if err == nil {
			return verdicts, nil
		}
		// Stating the findings again is a way of upholding them.
		if answer, again := finding.ParseAnswer(text); again == nil {
			return in.restated(ctx, answer.Findings, findings), nil
		}
		return nil, err
	}, func(given []verification) bool {
		return !slices.ContainsFunc(inOrder(given, len(findings)), func(each verification) bool {
			return !slices.Contains([]decision{upheld, refuted, unsettled, duplicate}, each.Verdict)
		})
	})
	return inOrder(given, len(findings)), err
}

// inOrder puts each verdict in the place that its label names.
func inOrder(given []verification, count int) []verification {
	verdicts := make([]verification, count)
	for i := range verdicts {
		if at := slices.IndexFunc(given, func(each verification) bool { return strings.EqualFold(each.ID, label(i)) }); at >= 0 {
			verdicts[i] = given[at]
			verdicts[i].Verdict = decision(strings.ToLower(string(given[at].Verdict)))
		}
	}
	return verdicts
}

// label returns a short name for a finding. Models copy it more reliably than an id.
func label(index int) string { return fmt.Sprintf("F%d", index+1) }

func (in *inspector) restated(ctx context.Context, claims []finding.Claim, findings []finding.Finding) []verification {
	var verdicts []verification
	for _, claim := range claims {
		again, err := in.Ground(ctx, claim)
		for i, each := range findings {
			if err == nil && finding.Same(each, again) {
				verdicts = append(verdicts, verification{ID: label(i), Verdict: upheld})
			}
		}
	}
	return verdicts
}

// describe writes a finding with the code around it, which the bundle may lack.
// It leaves out the fix, since a plausible one makes a false claim persuasive.
func (in *inspector) describe(ctx context.Context, name string, f finding.Finding) string {
	text := fmt.Sprintf("at: %s\nseverity: %s\nlens: %s\nclaim: %s\nfailure: %s\nquote:\n%s\n",
		render.Place(f.Path, f.Line), f.Severity, f.Lens, f.Claim, f.Failure, f.Quote)
	if f.Removed {
		text += "(the change removed these lines)\n"
	} else if code, err := in.Change.Head.Read(ctx, f.Path); err == nil {
		text += "the code there:\n" + brief.Excerpt(code, f.Line-excerptReach, f.LastLine()+excerptReach)
	}
	if f.Earlier {
		name += " (earlier)"
	}
	return "### " + name + "\n" + brief.Fence("finding", text) + "\n"
}

// lower returns the milder of two severities. The verifier may not raise one, because nothing
// checks its answer.
func lower(found, verified finding.Severity) finding.Severity {
	if verified == finding.Minor || verified == finding.High && found == finding.Critical {
		return verified
	}
	return found
}
