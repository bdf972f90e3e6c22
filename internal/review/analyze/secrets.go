package analyze

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/rules/filekind"
)

// A leak is a secret on an added line.
type leak struct {
	line     int
	rule     string
	severity finding.Severity
}

// leaksIn returns the secrets that deserve a finding, at most one a line. text is the lines joined.
func leaksIn(file, text string, lines []diff.Line, found []secret) []leak {
	var leaks []leak
	starts := startsOf(text)
	for _, each := range found {
		index := starts.indexAt(each.start)
		if each.maskOnly || lines[index].Op != diff.Add || isHarmless(file, text[each.start:each.end], each) || isPublic(text, each) {
			continue
		}
		// A key starts at its BEGIN line.
		if each.rule == privateKeyRule && index > 0 && lines[index-1].Op == diff.Add && strings.Contains(lines[index-1].Text, "-----BEGIN") {
			index--
		}
		next := leak{lines[index].New, each.rule, severityOf(text, each)}
		if last := len(leaks) - 1; last < 0 || leaks[last].line != next.line {
			leaks = append(leaks, next)
		} else if next.severity == finding.Critical && leaks[last].severity != finding.Critical || leaks[last].severity == finding.Minor {
			leaks[last] = next
		}
	}
	return leaks
}

// isHarmless spots the credentials that tests and examples make up. A
// provider's token that looks real is a leak wherever it is.
func isHarmless(file, value string, found secret) bool {
	switch {
	case found.selfIdentifying:
		return (isExample(file) || filekind.IsDoc(file)) && looksFake(value)
	case found.rule == privateKeyRule:
		return isExample(file)
	}
	return isExample(file) || filekind.IsDoc(file) || looksFake(value) || filekind.Of(file, policy.Files{}).Mechanical()
}

func isExample(file string) bool {
	parts := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return r == '/' || r == '.' })
	return filekind.IsTest(file) || slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains([]string{"examples", "sample", "samples", "mocks", "fixture"}, part)
	}) || strings.HasSuffix(file, ".example") || strings.HasSuffix(file, ".template") || strings.HasPrefix(file, "example/") || strings.Contains(file, ".example.")
}

// isPublic reports whether a value that looks like a secret is meant to be
// published: a public key, a checksum or a key for browsers.
func isPublic(text string, found secret) bool {
	if found.selfIdentifying || found.rule == privateKeyRule {
		return false
	}
	value := text[found.start:found.end]
	// The last four start public keys: DER for RSA, EC and Ed25519, and OpenSSH.
	for _, prefix := range []string{"phc_", "pk_live_", "pk_test_", "pk.", "pub", "sha256", "sha384", "sha512", "MIIBIj", "MFkw", "MCow", "AAAAB3Nza", "AAAAC3Nza"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	name := nameBefore(text[:found.start])
	if containsAny(name, "private", "secret", "password", "admin") {
		return false
	}
	return containsAny(name, "public", "pubkey", "publishable", "sitekey", "searchkey", "searchapikey", "clientid", "keyid", "fingerprint", "thumbprint",
		"checksum", "digest", "integrity", "sha1", "sha256", "sha512", "md5", "hash", "gpg", "pgp") ||
		containsAny(strings.ToLower(near(text, found)), "indexname", "docsearch")
}

// nameBefore returns the name to which a value is assigned, without case or separators.
func nameBefore(text string) string {
	text = strings.TrimRightFunc(text, func(r rune) bool { return !isNamePart(r) })
	name := text[strings.LastIndexFunc(text, func(r rune) bool { return !isNamePart(r) && r != '-' })+1:]
	return squeezed(strings.ReplaceAll(name, "-", ""))
}

// near returns the few lines around a secret.
func near(text string, found secret) string {
	const distance = 200
	return text[max(found.start-distance, 0):min(found.end+distance, len(text))]
}

// severityOf grades the evidence. Only a value that is surely a credential blocks a merge.
func severityOf(text string, found secret) finding.Severity {
	value := text[found.start:found.end]
	switch {
	case found.rule == "gcp-api-key" && containsAny(near(text, found), "authDomain", "current_key"):
		return finding.Minor // Firebase gives its key to every client.
	case found.selfIdentifying || found.rule == privateKeyRule:
		return finding.Critical
	case strings.HasPrefix(value, "sk-") || strings.HasPrefix(value, "sk_"):
		return finding.High // Many providers without a rule of their own use this prefix.
	case found.rule == genericRule || strings.HasPrefix(found.rule, "jwt") || strings.HasPrefix(found.rule, "curl-"):
		return finding.Minor
	}
	return finding.High // The provider's name stands beside a value of its format.
}

// report turns the leaks of a masked file into findings.
func report(file diff.File, leaks []leak) []finding.Finding {
	if len(leaks) == 0 {
		return nil
	}
	var found []finding.Finding
	lines := file.Without(diff.Remove)
	page := finding.NewFileLines(file.Path, lines)
	indexOf := map[int]int{}
	for index, line := range lines {
		indexOf[line.New] = index
	}
	for _, each := range leaks {
		claim := "This line adds a secret (%s)."
		if each.severity == finding.Minor {
			claim = "This line may add a secret (%s)."
		}
		found = append(found, page.Place(indexOf[each.line], finding.Finding{
			Source: finding.Secrets, Severity: each.severity, Lens: finding.Security,
			Claim:   fmt.Sprintf(claim, each.rule),
			Failure: "Anyone who can read the repository or its history can use it, even after a later commit deletes it.",
			Fix:     "Revoke it, and read the new one from the environment or a secret store.",
		}))
	}
	return found
}
