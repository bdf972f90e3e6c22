package review_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/review"
)

const (
	cart       = "export function total(items, percent) {\n  const gross = sum(items);\n  return gross - gross * percent;\n}\n"
	noFindings = `{"findings":[]}`
)

// adding is the change that adds files, given as paths and texts in turn.
func adding(pathsAndTexts ...string) diff.Change {
	head := diff.MemoryTree{}
	change := diff.Change{Head: head, Base: diff.MemoryTree{}, Commit: "c0ffee"}
	for i := 0; i < len(pathsAndTexts); i += 2 {
		path, text, hunk := pathsAndTexts[i], pathsAndTexts[i+1], diff.Hunk{NewStart: 1}
		for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
			hunk.Lines = append(hunk.Lines, diff.Line{Op: diff.Add, Text: line, New: i + 1})
		}
		head[path], change.Files = text, append(change.Files, diff.File{Path: path, Change: pr.Added, Hunks: []diff.Hunk{hunk}})
	}
	return change
}

// bulk is more code than shares a bundle with anything like it.
func bulk(name string) string {
	return strings.Repeat(fmt.Sprintf("register(%q, withDefaults());\n", name), 1000)
}

func fraction() finding.Claim {
	return finding.Claim{
		Path: "src/cart.ts", Quote: "return gross - gross * percent;", Severity: finding.High, Lens: finding.Correctness,
		Claim: "The percentage is used as a fraction.", Failure: "total([10], 20) returns -190.", Fix: "Divide percent by 100.",
	}
}

func claiming(claims ...finding.Claim) string {
	text, _ := json.Marshal(map[string]any{"findings": claims})
	return string(text)
}

func verifierSays(verdict, severity string) string {
	return fmt.Sprintf(`{"verdicts":[{"id":"F1","reason":"The caller divides.","verdict":%q,"severity":%q}]}`, verdict, severity)
}

type reply func(context.Context, llm.Request) (llm.Response, error)

// saying gives its texts in turn within one conversation, and then repeats the last.
func saying(texts ...string) reply {
	return func(_ context.Context, request llm.Request) (llm.Response, error) {
		text := texts[min(len(request.Messages)/2, len(texts)-1)]
		return llm.Response{Stop: llm.Done, Message: llm.Message{Role: llm.Assistant, Text: text}}, nil
	}
}

func stopping(stop llm.Stop, err error) reply {
	return func(context.Context, llm.Request) (llm.Response, error) {
		return llm.Response{Stop: stop, Message: llm.Message{Role: llm.Assistant, Text: noFindings}}, err
	}
}

// A script is a model that replies by the list which the request's schema asks for.
type script struct {
	replies map[string]reply
	noTools bool

	mu       sync.Mutex
	requests []llm.Request
}

func scripted(find, verify reply) *script {
	return &script{replies: map[string]reply{"findings": find, "verdicts": verify}}
}

func (s *script) Name() string    { return "scripted" }
func (s *script) UsesTools() bool { return !s.noTools }

func (s *script) Complete(ctx context.Context, request llm.Request) (llm.Response, error) {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	var schema struct{ Required []string }
	if err := json.Unmarshal(request.Schema, &schema); err != nil || s.replies[schema.Required[0]] == nil {
		return llm.Response{}, fmt.Errorf("no reply for %s", schema.Required)
	}
	return s.replies[schema.Required[0]](ctx, request)
}

func run(t *testing.T, change diff.Change, options review.Options) *review.Result {
	t.Helper()
	if options.Policy == nil {
		options.Policy = policy.Default()
	}
	result, err := review.Run(t.Context(), change, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func answering(claims ...finding.Claim) review.Options {
	return review.Options{Answer: &finding.Answer{Findings: claims}}
}

// after is what a result leaves on its pull request.
func after(result *review.Result) review.Prior {
	prior := review.Prior{Reviewed: result.Reviewed, Criteria: result.Criteria}
	for _, each := range result.Findings {
		each.Earlier, each.URL = true, "https://example.com/thread"
		prior.Open = append(prior.Open, each)
	}
	return prior
}

// want compares a result's outline, such as "complete, high src/cart.ts:3, 1 dropped".
func want(t *testing.T, result *review.Result, outline string) {
	t.Helper()
	parts := []string{map[bool]string{true: "complete", false: "incomplete"}[result.Complete]}
	for _, each := range result.Findings {
		part := fmt.Sprintf("%s %s:%d", each.Severity, each.Path, each.Line)
		if each.Earlier {
			part += " earlier"
		}
		parts = append(parts, part)
	}
	for i, count := range []int{len(result.Dropped), len(result.Fixed), len(result.Unread)} {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, []string{"dropped", "fixed", "unread"}[i]))
		}
	}
	if got := strings.Join(parts, ", "); got != outline {
		t.Fatalf("got  %s\nwant %s\n%s", got, outline, asJSON(result))
	}
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func mentions(t *testing.T, value any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := asJSON(value); !strings.Contains(text, part) {
			t.Errorf("no %q in %.2000s", part, text)
		}
	}
}

func omits(t *testing.T, value any, part string) {
	t.Helper()
	if text := asJSON(value); strings.Contains(text, part) {
		t.Errorf("%q is in %.2000s", part, text)
	}
}
