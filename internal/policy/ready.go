package policy

import (
	"maps"
	"slices"
)

// Ready configures the merge verdict.
type Ready struct {
	// Strict turns each warning into a failure.
	Strict bool `yaml:"strict"`
	// Check adds the result of the check job as a signal.
	Check bool `yaml:"check"`
	// Signals turns signals off or caps them at a warning, by id.
	Signals map[string]Mode `yaml:"signals" keys:"lower"`
	// Hold says what marks a pull request as not to be merged yet.
	Hold Hold `yaml:"hold"`
	// CI configures how checks are graded.
	CI CI `yaml:"ci"`
	// Reviews configures whose approval counts.
	Reviews Reviews `yaml:"reviews"`
	// Security configures the security signal.
	Security Security `yaml:"security"`
	// Behind limits how far a branch may fall behind its base.
	Behind Behind `yaml:"behind"`
	// Size limits the hand-written part of a change.
	Size Size `yaml:"size"`
	// Age limits how long a pull request may lie idle.
	Age Age `yaml:"age"`
}

// Mode is how much a signal counts. An unset mode is [On].
type Mode string

// The modes of a signal.
const (
	On   Mode = "on"
	Warn Mode = "warn"
	Off  Mode = "off"
)

// Choices lists the modes.
func (Mode) Choices() []string { return []string{string(On), string(Warn), string(Off)} }

// Hold says what marks a pull request as not to be merged yet.
type Hold struct {
	// Labels are the labels that hold a pull request, in any spelling: letter case, spaces, punctuation and emoji do not matter.
	// A name also matches a part of a scoped label, as in "do-not-merge/docs" and "status: on hold".
	// "*" stands for any text. The first is the label that `/pullgate hold` adds.
	Labels []string `yaml:"labels" list:"requirements"`
	// Titles are the words that hold a pull request when its title has them, as whole words.
	// A lower-case phrase inside a sentence does not count, as in "fix: do not merge empty cells".
	Titles []string `yaml:"titles" list:"requirements"`
	// LongLived adds globs to the branches that are never part of a stack, such as develop and release/*.
	LongLived []string `yaml:"long_lived" format:"glob"`
}

// CI configures how checks are graded.
type CI struct {
	// AllowFlaky names checks whose failure is only a warning, unless they are required.
	AllowFlaky []string `yaml:"allow_flaky"`
	// MustRun names checks that must report and may not be skipped.
	MustRun []string `yaml:"must_run" list:"requirements"`
}

// Reviews configures whose approval counts.
type Reviews struct {
	// CountBots names the bots whose approval counts; "pullgate" is pullgate's own.
	CountBots []string `yaml:"count_bots"`
	// WaitForRequested waits for every requested reviewer, even after approval.
	WaitForRequested bool `yaml:"wait_for_requested"`
}

// Security configures the security signal.
type Security struct {
	// CodeScanning reads open code-scanning alerts, at the cost of a request.
	CodeScanning bool `yaml:"code_scanning"`
}

// Behind holds the numbers of commits above which a branch is too far behind.
type Behind struct {
	// Warn is the number of commits above which the signal warns.
	Warn int `yaml:"warn"`
	// Fail is the number of commits above which the signal fails.
	Fail int `yaml:"fail"`
}

// Size holds the limits of a change.
type Size struct {
	// Lines is the number of changed lines from which the signal warns.
	Lines int `yaml:"lines"`
	// Files is the number of changed files from which the signal warns.
	Files int `yaml:"files"`
	// LargeLines is the number of changed lines above which the warning is stronger.
	LargeLines int `yaml:"large_lines"`
	// LargeFiles is the number of changed files above which the warning is stronger.
	LargeFiles int `yaml:"large_files"`
}

// Age limits how long a pull request may lie idle.
type Age struct {
	// Days is the number of idle days above which the signal warns.
	Days int `yaml:"days"`
}

// fixedSignals lists the ids of all signals but the other bots'.
func fixedSignals() []string {
	return []string{"draft", "hold", "mergeable", "ci", "reviews", "threads", "security", "behind", "size", "age", "check", "bot:pullgate"}
}

func (p *Policy) validateReady() []error {
	behind, size := &p.Ready.Behind, &p.Ready.Size
	return slices.Concat(
		p.validateSignals(),
		p.inOrder("ready.behind.warn", &behind.Warn, "ready.behind.fail", &behind.Fail),
		p.inOrder("ready.size.lines", &size.Lines, "ready.size.large_lines", &size.LargeLines),
		p.inOrder("ready.size.files", &size.Files, "ready.size.large_files", &size.LargeFiles),
	)
}

// signalIDs returns the ids of all signals, sorted.
func (p *Policy) signalIDs() []string {
	ids := fixedSignals()
	for name := range p.Bots {
		ids = append(ids, "bot:"+name)
	}
	slices.Sort(ids)
	return ids
}

func (p *Policy) validateSignals() []error {
	known := p.signalIDs()
	for _, id := range slices.Sorted(maps.Keys(p.Ready.Signals)) {
		if _, found := slices.BinarySearch(known, id); !found {
			return []error{p.Origin("ready.signals."+id).errorf("unknown signal %s in ready.signals: %s", quote(id), Suggest(id, known))}
		}
	}
	return nil
}
