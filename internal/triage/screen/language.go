package screen

import (
	"path"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

// A language is how to lex a file and what its white space means.
//
// The grammars are our own, for two reasons. Chroma's collection costs every
// command 8 ms at start, and it is made to colour anything, while these give
// up on whatever they could get wrong.
type language struct {
	lexer   func() chroma.Lexer
	spacing spacing
	// sigil starts every variable, so prose means the same with it or without.
	sigil string
}

// What a rule says of the text that it matches.
const (
	asCode      = chroma.Name
	asSpace     = chroma.Whitespace
	asComment   = chroma.Comment
	asString    = chroma.String
	asMore      = chroma.StringInterpol // continues the token before it
	asVerbatim  = chroma.Other
	asMarkup    = chroma.NameTag
	asProse     = chroma.Text
	asBadge     = chroma.GenericEmph
	asEnd       = chroma.Punctuation
	asUncertain = chroma.Error
)

const (
	doubleQuoted = `"(?:\\[\s\S]|[^"\\\n])*"`
	singleQuoted = `'(?:\\[\s\S]|[^'\\\n])*'`
	blockComment = `/\*[\s\S]*?\*/`
	// flatComment is for the languages in which block comments nest.
	flatComment = `/\*(?:(?!/\*)[\s\S])*?\*/`
	lineComment = `//[^\r\n]*`
	// operators takes a whole run, so that joining two is never mistaken for layout.
	operators = `(?:(?!//|/\*)[-+*/%&|^<>=!~?:.@\\])+`
)

func rule(expression string, as chroma.TokenType) chroma.Rule {
	return chroma.Rule{Pattern: expression, Type: as}
}

func enter(expression string, as chroma.TokenType, state string) chroma.Rule {
	return chroma.Rule{Pattern: expression, Type: as, Mutator: chroma.Push(state)}
}

func leave(expression string) chroma.Rule {
	return chroma.Rule{Pattern: expression, Type: asMore, Mutator: chroma.Pop(1)}
}

// grammar builds a lexer on first use. Text that no rule matches, such as a
// quote that is never closed, makes the file uncertain.
func grammar(rules func() []chroma.Rule) func() chroma.Lexer {
	return sync.OnceValue(func() chroma.Lexer {
		return chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules {
			first := []chroma.Rule{rule(`[ \t\r\n]+`, asSpace), rule(`\x00`, asEnd), rule(`\A\uFEFF|\A#![^\n]*`, asVerbatim)}
			states := interpolations()
			states["root"] = append(first, rules()...)
			return states
		})
	})
}

// code ends a language's own rules with those for names, numbers and operators.
func code(own ...chroma.Rule) []chroma.Rule {
	return append(own, rule(`\.?\d[\w.]*|[\w$]+|[(){}\[\],;#]|`+operators, asCode))
}

// interpolations are the states inside strings that can hold code, which can
// hold strings. All of it becomes one token.
func interpolations() chroma.Rules {
	return chroma.Rules{
		"template": {leave("`"), enter(`\$\{`, asMore, "braces"), rule("[^`\\\\$]+|\\\\[\\s\\S]|\\$", asMore)},
		"dollar":   {leave(`"`), enter(`\$\{|\{\$`, asMore, "braces"), rule(`[^"\\${]+|\\[\s\S]|[${]`, asMore)},
		"format":   {leave(`"`), rule(`[^"\\{\n]+|\\[\s\S]|\{\{`, asMore), enter(`\{`, asMore, "braces")},
		"shell":    {leave(`"`), enter(`\$\{`, asMore, "braces"), enter(`\$\(`, asMore, "parentheses"), rule("[^\"\\\\$`]+|\\\\[\\s\\S]|\\$", asMore)},
		"pwsh":     {leave(`"`), enter(`\$\(`, asMore, "parentheses"), rule("[^\"`$]+|`[\\s\\S]|\\$", asMore)},
		"braces": {
			leave(`\}`), enter(`\{`, asMore, "braces"), enter("`", asMore, "template"),
			rule("[^{}`\"']+|"+doubleQuoted+"|"+singleQuoted, asMore),
		},
		"parentheses": {leave(`\)`), enter(`\(`, asMore, "parentheses"), rule(`[^()"']+|"[^"]*"|'[^']*'`, asMore)},
	}
}

var (
	golang = language{spacing: goLines, lexer: grammar(func() []chroma.Rule {
		return code(
			rule(`(?<=import[\s(]*)"C"`, asUncertain), // its comments are C
			rule(lineComment+"|"+blockComment, asComment),
			rule(doubleQuoted+"|`[^`]*`", asString), rule(singleQuoted, asVerbatim))
	})}
	javascript = language{spacing: scriptLines, lexer: grammar(func() []chroma.Rule {
		return code(
			rule(`(?<=[:>])`+lineComment, asVerbatim), // it may be the text of an element
			rule(lineComment+"|"+blockComment, asComment), rule(`/\*`, asUncertain),
			rule(doubleQuoted+"|"+singleQuoted, asString), enter("`", asString, "template"),
			rule(`</[\w.]*>|/>`, asMarkup),
			rule(`(?=/)(?<=(?:\A|[-+*%=(,:;!&|?{}\[<>]|\*/|\b(?:return|case|typeof|else|yield|await|of|in)|\b(?:if|while)\s*\(.{0,200}\))\s*|^\s*)`+
				`/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\[\n])+/\w*`, asVerbatim),
			rule(`/=?|[-+*%&|^<>=!~?:.@](?:(?!</)[-+*%&|^<>=!~?:.@])*`, asCode))
	})}
	cFamily = language{spacing: freeForm, lexer: grammar(func() []chroma.Rule {
		return code(
			rule(`//[^\r\n]*\\[ \t\r]*$|\\`, asUncertain), // a backslash joins lines, even in a comment
			rule(lineComment+"|"+blockComment, asComment),
			rule(`#(?:\\\r?\n|/\*[\s\S]*?(?:\*/|\z)|`+doubleQuoted+`|//[^\r\n]*|[^\r\n])*`, asVerbatim),
			rule(`(?:u8|[uUL])?R"([^(\s]*)\([\s\S]*?(?:\)\1"|\z)|\d[\w.']*|`+singleQuoted, asVerbatim),
			rule(doubleQuoted, asString))
	})}
	java = language{spacing: freeForm, lexer: grammar(func() []chroma.Rule {
		return code(
			rule(lineComment+"|"+blockComment, asComment),
			rule(`"""(?:\\[\s\S]|[^\\])*?(?:"""|\z)|`+singleQuoted, asVerbatim), rule(doubleQuoted, asString))
	})}
	kotlin = language{spacing: strict, lexer: grammar(func() []chroma.Rule {
		return code(
			rule(lineComment+"|"+flatComment, asComment),
			rule(`"""[\s\S]*?(?:"{3,}|\z)|`+singleQuoted+"|`[^`\n]*`", asVerbatim), enter(`"`, asString, "dollar"))
	})}
	csharp = language{spacing: freeForm, lexer: grammar(func() []chroma.Rule {
		return code(
			rule(lineComment+"|"+blockComment, asComment),
			rule(`#[^\r\n]*|\$*("{3,})[\s\S]*?(?:\1|\z)|@"(?:""|[^"])*"|(?:\$@|@\$)"(?:""|\{\{|\{[^}]*\}|[^"{])*"|`+singleQuoted, asVerbatim),
			rule(`\$?@\$?"`, asUncertain), enter(`\$"`, asString, "format"), rule(doubleQuoted, asString),
			rule(`[-+*%&|^<>=!~?:.]+(?=@)`, asCode))
	})}
	rust = language{spacing: freeForm, lexer: grammar(func() []chroma.Rule {
		return code(
			rule(lineComment+"|"+flatComment, asComment),
			rule(`[bc]?r(#*)"[\s\S]*?(?:"\1|\z)|'(?:\\.[^'\n]*|[^'\\])'`, asVerbatim),
			rule(`"(?:\\[\s\S]|[^"\\])*"`, asString), rule(`'\w+`, asCode))
	})}
	php = language{spacing: freeForm, sigil: "$", lexer: grammar(func() []chroma.Rule {
		return code(
			// Whatever is outside the tags is output.
			rule(`(?<!\A(?:#![^\n]*\n)?)<\?|\A(?!<\?php)[\s\S]|\?>`, asUncertain), rule(`<\?php`, asVerbatim),
			rule(`(?://|#(?!\[))(?:(?!\?>)[^\r\n])*|`+blockComment, asComment),
			rule(`<<<[ \t]*["']?(\w+)[\s\S]*?(?:\n[ \t]*\1\b|\z)`, asVerbatim),
			rule(`'(?:\\[\s\S]|[^'\\])*'`, asString), enter(`"`, asString, "dollar"),
			rule(`#\[|\\?[a-zA-Z_][\w\\]*|[-+*%&|^>=!~?:.]+(?=<<<)`, asCode))
	})}
	python = language{spacing: indented, lexer: grammar(func() []chroma.Rule {
		return code(
			rule(`#[^\r\n]*`, asComment), rule(`\\\r?\n`, asVerbatim),
			rule(`"""(?:\\[\s\S]|[^\\])*?(?:"""|\z)|'''(?:\\[\s\S]|[^\\])*?(?:'''|\z)`, asString),
			enter(`[fF]"`, asString, "format"),
			rule(`[fF]'(?:\\.|\{\{|\{[^}\n]*\}|[^'\\{\n])*'|`+doubleQuoted+"|"+singleQuoted, asString),
			rule(`[fF]'(?!'')`, asUncertain), rule(`[-+*/%&|^<>=!~:.@]+`, asCode))
	})}
	shell = language{spacing: strict, lexer: grammar(func() []chroma.Rule {
		return []chroma.Rule{
			rule(`(?<=^|\s)#[^\r\n]*`, asComment), rule(`<<<`, asCode),
			rule(`<<-?[ \t]*["'\\]?(\w+)(?![^\n]*<<)[\s\S]*?(?:\n\t*\1$|\z)`, asVerbatim), rule(`<<`, asUncertain),
			rule(`\\[\s\S]|\$'(?:\\.|[^'\\])*'|'[^']*'|`+"`[^`]*`", asVerbatim),
			enter(`"`, asVerbatim, "shell"), enter(`\$\{`, asVerbatim, "braces"),
			rule("[^\\s\"'`\\\\<$\\x00]+|[<$]", asCode),
		}
	})}
	powershell = language{spacing: strict, lexer: grammar(func() []chroma.Rule {
		return []chroma.Rule{
			rule(`<#[\s\S]*?#>|(?<=^|\s)#[^\r\n]*`, asComment), rule(`<#|[#‘’“”]`, asUncertain),
			rule(`@(["'])\s*\n[\s\S]*?(?:^\1@|\z)|'[^']*'|`+"`\\r?[\\s\\S]", asVerbatim), enter(`"`, asVerbatim, "pwsh"),
			rule("[^\\s\"'`@<#‘’“”\\x00]+|[@<]", asCode),
		}
	})}
	markdown = language{spacing: document, lexer: grammar(func() []chroma.Rule {
		return []chroma.Rule{
			rule(`(?<=\A\uFEFF?)(---|\+\+\+)\r?\n[\s\S]*?(?:^\1|\z)`, asVerbatim),
			rule("(?:[-*+>] +|\\d+\\. +)*(`{3,}(?![^\\n]*`)|~{3,})[\\s\\S]*?(?:^[ \\t>]*\\1[`~]*(?=[ \\t\\r]*$)|\\z)", asVerbatim),
			rule(`<(pre|code|script|style)\b[\s\S]*?(?:</\1>|\z)|\{%-? *(?:highlight|raw)[\s\S]*?(?:\{%-? *end|\z)`, asVerbatim),
			rule(`\[?!\[[^\]\n]*\]\([^)\s]*(?:shields\.io|badge)[^)\s]*\)(?:\]\([^)\s]*\))?`, asBadge),
			// Straight under an item of a list, an indented item is not code.
			rule(`(?=[-*+] \S)(?<=^ {0,3}[-*+] [^\s#][^\n]*\n(?: {2,8}[-*+] [^\s#][^\n]*\n){0,20} {4,8})[^\r\n]*[^ \t\r\n]`, asProse),
			rule(`(?<=    |\t)[^\r\n]+|(?:import |export |\$ |:::|\[[^\]\n]+\]:|[> ]+    )[^\r\n]*`, asVerbatim),
			rule(`[^\r\n]*[^ \t\r\n]`, asProse),
		}
	})}
	restructuredText = language{spacing: document, lexer: grammar(func() []chroma.Rule {
		return []chroma.Rule{
			rule(`(?<=[ \t])[^\r\n]+|(?:\.\. |:|\$ )[^\r\n]*|>>>(?:[^\n]|\n(?!\s*\n))*`, asVerbatim),
			rule(`[^\r\n]*[^ \t\r\n]`, asProse),
		}
	})}
)

// languageOf goes by a file's name, or by its first line if it has no extension.
func languageOf(file, text string) (language, bool) {
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return golang, true
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return javascript, true
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".cu", ".ino", ".glsl", ".hlsl", ".hlsli", ".metal":
		return cFamily, true
	case ".java":
		return java, true
	case ".kt":
		return kotlin, true
	case ".cs":
		return csharp, true
	case ".rs":
		return rust, true
	case ".php":
		return php, true
	case ".py", ".pyi":
		return python, true
	case ".sh", ".bash":
		return shell, true
	case ".ps1", ".psm1":
		return powershell, true
	case ".md", ".mdx", ".markdown":
		return markdown, true
	case ".rst":
		return restructuredText, true
	}
	if plainDocument().MatchString(path.Base(file)) {
		return restructuredText, true
	}
	return shell, path.Ext(file) == "" && shellShebang().MatchString(text)
}

var (
	plainDocument = pattern(`^(README|CONTRIBUTING|INSTALL|CHANGELOG|NEWS)(\.txt)?$`)
	shellShebang  = pattern(`^#!\S*/(env +)?(ba|z)?sh\b`)
)
