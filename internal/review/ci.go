package review

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/render"
)

// A CICause ties a failing CI job to a changed line.
type CICause struct {
	Job    string `json:"job"`
	URL    string `json:"url"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// logNoise matches a line's timestamp, and colour codes.
var logNoise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[\d;]*[A-Za-z]|\r`)
})

// prepareLogs masks each failed job's log, and cuts it to the lines that lead up to the failure.
func (r *run) prepareLogs() {
	const mostLines, longestLine = 60, 300
	r.change.CI.Failed = slices.Clone(r.change.CI.Failed)
	for i := range r.change.CI.Failed {
		job := &r.change.CI.Failed[i]
		// Masking comes before the cut, which could take a private key's first line.
		lines := strings.Split(strings.TrimSpace(r.mask(logNoise().ReplaceAllString(job.Log, ""))), "\n")
		// What follows the runner's last error is its own cleanup.
		for end, line := range slices.Backward(lines) {
			if strings.HasPrefix(line, "##[error]") || strings.HasPrefix(strings.TrimSpace(line), "❌  Failure - Main") {
				lines = lines[:end+1]
				break
			}
		}
		lines = lines[max(len(lines)-mostLines, 0):]
		for n, line := range lines {
			lines[n] = render.Shorten(line, longestLine)
		}
		job.Log = strings.Join(lines, "\n")
	}
}

// explainCI names a cause for each failed job that has one: the answer's if
// its quotation is in the change, and otherwise a changed line that the log names.
func (r *run) explainCI(ctx context.Context, claimed []finding.Cause) {
	for _, job := range r.change.CI.Failed {
		cause, ok := r.claimedCause(ctx, job, claimed)
		if !ok {
			cause, ok = r.loggedCause(job)
		}
		if cause.Job, cause.URL = job.Name, job.URL; ok {
			r.result.CI = append(r.result.CI, cause)
		}
	}
}

func (r *run) claimedCause(ctx context.Context, job diff.FailedJob, claimed []finding.Cause) (CICause, bool) {
	for _, each := range claimed {
		if !strings.EqualFold(each.Job, job.Name) {
			continue
		}
		found, err := r.ground(ctx, finding.Claim{Path: each.Path, Quote: each.Quote, Claim: each.Reason, Failure: each.Reason})
		if _, changed := r.skipped[found.Path]; err == nil && changed {
			return CICause{Path: found.Path, Line: found.Line, Reason: found.Claim}, true
		}
	}
	return CICause{}, false
}

// logPlace matches a file and a line, as compilers, test runners and stack traces write them.
var logPlace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w./@+-]+\.\w+)(?::\[?|\(|", line )(\d+)`)
})

func (r *run) loggedCause(job diff.FailedJob) (CICause, bool) {
	for line := range strings.Lines(job.Log) {
		if strings.Contains(strings.ToLower(line), "warning") {
			continue
		}
		for _, match := range logPlace().FindAllStringSubmatch(line, -1) {
			number, _ := strconv.Atoi(match[2])
			if file, ok := r.change.FileNamed(match[1]); ok && slices.ContainsFunc(file.Added(), func(added diff.Line) bool { return added.New == number }) {
				return CICause{Path: file.Path, Line: number, Reason: "The log names this changed line: " + strings.TrimSpace(strings.TrimPrefix(line, "##[error]"))}, true
			}
		}
	}
	return CICause{}, false
}
