package screen

import (
	"slices"
	"strings"
)

var (
	// shownBy matches the end of a call that shows its text to a person.
	shownBy = pattern(`(?i:(^|[ .>:])(print(f|ln)?|e?println!|panic!?|bail!|errorf|wrapf?|writeline|alert|(debug|info|warn|warning|error|fatal)(f|ln)?))$` +
		`|(console|logger)\.log$|errors\.New$|(Debug|Dbg)\.Assert$|(new|raise|throw) [\w.\\]*(Error|Exception)$|(?i:prompt\w*\.\w+)$`)
	shownAs     = pattern(`^(?i:display_?name|description|message|label|hint|placeholder|tooltip|help|usage|short|long)$`)
	formatter   = pattern(`(^|[ .])(Sprintf|sprintf|format!|Docf?|dedent)$|^$`)
	helpText    = pattern(`^\w+(Doc|Help|Usage|HelpText|_DOC|_HELP|_USAGE)$`)
	lookUp      = pattern(`(?i:find|where|filter|query|search|match|expect|assert|equal|includes|contains|exists|count|delete|update|lookup)|(^|[ .>])(?i:get|has|is)`)
	streamWrite = pattern(`[Ff]print(f|ln)?$`)
	console     = pattern(`(?i)^(std|err)?(out|err)$`)
)

// reach is how many tokens before a string are searched for its use.
const reach = 200

// isMessage reports whether a string is only shown to people. Any string may
// be a key, a query or a pattern, so it takes a known use to say otherwise.
func (c *comparison) isMessage(index int) bool {
	// Each message is looked for in the whole file.
	const maxMessages = 50
	if c.messages++; c.messages > maxMessages || len(strings.Fields(c.after[index].text)) < 2 {
		return false
	}
	return (c.isDocstring(index) || isShown(c.after, index)) && !c.isQuotedElsewhere(index)
}

func (c *comparison) isDocstring(index int) bool {
	literal := c.after[index]
	if !c.docstrings || !strings.HasPrefix(literal.text, `"""`) {
		return false
	}
	follows := c.after[index+1]
	opensBlock := index == 0 || c.after[index-1].kind == asComment && index == 1 ||
		c.after[index-1].text == ":" && index > 1 && c.after[index-2].kind == asCode && strings.Contains(literal.gap, "\n")
	return opensBlock && (follows.kind == asEnd || strings.Contains(follows.gap, "\n") && follows.text != "}")
}

// isShown walks outwards from a string to the call or key that receives it.
func isShown(tokens []token, index int) bool {
	if index == 0 || !standsAlone(tokens, index) {
		return false
	}
	depth, firstArgument := 0, true
	for at := index - 1; at > max(0, index-reach); at-- {
		switch text := tokens[at].text; {
		case text == ")" || text == "]" || text == "}":
			depth++
		case depth > 0 && (text == "(" || text == "[" || text == "{"):
			depth--
		case depth > 0:
		case text == ",":
			firstArgument = false
		case firstArgument && (text == ":" || text == "=" || text == "=>"):
			return isShownAs(tokens[:at], tokens[index+1:])
		case text == "(":
			callee := calleeOf(tokens[:at])
			if !formatter().MatchString(callee) {
				return shownBy().MatchString(callee) || streamWrite().MatchString(callee) && writesToConsole(tokens[at:index])
			}
			firstArgument = true
		case text == "[" || text == "{" || text == ";":
			return false
		}
	}
	return false
}

// isShownAs judges a string by the key or variable that ends the tokens before it.
func isShownAs(before, after []token) bool {
	key := strings.Trim(before[len(before)-1].text, `"'`)
	if helpText().MatchString(key) {
		return true
	}
	// A name that has a value beside it labels a choice.
	labelsChoice := key == "name" && len(after) > 1 && after[1].text == "value"
	return (shownAs().MatchString(key) || labelsChoice) && len(before) > 1 && isListed(before[len(before)-2]) && !isCriterion(before)
}

// isCriterion reports whether the nearest open call looks something up.
func isCriterion(before []token) bool {
	depth := 0
	for at := len(before) - 1; at > max(0, len(before)-reach); at-- {
		switch text := before[at].text; {
		case text == ")":
			depth++
		case text == "(" && depth == 0:
			return lookUp().MatchString(calleeOf(before[:at]))
		case text == "(":
			depth--
		}
	}
	return false
}

// isListed tells a field or an argument from a variable, which may go anywhere.
func isListed(beforeKey token) bool {
	return beforeKey.kind == asComment || slices.Contains([]string{"{", "(", "[", ","}, beforeKey.text)
}

// standsAlone reports whether nothing but joining is done to a string.
func standsAlone(tokens []token, index int) bool {
	previous, next := tokens[index-1], tokens[index+1]
	startsStatement := next.text == ";" || strings.Contains(next.gap, "\n") && (next.kind != asCode || name().MatchString(next.text))
	return (previous.kind == asString || slices.Contains([]string{"(", ",", ":", "=", "=>", "+"}, previous.text)) &&
		(next.kind == asString || startsStatement || slices.Contains([]string{")", ",", "}", "]", "+", "%"}, next.text))
}

// calleeOf returns the name that ends the tokens, with its qualifiers and a
// keyword before them: "new errors.Timeout".
func calleeOf(tokens []token) string {
	const longest = 8
	callee := ""
	for _, part := range slices.Backward(tokens[max(0, len(tokens)-longest):]) {
		if part.kind != asCode || !calleePart().MatchString(part.text) {
			break
		}
		callee = part.text + callee
		if part.gap != "" {
			callee = " " + callee
		}
	}
	return strings.TrimSpace(callee)
}

var calleePart = pattern(`^([\w$\\]+|\.|->|::|!)$`)

func writesToConsole(arguments []token) bool {
	comma := slices.IndexFunc(arguments, func(t token) bool { return t.text == "," })
	return comma > 0 && console().MatchString(arguments[comma-1].text)
}

// isQuotedElsewhere reports whether another string or pattern in the file
// matches only one spelling of a message, so that code may depend on which.
func (c *comparison) isQuotedElsewhere(index int) bool {
	was, now := c.before[index].text, c.after[index].text
	for at, other := range c.after {
		if at == index || other.kind != asString && other.kind != asVerbatim {
			continue
		}
		quote := strings.Trim(strings.TrimSuffix(other.text, "/i"), "\"'`/^$")
		if len(quote) > 3 && strings.Contains(was, quote) != strings.Contains(now, quote) && !isShown(c.after, at) {
			return true
		}
	}
	return false
}
