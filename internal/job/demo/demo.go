// Package demojob runs `pullgate demo`. Each demo puts invented pull requests or code
// through the real job, with no token or network. What a model or a forge would answer is
// scripted, and the demo says so.
package demojob

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/render"
)

//go:embed files
var files embed.FS

// A demo shows one job.
type demo struct {
	name string
	play func(*page, context.Context) error
	// next is a command to try on a repository of one's own.
	next string
}

func demos() []demo {
	return []demo{
		{"ready", (*page).ready, "pullgate ready https://github.com/OWNER/REPO/pull/123"},
		{"check", (*page).check, "pullgate check 123 --dry-run"},
		{"review", (*page).review, "pullgate review --base main"},
		{"fix", (*page).fix, `pullgate fix --base main --check "make test"`},
		{"triage", (*page).triage, "pullgate triage 123"},
		{"merge", (*page).merge, "pullgate merge 123 --dry-run"},
		{"inbox", (*page).inbox, "pullgate inbox"},
	}
}

// Names lists the jobs that have a demo.
func Names() (names []string) {
	for _, each := range demos() {
		names = append(names, each.name)
	}
	return names
}

// Run returns the text of a job's demo.
func Run(ctx context.Context, name string, term render.Terminal) (string, error) {
	at := slices.Index(Names(), name)
	if at < 0 {
		return "", fmt.Errorf("there is no demo of %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	p, chosen := &page{term: term}, demos()[at]
	if err := chosen.play(p, ctx); err != nil {
		return "", fmt.Errorf("the demo of %s: %w", name, err)
	}
	others := slices.Concat(Names()[at+1:], Names()[:at])
	p.show("Now try one of your own:\n", term.Command("  ", chosen.next),
		p.say("There are also demos of "+render.List(others, len(others))+":"), term.Command("  ", "pullgate demo "+others[0]))
	return strings.Join(p.parts, "\n"+term.Paint(render.Faint, strings.Repeat("─", 60))+"\n\n"), nil
}

// A page is a demo's text, in parts with a rule between them.
type page struct {
	term  render.Terminal
	parts []string
}

func (p *page) show(texts ...string) { p.parts = append(p.parts, strings.Join(texts, "")) }

// say wraps the demo's own words.
func (p *page) say(text string) string { return p.term.Hang("", text) }

// scripted labels what no real model or forge has said.
func (p *page) scripted(text string) string {
	return p.term.Hang(p.term.Paint(render.Caution, "Scripted:")+" ", text)
}

// typed shows the command that would print what follows.
func (p *page) typed(command string) string { return p.term.Command("$ ", command) + "\n" }
