package filekind_test

import (
	"strings"
	"testing"

	"pullgate/internal/rules/filekind"
)

func TestTestsAndSource(t *testing.T) {
	for want, paths := range map[struct{ test, source bool }]string{
		{test: true}: `a_test.go a/testdata/in.md a.test.ts a.spec.jsx src/__tests__/a.ts a.cy.ts test_a.py conftest.py tests/a.rs
			a_spec.rb src/test/java/A.java ATest.kt Shop.Tests/A.cs ATests.swift a_unittest.cc a_test.exs a_test.dart t/a.t
			a.Tests.ps1 features/a.feature __snapshots__/a.snap fixtures/a.json`,
		{source: true}: `main.go latest.go contest.py src/Latest.java PodSpec.java attestation/a.ts a.vue lib.rs a.h run.sh
			src/database.config.ts src/com/example/A.java src/docs/render.ts Acme.node.ts`,
		{}: `README.md tests/README.md docs/conf.py examples/a.go a.yml package.json go.sum logo.svg a.css a.d.ts a.pb.go vendor/a/a.go
			vite.config.ts .eslintrc.js setup.py .github/workflows/test.yml .github/scripts/a.mjs api.spec.yaml Dockerfile A.stories.tsx`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if test, source := filekind.IsTest(path), filekind.IsSource(path); test != want.test || source != want.source {
				t.Errorf("%s: test %t and source %t, want %+v", path, test, source, want)
			}
		}
	}
}

func TestAddsInlineTest(t *testing.T) {
	for want, cases := range map[bool][]string{
		true: {
			"a.rs     #[test]", "a.rs #[tokio::test(start_paused = true)]", "a.rs /// assert_eq!(sum(), 0);", "a.rs assert_eq!(sum(), 0);",
			`a.zig test "sum" {`, "a.d @safe unittest", "a.py     >>> total([])", "a.ex   iex> total([])", "a.erl sum_test() ->",
		},
		false: {"a.rs // #[test]", "a.rs #[cfg(not(test))]", "a.rs debug_assert_eq!(a, b);", "a.zig test_all();", "a.go #[test]", "a.py >>>>>>> main"},
	} {
		for _, test := range cases {
			if path, line, _ := strings.Cut(test, " "); filekind.AddsInlineTest(path, []string{"", line}) != want {
				t.Errorf("%s: want %t", test, want)
			}
		}
	}
}
