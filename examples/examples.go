// Package examples holds the recommended workflows, so that `pullgate init`
// writes the very files that the manual shows.
package examples

import _ "embed"

// Gate is the workflow that publishes the verdict.
//
//go:embed gate.yml
var Gate string

// Relay is the workflow that wakes it.
//
//go:embed relay.yml
var Relay string
