package filekind

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Risk is how much harm a mistake in a file can do. A greater one is riskier.
type Risk int

// The risks. A file of which nothing is known is Ordinary.
const (
	Ordinary Risk = iota
	// State is code that changes stored data or moves money.
	State
	// Workflow is a definition of CI, which runs with the repository's secrets.
	Workflow
	// Auth is code that decides who someone is and what they may do.
	Auth
	// Migration is a change to a database's schema or contents.
	Migration
)

// Protected reports whether the file is reviewed whatever the policy ignores.
func (r Risk) Protected() bool { return r >= Workflow }

// RiskOf judges a file by the whole words of its path, so that author.go is not auth code.
func RiskOf(file string) Risk {
	extension := strings.ToLower(path.Ext(file))
	if isCI(file) {
		return Workflow
	}
	if IsDoc(file) || isAsset(extension) || byConvention(file, path.Base(file)) == Lock {
		return Ordinary
	}
	words := wordsOf(strings.TrimSuffix(file, path.Ext(file)))
	switch {
	case isMigration(file, words):
		return Migration
	case slices.ContainsFunc(words, isAuthWord):
		return Auth
	case extension == ".sql" || slices.ContainsFunc(words, isStateWord):
		return State
	}
	return Ordinary
}

// IsDoc reports whether a file is prose for people to read.
func IsDoc(file string) bool {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	switch extension {
	case ".md", ".mdx", ".markdown", ".rst", ".adoc", ".asciidoc", ".org", ".rdoc", ".textile":
		return true
	case "", ".txt":
		stem := strings.TrimSuffix(name, extension)
		if slices.Contains([]string{"readme", "contributing", "changelog", "changes", "news", "license", "notice", "authors"}, stem) {
			return true
		}
		// Builds and package managers read text files too.
		top, _, _ := strings.Cut(file, "/")
		return extension == ".txt" && (top == "doc" || top == "docs") &&
			stem != "cmakelists" && !strings.Contains(stem, "requirements") && stem != "constraints"
	}
	return false
}

func isAsset(extension string) bool {
	return slices.Contains([]string{
		".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".ico", ".pdf", ".mp4", ".woff", ".woff2", ".ttf",
		".css", ".scss", ".less", ".map", ".snap", ".po",
	}, extension)
}

func isCI(file string) bool {
	name := path.Base(file)
	if strings.HasPrefix(name, "Jenkinsfile") || hasSuffix(name, ".gitlab-ci.yml") || slices.Contains([]string{
		".travis.yml", ".drone.yml", ".woodpecker.yml", "appveyor.yml", ".appveyor.yml", "azure-pipelines.yml",
		"bitbucket-pipelines.yml", "cloudbuild.yaml", "buildspec.yml", "action.yml", "action.yaml",
	}, name) {
		return true
	}
	return !IsDoc(file) && slices.ContainsFunc([]string{
		".github/workflows/", ".github/actions/", ".gitea/workflows/", ".forgejo/workflows/",
		".gitlab/ci/", ".circleci/", ".buildkite/", ".woodpecker/", ".tekton/",
	}, func(folder string) bool { return strings.HasPrefix(file, folder) })
}

func isMigration(file string, words []string) bool {
	// Flyway's V2__name.sql, the name.up.sql and 002_name.sql of others, and Drizzle's folder.
	if name := path.Base(file); strings.HasSuffix(name, ".sql") && (hasSuffix(name, ".up.sql", ".down.sql") ||
		name[0] == 'V' && strings.Contains(name, "__") || slices.Contains(words, "drizzle") ||
		unicode.IsDigit(rune(name[0])) && slices.ContainsFunc([]string{"db", "database", "schema"}, func(word string) bool { return slices.Contains(words, word) })) {
		return true
	}
	return strings.Contains(file, "db/changelog/") || slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"migration", "migrations", "migrate", "alembic", "flyway", "liquibase"}, word)
	})
}

func isAuthWord(word string) bool {
	switch word {
	case "auth", "authn", "authz", "oauth", "authenticate", "authenticated", "authentication", "authenticator",
		"authorize", "authorizer", "authorization", "authorise", "authorisation", "oidc", "openid", "saml", "sso", "jwt",
		"login", "logout", "signin", "password", "passwords", "credential", "credentials", "permission", "permissions",
		"rbac", "acl", "acls", "iam", "csrf", "mfa", "totp", "webauthn", "nextauth":
		return true
	}
	return false
}

func isStateWord(word string) bool {
	switch strings.TrimSuffix(word, "s") {
	case "state", "store", "storage", "schema", "model", "repository", "repositorie", "reducer", "mutation", "session", "cache", "queue", "job", "worker":
		return true
	}
	return isDataWord(word)
}

func isDataWord(word string) bool {
	return slices.Contains([]string{"sql", "db", "database", "dao", "transaction", "payment", "billing", "invoice", "ledger", "wallet"}, strings.TrimSuffix(word, "s"))
}

// NamesData reports whether a path plainly names a database or money. [State] also takes in
// words such as "model" and "store", which are good enough to order files by, but often mean something else.
func NamesData(file string) bool { return slices.ContainsFunc(wordsOf(file), isDataWord) }

// wordsOf splits at everything but letters and where the case changes: "JWTAuth2" is jwt, auth.
func wordsOf(text string) []string {
	var words []string
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		letters, start := []rune(run), 0
		for i := 1; i < len(letters); i++ {
			endsAcronym := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (unicode.IsLower(letters[i-1]) || endsAcronym) {
				words, start = append(words, strings.ToLower(string(letters[start:i]))), i
			}
		}
		words = append(words, strings.ToLower(string(letters[start:])))
	}
	return words
}
