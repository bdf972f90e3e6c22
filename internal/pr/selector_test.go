package pr

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
)

func TestParseSelector(t *testing.T) {
	shop, hosted := Repo{Owner: "acme", Name: "shop"}, Repo{Host: "github.com", Owner: "acme", Name: "shop"}
	for text, want := range map[string]Selector{
		"12":           {Number: 12},
		"#12":          {Number: 12},
		"acme/shop#12": {Repo: shop, Number: 12},
		"https://github.com/acme/shop/pull/12/files#diff-1": {Repo: hosted, Number: 12},
		"https://WWW.GitHub.com/acme/shop/pull/12.diff?w=1": {Repo: hosted, Number: 12},
		"github.com/acme/shop/pull/12":                      {Repo: hosted, Number: 12},
		"https://git.example:8443/acme/shop/pull/12":        {Repo: Repo{Host: "git.example:8443", Owner: "acme", Name: "shop"}, Number: 12},
		"fix/12":      {Branch: "fix/12"},
		"v1.2/hotfix": {Branch: "v1.2/hotfix"},
		"bug#12":      {Branch: "bug#12"},
		"casey:main":  {Branch: "casey:main"},
	} {
		if got, err := ParseSelector(text); err != nil || got != want {
			t.Errorf("ParseSelector(%q) = %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0", "#99999999999", "https://github.com/acme/shop/issues/12", "https://github.com/acme/../pull/1"} {
		if got, err := ParseSelector(text); err == nil {
			t.Errorf("ParseSelector(%q) = %+v, want an error", text, got)
		}
	}
}

func TestParseRepo(t *testing.T) {
	for text, want := range map[string]string{
		"acme/shop":                                  "acme/shop",
		"Git.Example/acme/shop":                      "git.example/acme/shop",
		"git@github.com:acme/shop.git":               "acme/shop",
		"ssh://git@ssh.github.com:443/acme/shop.git": "acme/shop",
		"https://name:secret@git.example/acme/shop/": "git.example/acme/shop",
	} {
		if got, err := ParseRepo(text); err != nil || got.Qualified() != want {
			t.Errorf("ParseRepo(%q) = %+v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"shop", "acme/sh op", "a/b/c/d", "acme/.."} {
		if got, err := ParseRepo(text); err == nil {
			t.Errorf("ParseRepo(%q) = %+v, want an error", text, got)
		}
	}
}

func FuzzParseSelector(f *testing.F) {
	for _, seed := range []string{"12", "a/b#1", "https://h/a/b/pull/1", "a:b", "h.x/a/b/pull/0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseSelector(text)
		if err != nil {
			return
		}
		if (got.Number > 0) == (got.Branch != "") {
			t.Fatalf("ParseSelector(%q) = %+v: want a number or a branch", text, got)
		}
		// Suggested commands name it again, and must mean the same one.
		again := got.Branch
		switch {
		case got.Repo != Repo{}:
			repo, err := ParseRepo(got.Repo.Qualified())
			if err != nil || !repo.Is(got.Repo) {
				t.Fatalf("%+v, given to -R, is %+v, %v", got.Repo, repo, err)
			}
			again = fmt.Sprintf("%s#%d", got.Repo.Qualified(), got.Number)
		case got.Number > 0:
			again = fmt.Sprint(got.Number)
		}
		if same, err := ParseSelector(again); err != nil || same.Number != got.Number || same.Branch != got.Branch || !same.Repo.Is(got.Repo) {
			t.Errorf("%q is %+v, but %q is %+v, %v", text, got, again, same, err)
		}
	})
}

func TestActorsMatchByLoginAndType(t *testing.T) {
	bot := Actor{Login: "Helper", Bot: true}
	if !bot.In([]string{"helper[bot]"}) || !bot.In([]string{"app/helper"}) {
		t.Error("a bot's spellings do not match it")
	}
	if bot.In([]string{"helper", "helper-two[bot]"}) || (Actor{}).Is(Actor{}) {
		t.Error("a namesake or a deleted account matches")
	}
}

func TestFactsSurviveJSON(t *testing.T) {
	for name, fact := range map[string]Fact[int]{"zero": {}, "known": Known(0), "partial": Partial(3, errors.New("cut short"))} {
		var back Fact[int]
		data, err := json.Marshal(fact)
		if err := errors.Join(err, json.Unmarshal(data, &back)); err != nil || back != fact {
			t.Errorf("%s: came back as %+v, %v", name, back, err)
		}
		if _, err := back.Get(); (err == nil) != (name == "known") {
			t.Errorf("%s: Get's error is %v", name, err)
		}
	}
}
