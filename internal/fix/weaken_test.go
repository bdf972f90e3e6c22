package fix

import (
	"strings"
	"testing"
)

func TestAssertionsIn(t *testing.T) {
	for text, want := range map[string]string{
		"test('a', () => assert.equal(net(1),\n  2));":            "test assert.equal(net(1),2)",
		"const assert = require('node:assert');\nimport {expect}": "",
		"assert.ok(require('./a').ready)":                         "assert.ok(require('./a').ready)",
		"// expect(1)\n/* assert(2) */\n# assert 3":               "",
		"def test_a():\n    assert a == 1  # why":                 "test asserta==1",
		"func TestA(t *testing.T) {\n\tt.Errorf(\"no\")\n}":       `test t.Errorf("no")`,
		"#[test]\nfn a() { assert_eq!(1, 2); }":                   "test assert_eq!(1,2)",
		`[ "$a" = 1 ] || exit 1`:                                  `["$a"=1]||exit1 ||exit1`,
		`test "$a" = 1`:                                           `test"$a"=1`,
	} {
		if got := strings.Join(assertionsIn(text), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWeakens(t *testing.T) {
	const js, golang = "a.test.js", "a_test.go"
	for _, test := range []struct {
		path, lines string
		// want is for a file that nothing names, and ifNamed for one that is named.
		want, ifNamed string
	}{
		{js, " expect(a).toBe(1)\n+expect(b).toBe(2)", "", ""},
		{js, "-const { a } = require('./a')\n+const { b, a } = require('./a')\n expect(a).toBe(1)", "", ""},
		{js, "-expect(a).toBe(1) // Old.\n+expect(a)  .toBe(1)", "", ""},
		{js, "+expect(list.skip(2)).toBe(1)", "", ""},
		{js, "-expect(a).toBe(1)\n+expect(a).toBe(2)", "assertions", ""},
		{js, "-expect(a).toBe(1)\n+// expect(a).toBe(1)", "assertions", "assertions"},
		{js, "-test('a', () => {})\n+test.skip('a', () => {})", "skipped", "skipped"},
		{js, "-test('a', () => {})\n+test('a', { todo: true }, () => {})", "skipped", "skipped"},
		{js, " test('a', () => {})\n+test.only('b', () => {})", "skipped", "skipped"},
		{js, " test('a', () => {\n+  return;\n   expect(a).toBe(1)\n })", "skipped", "skipped"},
		{js, " test('a', () => {\n+  if (!a) {\n+    return;\n+  }\n   run(a)\n })", "", ""},
		{golang, " func TestA(t *testing.T) {\n+\tif true {\n+\t\tt.Skip()\n+\t}\n }", "skipped", "skipped"},
		{golang, "+//go:build ignore\n package a", "skipped", "skipped"},
		{golang, " \t{10, 0, 10},\n-\t{10, 20, 8},", "rewrote", ""},
		{golang, "-\t{10, 20, 8},\n+\t{10, 20, -190},", "rewrote", ""},
		{golang, "-\tcases := []int{1}\n+\tcases := []int{1, 2}", "", ""},
		{"tests/a_test.sh", "+exit 0\n [ \"$a\" = 1 ]", "skipped", "skipped"},
		{"tests/a_test.sh", " [ \"$a\" = 1 ]\n+exit 0", "skipped", "skipped"},
		{"testdata/a.golden", "-8\n+9", "rewrote", ""},
		{"a.rs", "-fn a() { 1 }\n+fn a() { 2 }\n #[test]\n fn b() { assert!(a()); }", "", ""},
		{"a.rs", " #[test]\n-fn b() { assert!(a()); }\n+fn b() {}", "assertions", "assertions"},
		{"a.go", "-assert(a)", "", ""},
	} {
		file, before, after := edited(test.path, strings.Split(test.lines, "\n")...)
		for named, want := range map[bool]string{false: test.want, true: test.ifNamed} {
			if got := weakens(file, before, after, named); !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("named %t:\n%s\ngot %q, want %q", named, test.lines, got, want)
			}
		}
	}
}

func TestOffLimits(t *testing.T) {
	for _, file := range []string{"", "../a", "/etc/a", "a/.GIT/config", ".gitmodules", ".Pullgate.yml", ".github/CODEOWNERS", ".github/workflows/a.yml", ".gitlab-ci.yml", ".eagerworks/pr-review.json"} {
		if protected(file) == "" {
			t.Errorf("%q may be changed", file)
		}
	}
}
