package screen_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/triage/screen"
)

func patched(t *testing.T, path, patch string) diff.File {
	t.Helper()
	hunks, err := diff.ParseHunks(patch)
	if err != nil {
		t.Fatal(err)
	}
	return diff.File{Path: path, Change: pr.Modified, Hunks: hunks}
}

func typo() screen.Change { return edited("cart.ts", "go();\n// «Recieve→Receive» it.\n") }

func TestEvidenceNamesTheLine(t *testing.T) {
	want := screen.Result{Reason: screen.TypoOnly, Evidence: []string{"cart.ts:2 Recieve → Receive"}}
	if got := screen.Screen(typo(), everything); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestEachKindIsOffUntilTurnedOn(t *testing.T) {
	for _, test := range []struct {
		change screen.Change
		config policy.Screen
	}{
		{typo(), policy.Screen{}},
		{typo(), policy.Screen{LowValue: true}},
		{edited("a.go", "a«→ »= b\n"), policy.Screen{TypoOnly: true}},
		{screen.Change{OpenByAuthor: 9}, policy.Screen{TypoOnly: true}},
		{screen.Change{}, everything},
	} {
		if got := screen.Screen(test.change, test.config); !reflect.DeepEqual(got, screen.Result{}) {
			t.Errorf("with %+v: got %+v", test.config, got)
		}
	}
}

// As in github.com/AltimateAI/altimate-code/issues/740.
func TestWordsInTheTitleAndDescriptionScreenNothing(t *testing.T) {
	change := edited("cart.ts", "if (ready «&&→||» forced) go();\n")
	change.Title, change.Body = "Fix typo and formatting", "Just a typo."
	if got := screen.Screen(change, everything); !reflect.DeepEqual(got, screen.Result{}) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatWasNotSeenIsNotScreened(t *testing.T) {
	for name, spoil := range map[string]func(*screen.Change){
		"unread": func(c *screen.Change) {
			c.Files = append(c.Files, diff.File{Path: "a.go", Change: pr.Modified, Unread: true})
		},
		"no patch":       func(c *screen.Change) { c.Files = append(c.Files, diff.File{Path: "a.go", Change: pr.Modified}) },
		"binary":         func(c *screen.Change) { c.Files[0].Binary = true },
		"mode":           func(c *screen.Change) { c.Files[0].ModeChanged = true },
		"renamed":        func(c *screen.Change) { c.Files[0].Change = pr.Renamed },
		"other contents": func(c *screen.Change) { c.Files[0].Hunks[0].Lines[0].Text = "stop();" },
	} {
		change := typo()
		spoil(&change)
		if got := screen.Screen(change, everything); got.Reason != "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAHunkIsJudgedInItsWholeFile(t *testing.T) {
	files := []diff.File{patched(t, "a.ts", "@@ -2 +2 @@\n-// Recieve it.\n+// Receive it.")}
	if got := screen.Needs(files, everything).Contents; !slices.Equal(got, []string{"a.ts"}) {
		t.Errorf("needs %q", got)
	}
	if got := screen.Screen(screen.Change{Files: files}, everything); got.Reason != "" {
		t.Errorf("without contents: got %+v", got)
	}
	for around, want := range map[string]screen.Reason{";": screen.TypoOnly, "`": ""} {
		contents := edited("a.ts", around+"\n// «Recieve→Receive» it.\n"+around).Contents
		if got := screen.Screen(screen.Change{Files: files, Contents: contents}, everything); got.Reason != want {
			t.Errorf("between %s: got %+v", around, got)
		}
	}
}

func TestNothingIsReadInVain(t *testing.T) {
	candidate := patched(t, "a.ts", "@@ -2 +2 @@\n-// Recieve it.\n+// Receive it.")
	for name, files := range map[string][]diff.File{
		"logic":      {candidate, patched(t, "b.ts", "@@ -9 +9 @@\n-a < b\n+a <= b")},
		"whole file": {patched(t, "a.ts", "@@ -1,2 +1,2 @@\n-// Recieve it.\n+// Receive it.\n go();")},
		"too many":   slices.Repeat([]diff.File{candidate}, 31),
	} {
		if got := screen.Needs(files, everything); len(got.Contents) > 0 {
			t.Errorf("%s: needs %+v", name, got)
		}
	}
}

func TestAReasonDefeatsLowValue(t *testing.T) {
	for body, want := range map[string]screen.Reason{
		"": screen.LowValue, "Fixed the formatting.": screen.LowValue, "## Summary\n<!-- Say why, so we know -->\n- [x] Tests are included": screen.LowValue,
		"Fixes #3": "", "The linter fails.": "", "Matches what our generator emits.": "", "生成器の出力に合わせる": "",
	} {
		change := edited("a.go", "a«→ »= b\n")
		change.Body = body
		if got := screen.Screen(change, everything); got.Reason != want {
			t.Errorf("%q: got %+v", body, got)
		}
	}
}

func TestNewComponents(t *testing.T) {
	added := diff.File{Path: "plugins/acme/v2/acme.plugin.ts", Change: pr.Added}
	if got := screen.Needs([]diff.File{added}, everything).Folders; !slices.Equal(got, []string{"plugins/acme"}) {
		t.Errorf("needs %q", got)
	}
	absent := map[string]bool{"plugins/acme": false}
	for name, test := range map[string]struct {
		change screen.Change
		want   screen.Reason
	}{
		"new":         {screen.Change{Files: []diff.File{added}, Existing: absent}, screen.NewComponent},
		"single file": {screen.Change{Files: []diff.File{{Path: "themes/dark.css", Change: pr.Added}}}, screen.NewComponent},
		"new version": {change: screen.Change{Files: []diff.File{added}, Existing: map[string]bool{"plugins/acme": true}}},
		"unknown":     {change: screen.Change{Files: []diff.File{added}}},
		"agreed":      {change: screen.Change{Files: []diff.File{added}, Existing: absent, Labels: []string{"Agreed"}}},
		"moved":       {change: screen.Change{Files: []diff.File{added, {Path: "plugins/old/old.plugin.ts", Change: pr.Deleted}}, Existing: absent}},
	} {
		if got := screen.Screen(test.change, everything); got.Reason != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAutomationIsOnlySuspected(t *testing.T) {
	var rename screen.Change
	for index := range 5 {
		rename.Files = append(rename.Files, edited(fmt.Sprint(index, ".go"), "«cart→basket».Add(item)\n").Files...)
	}
	for want, change := range map[string]screen.Change{
		"mass rename":  rename,
		"dependencies": edited("package.json", `"left-pad": "^«1.2.0→1.3.0»"`),
		"bulk":         {OpenByAuthor: 3},
	} {
		if got := screen.Screen(change, everything); got.Reason != "" || !strings.Contains(got.Suspected, want) || len(got.Evidence) == 0 {
			t.Errorf("%s: got %+v", want, got)
		}
		change.Body = "The old one crashes on an empty cart."
		if got := screen.Screen(change, everything); got.Suspected != "" {
			t.Errorf("%s with a reason: got %+v", want, got)
		}
	}
}
