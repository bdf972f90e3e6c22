package filekind

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// IsTest reports whether a file is a test, or a fixture or helper of tests, by
// the conventions of its language.
func IsTest(file string) bool {
	folders, name := path.Split(file)
	if isProse(name) && !strings.Contains(folders, "testdata/") && !strings.Contains(folders, "fixtures") {
		return false
	}
	return slices.ContainsFunc(strings.Split(folders, "/"), isTestFolder) && !isWorkflow(folders) || isTestName(name)
}

// isProse spots the notes that lie among tests without being one.
func isProse(name string) bool { return strings.HasPrefix(strings.ToUpper(name), "README") }

func isWorkflow(folders string) bool { return strings.HasPrefix(folders, ".github/workflows/") }

func isTestFolder(folder string) bool {
	switch strings.ToLower(folder) {
	case "test", "tests", "__test__", "__tests__", "spec", "e2e", "cypress", "playwright", "testing", "testsuite", "unittest", "unittests",
		"testdata", "test-data", "test_data", "fixtures", "__fixtures__", "__mocks__", "__snapshots__",
		"testutil", "testutils", "test-utils", "test_utils", "testfixtures":
		return true
	}
	return hasSuffix(folder, "Tests", ".Test", "_test", "_tests", "-test", "-tests", "-e2e") ||
		slices.Contains([]string{"androidTest", "commonTest", "jvmTest", "integrationTest", "functionalTest"}, folder)
}

func isTestName(name string) bool {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch extension {
	case ".feature", ".bats", ".snap", ".golden", ".t", ".phpt", ".robot", ".txtar":
		return true
	case ".go":
		return strings.HasSuffix(stem, "_test")
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return stem == "test" || hasSuffix(stem, ".test", ".spec", "_test", "_spec", "-test", ".cy", ".e2e", ".e2e-spec", ".test-d")
	case ".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".vb", ".swift", ".m", ".mm", ".php", ".hs":
		// "Spec" is left to the folder: a PodSpec is no test.
		return hasSuffix(stem, "Test", "Tests", "TestCase")
	case ".ps1":
		return strings.HasSuffix(strings.ToLower(stem), ".tests")
	case ".hcl":
		return strings.HasSuffix(stem, ".tftest")
	case ".rb", ".lua", ".cr":
		return hasSuffix(stem, "_spec", "_test") || strings.HasPrefix(stem, "test_")
	}
	return isProgram(extension) && (stem == "test" || stem == "tests" || stem == "conftest" ||
		strings.HasPrefix(stem, "test_") || hasSuffix(stem, "_test", "_tests", "-test", ".test", "_unittest", "_SUITE"))
}

// The lines that open or belong to a test inside a source file.
var (
	rustTest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(#\[(\w+::)*(test|rstest|test_case|proptest|quickcheck|wasm_bindgen_test)\b|#\[cfg\(test\)\]|` +
			"//[/!]\\s*(```(rust|should_panic|compile_fail)|assert(_eq|_ne)?!)|assert_(eq|ne|matches|snapshot)!)")
	})
	zigTest     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(test\b.*\{|try (std\.)?testing\.expect)`) })
	dTest       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*((@\w+|pure|nothrow)\s+)*unittest\b`) })
	erlangTest  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w+_test_?\(\)\s*->`) })
	vitestBlock = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*if \(import\.meta\.vitest\)`) })
	doctest     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(-- )?(>>>|iex(\(\d+\))?>|julia>) \S`) })
)

// AddsInlineTest reports whether the lines added to a source file, without
// their "+", hold a test, in the languages that keep tests beside the code.
func AddsInlineTest(file string, addedLines []string) bool {
	var pattern *regexp.Regexp
	switch path.Ext(file) {
	case ".rs":
		pattern = rustTest()
	case ".zig":
		pattern = zigTest()
	case ".d":
		pattern = dTest()
	case ".erl":
		pattern = erlangTest()
	case ".js", ".ts":
		pattern = vitestBlock()
	case ".py", ".ex", ".jl", ".hs":
		pattern = doctest()
	default:
		return false
	}
	return slices.ContainsFunc(addedLines, pattern.MatchString)
}
