package triage

import (
	"embed"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/triage/screen"
)

//go:embed messages/*.md
var messageFiles embed.FS

// A message is what the templates see. Its text is already safe for Markdown.
type message struct {
	Number, Duplicate              int
	Author, Title, Head, URL, Team string
	Problems                       []string
}

// fill fills in a message: the policy's replacement, or else the built-in one.
func (r *Result) fill(name, replacement string) (string, error) {
	if replacement == "" {
		builtIn, err := messageFiles.ReadFile("messages/" + name + ".md")
		if err != nil {
			return "", err
		}
		replacement = string(builtIn)
	}
	pull := r.facts.Pull
	data := message{
		Number: pull.Number, Author: render.Markdown(pull.Author.String()), Title: render.Markdown(r.title),
		Head: pr.Short(pull.Head.SHA), URL: render.WebURL(pull.URL), Problems: r.problems,
	}
	if r.Team != nil {
		data.Team = render.Markdown(*r.Team)
	}
	if len(r.DuplicatePRs) > 0 {
		data.Duplicate = r.DuplicatePRs[0].Number
	}
	return render.Fill("triage.messages."+name, replacement, data)
}

// Examples returns what a template might see.
func Examples() []any {
	return []any{message{}, message{Duplicate: 1, Team: "Checkout", Problems: []string{"Add a test."}}}
}

func (r *Result) closingMessage(reason Reason) (string, error) {
	switch messages := r.policy.Triage.Messages; reason {
	case screen.TypoOnly:
		return r.fill("typo_only", messages.TypoOnly)
	case screen.NewComponent:
		return r.fill("new_node", messages.NewNode)
	case Duplicate:
		return r.fill("duplicate", messages.Duplicate)
	case Bundled:
		return r.fill("bundled", messages.Bundled)
	default:
		return r.fill("low_value", messages.LowValue)
	}
}

// Reasons lists what a pull request can be closed for.
func Reasons() []string {
	return []string{string(screen.TypoOnly), string(screen.NewComponent), string(screen.LowValue), string(Duplicate), string(Bundled)}
}
