package testcode

import (
	"slices"
	"testing"
)

func TestSkipsTest(t *testing.T) {
	for path, lines := range map[string]map[string]bool{
		"a.test.ts": {
			"it.skip('a', () => {": true, "  describe.only(`a`, () => {": true, "xit('a', f)": true, "fit('a', f)": true, "test.skip.each([1])('a', f)": true,
			"it.skip(": true, "test.describe.skip('a', f)": true, "it.skip('works if empty', f)": true, "describe('a', () => { it.only('b', f) })": true,
			"// it.skip('a', f)": false, `run("it.skip('a')")`: false, "test.skip(isMac, 'slow')": false, "(ci ? it.skip : it)('a', f)": false,
			"if (ci) this.skip()": false, "model.fit('a')": false, "query.skip(1)": false, "test.skipIf(ci)('a', f)": false, "exit('a')": false,
		},
		"a_test.go":             {"\tt.Skip(\"later\")": true, "s.T().SkipNow()": true, `FIt("a", func() {`: true, "if short { t.Skip() }": false, "reader.Skip(1)": false},
		"test_a.py":             {"@pytest.mark.skip": true, "@unittest.skip('a')": true, "pytestmark = pytest.mark.skip('a')": true, "@pytest.mark.skipif(WIN)": false, "# @skip": false},
		"a_spec.rb":             {"xit 'a' do": true, "skip": true, "it 'a', :focus do": true, "skip 'a' unless redis": false, "skip = 1": false},
		"ATest.java":            {"@Disabled": true, `@Ignore("a")`: true, "@DisabledOnOs(WINDOWS)": false},
		"ATests.cs":             {`[Fact(Skip = "a")]`: true, "[Fact]": false},
		"src/lib.rs":            {"#[ignore]": true, "#[cfg_attr(miri, ignore)]": false},
		"ATest.php":             {"$this->markTestSkipped('a');": true},
		"a_test.cc":             {"TEST(A, DISABLED_B) {": true},
		"a_test.exs":            {"@tag :skip": true},
		"src/a.ts":              {"it.skip('a', f)": false},
		"fixtures/lint.test.js": {"it.only('a', f)": false},
	} {
		for line, want := range lines {
			if got := SkipsTest(path, line); got != want {
				t.Errorf("SkipsTest(%q, %q) = %t", path, line, got)
			}
		}
	}
}

func TestSkipsSeesWhatEnclosesALine(t *testing.T) {
	for _, test := range []struct {
		path, text string
		want       []Skip
	}{
		{"a_test.go", "func TestA(t *testing.T) {\n\tif short {\n\t\tt.Skip()\n\t}\n\tt.Skip()\n}", []Skip{{Line: 5}}},
		{"a_test.go", "func needDocker(t *testing.T) {\n\tif docker {\n\t\treturn\n\t}\n\tt.Skip()\n}", nil},
		{"a_test.go", "if err := open(Options{\n\tSize: 1,\n}); err != nil {\n\tt.Skip()\n}\nt.Skip()", []Skip{{Line: 6}}},
		{"test_a.py", "if system in [\n    MAC,\n]:\n    pytest.skip('b')", nil},
		{"a_test.go", "switch system {\ncase unix:\ndefault:\n\tt.Skip()\n}", nil},
		{"a.test.js", "/*\nit.skip('a', f)\n*/\nlint(`\nit.only('a', f)\n`)\nit.only('a', f)", []Skip{{Line: 7, Focus: true}}},
		{"a.test.js", "test.describe\n  .skip('a', f)\nquery\n  .skip('b')", []Skip{{Line: 2}}},
		{"a.test.js", "test.skip(\n  isMac,\n  'slow')", nil},
		{"test_a.py", "def test_a():\n    try:\n        import b\n    except ImportError:\n        pytest.skip('b')", nil},
		{"ATests.cs", "if (mac)\n{\n    Assert.Ignore();\n}", nil},
	} {
		if got := Skips(test.path, test.text); !slices.Equal(got, test.want) {
			t.Errorf("Skips(%q) = %v", test.text, got)
		}
	}
}
