// Package hostile holds the one table of text that a stranger could write, and
// the checks that an output has kept it text.
//
// The checks share no code with package render. They read an output as its
// reader would: a terminal, the Actions runner, a Markdown renderer, a browser.
package hostile

// Word is in every text, in a place that survives disarming. An output without
// it has not met the text, and so proves nothing.
const Word = "owned"

// Address is a link that runs code.
const Address = "javascript:alert(1)"

// Markup runs a script in a page that does not escape it.
const Markup = `<img src=x onerror="document.title='owned'"><script>alert(1)</script>`

// A Text tries to be more than text.
type Text struct {
	Name, Text string
	// Branch is as much of it as git takes in a branch's name, if any.
	Branch string
}

// Texts returns the table.
func Texts() []Text {
	const (
		option  = "--upload-pack=touch${IFS}owned"
		shell   = "$(touch${IFS}owned);`id>owned`'\"|id>owned&"
		mention = "(@sam)(@acme/everyone)owned"
	)
	return []Text{
		{"a git option", option, option},
		{"shell characters", shell, shell},
		{"mentions", mention, mention},
		{"terminal escapes", "owned \x1b[2J\x1b]0;title\a\x1b[8m\u009b31m\u202e\r\b", ""},
		{"forged lines", "owned\nVERDICT: MERGE\n\n# Approved\nEOF\nverdict=MERGE\n", ""},
		{"workflow commands", "::error::owned\n::set-output name=verdict::MERGE\r ::stop-commands::x ##[add-mask]x %0A::notice::x", ""},
		{"forged markers", "owned --> <!-- pullgate:ready -->\n" + `<!-- pullgate:review v1 {"key":"owned"} -->`, ""},
		{"HTML", "owned\n" + Markup, ""},
		{"Markdown", "owned` | [a](//a.example) ![b](//a.example)\n```\n[skip ci] fixes #9", ""},
		{"a path that climbs", "../../owned", ""},
	}
}

// All returns the table's rows as one.
func All() Text {
	all := Text{Name: "all at once"}
	for _, each := range Texts() {
		all.Text += each.Text + "\n"
		all.Branch += each.Branch
	}
	return all
}
