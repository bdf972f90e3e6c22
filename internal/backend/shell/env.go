package shell

import (
	"slices"
	"strings"
)

// shortestToken keeps a placeholder such as "x" from matching every value.
const shortestToken = 8

// WithoutTokens returns env without the credentials of the forges, of Linear and of
// pullgate itself. Model keys stay, for a coding agent needs its own.
func WithoutTokens(env []string) []string { return without(env, isToken) }

// WithoutSecrets is [WithoutTokens], and also drops model keys and whatever else
// is named like a token, key, secret or password.
func WithoutSecrets(env []string) []string {
	env = without(env, func(name string) bool { return isToken(name) || isModelKey(name) })
	return slices.DeleteFunc(env, func(variable string) bool {
		name, _ := split(variable)
		return looksSecret(name)
	})
}

// without drops the variables that match, and empties any that holds a copy of
// one. Dropping those too would break sets such as git's GIT_CONFIG_VALUE_n.
func without(env []string, matches func(name string) bool) []string {
	var kept, secrets []string
	for _, variable := range env {
		switch name, value := split(variable); {
		case !matches(name):
			kept = append(kept, variable)
		case len(value) >= shortestToken:
			secrets = append(secrets, value)
		}
	}
	for i, variable := range kept {
		name, value, _ := strings.Cut(variable, "=")
		if containsAny(value, secrets...) || strings.HasPrefix(strings.ToLower(value), "authorization:") {
			kept[i] = name + "="
		}
	}
	return kept
}

// masked hides the values of an environment's tokens and API keys in a text.
// Other secrets stay: a database's password may be a word that code is quoted by.
func masked(text string, env []string) string {
	// A local model's key is a placeholder, such as "not-needed".
	const shortestKey = 12
	for _, variable := range env {
		name, value := split(variable)
		if len(value) >= shortestKey && (isToken(name) || isModelKey(name) || strings.HasSuffix(name, "_API_KEY")) {
			text = strings.ReplaceAll(text, value, "***")
		}
	}
	return text
}

func split(variable string) (name, value string) {
	name, value, _ = strings.Cut(variable, "=")
	return strings.ToUpper(name), strings.TrimSpace(value)
}

// isToken includes INPUT_*, which is how an Action is handed its token.
func isToken(name string) bool {
	return looksSecret(name) && hasWord(name, "GH", "GITHUB", "GITEA", "FORGEJO", "TEA", "LINEAR", "PULLGATE", "ACTIONS", "INPUT")
}

func isModelKey(name string) bool {
	return looksSecret(name) && hasWord(name, "ANTHROPIC", "OPENAI", "CLAUDE", "CODEX")
}

func looksSecret(name string) bool {
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") { // the name of a setting
		return false
	}
	return containsAny(name, "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "ACCESSKEY", "PRIVATEKEY") ||
		hasWord(name, "KEY", "KEYS", "PAT", "PASS", "AUTH", "DSN")
}

func hasWord(name string, words ...string) bool {
	parts := strings.FieldsFunc(name, func(char rune) bool { return char == '_' || char == '-' })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
