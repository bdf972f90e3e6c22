package policy

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const flakyPath = ".claude/pr-checks-allow-flaky.txt"

func configured(text string) Sources {
	return Sources{Files: map[string]string{".pullgate.yml": text}}
}

func mustLoad(t *testing.T, sources Sources) *Policy {
	t.Helper()
	policy, err := Load(sources)
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Bot{}, Policy{}, Custom{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// withPresets returns the built-in files with other presets.
func withPresets(t *testing.T, presets map[string]string) *builtIns {
	t.Helper()
	defaults, err := embedded.ReadFile("defaults.yml")
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{"defaults.yml": {Data: defaults}, "bots.yml": {Data: []byte("bots: {owl: {title: Owl, logins: [owl]}, cubic: {logins: [cubic]}}")}}
	for name, text := range presets {
		files["presets/"+name+".yml"] = &fstest.MapFile{Data: []byte(text)}
	}
	return &builtIns{files: files}
}

func TestDefaults(t *testing.T) {
	Default().Identities[0] = "changed by another caller"
	policy := Default()
	same(t, []string{"github-actions[bot]"}, policy.Identities)
	same(t, "do-not-merge", policy.Ready.Hold.Labels[0])
	same(t, Ready{Hold: policy.Ready.Hold, Behind: Behind{50, 200}, Size: Size{300, 10, 1000, 25}, Age: Age{7}}, policy.Ready)
}

func TestEveryPresetLoads(t *testing.T) {
	names, err := presetNames(embedded)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		mustLoad(t, Sources{Presets: []string{name}})
	}
}

func TestLaterLayersWin(t *testing.T) {
	builtIn := withPresets(t, map[string]string{
		"base": "extends: team\nready: {age: {days: 1}, behind: {warn: 1}, size: {lines: 1}}",
		"team": "extends: base\nready: {behind: {warn: 2}, size: {lines: 2}, ci: {allow_flaky: [old], must_run: [a, b]}}",
		"flag": "ready: {size: {lines: 3, files: 3}}",
	})
	policy, err := load(Sources{Presets: []string{"flag"}, Files: map[string]string{
		flakyPath: "\uFEFF# known\r\n\r\n  e2e #2  \r\n",
		".github/pullgate.yaml": `extends: [Team]
bots: {Owl: {expected: true}}
ready:
  size: {files: 4}
  signals: {"bot:OWL": warn}
  ci: {allow_flaky: [lint], must_run: [c]}`,
	}}, builtIn)
	if err != nil {
		t.Fatal(err)
	}
	same(t, Bot{Title: "Owl", Logins: []string{"owl"}, Expected: true}, policy.Bots["owl"])
	same(t, Ready{
		Signals: map[string]Mode{"bot:owl": Warn},
		Hold:    Default().Ready.Hold,
		CI:      CI{AllowFlaky: []string{"e2e #2", "lint"}, MustRun: []string{"c"}},
		Behind:  Behind{2, 200}, Size: Size{3, 4, 1000, 25}, Age: Age{1},
	}, policy.Ready)
	for key, want := range map[string]string{
		"ready.age.days":          "preset base:2",
		"ready.size.lines":        "preset flag:1",
		"ready.size.files":        ".github/pullgate.yaml:4",
		"ready.ci.allow_flaky[0]": flakyPath + ":3",
		"ready.ci.allow_flaky[1]": ".github/pullgate.yaml:6",
		"ready.ci.must_run[1]":    "",
		"bots.owl.logins":         "the defaults:1",
	} {
		same(t, want, policy.Origin(key).String())
	}
}

func TestConfigReplacesOnlyTheRepositorysOwnFile(t *testing.T) {
	policy := mustLoad(t, Sources{
		Files:  map[string]string{".pullgate.yml": "[broken", ".pullgate.yaml": "", flakyPath: "e2e"},
		Config: &File{Name: "mine.yml", Text: "ready: {strict: true}"},
	})
	same(t, true, policy.Ready.Strict)
	same(t, []string{"e2e"}, policy.Ready.CI.AllowFlaky)
}

func TestUnambiguousFormsAreForgiven(t *testing.T) {
	want := mustLoad(t, configured("ready: {strict: true, signals: {age: off}, ci: {must_run: [test]}, size: {large_lines: 900}}"))
	for name, text := range map[string]string{
		"quotes":      `ready: {strict: "true", signals: {age: 'off'}, ci: {must_run: ["test"]}, size: {large_lines: "900 "}}`,
		"yes and no":  "ready: {strict: yes, signals: {age: no}, ci: {must_run: test}, size: {large-lines: 0900}}",
		"letter case": "Ready: {STRICT: True, signals: {Age: OFF}, CI: {mustRun: [test]}, size: {LargeLines: 900}}",
		"JSON":        `{"$schema": "x", "version": 1, "ready": {"strict": true, "signals": {"age": false}, "ci": {"must_run": ["test"]}, "size": {"large_lines": 900}}}`,
		"Windows":     "\uFEFF---\r\nbots:\r\nready:  \r\n  strict: on \t\r\n  age:\r\n  signals: {age: off}\r\n  ci: {must_run: test}\r\n  size: {large_lines: 900}\r\n---\r\n",
		"merge keys":  "ready:\n  <<: [{strict: &yes true, ci: {must_run: test}}, {strict: no, size: {lines: 1}}]\n  signals: {age: off}\n  size: {large_lines: 900}",
	} {
		t.Run(name, func(t *testing.T) { same(t, want, mustLoad(t, configured(text))) })
	}
	for _, text := range []string{"", "\n", "# nothing yet", "---", "ready:", "{}", "identities:\n# - me"} {
		same(t, Default(), mustLoad(t, configured(text)))
	}
}

func TestAliases(t *testing.T) {
	policy := mustLoad(t, configured("bots:\n  one: &one {logins: &both [a, b], title: One}\n  two: {<<: *one, title: Two}\nidentities: *both"))
	same(t, Bot{Title: "Two", Logins: []string{"a", "b"}}, policy.Bots["two"])
	same(t, []string{"a", "b"}, policy.Identities)
}

func TestGitAttributes(t *testing.T) {
	policy := mustLoad(t, Sources{Files: map[string]string{".pullgate.yml": "files: {generated: '*.snap'}", ".gitattributes": `
# old/** linguist-generated
* text=auto
[attr]built -diff linguist-generated
api/**	linguist-generated=true
api/doc.go -linguist-generated
vendor/ours/** linguist-vendored=false
deps/** linguist-vendored -linguist-generated
"my files/*.js" built
our[[:space:]]files/* built
{{name}}/* linguist-vendored
folder/ linguist-generated
!negative linguist-generated
[broken linguist-generated
docs/** linguist-documentation
`}})
	same(t, []string{"api/**", "!api/doc.go", "!vendor/ours/**", "deps/**", "my files/*.js", "our files/*", `\{\{name\}\}/*`, "*.snap"}, policy.Files.Generated)
}

func TestSourcesKeepTheirStoredForm(t *testing.T) {
	var sources Sources
	if err := json.Unmarshal([]byte(`{"files":{"a":"b"},"config":{"name":"c","text":"d"},"presets":["e"]}`), &sources); err != nil {
		t.Fatal(err)
	}
	same(t, Sources{Files: map[string]string{"a": "b"}, Config: &File{"c", "d"}, Presets: []string{"e"}}, sources)
}

func TestTheManualsExamplesLoad(t *testing.T) {
	for _, name := range []string{"configuration", "check", "triage"} {
		page, err := os.ReadFile("../../docs/" + name + ".md")
		if err != nil {
			t.Fatal(err)
		}
		for _, rest := range strings.Split(string(page), "```yaml")[1:] {
			example, _, _ := strings.Cut(rest, "```")
			mustLoad(t, configured(example))
		}
	}
}

func FuzzLoad(f *testing.F) {
	paths := []string{".pullgate.yml", ".gitattributes", flakyPath, PersonalPath, reviewSettingsPath}
	for kind, text := range []string{
		"ready: &a {<<: {strict: yes}, signals: {ci: off}}\nfiles: {generated: ['!a']}", `"a b" linguist-generated`, "# Known\n'e2e'",
		"---\nenabled: no\nenforcement_level:\n  strict\n---", "{\"review\": {\"maxRounds\": 2, /* [ */ \"ignorePaths\": [\"a\",]}}",
	} {
		f.Add(uint8(kind), text)
	}
	f.Add(uint8(4), "\"\x1b\"")
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		path := paths[int(kind)%len(paths)]
		policy, err := Load(Sources{Files: map[string]string{path: text}})
		if err != nil && (policy != nil || !strings.HasPrefix(err.Error(), path+":") || strings.Contains(err.Error(), "\x1b")) {
			t.Fatalf("got %v, %q", policy, err)
		}
		if err == nil && !strings.ContainsAny(text, "\r\x00") && utf8.ValidString(text) {
			saved := mustLoad(t, Sources{Files: map[string]string{path: "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")}})
			same(t, policy.Settings(), saved.Settings())
		}
	})
}

func BenchmarkDefault(b *testing.B) {
	for b.Loop() {
		Default()
	}
}

func BenchmarkLoad(b *testing.B) {
	sources := governed("locked: [shadow]", "ready: {strict: true}")
	for b.Loop() {
		if _, err := Load(sources); err != nil {
			b.Fatal(err)
		}
	}
}
