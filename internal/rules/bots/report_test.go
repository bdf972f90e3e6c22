package bots

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

const (
	head  = "abcdef0123456789abcdef0123456789abcdef01"
	older = "1234567123456712345671234567123456712345"

	major       = "_⚠️ Potential issue_ | _🟠 Major_\n\n**The total can go negative.**"
	throttled   = "<!-- This is an auto-generated comment: rate limited by coderabbit.ai -->\n\n> ## Wait a while"
	walkthrough = "<!-- walkthrough_start -->\n## Walkthrough\n\nReplaces blocking I/O, to avoid blocking. Rate limit exceeded: retried."
	chat        = "<!-- This is an auto-generated reply by CodeRabbit -->\nReview triggered."

	outsideDiffReview = "**Actionable comments posted: 1**\n\n> [!CAUTION]\n> Some comments are outside the diff.\n>\n" +
		"> <details>\n> <summary>⚠️ Outside diff range comments (2)</summary><blockquote>\n>\n" +
		"> <details>\n> <summary>src/tax.ts (2)</summary><blockquote>\n>\n" +
		"> `4-5`: _⚠️ Potential issue_ | _🟡 Minor_\n>\n> **Rounds twice.**\n>\n> You must fix it.\n>\n> ---\n>\n" +
		"> `40`: _⚠️ Potential issue_ | _🔴 Critical_\n>\n> **Tax is never charged.**\n>\n> ```\n> P0: code\n> ```\n>\n" +
		"> </blockquote></details>\n>\n> </blockquote></details>\n\n" +
		"<details>\n<summary>♻️ Duplicate comments (1)</summary>\n\n`3`: _⚠️ Potential issue_ | _🟠 Major_\n\n**Said before.**\n\n</details>\n" +
		"<details>\n<summary>🚧 Files skipped from review (1)</summary>\n\nReview skipped for `a.ts`.\n</details>"
)

var (
	rabbit  = pr.ParseActor("coderabbitai[bot]")
	acme    = pr.ParseActor("acme-review[bot]")
	actions = pr.ParseActor("github-actions[bot]")
	sonar   = pr.ParseActor("sonarqubecloud[bot]")
	socket  = pr.ParseActor("socket-security[bot]")
	robin   = pr.ParseActor("robin")
)

// builtIn returns the built-in bots, and one that has nothing but a login.
func builtIn() map[string]policy.Bot {
	known := policy.Default().Bots
	known["acme"] = policy.Bot{Logins: []string{"acme-review"}}
	return known
}

func hour(number int) time.Time { return time.Date(2026, 1, 1, number, 0, 0, 0, time.UTC) }

func comment(author pr.Actor, body string, at int) pr.Comment {
	return pr.Comment{Author: author, Body: body, CreatedAt: hour(at), URL: fmt.Sprint("comment/", at)}
}

func edited(said pr.Comment, editor pr.Actor, at int) pr.Comment {
	said.Editor, said.EditedAt = editor, hour(at)
	return said
}

func hidden(said pr.Comment) pr.Comment {
	said.Hidden = true
	return said
}

func review(author pr.Actor, body string, at int, commit string) pr.Review {
	said := comment(author, body, at)
	said.Commit = commit
	return pr.Review{Comment: said, State: pr.Commented}
}

func thread(author pr.Actor, body string, replies ...pr.Comment) pr.Thread {
	return threadOf(append([]pr.Comment{comment(author, body, 0)}, replies...)...)
}

func threadOf(comments ...pr.Comment) pr.Thread {
	return pr.Thread{ID: "T1", Path: "src/cart.ts", Line: 3, Comments: comments}
}

func resolved(open pr.Thread) pr.Thread {
	open.Resolved = true
	return open
}

func status(creator pr.Actor, state pr.CheckState, description string, at int) pr.Check {
	return pr.Check{Name: "Review", Status: true, Creator: creator, State: state, Description: description, Started: hour(at)}
}

func only[T any](parts []any) []T {
	var list []T
	for _, part := range parts {
		if item, ok := part.(T); ok {
			list = append(list, item)
		}
	}
	return list
}

func snapshot(parts ...any) *pr.Snapshot {
	return &pr.Snapshot{
		Head:     pr.Ref{SHA: head},
		Body:     strings.Join(only[string](parts), "\n"),
		Threads:  pr.Known(only[pr.Thread](parts)),
		Reviews:  pr.Known(only[pr.Review](parts)),
		Comments: pr.Known(only[pr.Comment](parts)),
	}
}

// describe writes reports in the short form that the tables use.
func describe(reports []Report) string {
	var words []string
	for _, report := range reports {
		words = append(words, report.Name+":")
		for _, finding := range report.Open {
			words = append(words, map[bool]string{true: "fail", false: "warn"}[finding.Blocking]+"("+finding.Grade.String()+")")
		}
		words = append(words, slices.Repeat([]string{"settled"}, report.Settled)...)
		if report.GateFailed != nil {
			words = append(words, "gate")
		}
		if report.Idle != "" {
			words = append(words, report.Idle)
		}
		if report.ReviewedHead {
			words = append(words, "head")
		}
	}
	return strings.Join(words, " ")
}

type situation struct {
	name  string
	parts []any
	want  string
}

func given(parts ...any) []any { return parts }

func survey(t *testing.T, situations []situation) {
	t.Helper()
	known := builtIn()
	for _, test := range situations {
		t.Run(test.name, func(t *testing.T) {
			if got := describe(Reports(snapshot(test.parts...), only[pr.Check](test.parts), known)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestThreads(t *testing.T) {
	const tick = "\n\n✅ Addressed in commit 1234567"
	outdated := thread(rabbit, major)
	outdated.Outdated = true
	survey(t, []situation{
		{"worst first", given(thread(acme, "Hm."), thread(acme, "P2: a"), thread(acme, "must fix"), thread(acme, "P1: b"), thread(acme, "P0: c")), "acme: fail(p0) fail(p1) fail() warn(p2) warn()"},
		{"resolved", given(resolved(thread(rabbit, major))), "coderabbit: settled"},
		{"outdated", given(outdated), "coderabbit: fail(major)"},
		{"addressed in place", given(threadOf(edited(comment(rabbit, major+tick, 1), rabbit, 2))), "coderabbit: settled"},
		{"addressed with a link", given(thread(acme, "P1: a\n\n✅ Addressed in [`1234567`](https://c.example)")), "acme: settled"},
		{"addressed in a reply", given(thread(acme, "P1: a", comment(acme, "Addressed in commits 1234567 to abcdef0", 2))), "acme: settled"},
		{"addressed by a hidden marker", given(thread(rabbit, major, comment(rabbit, "Thanks.\n<!-- <review_comment_addressed> -->", 2))), "coderabbit: settled"},
		{"a person's reply", given(thread(rabbit, major, comment(robin, tick, 2))), "coderabbit: fail(major)"},
		{"a person's edit", given(threadOf(edited(comment(rabbit, major+tick, 1), robin, 2))), "coderabbit: fail(major)"},
		{"a person's edit of a reply", given(thread(rabbit, major, edited(comment(rabbit, tick, 1), robin, 2))), "coderabbit: fail(major)"},
		{"another bot's reply", given(thread(rabbit, major, comment(acme, tick, 2))), "acme: coderabbit: fail(major)"},
		{"a quoted tick", given(thread(rabbit, major, comment(rabbit, "> ✅ Addressed in commit 1234567\n\nIt was not addressed in commit 1234567.", 2))), "coderabbit: fail(major)"},
		{"a tick in quotation marks", given(thread(rabbit, major+` It prints "✅ Addressed in commit".`)), "coderabbit: fail(major)"},
		{"a tick in code", given(thread(rabbit, major+"\n```"+tick+"\n```")), "coderabbit: fail(major)"},
		{"a scanner's ungraded alert", given(thread(pr.ParseActor("github-advanced-security[bot]"), "## CodeQL / Path injection")), "codeql: warn()"},
		{"a person with a bot's name", given(thread(pr.ParseActor("coderabbitai"), major), pr.Thread{}), ""},
	})
}

func TestOutsideThreads(t *testing.T) {
	const (
		gate    = "## [![Quality Gate Failed](https://s.example/f.png 'Quality Gate Failed')](https://s.example) **Quality Gate failed**\nFailed conditions"
		warning = "> [!WARNING]\n> **Review the following alerts detected in dependencies.**"
		table   = "## PR Code Suggestions ✨\n<table><tr><td>\n<details><summary>Close the file</summary>\n\n" +
			"<details><summary>Suggestion importance[1-10]: 9</summary>\n\nWhy.\n</details></details></td></tr></table>"
	)
	dismissed := review(acme, "🛑 No way.", 1, older)
	dismissed.State = pr.Dismissed
	survey(t, []situation{
		{"blocking words", given(comment(acme, "🛑 The key is logged.", 1)), "acme: fail()"},
		{"a grade", given(comment(acme, "**[Minor]** Must fix the typo.", 1)), "acme: warn(minor)"},
		{"a graded list", given(comment(acme, "- P2: Typo.\n- P0: Leak.", 1)), "acme: fail(p0) warn(p2)"},
		{"displaced by a review", given(comment(acme, "must fix", 1), review(acme, "No issues found.", 2, older)), "acme:"},
		{"displaced by a comment", given(review(acme, "must fix", 1, older), comment(acme, "No issues found.", 2)), "acme:"},
		{"latest by its edit", given(edited(comment(acme, "must fix", 1), acme, 3), comment(acme, "Fine.", 2)), "acme: fail()"},
		{"hidden", given(comment(acme, "must fix", 1), hidden(comment(acme, "must fix", 2))), "acme:"},
		{"dismissed", given(dismissed), "acme:"},
		{"not displaced by an empty review", given(review(acme, "must fix", 1, older), review(acme, "", 2, older)), "acme: fail()"},
		{"not displaced by chat", given(review(rabbit, "must fix", 1, older), comment(rabbit, chat, 2)), "coderabbit: fail()"},
		{"chat displaces chat", given(comment(rabbit, chat+" Must fix.", 1), comment(rabbit, chat, 2)), "coderabbit:"},
		{"not displaced by a refreshed walkthrough", given(edited(comment(rabbit, walkthrough, 1), rabbit, 3), review(rabbit, outsideDiffReview, 2, head)), "coderabbit: fail(critical) warn(minor) head"},
		{"a walkthrough", given(comment(rabbit, walkthrough, 1)), "coderabbit:"},
		{"a summary with a verdict", given(comment(acme, "## Summary\n\nThere is a blocking issue in the cart.", 1)), "acme: fail()"},
		{"a count of threads", given(resolved(thread(acme, "P1: Leak.")), review(acme, "Found 1 blocking issue.", 1, older)), "acme: settled"},
		{"a repeat of a thread", given(thread(acme, "P1: Leak."), review(acme, "P1: Leak.", 1, older)), "acme: fail(p1)"},
		{"a list of threads", given(resolved(thread(acme, "🛑 Leak.")), review(acme, "Seen:\n- 🛑 Leak.\n- P1: Other words.", 1, older)), "acme: settled"},
		{"ungraded outside the diff", given(review(rabbit, "<details>\n<summary>Outside diff range comments (1)</summary>\n\n`4`: **Odd.**", 1, older)), "coderabbit: warn()"},
		{"scored suggestions", given(comment(actions, table, 1), comment(actions, "Coverage: must fix", 2)), "pr-agent: fail(importance 9)"},
		{"a failed gate", given(comment(sonar, gate, 1)), "sonar: gate"},
		{"a gate that then passed", given(comment(sonar, gate, 1), comment(sonar, "## **Quality Gate passed**\n3 New issues", 2)), "sonar:"},
		{"any bot's gate", given(comment(acme, "Acme Quality Gate: failed", 1)), "acme: gate"},
		{"a scanner's warning", given(comment(socket, warning, 1), comment(socket, "**Review the following changes in direct dependencies.**", 2)), "socket: warn()"},
		{"only in the description", given("Text.\n<!-- greptile_summary -->\nReviewed " + head), "greptile:"},
	})
}

func TestFindingsOutsideTheDiffKeepTheirPlace(t *testing.T) {
	open := Reports(snapshot(review(rabbit, outsideDiffReview, 1, head)), nil, builtIn())[0].Open
	var got []string
	for _, finding := range open {
		got = append(got, fmt.Sprintf("%s:%d %s %s", finding.Path, finding.Line, finding.Headline, finding.URL))
	}
	if want := []string{"src/tax.ts:40 Tax is never charged. comment/1", "src/tax.ts:4 Rounds twice. comment/1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIdle(t *testing.T) {
	green := status(rabbit, pr.Success, "Review completed", 5)
	limited := status(rabbit, pr.Success, "Review rate limited", 2)
	survey(t, []situation{
		// As in github.com/Comfy-Org/ComfyUI/pull/15382.
		{"a green status that says it was throttled", given(limited), "coderabbit: rate limited"},
		// As in github.com/FalkorDB/JFalkorDB/pull/339.
		{"a red status that says it was throttled", given(status(rabbit, pr.Failure, "Rate limit exceeded", 1)), "coderabbit: rate limited"},
		{"a green check ends no notice", given(comment(rabbit, throttled, 1), green), "coderabbit: rate limited"},
		{"a review ends it", given(comment(rabbit, throttled, 1), review(rabbit, "Done.", 2, head)), "coderabbit: head"},
		{"a new thread ends it", given(comment(rabbit, throttled, 1), threadOf(comment(rabbit, major, 2))), "coderabbit: fail(major)"},
		{"a notice edited in after a review", given(edited(comment(rabbit, throttled, 1), rabbit, 3), review(rabbit, "Done.", 2, head)), "coderabbit: rate limited"},
		{"replies end nothing", given(comment(rabbit, throttled, 1), comment(rabbit, chat, 2), review(rabbit, "", 3, head)), "coderabbit: rate limited"},
		{"a person's edit ends nothing", given(edited(comment(rabbit, walkthrough, 1), robin, 3), comment(rabbit, throttled, 2)), "coderabbit: rate limited"},
		{"a review of the head overrules a check", given(limited, review(rabbit, "Done.", 3, head)), "coderabbit: head"},
		{"a review of another commit does not", given(limited, review(rabbit, "Done.", 3, older)), "coderabbit: rate limited"},
		{"a hidden notice is no review", given(hidden(comment(rabbit, throttled, 1)), green), "coderabbit:"},
		{"a bot's own phrase", given(comment(pr.ParseActor("greptile-apps[bot]"), "<!-- greptile-status -->\nToo many files changed for review.", 1)), "greptile: skipped"},
	})
}

func TestNoticesOfAnyBot(t *testing.T) {
	for text, want := range map[string]string{
		"> [!WARNING]\n> ## Rate limit exceeded":                    rateLimited,
		"> [!WARNING]\n> You have reached your daily quota limit.":  rateLimited,
		"You have reached your Acme usage limits for code reviews.": rateLimited,
		"## Acme\n\nI was throttled, try again later.":              rateLimited,
		"Could not review: rate limited.":                           rateLimited,
		"Too many files: review skipped":                            skipped,
		"Review skipped: 300 files exceed the maximum":              skipped,
		"Review limit reached":                                      rateLimited,
		"Review skipped: rate limited":                              rateLimited,
		"> [!NOTE]\n> ## Reviews paused":                            paused,
		"Review skipped":                                            skipped,
		"Skipping PR review because the author is a bot.":           skipped,
		"Pull Request #7 Alerts: Skipped":                           skipped,
		"Review completed, 2 files skipped":                         "",
		"Review skipped for 2 files":                                "",
		"Files: skipped":                                            "",
		"Missing rate limiting":                                     "",
		"Retries when rate limited.":                                "",
		"The endpoint is not rate limited.":                         "",
		"Rate limit exceeded errors are swallowed.":                 "",
		"P1: Rate limit exceeded.":                                  "",
		"Looks good.\n\nReview skipped":                             "",
		"`Review skipped`":                                          "",
	} {
		if got := idleComment(pr.Comment{}, read(text), policy.Bot{}); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestReviewedHead(t *testing.T) {
	survey(t, []situation{
		{"a review of it", given(review(acme, "Fine.", 1, head)), "acme: head"},
		{"a review of an older commit", given(review(acme, "Fine.", 1, older)), "acme:"},
		{"a thread on it", given(resolved(threadOf(review(acme, "Hm.", 1, head).Comment))), "acme: settled head"},
		{"a reply on it", given(resolved(thread(acme, "Hm.", review(acme, "Yes.", 1, head).Comment)), review(acme, "", 1, head)), "acme: settled"},
		{"a finished check", given(status(acme, pr.Neutral, "", 1)), "acme: head"},
		{"unfinished checks", given(status(acme, pr.Pending, "", 1), status(acme, pr.Skipped, "", 1), status(acme, pr.Cancelled, "", 1)), "acme:"},
		{"its id", given(comment(acme, "Reviewed up to `abcdef01`.", 1)), "acme: head"},
		{"a similar id", given(comment(acme, "Reviewed up to abcdef0999.", 1)), "acme:"},
		{"its id edited in", given(edited(comment(acme, "Reviewed "+head, 1), robin, 2)), "acme:"},
		{"its id in a progress note", given(comment(rabbit, "<!-- review in progress by coderabbit.ai -->\n"+head, 1)), "coderabbit:"},
	})
}

func TestSurveyJudgesWhatWasRead(t *testing.T) {
	pull := &pr.Snapshot{Threads: pr.Partial([]pr.Thread{thread(rabbit, major)}, errors.New("page 2 failed"))}
	known := builtIn()
	known["absent"] = policy.Bot{Logins: []string{"absent"}, Expected: true}
	reports := Reports(pull, nil, known)
	if got, want := describe(reports), "absent: coderabbit: fail(major)"; got != want || !reports[0].Expected || reports[0].Title != "absent" {
		t.Errorf("got %q, want %q, in %+v", got, want, reports)
	}
}

func BenchmarkSurvey(b *testing.B) {
	known := builtIn()
	run := func(name string, parts ...any) {
		b.Run(name, func(b *testing.B) {
			pull := snapshot(parts...)
			for b.Loop() {
				Reports(pull, nil, known)
			}
		})
	}
	const prose = "The total is summed in `add` before the discount is known, so it can be wrong.\n"
	for _, threads := range []int{200, 2000} {
		for _, size := range []int{1000, 65000} {
			run(fmt.Sprintf("threads=%d/size=%d", threads, size), slices.Repeat(given(thread(rabbit, major+"\n"+strings.Repeat(prose, size/len(prose)))), threads)...)
		}
	}
	for _, unit := range []string{"<!--", "`", "` ``", "[", "![a](", "<a ", ">", "not blocking ", "P2: a\n", "x\n", `"🛑" `, "**a**\n"} {
		for _, size := range []int{6500, 65000} {
			body := strings.Repeat(unit, size/len(unit))
			run(fmt.Sprintf("hostile=%q/size=%d", unit, size), thread(rabbit, body), comment(rabbit, body, 1))
		}
	}
}
