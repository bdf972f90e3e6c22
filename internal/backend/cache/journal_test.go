package cache

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestJournalReadsVersion1AndCountsTheRest(t *testing.T) {
	journal := Journal{dir: t.TempDir()}
	const stored = `{"v":1,"time":"2026-03-02T12:00:00Z","repo":"acme/shop","number":7,"head":"1111","verdict":"WAIT","signals":["size"]}
{"v":2,"other":true}
{"v":1,"time":"2026-03-`
	if err := os.WriteFile(filepath.Join(journal.dir, currentJournal), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	then := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	if err := journal.Add([]Entry{{Time: then.Add(time.Hour), Number: 8}}); err != nil {
		t.Fatal(err)
	}
	got, unread, err := journal.Entries()
	want := []Entry{
		{Version: 1, Time: then, Repo: "acme/shop", Number: 7, Head: "1111", Verdict: "WAIT", Signals: []string{"size"}},
		{Version: 1, Time: then.Add(time.Hour), Number: 8},
	}
	if diff := cmp.Diff(want, got); diff != "" || unread != 2 || err != nil {
		t.Errorf("%d unread, %v\n%s", unread, err, diff)
	}
}

func TestJournalLosesNothingUnderConcurrentRuns(t *testing.T) {
	journal := Journal{dir: t.TempDir()}
	var runs sync.WaitGroup
	// Together they fill more than one file, and less than the bound.
	for number := range 100 {
		runs.Go(func() {
			if err := journal.Add(slices.Repeat([]Entry{{Number: number, Head: strings.Repeat("a", 1000)}}, 15)); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	if got, unread, err := journal.Entries(); len(got) != 1500 || unread != 0 || err != nil {
		t.Errorf("%d entries, %d unread, %v", len(got), unread, err)
	}
}

func TestJournalDropsTheOldest(t *testing.T) {
	journal := Journal{dir: t.TempDir()}
	for number := range 6 {
		if err := journal.Add([]Entry{{Number: number, Head: strings.Repeat("a", maxJournalBytes)}}); err != nil {
			t.Fatal(err)
		}
	}
	if got, _, err := journal.Entries(); len(got) != maxFullJournals || got[0].Number != 3 || err != nil {
		t.Errorf("%d entries, %v", len(got), err)
	}
}

func TestJournalCanBeTurnedOff(t *testing.T) {
	t.Setenv(journalVariable, "Off")
	if _, err := OpenJournal(); !errors.Is(err, ErrJournalOff) {
		t.Errorf("got %v", err)
	}
}
