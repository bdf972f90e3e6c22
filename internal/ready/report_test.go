package ready

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

func TestReportsFitEightyColumns(t *testing.T) {
	for _, test := range scenarios() {
		for line := range strings.Lines(judge(test.changes...).Text(render.Terminal{Width: 80, Color: true})) {
			if ansi.StringWidth(line) > 80 {
				t.Errorf("%s: too wide: %s", test.name, line)
			}
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "x\x1b[2J\n::error::y <script> <!-- pullgate:check v1 {} --> @everyone"
	result := judge(checks(run(hostile, pr.Failure)), threads(said(robin, hostile)), edit(func(pull *pr.Snapshot) { pull.Title, pull.Head.Name = hostile, hostile }))
	table := Table{{Result: result}}
	for _, text := range []string{result.Text(render.Terminal{}), table.Text(render.Terminal{})} {
		if text != render.Block(text) {
			t.Errorf("not safe to print:\n%q", text)
		}
	}
	for _, markdown := range []string{result.Markdown(), table.Markdown()} {
		if strings.Contains(markdown, "<") || strings.Contains(markdown, "@everyone") {
			t.Errorf("not safe to post:\n%s", markdown)
		}
	}
}

func TestTableOrdersByWhatToDoFirst(t *testing.T) {
	table := Table{{Err: errRefused}}
	for _, changes := range [][]change{
		{checks(run("test", pr.InProgress)), behindBy(60)},
		{checks(run("test", pr.Failure))},
		{reviews(pr.DecisionReviewRequired), requests(pr.Request{Reviewer: alex})},
		{behindBy(60)},
		{},
	} {
		table = append(table, Row{Result: judge(changes...)})
	}
	var got []string
	for line := range strings.Lines(table.Text(render.Terminal{})) {
		got = append(got, strings.Join(strings.Split(line, "\t")[1:3], " "))
	}
	if want := []string{"MERGE maintainer", "WAIT (advice) author", "WAIT reviewer", "FIX author", "WAIT nobody", "ERROR "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
