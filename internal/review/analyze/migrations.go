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
		statements = append(statements, statementsOf(file.Path, linesAfter(ctx, change, file))...)
	}
	var found []finding.Finding
	for _, each := range destructive(statements) {
		if isReviewed[each.path] {
			found = append(found, each.page.Place(each.index, each.describe()))
		}
	}
	return found
}

// An action is what a statement does to a table.
type action int

const (
	// selectsTable only says which table the next statements change.
	selectsTable action = iota
	creates
	// renamesTo renames another table to this one.
	renamesTo
	dropsTable
	dropsColumn
	empties
)

// A statement is an added statement of a migration.
type statement struct {
	action action
	table  string
	// guarded means that it has IF EXISTS.
	guarded bool
	offset  int
	path    string
	page    *finding.FileLines
	index   int
}

func statementsOf(file string, lines []diff.Line) []statement {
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
		current = cmp.Or(each.table, current)
		if each.action == dropsColumn {
			each.table = current
		}
		each.path, each.page, each.index = file, page, starts.indexAt(each.offset)
	}
	return slices.DeleteFunc(statements, func(each statement) bool { return lines[each.index].Op != diff.Add })
}

// destructive returns the statements that destroy data which existed before the change.
func destructive(statements []statement) []statement {
	createdLater, replacedLater := map[string]int{}, map[string]int{}
	for i, each := range statements {
		switch each.action {
		case creates:
			createdLater[each.table] = i
		case renamesTo:
			replacedLater[each.table] = i
		}
	}
	var lost []statement
	created := map[string]bool{}
	for i, each := range statements {
		switch {
		case each.action == creates:
			created[each.table] = true
		case each.action < dropsTable, each.table != "" && created[each.table]:
		// DROP IF EXISTS often precedes CREATE. SQLite alters a table by dropping it and renaming a copy.
		case each.action == dropsTable && (each.guarded && createdLater[each.table] > i || replacedLater[each.table] > i):
		case len(lost) == 0 || lost[len(lost)-1].path != each.path || lost[len(lost)-1].index != each.index:
			lost = append(lost, each)
		}
	}
	return lost
}

func (s statement) describe() finding.Finding {
	table := "a table"
	if s.table != "" {
		table = fmt.Sprintf("the table `%s`", s.table)
	}
	verb := map[action]string{dropsTable: "drops", dropsColumn: "drops a column of", empties: "deletes every row of"}[s.action]
	return finding.Finding{
		Source: finding.Migrations, Severity: finding.High, Lens: finding.Correctness,
		Claim:   fmt.Sprintf("This migration %s %s.", verb, table),
		Failure: "On a populated database the data is lost, and rolling back does not restore it.",
		Fix:     "Copy or back up the data first, and remove it in a later release, once no running code reads it.",
	}
}

// A statementForm is one way to write a statement. Its group "at" marks the
// statement's place, "table" its table, and "not" what makes it harmless.
type statementForm struct {
	action  action
	pattern *regexp.Regexp
}

func (f statementForm) parse(text string, match []int) (statement, bool) {
	found := statement{action: f.action, offset: match[0]}
	for group, name := range f.pattern.SubexpNames() {
		start, end := match[2*group], match[2*group+1]
		switch {
		case start < 0:
		case name == "not":
			return statement{}, false
		case name == "at":
			found.offset = start
		case name == "table":
			qualified := strings.ToLower(text[start:end])
			found.table = strings.Trim(qualified[strings.LastIndexByte(qualified, '.')+1:], "\\\"`[]")
		}
	}
	statement := strings.ToLower(strings.Join(strings.Fields(text[match[0]:match[1]]), ""))
	found.guarded = strings.Contains(statement, "ifexists") || strings.Contains(statement, "if_exists")
	return found, true
}

func isRollbackFile(file string) bool {
	folder, name := path.Split(file)
	stem := strings.TrimSuffix(strings.ToLower(name), path.Ext(name))
	isUndo := func(word string) bool { return slices.Contains([]string{"down", "rollback", "undo", "revert"}, word) }
	// Flyway's undo scripts are U2__name.sql.
	return isUndo(stem[strings.LastIndexAny(stem, "._-")+1:]) || isUndo(path.Base(folder)) || name[0] == 'U' && strings.Contains(name, "__")
}
