package policy

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestErrorsNameTheLineAndCause(t *testing.T) {
	builtIn := withPresets(t, map[string]string{"team": "", "strict": ""})
	for text, want := range map[string]string{
		"raedy: {}":                                 `1: unknown key "raedy" in the file: did you mean "ready"?`,
		"ready:\n  behnid:":                         `2: unknown key "behnid" in ready: did you mean "behind"?`,
		"ready: {ci: {flaky: a}}":                   `1: unknown key "flaky" in ready.ci: did you mean "allow_flaky"?`,
		"ready: {behind: {maximum: 1}}":             `1: unknown key "maximum" in ready.behind: use one of warn, fail`,
		"ready:\n  signals:\n    sise: off":         `3: unknown signal "sise" in ready.signals: did you mean "size"?`,
		"ready: {signals: {bot:owk: off}}":          `1: unknown signal "bot:owk" in ready.signals: did you mean "bot:owl"?`,
		"ready: {signals: {ci: wran}}":              `1: unknown value "wran" for ready.signals.ci: did you mean "warn"?`,
		"ready: {signals: {ci: }}":                  `1: ready.signals.ci must be one of on, warn, off, but is empty`,
		"bots:\n  owls:\n    expected: yes":         `2: the bot "owls" has neither logins nor checks: did you mean "owl"?`,
		"\nextends: teem":                           `2: unknown preset "teem": did you mean "team"?`,
		"extends: ../defaults":                      `1: unknown preset "../defaults": use one of strict, team`,
		"extends: [[team]]":                         `1: extends[0] must be text, but is a list`,
		"new_key: 1\nversion: 2":                    `2: version "2" is unknown: this pullgate reads version 1`,
		"ready: {strict: maybe}":                    `1: ready.strict must be true or false, but is "maybe"`,
		"ready:\n  strict:":                         `2: ready.strict must be true or false, but is empty`,
		"ready: {age: {days: -1}}":                  `1: ready.age.days must be a whole number from 0 to 2147483647, but is "-1"`,
		"ready: {age: {days: 1.5}}":                 `1: ready.age.days must be a whole number`,
		"ready: {age: 7}":                           `1: ready.age must be a mapping of keys to values, but is "7"`,
		"- ready":                                   `1: the file must be a mapping`,
		"identities: {a: b}":                        `1: identities must be a list, but is a mapping`,
		"identities:\n- a\n-":                       `3: identities has an empty item`,
		"ready: {behind: {warn: 9, fail: 8}}":       `1: ready.behind.warn (9) is above ready.behind.fail (8)`,
		"ready: {behind: {fail: 8}}":                `1: ready.behind.fail (8) is below ready.behind.warn (50, from the defaults): set both`,
		"ready: {size: {files: 30}}":                `1: ready.size.files (30) is above ready.size.large_files (25, from the defaults): set both`,
		"ready:\nready:":                            `2: duplicate key "ready" in the file: it is already set on line 1`,
		"ready: {ci: {must_run: a,\n  mustRun: b}}": `2: duplicate key "mustRun" in ready.ci`,
		"ready: {signals: {ci: on,\n  CI: off}}":    `2: duplicate key "CI" in ready.signals`,
		"ready: {}\n---\nready: {}":                 `2: a second YAML document starts here`,
		"files: {generated: ['a[']}":                `1: files.generated[0] must be a glob`,
		"files:\n  generated:\n  - *.snap":          `3: invalid YAML: unknown anchor '.snap' referenced (a value that starts with "*" or "!" needs quotes)`,
		"files:\n  generated: !src/a.go":            `2: "!src/a.go" is read as a YAML tag`,
		"ready:\n\tstrict: true":                    `2: invalid YAML: the line is indented with a tab`,
		"version:\u00a01\nready: {}":                `1: invalid YAML: the line has a no-break space`,
		"```yaml\nready: {}\n```":                   `1: invalid YAML: this is a Markdown code fence`,
		"identities:\n- @me":                        `2: invalid YAML: a value that starts with "@"`,
		"ready: {age: {days: 1.000}}":               `1: ready.age.days must be a whole number`,
		"ready: {signals: {ci: ｗａｒｎ}}":              `1: unknown value "ｗａｒｎ" for ready.signals.ci: use one of`,
		"../shared/pullgate.yml":                    ` this is a symbolic link to "../shared/pullgate.yml"`,
		"ready: {<<: 1}":                            `1: << must merge a mapping`,
		"? [a]\n: b":                                `1: a key must be a name`,
		`"\e[31m": 1`:                               `1: unknown key "\x1b[31m"`,
		"a: 1\nb: caf\xe9":                          ` line 2 is not valid UTF-8`,
	} {
		_, err := load(configured(text), builtIn)
		refused(t, err, ".pullgate.yml:"+want)
	}
}

func TestTwoConfigurationFilesAreRefused(t *testing.T) {
	_, err := Load(Sources{Files: map[string]string{".pullgate.yaml": "", ".github/pullgate.yml": ""}})
	refused(t, err, "both .pullgate.yaml and .github/pullgate.yml exist")
}

func TestUnknownPresetFlagIsRefused(t *testing.T) {
	_, err := load(Sources{Presets: []string{"other"}}, withPresets(t, nil))
	refused(t, err, `--preset: unknown preset "other": there are none`)
}

func TestBadRegularExpressionIsRefused(t *testing.T) {
	layer, err := parseYAML("a.yml", "match:\n- fine\n- (open")
	if err != nil {
		t.Fatal(err)
	}
	var section struct {
		Match []string `yaml:"match" format:"regex"`
	}
	err = newDecoder().decode(layer, reflect.ValueOf(&section).Elem(), slot{})
	refused(t, err, `a.yml:3: match[1] is not a regular expression (RE2): missing closing ) in "(open"`)
}

type oversized struct{ text, want string }

func oversizedFiles() map[string]oversized {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 []\n")
	for level := 1; level < 30; level++ {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", level, level-1)
	}
	const large, deep = "larger than the limit of 1 MiB", "deeper than the limit of 100 levels"
	return map[string]oversized{
		"long":          {strings.Repeat("#", maxBytes+1), large},
		"alias bomb":    {bomb.String(), large},
		"long alias":    {"identities: [&a " + strings.Repeat("x", 1000) + strings.Repeat(", *a", 2000) + "]", large},
		"101 levels":    {strings.Repeat("[", 101) + strings.Repeat("]", 101), deep},
		"open brackets": {strings.Repeat("[", maxBytes), deep},
		"block lists":   {strings.Repeat("- ", maxBytes/2), deep},
		"alias cycle":   {"ready: &a {ci: *a}", deep},
	}
}

func TestLimits(t *testing.T) {
	for name, file := range oversizedFiles() {
		t.Run(name, func(t *testing.T) {
			_, err := Load(configured(file.text))
			refused(t, err, file.want)
		})
	}
	_, err := Load(Sources{Files: map[string]string{flakyPath: strings.Repeat("a\n", maxBytes)}})
	refused(t, err, flakyPath+": the file is larger")
	_, err = Load(Sources{Files: map[string]string{reviewSettingsPath: "// [\n" + strings.Repeat("[", maxBytes/2)}})
	refused(t, err, reviewSettingsPath+": line 2: the nesting is deeper than the limit of 100 levels")
	if _, err := parseYAML("a.yml", strings.Repeat("[", 100)+strings.Repeat("]", 100)); err != nil {
		t.Errorf("100 levels: %v", err)
	}
}

func BenchmarkRefusal(b *testing.B) {
	for name, file := range oversizedFiles() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Load(configured(file.text)); err == nil {
					b.Fatal("loaded")
				}
			}
		})
	}
}

func BenchmarkManyBots(b *testing.B) {
	for _, count := range []int{3000, 30000} {
		var text strings.Builder
		text.WriteString("bots:\n")
		for index := range count {
			fmt.Fprintf(&text, "  b%d: {logins: [a]}\n", index)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := Load(configured(text.String())); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
