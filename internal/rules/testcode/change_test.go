package testcode

import (
	"strings"
	"testing"

	"pullgate/internal/diff"
)

func TestOnlyRewords(t *testing.T) {
	for _, test := range []struct {
		path, patch string
		want        bool
	}{
		{"tax/tax_test.go", "-// Checks tax.\n+// It checks the tax.\n func TestTax(t *testing.T) {", true},
		{"tax/tax_test.go", "-want(t, 1) // one\n+want(t,\n+  1) // once\n+", true},
		{"tax/tax_test.go", "-want(t, 1)\n+// want(t, 1)\n }", true},
		{"tax.test.ts", "  * Checks\n- * tax.\n+ * the tax.\n  */", true},
		{"test_tax.py", " def test_tax():\n+    \"\"\"Checks tax.\"\"\"\n+    # Once.\n     assert tax()", true},
		{"tax/tax_test.go", "-want(t, 1)\n+want(t, 2)", false},
		{"tax/tax_test.go", " want(t, 1)\n+want(t, \"// no comment\")", false},
		{"test_tax.py", "-want = \"\"\"a\"\"\"\n+want = \"\"\"b\"\"\"", false},
		{"testdata/in.go", "+// A comment that the parser once refused.", false},
		{"tests/page.snap", "-a b\n+ab", false},
	} {
		hunk := diff.Hunk{}
		for line := range strings.SplitSeq(test.patch, "\n") {
			hunk.Lines = append(hunk.Lines, diff.Line{Op: map[byte]diff.Op{'+': diff.Add, '-': diff.Remove}[line[0]], Text: line[1:]})
		}
		if got := OnlyRewords(diff.File{Path: test.path, Hunks: []diff.Hunk{hunk}}); got != test.want {
			t.Errorf("%s, %q: got %t", test.path, test.patch, got)
		}
	}
}
