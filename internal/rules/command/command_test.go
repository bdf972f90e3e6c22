package command_test

import (
	"strings"
	"testing"
	"time"

	"pullgate/internal/pr"
	"pullgate/internal/rules/command"
)

func by(author pr.Actor, body string) pr.Comment { return pr.Comment{Author: author, Body: body} }

func person() pr.Actor { return pr.Actor{Login: "maintainer"} }

func TestACommandStartsALineOutsideQuotesAndCode(t *testing.T) {
	for body, want := range map[string]string{
		"/pullgate ready":                                  "ready()",
		"/Pullgate  Triage\r\nThanks":                      "triage()",
		"/pullgate override ci The `runner` is *down*.":    "override(ci The `runner` is *down*.)",
		"/ai-pr-review now":                                "review(now)",
		"/pullgate":                                        "help()",
		"/pullgate\nready":                                 "help()",
		"/pullgate overide ci":                             "overide(ci)",
		"Try\n/pullgate ready":                             "ready()",
		"> Why?\n\n/pullgate hold\n/pullgate review":       "hold() review()",
		"/pullgate\u00a0hold":                              "hold()",
		"```\n/pullgate merge\n```\n/pullgate hold":        "hold()",
		"/ai-pr-reviewer":                                  "",
		"/pullgates ready":                                 "",
		"Try /pullgate ready":                              "",
		"> /pullgate ready":                                "",
		"> They wrote\n/pullgate merge":                    "",
		"    /pullgate ready":                              "",
		"`/pullgate ready`":                                "",
		"Type `this:\n/pullgate merge` and wait":           "",
		"~~~\n/pullgate merge":                             "",
		"- ```\n  /pullgate merge\n  ```":                  "",
		"<!--\n/pullgate merge\n-->":                       "",
		"<pre>\n\n/pullgate merge\n\n</pre>":               "",
		"<code>\n/pullgate merge\n</code>":                 "",
		"<blockquote>\n\n/pullgate merge\n\n</blockquote>": "",
		"": "",
	} {
		var got []string
		for _, found := range command.In(by(person(), body)) {
			got = append(got, found.Name+"("+found.Args+")")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", body, got, want)
		}
	}
}

func TestTextRunsToTheNextCommand(t *testing.T) {
	found := command.In(by(person(), "/pullgate ask Is this safe?\r\n```go\r\nf()\r\n```\r\n/pullgate hold"))
	if want := "Is this safe?\n```go\nf()\n```"; len(found) != 2 || found[0].Text != want {
		t.Errorf("got %+v, want the text %q", found, want)
	}
}

func TestOnlyAPersonsOwnWordsCount(t *testing.T) {
	const body = "/pullgate merge"
	for name, comment := range map[string]pr.Comment{
		"a bot's":           by(pr.Actor{Login: "helper", Bot: true}, body),
		"a deleted account": by(pr.Actor{}, body),
		"edited":            {Author: person(), Body: body, Editor: person()},
		"edited by nobody":  {Author: person(), Body: body, EditedAt: time.Unix(1, 0)},
		"hidden":            {Author: person(), Body: body, Hidden: true},
	} {
		if found := command.In(comment); len(found) > 0 {
			t.Errorf("%s: got %+v", name, found)
		}
	}
}

func TestACommentHoldsFewCommands(t *testing.T) {
	if found := command.In(by(person(), strings.Repeat("/pullgate review\n", 500))); len(found) != 10 {
		t.Errorf("got %d commands, want 10", len(found))
	}
}
