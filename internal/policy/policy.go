// Package policy is a repository's configuration.
//
// A [Policy] is built from layers, of which the later wins: the defaults, a
// server's file, the organisation's file, presets, files that other tools also
// read, and the repository's own .pullgate.yml. A file comes after the presets
// and shared files that it extends, and may lock keys against all later layers.
// Each layer is first read into one kind of tree, whose every
// value knows its file and line. The trees are then laid over the Go types in
// turn, and the result is validated as a whole. Any mistake is an error, so a
// broken policy never becomes a laxer one.
//
// The Go types are the only description of the format. The decoder and the
// published JSON Schema both follow their comments and these tags:
//
//	yaml:"name"     the key
//	format:"glob"   each text is a glob; also "regex", "template", "period" and "zone"
//	keys:"lower"    the keys of this map are names whose case does not matter
//	list:"requirements"  more items ask more, so the list can be added to even when locked
//
// A text type with a Choices method is an enumeration, and no number may be
// negative. To add a section, add a field to [Policy], its defaults to
// defaults.yml and its cross-checks to [Policy.validate]. To read another
// tool's file, add a row to [compatibilityFiles]. A preset is a file in presets/.
package policy

import "slices"

// Policy is the effective configuration.
type Policy struct {
	// Identities are the other accounts that pullgate runs as.
	Identities []string `yaml:"identities"`
	// Shadow makes every published result pass, and show what it would have been.
	Shadow bool `yaml:"shadow"`
	// Files says which files are not written by hand.
	Files Files `yaml:"files"`
	// Bots holds review bots and security scanners by name.
	Bots map[string]Bot `yaml:"bots" keys:"lower"`
	// Ready configures the merge verdict.
	Ready Ready `yaml:"ready"`
	// Check configures a project's requirements.
	Check Check `yaml:"check"`
	// Triage configures how outside contributions are checked and routed.
	Triage Triage `yaml:"triage"`
	// Review configures code review and its repairs.
	Review Review `yaml:"review"`
	// Merge configures merging.
	Merge Merge `yaml:"merge"`
	// Override says who may waive a signal or requirement in a comment.
	Override Override `yaml:"override"`
	// Inbox configures the list of what waits on one person.
	Inbox Inbox `yaml:"inbox"`
	// Nudge configures reminders.
	Nudge Nudge `yaml:"nudge"`
	// Serve turns on the server's further jobs.
	Serve Serve `yaml:"serve"`

	origins map[string]Origin
	locks   []Lock
	notes   []Note
}

// Files says which files are not written by hand.
type Files struct {
	// Generated adds globs to the built-in lock, generated and vendored files.
	// Later entries win, and "!" takes a file back out.
	Generated []string `yaml:"generated" format:"glob"`
}

// Origin returns where a value was set. The key is a path such as
// "ready.behind.warn" or "identities[0]". It is zero if no layer set the value.
func (p *Policy) Origin(key string) Origin { return p.origins[key] }

// validate checks what no single value can show, once all layers are in.
func (p *Policy) validate() []error {
	return slices.Concat(p.validateBots(), p.validateReady(), p.validateOverride(), p.validateCheck(), p.validateTriage())
}
