package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

var withDocs = policy.Review{Documentation: policy.Documentation{Enabled: true}}

// files holds texts by path. A line's first character is its marker in the diff: "+", "-" or a space.
type files map[string]string

func (f files) change() diff.Change {
	head, base := diff.MemoryTree{}, diff.MemoryTree{}
	change := diff.Change{Head: head, Base: base}
	for _, path := range slices.Sorted(maps.Keys(f)) {
		hunk := diff.Hunk{OldStart: 1, NewStart: 1}
		old, now := 0, 0
		for text := range strings.SplitSeq(f[path], "\n") {
			line := diff.Line{Op: diff.Op(strings.IndexByte(" +-", text[0])), Text: text[1:]}
			if line.Op != diff.Add {
				old++
				line.Old, base[path] = old, base[path]+line.Text+"\n"
			}
			if line.Op != diff.Remove {
				now++
				line.New, head[path] = now, head[path]+line.Text+"\n"
			}
			hunk.Lines = append(hunk.Lines, line)
		}
		file := diff.File{Path: path, Change: pr.Modified, Hunks: []diff.Hunk{hunk}}
		if now == 0 {
			file.Change = pr.Deleted
		}
		if head[path] != base[path] {
			change.Files = append(change.Files, file)
		}
	}
	return change
}

func added(text string) string { return "+" + strings.ReplaceAll(text, "\n", "\n+") }

func places(found []finding.Finding) string {
	var all []string
	for _, each := range found {
		all = append(all, fmt.Sprintf("%s:%d", each.Path, each.Line))
	}
	return strings.Join(all, " ")
}

func expect(t *testing.T, given files, want string) {
	t.Helper()
	change := given.change()
	found, err := Run(t.Context(), change, change.Files, withDocs)
	if got := places(found); err != nil || got != want {
		t.Errorf("%q: got %q, %v; want %q", given, got, err, want)
	}
	for _, each := range found {
		if moved, ok, _ := finding.NewLocator(change).Relocate(t.Context(), each); !ok || moved.Line != each.Line || each.ID == "" {
			t.Errorf("not grounded: %+v", each)
		}
	}
}

func TestConflictMarkers(t *testing.T) {
	const conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic"
	expect(t, files{"a.go": added(conflict + "\n" + conflict)}, "a.go:1 a.go:6")
	expect(t, files{"a.go": " a\n+>>>>>>> topic\r"}, "a.go:2")
	expect(t, files{"a.md": added(conflict)}, "a.md:1")
	expect(t, files{"a.md": added("Install\n=======\n<<<<<<< HEAD"), "b.md": added("```\n" + conflict + "\n```")}, "")
	expect(t, files{"a.py": added("Install\n======="), "testdata/a": "+>>>>>>> topic", "testdata/conflict.txt": added(conflict)}, "")
}

func TestOnlyNewSkipsCount(t *testing.T) {
	expect(t, files{"a.test.js": "-it('a', f)\n+it.skip('a', f)\n xit('b', f)\n+it.only('c', f)"}, "a.test.js:1 a.test.js:3")
	expect(t, files{"a.test.js": "-it.skip('a', f)\n+it.skip('renamed', f)"}, "")
	expect(t, files{"a.test.js": "-it.skip('a', f)\n x", "b.test.js": "+  it.skip('a', f)"}, "")
	expect(t, files{"test_a.py": "-@skip\n def test_a(): pass\n+@skip\n def test_b(): pass"}, "test_a.py:2")
	expect(t, files{"a_test.go": " if short {\n+\tt.Skip()\n }"}, "")
}

// graded returns the severity and claim of each finding.
func graded(t *testing.T, given files) string {
	t.Helper()
	masked, _, secrets := Mask(t.Context(), given.change())
	found, err := Run(t.Context(), masked, masked.Files, withDocs)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, each := range append(secrets, found...) {
		all = append(all, fmt.Sprintf("%s: %s", each.Severity, each.Claim))
	}
	return strings.Join(all, "\n")
}

func TestOnlyASkipThatLosesCoverageBlocks(t *testing.T) {
	const blocks, advises = "high: This line skips a test.", "minor: This new test is skipped from the start."
	const migrated = "+// Migrated to the new runner\n-describe('a', () => {\n+describe.skip('a', () => {\n })"
	for _, test := range []struct {
		given files
		want  string
	}{
		{files{"a_test.go": added("func TestA(t *testing.T) {\n\tt.Skip(\"needs a till\")\n}")}, advises},
		{files{"a_test.go": added("func TestA(t *testing.T) {\n\tt.SkipNow()\n}")}, blocks},
		{files{"a_test.go": " func TestA(t *testing.T) {\n+\t// Later.\n+\tt.Skip(\"flaky\")\n+\n }"}, blocks},
		{files{"a_test.go": "-func TestA(t *testing.T) {\n+func TestB(t *testing.T) {\n+\tt.Skip(\"flaky\")\n }"}, blocks},
		{files{"test_a.py": added("@pytest.mark.skip(\n    reason='needs a till'\n)\ndef test_a():\n    pass")}, advises},
		{files{"test_a.py": "+@pytest.mark.skip(reason='flaky')\n+@slow\n def test_a():\n     pass"}, blocks},
		{files{"a.test.js": added("// Needs a till.\nit.skip('a', f)")}, advises},
		{files{"a.test.js": added("// eslint-disable-next-line\nit.skip('a', f)")}, blocks},
		{files{"a.test.js": "-it('a', f)\n x", "b.test.js": added("// Flaky.\nit.skip('a', f)")}, blocks},
		{files{"a.test.js": added("describe.skip('a', () => {\n  it.skip('b', f)\n})")}, blocks},
		{files{"a.test.js": "-it('adds the tax to the total', f)\n+it.skip('adds the tax to the total', f)",
			"a.spec.ts": added("test('adds the tax to the total', () => {\n  a()\n  b()\n  c()\n})")}, ""},
		{files{"a.test.js": migrated}, blocks},
		{files{"a.test.js": migrated, "a.spec.ts": added("test('a', () => {\n  a()\n  b()\n  c()\n})")}, ""},
	} {
		if got := graded(t, test.given); got != test.want {
			t.Errorf("%q: got %q, want %q", test.given, got, test.want)
		}
	}
}

func TestAMigrationsClaimNamesWhatIsLost(t *testing.T) {
	for text, want := range map[string]string{
		"q(`ALTER TABLE ${prefix}orders DROP COLUMN \"total\"`)":                   "the column `total` of the table `orders`",
		"q(`ALTER TABLE carts ADD a int`)\nq(`ALTER TABLE ${name} DROP COLUMN b`)": "the column `b` of a table",
		"q(`ALTER TABLE carts ADD a int`)\nq(`ALTER TABLE %s DROP COLUMN b`)":      "the column `b` of a table",
		"q(`CREATE TABLE carts (a int)`)\nm.DropColumn(&Order{}, name)":            "a column of a table",
		"q(`DROP TABLE \"${prefix}orders\"`)":                                      "the table `orders`",
		"q(`ALTER TABLE sensors DROP COLUMN temp`)":                                "the column `temp` of the table `sensors`",
	} {
		if got := graded(t, files{"migrations/1.ts": added(text)}); got != "high: This migration drops "+want+"." {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestDestructiveMigrations(t *testing.T) {
	for _, test := range []struct {
		name, text string
		line       int
	}{
		{"1.sql", "DROP TABLE orders;", 1},
		{"1.sql", "ALTER TABLE orders\n  ADD a int,\n  DROP COLUMN b;", 3},
		{"1.sql", "alter table `orders` drop total;", 1},
		{"1.sql", "SELECT 1;\nTRUNCATE public.\"orders\";", 2},
		{"1.sql", "DELETE FROM orders;", 1},
		{"1.sql", "DELETE FROM orders", 1},
		{"1.sql", "DROP TABLE a;\nCREATE TABLE a (b int);", 1},
		{"1.sql", "-- +goose Down\nDROP TABLE a;\n-- +goose Up\nDROP TABLE b;", 4},
		{"1.sql", "DELETE FROM \"orders\"\nWHERE id = 1;", 0},
		{"1.sql", "-- DROP TABLE a;\n/*\nDROP TABLE a;\n*/ INSERT INTO b VALUES ('DROP TABLE a;');", 0},
		{"1.sql", "ALTER TABLE a DROP CONSTRAINT b;\nALTER TABLE a ALTER c DROP DEFAULT;\nDROP INDEX d;\nSELECT\nTRUNCATE(1.5, 0);", 0},
		{"1.sql", "CREATE TEMP TABLE a (b int);\nALTER TABLE a\nDROP COLUMN b;\nDROP TABLE a;", 0},
		{"1.sql", "DROP TABLE IF EXISTS a;\nCREATE TABLE a (b int);", 0},
		{"1.sql", "CREATE TABLE new_a (b int);\nDROP TABLE a;\nALTER TABLE new_a RENAME TO a;", 0},
		{"1.sql", "ALTER TABLE a DROP COLUMN tmp_id;\nALTER TABLE a DROP COLUMN IF EXISTS temp_id;\nDROP TABLE a_scratch;", 0},
		{"1.sql", "ALTER TABLE tmp_a ADD b int;\nALTER TABLE a DROP COLUMN IF EXISTS total;", 2},
		{"1.sql", "ALTER TABLE a ADD COLUMN b int;\nALTER TABLE a DROP COLUMN b;\nALTER TABLE c DROP COLUMN b;", 3},
		{"1.sql", "ALTER TABLE a DROP COLUMN b;\nALTER TABLE a RENAME COLUMN new_b TO b;", 0},
		{"1.go", "if hasColumn(db, \"a\", \"temp_key\") {\n\tdb.Exec(\"ALTER TABLE a DROP COLUMN temp_key\")\n}", 0},
		{"1.go", "if tempIDExists > 0 {\n\tdb.Exec(\"ALTER TABLE a DROP COLUMN temp_id\")\n}", 0},
		{"1.sql", "DROP TABLE IF EXISTS tmp_a;\nDROP TABLE b;\nCREATE TABLE b (c int);", 2},
		{"1.js", "if (mysql) q('DROP TABLE A');\nelse q('DROP TABLE a CASCADE');", 1},
		{"1.py", "op.drop_column('a', 'tmp_b')", 0},
		{"1.down.sql", "DROP TABLE a;", 0},
		{"1.rb", "class A\n  def down\n    drop_table :a\n  end\n  def up\n    remove_column :b, :c\n  end\nend", 6},
		{"1.py", "def upgrade():\n    op.drop_column('a', 'b')\n\ndef downgrade():\n    op.drop_table('c')", 2},
		{"1.py", "operations = [\n    migrations.RemoveField(\n        model_name='a', name='b'),\n]", 2},
		{"1.py", "migrations.RunSQL('SELECT 1',\n  'DROP TABLE a')\nmigrations.RunSQL(\n  sql='SELECT 1',\n  reverse_sql='DROP TABLE a')", 0},
		{"1.ts", "  public async up(q) {\n    await q.query(`ALTER TABLE \"a\" DROP COLUMN \"b\"`);\n  }\n  public async down(q) {\n    await q.query(`\nDROP TABLE c`);\n  }", 2},
		{"1.js", "exports.down = (k) => k.schema.dropTable('a');\nexports.up = (k) => k.schema.dropTable('b');", 2},
		{"1.js", "run('DELETE FROM a ' +\n'WHERE b');\nlog('cannot drop table a');\nlog('Drop table a failed');", 0},
		{"1.php", "public function down()\n{\n    Schema::dropIfExists('a');\n}\npublic function up()\n{\n    $table->dropColumn('b');\n}", 7},
		{"1.cs", "protected override void Up(B b)\n{\n  b.DropTable(\n    name: \"A\");\n}\nprotected override void Down(B b)\n{\n  b.DropColumn(name: \"c\");\n}", 3},
		{"1.go", "func up() {\n\texec(\"DELETE FROM a\")\n}\nfunc downOrders() {\n\texec(\"DROP TABLE b\")\n}", 2},
		{"1.xml", "<rollback>\n  <dropTable tableName=\"a\"/>\n</rollback>\n<dropTable tableName=\"b\"/>", 4},
	} {
		path, want := "db/migrations/"+test.name, ""
		if test.line > 0 {
			want = fmt.Sprintf("%s:%d", path, test.line)
		}
		expect(t, files{path: added(test.text)}, want)
	}
	expect(t, files{"migrations/1.sql": "+CREATE TABLE a (b int);", "migrations/2.sql": "+DROP TABLE a;", "reset.sql": "+DROP TABLE b;"}, "")
	expect(t, files{"migrations/1.sql": " DROP TABLE a;\n -- migrate:down\n+DROP TABLE b;"}, "")
}

func TestARewrittenDropIsNotNew(t *testing.T) {
	expect(t, files{"migrations/1.sql": "-drop table a;\n+DROP TABLE a;\n+DROP TABLE b;"}, "migrations/1.sql:2")
	expect(t, files{"migrations/1.sql": "+DROP TABLE a;\n -- migrate:down\n-DROP TABLE a;"}, "migrations/1.sql:1")
}

func TestReformattedSkips(t *testing.T) {
	const title = "('rounds the total down to cents', async ({"
	expect(t, files{"a.test.ts": "-it.skip" + title + "\n-  page }) => {})\n \n+it.skip" + title + " page }) => {})"}, "")
	expect(t, files{"a.test.ts": "-it.skip" + title + "\n-  page }) => {})\n \n+it.only" + title + " page }) => {})"}, "a.test.ts:2")
	expect(t, files{"a.test.ts": "-test.describe('a', () => {\n+test.describe\n+  .skip('a', () => {\n })"}, "a.test.ts:2")
}

func TestStaleDocs(t *testing.T) {
	const removal = "-export function loadCart() {}\n-export const total = 1\n keep()"
	expect(t, files{"src/a.ts": removal, "README.md": " The total.\n Call loadCart.\n And `total()`.\n loadCart again."}, "README.md:2")
	expect(t, files{"src/a.ts": removal, "src/b.ts": "+export function loadCart() {}", "README.md": " Call `loadCart`."}, "")
	expect(t, files{"src/a.ts": removal, "CHANGELOG.md": " `loadCart`", "docs/adr/1.md": " `loadCart`", "a.md": "+`loadCart` is gone.\n `loadCarts`"}, "")
	expect(t, files{"tools/build.sh": "-make", "a.md": " Run `./tools/build.sh`.", "b.md": " Run build.sh.", "c.md": " other/build.sh"}, "a.md:1 b.md:1")
	expect(t, files{"src/index.ts": "-a", "lib/index.ts": " b", "a.md": " See index.ts or https://example.com/src/index.ts"}, "")
	expect(t, files{"docs/old.md": "-a", "docs/guide/a.md": " [Old](../old.md#top)"}, "docs/guide/a.md:1")
	expect(t, files{"examples/out/todo.md": "-a", "a.md": " Keep a `todo.md`."}, "")
	expect(t, files{"src/a.ts": removal, "docs/plans/a.md": " `loadCart`", "docs/2024-05-01-cart.md": " `loadCart`"}, "")
	expect(t, files{"src/a.ts": removal, "a.md": " ## Changelog\n ### Added\n `loadCart`\n ## Use\n `loadCart`"}, "a.md:5")
	if got := graded(t, files{"src/a.ts": removal, "a.md": " `loadCart`\n `total`"}); !strings.HasSuffix(got, "Also out of date: `total`.") {
		t.Errorf("got %q", got)
	}

	change := files{"src/a.ts": removal, "README.md": " `loadCart`"}.change()
	if found, err := Run(t.Context(), change, change.Files, policy.Review{}); len(found) > 0 || err != nil {
		t.Errorf("with the lens off: %v, %v", found, err)
	}
}

// BenchmarkChange masks and analyses a change in a repository of 5,000 files, and reads each changed file.
func BenchmarkChange(b *testing.B) {
	for _, lines := range []int{1000, 10000} {
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			body := strings.Repeat("\n   const apiKey = settings.auth.token(user.key1, 'sha256');", 100)
			given := files{}
			for i := range 5000 {
				given[fmt.Sprintf("src/f%d.ts", i)] = " export function keep() {}"
			}
			for i := range lines / 50 {
				path := fmt.Sprintf([]string{"src/f%d.ts", "src/f%d.ts", "src/f%d.test.ts", "migrations/%d.ts"}[i%4], i)
				given[path] = fmt.Sprintf("-export function loadCart%d() {}", i) + body + strings.Repeat("\n+  await store.put(key, token); // save it", 49)
			}
			change := given.change()
			for b.Loop() {
				masked, _, _ := Mask(b.Context(), change)
				if _, err := Run(b.Context(), masked, masked.Files, withDocs); err != nil {
					b.Fatal(err)
				}
				for _, file := range masked.Files {
					if _, err := masked.Head.Read(b.Context(), file.Path); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
