package dashboard

import (
	"context"
	"encoding/json"
	"net/url"
	"path"
	"strconv"
	"time"

	"pullgate/internal/ready"
)

// A Source is the last known state of the open pull requests.
type Source interface {
	// Entries returns them all, in any order. The page does not change the slice.
	Entries(ctx context.Context) ([]Entry, error)
	// Result returns the JSON of one's [ready.Result], or fs.ErrNotExist.
	Result(ctx context.Context, repo string, number int) (json.RawMessage, error)
}

// An Entry is what the list shows of one pull request. One with an Error counts
// as unknown, whatever its Verdict.
type Entry struct {
	Repo       string
	Number     int
	Title, URL string
	Verdict    ready.Verdict
	OnlyAdvice bool
	Who        []ready.Who
	Reason     string
	// Holding has the ids of the signals behind the verdict.
	Holding []string
	Error   string
	// Unpublished is why GitHub does not show the verdict.
	Unpublished string
	UpdatedAt   time.Time
}

// EntryOf sums up a row that was judged at a time.
func EntryOf(row ready.Row, judged time.Time) Entry {
	if row.Result == nil {
		return Entry{Repo: row.Pull.Repo.String(), Number: row.Pull.Number, Error: row.Err.Error(), UpdatedAt: judged}
	}
	result := row.Result
	entry := Entry{
		Repo: result.Repo, Number: result.Number, Title: result.Title, URL: result.URL, UpdatedAt: judged,
		Verdict: result.Verdict, OnlyAdvice: result.OnlyAdvice(), Who: result.MustAct(), Reason: result.Reason,
	}
	if row.Err != nil {
		entry.Unpublished = row.Err.Error()
	}
	for _, signal := range result.Signals {
		if signal.Status == ready.Fail || result.Verdict != ready.Fix && !isClear(signal) {
			entry.Holding = append(entry.Holding, signal.ID)
		}
	}
	return entry
}

func isClear(signal ready.Signal) bool {
	return signal.Status == ready.Pass || signal.Status == ready.Skip
}

// The states of an entry, as addresses and style sheets name them.
const (
	merge   = "merge"
	fix     = "fix"
	wait    = "wait"
	unknown = "unknown"
)

// states is in the order of the list: what is closest to done comes first.
func states() []string { return []string{merge, wait, fix, unknown} }

// State is the verdict in lower case, or "unknown".
func (e *Entry) State() string {
	switch {
	case e.Error != "":
	case e.Verdict == ready.Merge:
		return merge
	case e.Verdict == ready.Fix:
		return fix
	case e.Verdict == ready.Wait:
		return wait
	}
	return unknown
}

// Path is the address of the entry's own page.
func (e *Entry) Path() string {
	return (&url.URL{Path: path.Join("/pulls", e.Repo, strconv.Itoa(e.Number))}).String()
}

// holding leaves out what an older result said of a pull request that is now unknown.
func (e *Entry) holding() []string {
	if e.State() == unknown {
		return nil
	}
	return e.Holding
}
