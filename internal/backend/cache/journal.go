package cache

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	journalVariable = "PULLGATE_JOURNAL"
	journalVersion  = 1
	// The journal is the current file and a few full ones: about 25,000 verdicts in all.
	currentJournal  = "journal.jsonl"
	maxJournalBytes = 1 << 20
	maxFullJournals = 3
)

// ErrJournalOff means that the user keeps no journal.
var ErrJournalOff = errors.New("the journal is turned off by " + journalVariable)

// An Entry is one verdict. It is a stored format, one JSON object a line.
type Entry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	// Repo is "owner/name", after the host unless that is github.com.
	Repo    string `json:"repo"`
	Number  int    `json:"number"`
	Head    string `json:"head"`
	Verdict string `json:"verdict"`
	// Signals are the ids of those that warned or failed.
	Signals []string `json:"signals,omitempty"`
}

// A Journal is the verdicts given on this machine. Each run adds its lines in
// one appending write, so runs may overlap without a lock.
type Journal struct{ dir string }

// OpenJournal finds the journal's folder, in the user's state folder unless PULLGATE_JOURNAL names another.
func OpenJournal() (Journal, error) {
	named := os.Getenv(journalVariable)
	if slices.Contains([]string{"off", "false", "no", "0"}, strings.ToLower(strings.TrimSpace(named))) {
		return Journal{}, ErrJournalOff
	} else if named != "" {
		return Journal{dir: named}, nil
	}
	state := cmp.Or(os.Getenv("XDG_STATE_HOME"), os.Getenv("LOCALAPPDATA"))
	if state == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return Journal{}, fmt.Errorf("there is no folder for the journal (%w): set %s", err, journalVariable)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return Journal{dir: filepath.Join(state, "pullgate")}, nil
}

// Add appends entries.
func (j Journal) Add(entries []Entry) error {
	// The leading newline ends a line that a crash cut short.
	lines := bytes.NewBufferString("\n")
	for _, entry := range entries {
		entry.Version = journalVersion
		if err := json.NewEncoder(lines).Encode(entry); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(j.dir, currentJournal), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines.Bytes())
	return errors.Join(err, file.Close(), j.rotate())
}

// rotate sets a full file aside under a name of its own, so that two runs that
// both do so overwrite nothing, and drops the oldest.
func (j Journal) rotate() error {
	current := filepath.Join(j.dir, currentJournal)
	if info, err := os.Stat(current); err != nil || info.Size() < maxJournalBytes {
		return ignoreAbsent(err)
	}
	err := ignoreAbsent(os.Rename(current, filepath.Join(j.dir, fmt.Sprintf("journal-%020d-%d.jsonl", time.Now().UnixNano(), os.Getpid()))))
	// By size and not by count, since the second of two such runs sets aside a nearly empty file.
	kept := int64(0)
	for _, path := range slices.Backward(j.fullFiles()) {
		if info, statErr := os.Stat(path); statErr == nil && kept < maxFullJournals*maxJournalBytes {
			kept += info.Size()
		} else {
			err = errors.Join(err, ignoreAbsent(os.Remove(path)))
		}
	}
	return err
}

// fullFiles lists the files set aside, oldest first.
func (j Journal) fullFiles() []string {
	names, _ := fs.Glob(os.DirFS(j.dir), "journal-*.jsonl") // The pattern is well-formed.
	for i, name := range names {
		names[i] = filepath.Join(j.dir, name)
	}
	return names
}

// Entries returns all verdicts, oldest first, and how many lines it could not read.
func (j Journal) Entries() (entries []Entry, unread int, err error) {
	for _, path := range append(j.fullFiles(), filepath.Join(j.dir, currentJournal)) {
		data, err := os.ReadFile(path)
		if ignoreAbsent(err) != nil {
			return nil, 0, fmt.Errorf("cannot read the journal: %w", err)
		}
		for line := range bytes.Lines(data) {
			var entry Entry
			if json.Unmarshal(line, &entry) == nil && entry.Version == journalVersion {
				entries = append(entries, entry)
			} else if len(bytes.TrimSpace(line)) > 0 {
				unread++
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return entries, unread, nil
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
