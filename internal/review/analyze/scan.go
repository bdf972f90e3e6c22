package analyze

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
)

// maxLookahead limits how many bytes of the following lines a rule sees.
const maxLookahead = 8192

// A secret is a stretch of a text that must not be shown.
type secret struct {
	start, end      int
	rule            string
	selfIdentifying bool
	// maskOnly means that it is masked but not reported.
	maskOnly bool
}

// scan finds the secrets in a file's text, or in a piece of it, in order. They may overlap.
// It stops early if the context ends, so callers must check the context before they show the text.
func scan(ctx context.Context, file, text string) []secret {
	found := privateKeys(text)
	starts, wholeTextScanned := startsOf(text), false
	lineEnd := func(index int) int {
		if index+1 < len(starts) {
			return starts[index+1]
		}
		return len(text)
	}
	for i, start := range starts {
		line := text[start:lineEnd(i)]
		if len(line) < len("key:") {
			continue
		}
		for _, part := range secretRules().windows(line) {
			switch end := start + part.to; {
			case ctx.Err() != nil:
				return found
			case part.rule.id != kubernetesRule:
				if part.to == len(line) {
					end = min(lineEnd(i+part.rule.extraLines(line)), end+maxLookahead)
				}
				found = append(found, part.rule.find(file, text, start+part.from, end)...)
			case !wholeTextScanned && isYAML(file):
				found, wholeTextScanned = append(found, part.rule.find(file, text, 0, len(text))...), true
			}
		}
	}
	// Of several rules that match one value, the most specific comes first.
	rank := func(each secret) int {
		return slices.Index([]bool{each.selfIdentifying, each.rule != genericRule, true}, true)
	}
	slices.SortStableFunc(found, func(a, b secret) int { return cmp.Or(a.start-b.start, rank(a)-rank(b)) })
	return found
}

func isYAML(file string) bool { return path.Ext(file) == ".yml" || path.Ext(file) == ".yaml" }

// extraLines is how many lines after the keyword's line the rule must also see.
func (r *rule) extraLines(line string) int {
	if strings.HasPrefix(r.id, "curl-") {
		return 5
	}
	if line = strings.TrimSpace(line); strings.HasSuffix(line, "=") || strings.HasSuffix(line, ":") {
		return 1
	}
	return 0
}

// find applies a rule to a part of a text.
func (r *rule) find(file, text string, from, to int) []secret {
	part := text[from:to]
	// The generic rule is slow, and its keywords are on every other line of some programs.
	if r.id == genericRule && !hasTokenLikeWord(part) {
		return nil
	}
	compiled := r.compiled()
	if !compiled.path.MatchString(file) {
		return nil
	}
	matches := compiled.pattern.FindAllStringSubmatchIndex(part, -1)
	if len(matches) == 0 {
		return nil
	}
	excused := slices.ContainsFunc(compiled.allowlists, func(list allowlist) bool { return list.allowsPlace(file, part) })
	var found []secret
	for _, match := range matches {
		start, end := r.valueOf(match)
		value := part[start:end]
		clears := func(list allowlist) bool { return list.allowsValue(value, part[match[0]:match[1]]) }
		cleared := entropy(value) <= r.entropy || slices.ContainsFunc(compiled.allowlists, clears) || clears(secretRules().global())
		if cleared && (!r.selfIdentifying || !looksFake(value)) {
			continue
		}
		switch r.id {
		case kubernetesRule: // its group has the entry's name too
			start += strings.LastIndexAny(value, ": \t\n") + 1
		case "jwt-base64": // its groups only name the header
			start, end = match[0], match[1]
		}
		found = append(found, secret{from + start, from + end, r.id, r.selfIdentifying, cleared || excused || insideBlob(part[:start])})
	}
	return found
}

// valueOf returns the place of the group that holds the secret, or else of the match.
func (r *rule) valueOf(match []int) (start, end int) {
	for group := max(r.group, 1); 2*group < len(match); group++ {
		// A short group is only a part of the pattern, not the secret.
		if start, end = match[2*group], match[2*group+1]; start < end && (!r.selfIdentifying || 2*(end-start) >= match[1]-match[0] || r.group > 0) {
			return start, end
		}
	}
	return match[0], match[1]
}

// hasTokenLikeWord reports whether a text has ten token characters in a row that are not all letters.
// Every generic secret does.
func hasTokenLikeWord(text string) bool {
	const shortest = 10
	length, opaque := 0, false
	for i := range len(text) {
		switch char := text[i]; {
		case isBase64(char):
			length, opaque = length+1, opaque || char < 'A'
		case char == '_' || char == '.' || char == '-':
			length++
		default:
			length, opaque = 0, false
		}
		if opaque && length >= shortest {
			return true
		}
	}
	return false
}

func isBase64(char byte) bool {
	return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' || '0' <= char && char <= '9' || char == '+' || char == '/' || char == '='
}

// insideBlob reports whether a text ends in encoded data, where any short prefix can appear by chance.
func insideBlob(before string) bool {
	const length = 60
	return len(before) >= length && !strings.HasSuffix(before, "=") && isEncoded(before[len(before)-length:])
}

// isEncoded reports whether a text is base64 of bytes that look random.
func isEncoded(text string) bool {
	return !slices.ContainsFunc([]byte(text), func(char byte) bool { return !isBase64(char) }) && entropy(text) > 4.6
}

func entropy(text string) float64 {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	bits := 0.0
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

// looksFake spots the values that people make up.
func looksFake(value string) bool {
	return containsAny(strings.ToLower(value), "example", "fake", "dummy", "sample", "placeholder", "changeme", "redacted", "notreal",
		"your_", "your-", "xxxxxx", "00000000", "aaaaaaaa", "abcdefg", "123456789", "deadbeef") || containsAny(value, "test", "TEST", "mock", "MOCK")
}
