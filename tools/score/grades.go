package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/llm"
)

const (
	defect    = "defect"
	nit       = "nit"
	falsehood = "false"
)

// grades are a judge's answer about one pool.
type grades struct {
	Pool   string  `json:"pool"`
	Groups []group `json:"groups"`
}

// A group is the claims that describe one issue.
type group struct {
	Claims []int  `json:"claims"`
	Reason string `json:"reason"`
	Grade  string `json:"grade"`
}

const gradesSchema = `{"type":"object","required":["pool","groups"],"additionalProperties":false,"properties":{
	"pool":{"type":"string"},
	"groups":{"type":"array","items":{"type":"object","required":["claims","reason","grade"],"additionalProperties":false,"properties":{
		"claims":{"type":"array","items":{"type":"integer"}},
		"reason":{"type":"string"},
		"grade":{"type":"string","enum":["defect","nit","false"]}}}}}}`

// parseGrades reads the last JSON in a text, and requires it to grade each of the pool's claims once.
func (p pool) parseGrades(text string) (grades, error) {
	fragments, err := llm.Fragments(text)
	if err != nil {
		return grades{}, err
	}
	if len(fragments) == 0 {
		return grades{}, errors.New("it holds no JSON")
	}
	var read grades
	if err := json.Unmarshal(fragments[len(fragments)-1].JSON, &read); err != nil {
		return grades{}, err
	}
	if read.Pool != p.id() {
		return grades{}, fmt.Errorf("it grades the pool %q, but the claims are now those of %q", read.Pool, p.id())
	}
	seen := make([]bool, len(p.claims))
	for i, each := range read.Groups {
		if len(each.Claims) == 0 || !slices.Contains([]string{defect, nit, falsehood}, each.Grade) {
			return grades{}, fmt.Errorf(`group %d needs claims, and the grade "defect", "nit" or "false"`, i+1)
		}
		for _, number := range each.Claims {
			switch {
			case number < 1 || number > len(seen):
				return grades{}, fmt.Errorf("there is no claim %d", number)
			case seen[number-1]:
				return grades{}, fmt.Errorf("claim %d is listed twice", number)
			}
			seen[number-1] = true
		}
	}
	if missing := slices.Index(seen, false); missing >= 0 {
		return grades{}, fmt.Errorf("claim %d is in no group", missing+1)
	}
	return read, nil
}
