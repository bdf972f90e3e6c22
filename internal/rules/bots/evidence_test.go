package bots

import (
	"testing"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

func TestOnlyEvidenceOfAReviewCounts(t *testing.T) {
	const unlisted = "We are closed for the holidays."
	approval := review(acme, "Ship it.", 1, head)
	approval.State = pr.Approved
	survey(t, []situation{
		{"an unlisted notice as a review", given(review(acme, unlisted, 1, head)), "acme:"},
		{"one that names the head", given(comment(acme, unlisted+" "+head, 1)), "acme:"},
		{"one beside a green check", given(comment(acme, unlisted, 1), status(acme, pr.Success, "", 2)), "acme:"},
		{"one in a green check", given(status(acme, pr.Success, unlisted, 2)), "acme:"},
		{"one before a review", given(comment(acme, unlisted, 1), comment(acme, "No issues found.", 2), status(acme, pr.Success, "Acme Review", 2)), "acme: head"},
		{"a check with a result", given(status(acme, pr.Success, "Review completed", 2)), "acme: head"},
		{"a scanner's check", given(status(socket, pr.Success, "Report generated", 2)), "socket: head"},
		{"a verdict in any words", given(approval), "acme: head"},
		{"an unlisted notice takes back nothing", given(comment(acme, "P1: Leak.", 1), comment(acme, unlisted, 2)), "acme: fail(p1)"},
		{"nor does a known one", given(comment(acme, "P1: Leak.", 1), comment(acme, "Review skipped", 2)), "acme: fail(p1) skipped"},
	})
}

func TestNoticesThatTheReviewsHaveEnded(t *testing.T) {
	for want, texts := range map[string][]string{
		skipped: {
			"Your trial has ended. Reactivate Acme to resume code reviews.", "Your free trial expired", "Insufficient credits to run review",
			"> [!CAUTION]\n> The consumer version of Acme Code Assist on GitHub has been sunset. All activity has ceased.",
			"This PR is too large to review.", "`robin` has reached the 50-credit limit for trial accounts.",
			"Your organization has used all 50 credits included in the free plan.", "<h3>Acme couldn't run</h3>", "Acme has been discontinued.",
		},
		"": {"Shows a banner when the trial has ended.", "The tests could not run the migration.", "P2: The subscription has expired."},
	} {
		for _, text := range texts {
			if got := idleComment(pr.Comment{}, read(text), policy.Bot{}); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestBadgesAndDots(t *testing.T) {
	qodo, codex, claude := pr.ParseActor("qodo-code-review[bot]"), pr.ParseActor("chatgpt-codex-connector[bot]"), pr.ParseActor("claude[bot]")
	badge := func(grade string) string {
		return `<img src="https://img.shields.io/badge/` + grade + `-634FD1?style=flat-square" height="20px" alt="Group">` + "\n\n"
	}
	folded := func(title string) string {
		return "<details>\n<summary>  1.  " + title + "</summary>\n\n2. A step, blocking on I/O.\n</details>\n\n"
	}
	const (
		heading, empty = "<h3>Code Review by Qodo</h3>\n\n<br/>\n\n", "_Nice, no open findings for this group_\n\n"
		p1             = "**<sub><sub>![P1 Badge](https://img.shields.io/badge/P1-orange?style=flat)</sub></sub>  Guard the cart**"
	)
	inline, leak := thread(qodo, badge("High")+"3\\. Leak <code>🐞 Bug</code> <code>Security</code>"), badge("High")+folded("Leak <code>🐞 Bug</code>")
	survey(t, []situation{
		{"Qodo's thread", given(inline), "pr-agent: fail(high)"},
		{"its older badge", given(thread(qodo, `<img src="https://q.example/a.png" alt="Action required">`+"\n\n1\\. Leak")), "pr-agent: fail(action required)"},
		{"its summary", given(comment(qodo, heading+leak+badge("Medium")+folded("Slow"), 1)), "pr-agent: fail(high) warn(medium)"},
		{"a clean one", given(comment(qodo, heading+badge("High")+empty+badge("Low")+empty+"<!-- "+head+" -->", 1)), "pr-agent: head"},
		{"one clean group", given(comment(qodo, heading+badge("High")+empty+badge("Low")+folded("Slow"), 1)), "pr-agent: warn(low)"},
		{"a struck finding", given(comment(qodo, heading+badge("High")+folded("<s>Leak</s> <code>✓ Resolved</code>"), 1)), "pr-agent:"},
		{"earlier results", given(comment(qodo, heading+badge("High")+empty+"### Previous review results\n\n"+leak, 1)), "pr-agent:"},
		{"a resolved thread's repeat", given(resolved(inline), comment(qodo, heading+leak, 1)), "pr-agent: settled"},
		{"its description of the change", given(comment(qodo, heading+leak, 1), comment(qodo, "<h3>PR Summary by Qodo</h3>\nFixes 2 bugs.", 2)), "pr-agent: fail(high)"},
		{"Codex's thread", given(thread(codex, p1)), "codex: fail(p1)"},
		{"its review's body", given(review(codex, "### 💡 Codex Review\n\nhttps://c.example/cart.ts#L3\n"+p1, 1, head)), "codex: fail(p1) head"},
		{"its clean review", given(comment(codex, "Codex Review: Didn't find any major issues.\n\n**Reviewed commit:** `abcdef0123`", 1)), "codex: head"},
		{"Claude's dots", given(thread(claude, "🔴 Leak."), thread(claude, "🟡 Typo."), thread(claude, "🟣 Old leak.")), "claude: fail(important) warn(nit) warn(pre-existing)"},
		{"a dot as decoration", given(comment(claude, "### 🔴 Critical Issues\n\nNone found.", 1)), "claude:"},
		{"its limit", given(review(claude, "**Code review skipped:** your organization has reached its API usage limit.", 1, head)), "claude: rate limited"},
	})
}
