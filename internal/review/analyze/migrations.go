package analyze

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/rules/filekind"
)

// destructiveMigrations reports added statements that lose data when the migration is applied.
func destructiveMigrations(ctx context.Context, change diff.Change, reviewed []diff.File) []finding.Finding {
	files := slices.DeleteFunc(slices.Clone(change.Files), func(file diff.File) bool {
		return filekind.RiskOf(file.Path) != filekind.Migration || filekind.IsTest(file.Path) || isRollbackFile(file.Path) || len(file.Added()) == 0
	})
	// Migrations run in the order of their names.
	slices.SortFunc(files, func(a, b diff.File) int { return cmp.Compare(a.Path, b.Path) })
	isReviewed := map[string]bool{}
	for _, file := range reviewed {
		isReviewed[file.Path] = true
	}
	var statements []statement
	for _, file := range files {
		if ctx.Err() != nil {
			return nil
		}
		statements = append(statements, newStatements(ctx, change, file)...)
	}
	var found []finding.Finding
	for _, each := range destructive(statements) {
		if isReviewed[each.path] {
			found = append(found, each.page.Place(each.index, each.describe()))
		}
	}
	return found
}

// newStatements returns a file's added statements, without those that only rewrite one that it had before.
func newStatements(ctx context.Context, change diff.Change, file diff.File) []statement {
	added := statementsOf(file.Path, linesAfter(ctx, change, file), diff.Add)
	if len(file.Removed()) == 0 || change.Base == nil {
		return added
	}
	text, err := change.Base.Read(ctx, cmp.Or(file.OldPath, file.Path))
	if err != nil {
		return added
	}
	var before []diff.Line
	for line := range strings.SplitSeq(text, "\n") {
		before = append(before, diff.Line{Op: diff.Context, Old: len(before) + 1, Text: line})
	}
	for _, line := range file.Removed() {
		if line.Old <= len(before) {
			before[line.Old-1].Op = diff.Remove
		}
	}
	for _, old := range statementsOf(file.Path, before, diff.Remove) {
		if i := slices.IndexFunc(added, old.sameAs); i >= 0 && old.action >= dropsTable {
			added = slices.Delete(added, i, i+1)
		}
	}
	return added
}

// An action is what a statement does to a table.
type action int

const (
	// selectsTable only says which table the next statements change.
	selectsTable action = iota
	creates
	// renamesTo renames another table to this one.
	renamesTo
	addsColumn
	renamesColumnTo
	dropsTable
	dropsColumn
	empties
)

// A statement is a step of a migration.
type statement struct {
	action action
	// table and column are empty if they are not known.
	table, column string
	// inherits means that its table is the one selected last.
	inherits bool
	// guarded means that it runs only if its table or column exists.
	guarded bool
	offset  int
	path    string
	page    *finding.FileLines
	index   int
}

// statementsOf returns the statements on the added or on the removed lines.
func statementsOf(file string, lines []diff.Line, op diff.Op) []statement {
	text := forwardPart(file, joined(lines))
	var statements []statement
	for _, form := range statementForms() {
		for _, match := range form.pattern.FindAllStringSubmatchIndex(text, -1) {
			if each, ok := form.parse(text, match); ok {
				statements = append(statements, each)
			}
		}
	}
	slices.SortStableFunc(statements, func(a, b statement) int { return a.offset - b.offset })
	page, starts, current := finding.NewFileLines(file, lines), startsOf(text), ""
	for i := range statements {
		each := &statements[i]
		if each.action == selectsTable {
			current = each.table
		} else if each.inherits {
			each.table = current
		}
		each.path, each.page, each.index = file, page, starts.indexAt(each.offset)
	}
	return slices.DeleteFunc(statements, func(each statement) bool { return lines[each.index].Op != op })
}

// An object is a table, or a column of one.
type object struct{ table, column string }

func (s statement) target() object {
	return object{strings.ToLower(s.table), strings.ToLower(s.column)}
}

// destructive returns the statements that destroy data which existed before the change.
func destructive(statements []statement) []statement {
	createdAt, replacedAt := map[object]int{}, map[object]int{}
	for i, each := range statements {
		switch target := each.target(); {
		case each.table == "":
		case each.action == creates:
			createdAt[target] = i
		case each.action == renamesTo || each.action == renamesColumnTo:
			replacedAt[target] = i
		}
	}
	var lost []statement
	created := map[object]bool{}
	for i, each := range statements {
		switch target := each.target(); {
		case each.action == creates || each.action == addsColumn:
			created[target] = each.table != ""
		case each.action < dropsTable, created[target], created[object{table: target.table}], each.isScratch():
		case each.action == dropsTable && each.guarded && createdAt[target] > i: // DROP IF EXISTS often precedes CREATE.
		case each.action != empties && replacedAt[target] > i: // A changed copy takes its name.
		case len(lost) == 0 || !each.repeats(lost[len(lost)-1]):
			lost = append(lost, each)
		}
	}
	return lost
}

// repeats reports whether a finding on the previous statement already covers this
// one. They share a line, or do the same thing for another kind of database.
func (s statement) repeats(previous statement) bool {
	return s.path == previous.path && (s.index == previous.index || s.sameAs(previous))
}

// sameAs reports whether two statements are known to do the same thing.
func (s statement) sameAs(other statement) bool {
	known := s.table != "" && (s.action != dropsColumn || s.column != "")
	return known && s.action == other.action && s.target() == other.target()
}

// isScratch reports whether the name marks a table or column as a migration's own
// working space. "temp" also means other things, so it counts only under a guard.
func (s statement) isScratch() bool {
	name := s.table
	if s.action == dropsColumn {
		name = s.column
	}
	words := strings.Split(strings.ToLower(name), "_")
	return slices.Contains(words, "tmp") || slices.Contains(words, "scratch") ||
		s.guarded && (slices.Contains(words, "temp") || slices.Contains(words, "temporary"))
}

func (s statement) describe() finding.Finding {
	named := func(kind, name string) string {
		if name == "" || strings.Contains(name, "{") {
			return "a " + kind
		}
		return fmt.Sprintf("the %s `%s`", kind, name)
	}
	table := named("table", s.table)
	verb := map[action]string{dropsTable: "drops", dropsColumn: "drops " + named("column", s.column) + " of", empties: "deletes every row of"}[s.action]
	return finding.Finding{
		Source: finding.Migrations, Severity: finding.High, Lens: finding.Correctness,
		Claim:   fmt.Sprintf("This migration %s %s.", verb, table),
		Failure: "On a populated database the data is lost, and rolling back does not restore it.",
		Fix:     "Copy or back up the data first, and remove it in a later release, once no running code reads it.",
	}
}

// A statementForm is one way to write a statement. Its group "at" marks the
// statement's place, "table" and "column" what it changes, and "not" what makes it harmless.
type statementForm struct {
	action  action
	pattern *regexp.Regexp
}

func (f statementForm) parse(text string, match []int) (statement, bool) {
	found := statement{action: f.action, offset: match[0], inherits: f.pattern.SubexpIndex("table") < 0}
	for group, name := range f.pattern.SubexpNames() {
		start, end := match[2*group], match[2*group+1]
		switch {
		case start < 0:
		case name == "not":
			return statement{}, false
		case name == "at":
			found.offset = start
		case name == "table":
			found.table = plainName(text[start:end])
		case name == "column":
			found.column = plainName(text[start:end])
		}
	}
	// A guard is in the statement, or in a condition on the line before it.
	before := text[:max(strings.LastIndexByte(text[:match[0]], '\n'), 0)]
	before = squeezed(before[strings.LastIndexByte(before, '\n')+1:])
	found.guarded = containsAny(squeezed(text[match[0]:match[1]]), "ifexists") ||
		containsAny(before, "hascolumn", "hastable", "columnexists", "tableexists") || strings.HasPrefix(before, "if") && strings.Contains(before, "exists")
	return found, true
}

func squeezed(text string) string {
	return strings.ToLower(strings.ReplaceAll(strings.Join(strings.Fields(text), ""), "_", ""))
}

// plainName strips a name of its quotes, its schema, and a prefix that a program supplies.
func plainName(name string) string {
	name = strings.Trim(name, "\\\"`[]")
	if strings.HasSuffix(name, "}") {
		return name
	}
	return strings.Trim(name[strings.LastIndexAny(name, ".}")+1:], "\\\"`[]")
}

func isRollbackFile(file string) bool {
	folder, name := path.Split(file)
	stem := strings.TrimSuffix(strings.ToLower(name), path.Ext(name))
	isUndo := func(word string) bool { return slices.Contains([]string{"down", "rollback", "undo", "revert"}, word) }
	// Flyway's undo scripts are U2__name.sql.
	return isUndo(stem[strings.LastIndexAny(stem, "._-")+1:]) || isUndo(path.Base(folder)) || name[0] == 'U' && strings.Contains(name, "__")
}
