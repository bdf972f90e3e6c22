package bots

import (
	"strconv"
	"strings"

	"pullgate/internal/pr"
)

// A Grade is how serious a bot says that its finding is. The zero Grade is unknown.
type Grade struct {
	word  string
	level level
}

type level int

const (
	unknown level = iota
	low
	medium
	high
	critical
)

// ParseGrade reads a word such as "Major", "HIGH" or "P1". Any word that is no
// grade gives the zero Grade.
func ParseGrade(word string) Grade {
	switch word = strings.ToLower(word); word {
	case "critical", "blocker", "p0":
		return Grade{word, critical}
	case "major", "high", "important", "p1":
		return Grade{word, high}
	case "minor", "medium", "moderate", "p2":
		return Grade{word, medium}
	case "trivial", "low", "nit", "pre-existing", "p3":
		return Grade{word, low}
	}
	return Grade{}
}

// String returns the bot's own word in lower case, or "" if unknown.
func (g Grade) String() string { return g.word }

// Blocking reports whether the grade stands in the way of a merge.
func (g Grade) Blocking() bool { return g.level >= high }

func (g Grade) known() bool { return g.level != unknown }

func worse(first, second Grade) Grade {
	if second.level > first.level {
		return second
	}
	return first
}

const gradeWord = `(critical|blocker|major|high|minor|medium|moderate|trivial|low|p[0-3])`

var (
	// fieldHeader matches "_Potential issue_ | _Major_".
	fieldHeader = pattern(`^[_*]+[^_*|]+[_*]+(?:\s*\|\s*[_*]+[^_*|]+[_*]+)*$`)
	// prefixMarker matches "P1:", "**[Critical]**", "**High Severity**" and "Severity: Low".
	prefixMarker = pattern(`(?i)^(?:</?[a-z][^<>]*>|[^\pL\pN"“'~|!` + "`" + `])*(?:(?:severity|priority)[\s:*]+[^\pL\pN]*)?` + gradeWord +
		`(?:[ -](?:severity|priority|issue|risk))?(?:[\])]|\s*:|\*\*|_+(?:\s|$)|</|\s+[-|·(]|\s*[–—]|\s*$)(?:[\]*_:]|(?:b|strong|h\d)>)*`)
	// count matches what makes "Critical: 0" a tally instead of a marker.
	count = pattern(`^[\s*_(]*(?:\d+|none)(?: (?:issues?|findings?|found))*[\s*_).]*(?:$|[,;|·])`)
	// leadingImage matches a badge with nothing but markup before it.
	leadingImage = pattern(`^(?:</?[a-z][^<>]*>|\]\([^()]*\)|[\s#*_\[])*?(?:!\[([^\]]*)\]\(([^()]*)\)|<img\s([^<>]*)>)`)
	altAttribute = pattern(`\balt=["']([^"']*)`)
	badgeText    = pattern(`^(?:(?:security|severity|priority)[\s:-]+)?` + gradeWord + `(?:[ -](?:badge|severity|priority))?$`)
	badgeFile    = pattern(`/severity[a-z_-]*[_-]` + gradeWord + `\.(?:svg|png)`)
	shieldsBadge = pattern(`shields\.io/badge/` + gradeWord + `-`)
	// hiddenMarker is a grade that its bot keeps in an HTML comment.
	hiddenMarker = pattern(`^<!--\s*\*\*` + gradeWord + ` severity\*\*\s*-->`)
	importance   = pattern(`importance(?:\[1-10\])?: ?(\d\d?)(?:\]|</summary>)`)
)

// gradeOf returns the grade in GitHub's own field, or else the one marked at
// the top of the comment: on its first line, or under its heading.
func gradeOf(comment pr.Comment, doc document) Grade {
	if grade := ParseGrade(comment.Severity); grade.known() {
		return grade
	}
	var grade Grade
	underHeading := false
	for index, each := range doc {
		if each.code || each.quoted {
			break
		}
		if strings.HasPrefix(each.prose, "**suggestion") {
			return suggestionGrade(doc[index:])
		}
		if grade = worse(grade, each.grade()); grade.known() && !each.isHeading() {
			break
		}
		if fromFirstWord(plain(clip(each.prose))) == "" {
			continue
		}
		if underHeading || !each.isHeading() {
			break
		}
		underHeading = true
	}
	return grade
}

// grade returns the marker that a line starts with.
func (l line) grade() Grade {
	text := clip(l.prose)
	// A location is code, so the prose holds a placeholder in its stead.
	if shown := withoutBullet(clip(l.shown)); withoutLocation(shown) != shown {
		_, text, _ = strings.Cut(text, codeSpan)
		text = strings.TrimSpace(strings.TrimLeft(text, "*:"))
	}
	if grade := badgeGrade(text); grade.known() {
		return grade
	}
	if marker := prefixMarker().FindStringSubmatch(text); marker != nil {
		if count().MatchString(text[len(marker[0]):]) {
			return Grade{}
		}
		return ParseGrade(marker[1])
	}
	if grade := fieldGrade(text); grade.known() {
		return grade
	}
	return ParseGrade(firstGroup(hiddenMarker().FindStringSubmatch(clip(l.hidden))))
}

func fieldGrade(text string) Grade {
	var grade Grade
	if strings.HasPrefix(text, "_") || strings.HasPrefix(text, "*") {
		for field := range strings.SplitSeq(text, "|") {
			// The last field may run on into the text of the finding.
			field = strings.TrimSpace(field)
			if inside := strings.TrimLeft(field, "_*"); inside != field {
				if end := strings.IndexAny(inside, "_*"); end >= 0 {
					grade = worse(grade, ParseGrade(fromFirstWord(inside[:end])))
				}
			}
		}
	}
	return grade
}

func badgeGrade(text string) Grade {
	var grade Grade
	for {
		image := leadingImage().FindStringSubmatch(text)
		if image == nil {
			return grade
		}
		alt := image[1] + firstGroup(altAttribute().FindStringSubmatch(image[3]))
		grade = worse(grade, ParseGrade(firstGroup(badgeText().FindStringSubmatch(alt))))
		grade = worse(grade, ParseGrade(firstGroup(badgeFile().FindStringSubmatch(image[2]+image[3]))))
		grade = worse(grade, ParseGrade(firstGroup(shieldsBadge().FindStringSubmatch(image[2]+image[3]))))
		if alt == "action required" && !grade.known() {
			grade = Grade{alt, high}
		}
		text = text[len(image[0]):]
	}
}

// dotGrade reads a coloured dot that stands for a grade. Dots also decorate summaries,
// so they count only at the start of a finding.
func (l line) dotGrade() Grade {
	text := strings.TrimLeft(withoutBullet(clip(l.prose)), "#*_ ")
	for dot, word := range map[string]string{"🔴": "important", "🟡": "nit", "🟣": "pre-existing"} {
		if strings.HasPrefix(text, dot) {
			return ParseGrade(word)
		}
	}
	return Grade{}
}

// suggestionGrade reads the score that ends a suggestion's text, before its code.
func suggestionGrade(doc document) Grade {
	for _, each := range doc {
		if each.code {
			break
		}
		if grade := each.importance(); grade.known() {
			return grade
		}
	}
	return Grade{}
}

// importance reads a score out of ten, on the scale of the tools that give
// one: high from 9, medium from 7.
func (l line) importance() Grade {
	start := strings.LastIndex(l.prose, "importance")
	if start < 0 {
		return Grade{}
	}
	score, err := strconv.Atoi(firstGroup(importance().FindStringSubmatch(clip(l.prose[start:]))))
	if err != nil {
		return Grade{}
	}
	grade := Grade{"importance " + strconv.Itoa(score), low}
	switch {
	case score >= 9:
		grade.level = high
	case score >= 7:
		grade.level = medium
	}
	return grade
}

func firstGroup(match []string) string {
	if match == nil {
		return ""
	}
	return match[1]
}
