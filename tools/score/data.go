package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A pull is a labelled change. It has either the findings of its reviewers, or one bug that they missed.
type pull struct {
	// ID replaces the name, which otherwise tells a reviewer where to look the change up.
	ID        string
	Repo      string
	Number    int    `json:"pr"`
	MergeBase string `json:"merge_base"`
	Head      string
	Findings  []label
	// Bug describes a defect in Path that a later commit fixed.
	Bug, Path string
}

func (p pull) name() string {
	repo := strings.ReplaceAll(p.Repo, "/", "+")
	switch {
	case p.ID != "":
		return p.ID
	case p.Number == 0:
		return fmt.Sprintf("%s+%.12s", repo, p.Head)
	}
	return repo + "+" + strconv.Itoa(p.Number)
}

// clone fills in the pattern of the -clones flag.
func (p pull) clone(pattern string) string {
	owner, repo, _ := strings.Cut(p.Repo, "/")
	return strings.NewReplacer("{owner}", owner, "{repo}", repo, "{name}", p.name()).Replace(pattern)
}

// A label is something that a reviewer should have said.
type label struct {
	Path string
	// Side is "left" for lines of the old file.
	Side string
	From int `json:"from_line"`
	To   int `json:"to_line"`
	Note string
}

// A result is what a reviewer said about one change.
type result struct {
	Findings, Remarks []finding
	Complete          *bool
}

func (r result) incomplete() bool { return r.Complete != nil && !*r.Complete }

// A finding is one entry of a result.
type finding struct {
	Path                     string
	Line                     int
	Removed                  bool
	Severity, Claim, Failure string
}

// readLabels keeps the changes that only names, by number or name, or all if it is empty.
func readLabels(path, only string) ([]pull, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	wanted := strings.Split(only, ",")
	var pulls []pull
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var next pull
		if err := decoder.Decode(&next); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if slices.ContainsFunc(pulls, func(earlier pull) bool { return earlier.name() == next.name() }) {
			return nil, fmt.Errorf("%s lists %s twice: give each an id", path, next.name())
		}
		if only == "" || slices.Contains(wanted, strconv.Itoa(next.Number)) || slices.Contains(wanted, next.name()) {
			pulls = append(pulls, next)
		}
	}
	if len(pulls) == 0 {
		return nil, fmt.Errorf("%s has no such pull requests", path)
	}
	return pulls, nil
}

func readResult(path string) (result, error) {
	data, err := readFile(path)
	if err != nil {
		return result{}, err
	}
	var read result
	if err := json.Unmarshal(data, &read); err != nil {
		return result{}, fmt.Errorf("%s: %w", path, err)
	}
	return read, nil
}

// readFile drops a byte order mark.
func readFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\uFEFF")), err
}
