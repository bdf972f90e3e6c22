package analyze

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"pullgate/internal/rules/codetext"
)

const (
	quotes = "\"'`"
	// word is a name, of which a program may supply a part: ${prefix}orders.
	word       = `(?:\w|[$#]?\{[\w.]+\})+`
	sqlName    = `(?:` + word + `|\\?["` + "`" + `]` + word + `\\?["` + "`" + `]|\[\w+\])`
	column     = `(?:if\s+exists\s+)?(?P<column>` + sqlName + `)`
	alterTable = `\balter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?`
	// columnArgument matches the argument that names a column, as a string or a symbol.
	columnArgument = `(?:[\s,(\[` + quotes + `]*(?:name[:=]\s*)?[:` + quotes + `](?P<column>\w+))?`
	table          = `(?P<table>(?:` + sqlName + `\.)*` + sqlName + `)`
	// sql matches where a statement can start, so that a message which mentions one does not count.
	sql = `(?im)(?:^|[;>` + quotes + `]|\bsql:)[ \t]*`
	// sqlEnd matches where it ends: at a semicolon, or at the end of a string that is not concatenated.
	sqlEnd = `\s*(?:$\s*(?:(?-i:SQL|GO)\b|\z)|;|\z|</|[` + quotes + `]+(?:[ \t]*[;,]|\s*\)|\s*\z|[ \t\r]*\n\s*\w))`
	// argument matches a call's first argument, as a string or a symbol.
	argument = `[ (]\s*(?:\w+[:=]\s*|table\()?[:` + quotes + `](?P<table>[\w.]+)`
	// xmlTable is a Liquibase element's table.
	xmlTable = `\b[^>]*?tableName="(?P<table>\w+)"`
)

var statementForms = sync.OnceValue(func() []statementForm {
	form := func(does action, pattern string) statementForm {
		return statementForm{does, regexp.MustCompile(pattern)}
	}
	return []statementForm{
		form(selectsTable, `(?i)`+alterTable+table+`?`),
		form(selectsTable, `\b(?:Schema::table|batch_alter_table|change_table|alterTable|alter table|schema\.table)(?:`+argument+`|\()`),
		form(creates, `(?i)\bcreate\s+(?:(?:global|local|temp|temporary|unlogged|virtual)\s+)*table\s+(?:if\s+not\s+exists\s+)?`+table),
		form(creates, `\b(?:create_table|[cC]reateTable|Schema::create|CreateModel|new Table\(\{\s*name:|create table)`+argument+`|<createTable`+xmlTable),
		form(renamesTo, `(?i)\brename\s+(?:table\s+\S+\s+)?to\s+`+table),
		form(addsColumn, `(?i)\badd\s+column\s+(?:if\s+not\s+exists\s+)?`+column),
		form(renamesColumnTo, `(?i)\b(?:rename\s+column\s+\S+\s+to|change\s+column\s+\S+)\s+`+column),

		form(dropsTable, sql+`(?P<at>drop)\s+table\s+(?:if\s+exists\s+)?`+table+`(?:\s+(?:cascade|restrict|purge))?(?:\s*[,;<`+quotes+`]|\s*$)`),
		form(dropsTable, `\b(?:drop_table|[dD]ropTable(?:IfExists)?|Schema::drop(?:IfExists)?|DeleteModel|drop(?:_if_exists)?[ (]table)`+argument+`|<dropTable`+xmlTable),
		form(dropsColumn, `(?im)(?:^|,|`+alterTable+`\S+)\s*(?P<at>drop)\s+column\s+(?:`+column+`|\S)`),
		// The word COLUMN is optional.
		form(dropsColumn, `(?i)`+alterTable+`\S+\s+(?P<at>drop)\s+`+
			`(?:(?P<not>(?:column|constraint|index|key|primary|foreign|check|partition|default|trigger)\b)|`+column+`)`),
		form(dropsColumn, `\b(?:remove_columns?|remove_reference|removeColumn|RemoveField|op\.drop_column|(?:queryRunner|pgm|Schema)(?:\.|::)dropColumns?)`+
			argument+columnArgument+`|<dropColumn`+xmlTable),
		form(dropsColumn, `(?:\b(?:batch_op\.drop_column|t\.remove\b)|(?:\b(?:t|table)\.|\$table->|(?m:^)\s*\.)(?P<at>dropColumns?)\b)`+columnArgument),
		form(dropsColumn, `\.DropColumn\((?:[^()]*?table:\s*"(?P<table>\w+)")?`),
		form(empties, sql+`(?P<at>truncate)\s+(?:table\s+)?(?:only\s+)?`+table+`(?:\s*,|\s+(?:cascade|restart|continue)\b|`+sqlEnd+`)`),
		form(empties, sql+`(?P<at>delete)\s+from\s+(?:only\s+)?`+table+sqlEnd),
		form(empties, `\b(?:DB::table|knex)`+argument+`.\)(?:->|\.)(?:truncate|delete|del)\(\)|\btruncate`+argument),
		form(empties, `\.objects\.all\(\)\.delete\(\)|(?m:^[ \t]*[A-Z][\w:]*\.(?:delete_all|destroy_all)[ \t\r]*$)`),
	}
})

var (
	// direction is the comment with which goose, dbmate, sql-migrate, MyBatis and Play divide a script.
	direction = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\s*(?:--|#)[-\s]*(?:\+goose\s+|\+migrate\s+|migrate:|//\s*@|!)?` +
			`(?:(up|ups|changeset \S.*)|down|downs|undo|rollback)(?:\s+migration|\s+transaction:\w+|\s+notransaction)?[-:\s]*$`)
	})
	// rollback matches the start of a function, block or argument that runs only on rollback.
	rollback = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\b(?:def|function|func|fn|void|const|async|exports)[ .]+(?:self\.|\([^)]*\) )?|^[\s<-]*|\bdir(?:ection)?\.)` +
			`(?:[dD]own(?:grade\w*|[A-Z_\d]\w*)?|safeDown|[rR]ollback\w*|[rR]everse\w*|backwards?\w*|revert\w*|undo\w*)\b(?:[ \t\r]*$|\s*[({:=>]|\s+do\b)|` +
			`\breverse_sql\s*=|^\s*\}, func\(`)
	})
	// reverseSQL is the second argument of Django's RunSQL and of Ecto's execute.
	reverseSQL = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:RunSQL\(|\bexecute[ (])["'\s]+,(["'\s]+)`)
	})
)

// forwardPart blanks a migration's comments and all that runs only when it is rolled back.
func forwardPart(file, text string) string {
	views := codetext.Of(file, text)
	forward := []byte(views.Uncommented)
	isSQL := path.Ext(file) == ".sql"
	if isSQL {
		// Here a string is data, while in a program it is the statement.
		forward = []byte(views.Code)
	}
	for _, match := range reverseSQL().FindAllStringSubmatchIndex(views.Code, -1) {
		codetext.Blank(forward[match[2]:match[3]])
	}
	var section downSection
	offset := 0
	for line := range strings.Lines(text) {
		end := offset + len(line)
		from := section.inScript(line)
		if !isSQL {
			from = section.inProgram(views.Code[offset:end])
		}
		if from >= 0 {
			codetext.Blank(forward[offset+from : end])
		} else if comment := strings.Index(string(forward[offset:end]), "-- "); comment >= 0 {
			codetext.Blank(forward[offset+comment : end]) // a comment of the SQL inside a string
		}
		offset = end
	}
	return string(forward)
}

// A downSection tracks the rollback part of a migration, line by line. Its methods return the offset
// where that part starts in a line, or -1.
type downSection struct {
	inComments, inBlock bool
	indent              int
}

func (d *downSection) inScript(line string) int {
	if groups := direction().FindStringSubmatch(line); groups != nil {
		d.inComments = groups[1] == ""
	}
	if d.inComments {
		return 0
	}
	return -1
}

func (d *downSection) inProgram(code string) int {
	statement := strings.TrimSpace(code)
	continues := statement == "" || strings.ContainsAny(statement[:1], "{}()[]"+quotes)
	if d.inBlock && (continues || codetext.Indent(code) > d.indent) {
		return 0
	}
	match := rollback().FindStringIndex(strings.TrimSuffix(code, "\n"))
	if d.inBlock, d.indent = match != nil, codetext.Indent(code); d.inBlock {
		return match[0]
	}
	return -1
}
