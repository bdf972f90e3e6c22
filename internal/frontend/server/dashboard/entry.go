package dashboard

import (
	"context"
	"encoding/json"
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
	Holding   []string
	Error     string
	UpdatedAt time.Time
}

// EntryOf sums up a row that was judged at a time.
func EntryOf(row ready.Row, judged time.Time) Entry {
	if row.Err != nil {
		return Entry{Repo: row.Pull.Repo.String(), Number: row.Pull.Number, Error: row.Err.Error(), UpdatedAt: judged}
	}
	result := row.Result
	entry := Entry{
		Repo: result.Repo, Number: result.Number, Title: result.Title, URL: result.URL, UpdatedAt: judged,
		Verdict: result.Verdict, OnlyAdvice: result.OnlyAdvice(), Who: result.MustAct(), Reason: result.Reason,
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
