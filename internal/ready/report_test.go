package ready

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"pullgate/internal/fake/hostile"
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
	for _, each := range hostile.Texts() {
		text := each.Text
		result := judge(checks(run(text, pr.Failure)), threads(said(robin, text)), edit(func(pull *pr.Snapshot) { pull.Title, pull.Head.Name = text, text }))
		table := Table{{Result: result}}
		printed, posted := result.Text(render.Terminal{})+table.Text(render.Terminal{}), result.Markdown()+"\n"+table.Markdown()
		if err := errors.Join(hostile.Plain(printed), hostile.Markdown(posted)); err != nil {
			t.Errorf("%s: %v", each.Name, err)
		}
		if printed != render.Block(printed) || strings.Contains(posted, "<") || strings.Contains(posted, "@sam") {
			t.Errorf("%s is not safe:\n%q\n%s", each.Name, printed, posted)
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
