// Package policy is a repository's configuration.
package policy

// Policy is the effective configuration.
type Policy struct {
	// Identities are the other accounts that pullgate runs as.
	Identities []string
	Files      Files
	// Bots holds review bots and security scanners by name.
	Bots  map[string]Bot
	Ready Ready
}

// Files says which files are not written by hand.
type Files struct {
	// Generated adds globs to the built-in lock, generated and vendored files.
	// Later entries win, and "!" takes a file back out.
	Generated []string
}
