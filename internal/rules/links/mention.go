package links

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"pullgate/internal/pr"
	"pullgate/internal/rules/markdown"
)

// A mention is a URL or a short reference to an issue.
type mention struct {
	// lead is the text on its line since the previous mention.
	lead string
	// above is the line before, after its last mention. It is set only for the first mention of a line.
	above string
	// url is empty for a short reference.
	url string
	// issue is zero for a URL that leads elsewhere.
	issue pr.IssueRef
}

// reference matches a URL, #N, owner/repo#N and GH-N. Names are no longer than
// GitHub allows, which keeps a search from running to the end after each match.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:https?://|www\.)[^\s\pZ<>]+|(?:(?:\b[\w-]{1,39}/[\w.-]{1,100})?#|\bGH-)\d+\b`)
})

// Strip returns plain text with a space in place of each URL and issue reference.
func Strip(text string) string { return reference().ReplaceAllLiteralString(text, " ") }

func mentions(body string, home Home) []mention {
	var all []mention
	for _, block := range markdown.Parse(body) {
		all = append(all, inBlock(block, home)...)
	}
	return all
}

func inBlock(block markdown.Block, home Home) (all []mention) {
	var lead strings.Builder
	for _, span := range block.Spans {
		switch span.Kind {
		case markdown.Comment:
		case markdown.Plain:
			lead.WriteString(span.Text)
		default:
			found, rest := inText(lead.String(), home)
			all = append(all, found...)
			if span.Kind == markdown.Link {
				all = append(all, inLink(rest, span, home)...)
			}
			lead.Reset()
		}
	}
	found, _ := inText(lead.String(), home)
	return append(all, found...)
}

// inText also returns what is left of the last line.
func inText(text string, home Home) (found []mention, rest string) {
	for line := range strings.SplitSeq(text, "\n") {
		from := 0
		for _, match := range reference().FindAllStringIndex(line, -1) {
			lead, written := line[from:match[0]], line[match[0]:match[1]]
			from = match[1]
			if address := webAddress(trimPunctuation(written)); address != "" {
				found = append(found, mention{lead: lead, above: rest, url: address, issue: issueAt(address, home)})
			} else if !endsInWord(lead) {
				found = append(found, mention{lead: lead, above: rest, issue: issueNamed(written, home)})
			}
			rest = ""
		}
		rest = line[from:]
	}
	return found, rest
}

// inLink goes by where a link leads, whatever number its label shows. The
// keyword may stand before the link or inside it.
func inLink(lead string, link markdown.Span, home Home) []mention {
	address := webAddress(link.URL)
	if address == "" {
		return nil
	}
	found := []mention{{lead: lead, url: address, issue: issueAt(address, home)}}
	if match := reference().FindStringIndex(link.Text); match != nil {
		found = append(found, mention{lead: link.Text[:match[0]], url: address, issue: found[0].issue})
	}
	return found
}

// trimPunctuation leaves to the sentence what ends it, as GitHub's autolinks do.
func trimPunctuation(address string) string {
	unopened := strings.Count(address, ")") - strings.Count(address, "(")
	for {
		address = strings.TrimRight(address, `.,:;!?*_~'"]|`)
		if unopened <= 0 || !strings.HasSuffix(address, ")") {
			return address
		}
		address, unopened = address[:len(address)-1], unopened-1
	}
}

// webAddress returns "" for what is no absolute link to a web page.
func webAddress(text string) string {
	switch lower := strings.ToLower(text); {
	case strings.HasPrefix(lower, "https://"), strings.HasPrefix(lower, "http://"):
		return text
	case strings.HasPrefix(lower, "www."):
		return "https://" + text
	}
	return ""
}

// issueAt returns the issue that a URL leads to, if it is on the home's forge.
func issueAt(address string, home Home) pr.IssueRef {
	host, parts := home.split(address)
	if len(parts) != 4 || parts[2] != "issues" {
		return pr.IssueRef{}
	}
	return issueIn(host, parts[0]+"/"+parts[1], parts[3], home.Repo)
}

// pullAt returns the pull request that a URL leads to, on any of its tabs.
func pullAt(address string, home Home) pr.IssueRef {
	host, parts := home.split(address)
	if len(parts) < 4 || parts[2] != home.Dialect.Conventions().PullPath {
		return pr.IssueRef{}
	}
	return issueIn(host, parts[0]+"/"+parts[1], parts[3], home.Repo)
}

func issueNamed(written string, home Home) pr.IssueRef {
	name, digits, found := strings.Cut(written, "#")
	switch {
	case !found && !home.Dialect.IsGitHub():
		return pr.IssueRef{}
	case !found:
		return numbered(home.Repo, written[len("GH-"):])
	case name == "":
		return numbered(home.Repo, digits)
	}
	return issueIn(home.Repo.Host, name, digits, home.Repo)
}

// issueIn spells the home repository as the caller does.
func issueIn(host, name, digits string, home pr.Repo) pr.IssueRef {
	repo, err := pr.ParseRepo(name)
	if err != nil {
		return pr.IssueRef{}
	}
	if repo.Host = host; repo.Is(home) {
		repo = home
	}
	return numbered(repo, digits)
}

func numbered(repo pr.Repo, digits string) pr.IssueRef {
	number, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || number == 0 {
		return pr.IssueRef{}
	}
	return pr.IssueRef{Repo: repo, Number: int(number)}
}
