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

// A pull is a labelled pull request.
type pull struct {
	Repo      string
	Number    int    `json:"pr"`
	MergeBase string `json:"merge_base"`
	Head      string
	Findings  []label
}

func (p pull) name() string {
	return strings.ReplaceAll(p.Repo, "/", "+") + "+" + strconv.Itoa(p.Number)
}

// A label is where a reviewer should have said something.
type label struct {
	Path string
	// Side is "left" for lines of the old file.
	Side string
	From int `json:"from_line"`
	To   int `json:"to_line"`
}

// A place is where a reviewer did.
type place struct {
	Path    string
	Line    int
	Removed bool
}

func readLabels(path string, only []string) ([]pull, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var pulls []pull
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var next pull
		if err := decoder.Decode(&next); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if len(only) == 0 || slices.Contains(only, strconv.Itoa(next.Number)) {
			pulls = append(pulls, next)
		}
	}
	if len(pulls) == 0 {
		return nil, fmt.Errorf("%s has no such pull requests", path)
	}
	return pulls, nil
}

// readFindings also reports whether the review calls itself incomplete.
func readFindings(path string) (found []place, incomplete bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, false, err
	}
	var review struct {
		Findings []place
		Complete *bool
	}
	if err := json.Unmarshal(data, &review); err != nil {
		return nil, false, fmt.Errorf("%s: %w", path, err)
	}
	return review.Findings, review.Complete != nil && !*review.Complete, nil
}
