package policy

// Ready configures the merge verdict.
type Ready struct {
	// Strict turns each warning into a failure.
	Strict bool
	// Signals turns signals off or caps them, by id.
	Signals  map[string]Mode
	CI       CI
	Reviews  Reviews
	Security Security
	Behind   Behind
	Size     Size
	Age      Age
}

// Mode is how much a signal counts. An unset mode is [On].
type Mode string

// The modes of a signal.
const (
	On   Mode = "on"
	Warn Mode = "warn"
	Off  Mode = "off"
)

// CI configures how checks are graded.
type CI struct {
	// AllowFlaky names checks whose failure is only a warning, unless they are required.
	AllowFlaky []string
	// MustRun names checks that must report and may not be skipped.
	MustRun []string
}

// Reviews configures whose approval counts.
type Reviews struct {
	// CountBots names the bots whose approval counts; "pullgate" is pullgate's own.
	CountBots []string
	// WaitForRequested waits for every requested reviewer, even after approval.
	WaitForRequested bool
}

// Security configures the security signal.
type Security struct {
	// CodeScanning reads open code-scanning alerts, at the cost of a request.
	CodeScanning bool
}

// Behind holds the numbers of commits above which a branch is too far behind.
type Behind struct {
	Warn int
	Fail int
}

// Size holds the limits of a change: it warns from Lines or Files, and more
// strongly above LargeLines or LargeFiles.
type Size struct {
	Lines      int
	Files      int
	LargeLines int
	LargeFiles int
}

// Age holds the number of idle days above which a pull request is stale.
type Age struct {
	Days int
}
