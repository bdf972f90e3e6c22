package analyze

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// A ruleSet is gitleaks' default rules, whatever the repository's own settings say.
//
// They are applied here and not by gitleaks' detector, which would add several
// megabytes and milliseconds to every command, compile all its expressions
// before the first scan, and run each over the whole of a file. Here a rule is
// compiled when its keyword is first seen, and runs only around its keyword.
type ruleSet struct {
	// byPair lists the keywords by their first two bytes.
	byPair *[1 << 16][]keyword
	global func() allowlist
}

type keyword struct {
	text string
	rule *rule
}

type rule struct {
	id      string
	entropy float64
	group   int
	// selfIdentifying means that the value names its provider, as the prefix ghp_ does. Other rules depend
	// on the words around the value.
	selfIdentifying bool
	compiled        func() compiledRule
}

type compiledRule struct {
	pattern, path *regexp.Regexp
	allowlists    []allowlist
}

type allowlist struct{ *config.Allowlist }

type allowlistSource struct {
	Condition, RegexTarget    string
	Paths, Regexes, StopWords []string
}

// The rules that are treated apart.
const (
	genericRule    = "generic-api-key"
	privateKeyRule = "private-key"
	kubernetesRule = "kubernetes-secret-yaml"
)

var secretRules = sync.OnceValue(func() ruleSet {
	var source struct {
		Allowlist allowlistSource
		Rules     []struct {
			ID, Regex, Path string
			Entropy         float64
			SecretGroup     int
			Keywords        []string
			Allowlists      []allowlistSource
		}
	}
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &source); err != nil {
		panic("gitleaks' embedded rules: " + err.Error())
	}
	// Its paths are left out: a token is no safer in a lock file or in .gitleaks.toml.
	source.Allowlist.Paths = nil
	set := ruleSet{byPair: new([1 << 16][]keyword), global: sync.OnceValue(source.Allowlist.compile)}
	for _, each := range source.Rules {
		if each.Regex == "" || each.ID == privateKeyRule {
			continue
		}
		built := &rule{id: each.ID, entropy: each.Entropy, group: each.SecretGroup}
		built.selfIdentifying = !strings.Contains(each.Regex, `[\w.-]{0,50}?`) && each.Path == "" && !strings.HasPrefix(each.ID, "curl-") && !strings.HasPrefix(each.ID, "jwt")
		built.compiled = sync.OnceValue(func() compiledRule {
			compiled := compiledRule{pattern: regexp.MustCompile(each.Regex), path: regexp.MustCompile(each.Path)}
			for _, list := range each.Allowlists {
				compiled.allowlists = append(compiled.allowlists, list.compile())
			}
			return compiled
		})
		for _, word := range each.Keywords {
			word = strings.ToLower(word)
			set.byPair[pairAt(word, 0)] = append(set.byPair[pairAt(word, 0)], keyword{word, built})
		}
	}
	return set
})

func pairAt(text string, at int) uint16 { return uint16(text[at])<<8 | uint16(text[at+1]) }

// A window is a part of a line on which a rule has to run.
type window struct {
	rule     *rule
	from, to int
}

// windows returns the parts of a line around each rule's keywords. An ordinary
// line is one window a rule. Keywords deep inside encoded data are chance, and are ignored.
func (s ruleSet) windows(line string) []window {
	const blobLength = 256
	var windows []window
	lower := asciiLower(line)
	encoded := 0
	for at := range len(line) - 1 {
		if encoded++; !isBase64(line[at]) || line[at] == '=' {
			encoded = 0
		} else if encoded > blobLength {
			continue
		}
		for _, word := range s.byPair[pairAt(lower, at)] {
			if strings.HasPrefix(lower[at:], word.text) {
				windows = cover(windows, word.rule, line, at)
			}
		}
	}
	return windows
}

// cover makes sure that a rule has a window around an offset in a line.
func cover(windows []window, rule *rule, line string, at int) []window {
	const before, after, longestWord = 256, 1024, 8192
	for _, earlier := range slices.Backward(windows) {
		if earlier.rule == rule && earlier.to >= min(at+after, len(line)) {
			return windows
		} else if earlier.rule == rule {
			break
		}
	}
	// A window has room for the next keywords, and does not end inside a word.
	from, to := max(at-before, 0), min(at+4*after, len(line))
	for limit := min(to+longestWord, len(line)); to < limit && (isBase64(line[to]) || strings.IndexByte("_-.", line[to]) >= 0); {
		to++
	}
	return append(windows, window{rule, from, to})
}

// asciiLower keeps every offset, which strings.ToLower does not.
func asciiLower(text string) string {
	lower := []byte(text)
	for i, char := range lower {
		if 'A' <= char && char <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

func (s allowlistSource) compile() allowlist {
	list := config.Allowlist{RegexTarget: s.RegexTarget, StopWords: s.StopWords}
	if s.Condition == "AND" {
		list.MatchCondition = config.AllowlistMatchAnd
	}
	for _, pattern := range s.Paths {
		list.Paths = append(list.Paths, regexp.MustCompile(pattern))
	}
	for _, pattern := range s.Regexes {
		list.Regexes = append(list.Regexes, regexp.MustCompile(pattern))
	}
	return allowlist{&list}
}

// allowsValue reports whether the allowlist says that a value is not a secret.
func (a allowlist) allowsValue(value, match string) bool {
	if a.MatchCondition == config.AllowlistMatchAnd || a.RegexTarget == "line" {
		return false
	}
	if stopped, _ := a.ContainsStopWord(value); stopped {
		return true
	}
	if a.RegexTarget == "match" {
		return a.RegexAllowed(match)
	}
	return a.RegexAllowed(value)
}

// allowsPlace reports whether the allowlist exempts a file or line from reports. Anyone can write such
// a line, so the value is still masked.
func (a allowlist) allowsPlace(file, line string) bool {
	byLine := a.RegexTarget == "line" && a.RegexAllowed(line)
	if a.MatchCondition == config.AllowlistMatchAnd {
		return byLine && a.PathAllowed(file)
	}
	return byLine || a.PathAllowed(file)
}
