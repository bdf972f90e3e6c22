package finding

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// wireAnswer is an answer as it is sent, or a review's own JSON.
type wireAnswer struct {
	Findings findingList `json:"findings"`
	Criteria []struct {
		ID       scalar `json:"id"`
		Status   string `json:"status"`
		Evidence string `json:"evidence"`
		Tested   scalar `json:"tested"`
		Path     string `json:"path"`
		Quote    string `json:"quote"`
	} `json:"criteria"`
	Suggestions   []Suggestion `json:"suggestions"`
	Documentation []Suggestion `json:"documentation"`
	Fixed         []reference  `json:"fixed"`
	DiffID        string       `json:"diff_id"`
	Read          *[]string    `json:"read"`
	Translations  translations `json:"translations"`
	Complete      scalar       `json:"complete"`
	wireExtras
}

func (w wireAnswer) withoutFindings() Answer {
	answer := Answer{
		Suggestions: append(w.Suggestions, w.Documentation...),
		DiffID:      strings.TrimSpace(w.DiffID), Read: w.Read, Translations: w.Translations,
	}
	w.addTo(&answer)
	for _, each := range w.Criteria {
		criterion := Criterion{ID: strings.ToUpper(string(each.ID)), Status: parseStatus(each.Status), Evidence: each.Evidence, Path: each.Path, Quote: each.Quote}
		if tested, err := strconv.ParseBool(string(each.Tested)); err == nil {
			criterion.Tested = &tested
		}
		answer.Criteria = append(answer.Criteria, criterion)
	}
	for _, id := range w.Fixed {
		answer.Fixed = append(answer.Fixed, string(id))
	}
	return answer
}

// A findingList refuses to be set twice, as a repeated key would lose the first findings.
type findingList struct{ items []json.RawMessage }

func (l *findingList) UnmarshalJSON(data []byte) error {
	if l.items != nil {
		return errors.New(`"findings" is given twice`)
	}
	if data[0] != '[' {
		return errors.New(`"findings" is not a list`)
	}
	return json.Unmarshal(data, &l.items)
}

// A scalar is a value's text, whether it was quoted or not.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*s = scalar(strings.Trim(string(data), `" `))
	}
	return nil
}

// A reference is a finding's id, alone or in the finding.
type reference string

func (r *reference) UnmarshalJSON(data []byte) error {
	var whole struct{ ID scalar }
	target := any(&whole.ID)
	if data[0] == '{' {
		target = &whole
	}
	err := json.Unmarshal(data, target)
	*r = reference(whole.ID)
	return err
}

// translations come as an object, or as pairs: a strict schema cannot describe free keys.
type translations map[string]string

func (t *translations) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*map[string]string)(t)) == nil {
		return nil
	}
	var pairs []struct{ English, Translation string }
	if json.Unmarshal(data, &pairs) != nil {
		return errors.New(`"translations" is not a list of "english" and "translation" texts`)
	}
	*t = translations{}
	for _, pair := range pairs {
		(*t)[pair.English] = pair.Translation
	}
	return nil
}

func parseClaim(data json.RawMessage) (Claim, error) {
	if data[0] != '{' {
		return Claim{}, errors.New("it is not an object")
	}
	var wire struct {
		ID          scalar `json:"id"`
		Path        string `json:"path"`
		File        string `json:"file"`
		Quote       string `json:"quote"`
		Line        scalar `json:"line"`
		Lens        string `json:"lens"`
		Claim       string `json:"claim"`
		Failure     string `json:"failure"`
		Fix         string `json:"fix"`
		Replacement string `json:"replacement"`
		Severity    scalar `json:"severity"`
	}
	if err := json.Unmarshal(data, &wire); err != nil {
		return Claim{}, err
	}
	severity, err := parseSeverity(string(wire.Severity))
	claim := Claim{
		ID: string(wire.ID), Path: cmp.Or(wire.Path, wire.File), Quote: wire.Quote, Line: parseLine(string(wire.Line)), Lens: parseLens(wire.Lens),
		Claim: wire.Claim, Failure: wire.Failure, Fix: wire.Fix, Severity: severity,
	}
	// Models fill a field that they have no use for with "", which must not propose to delete the lines.
	if strings.TrimSpace(wire.Replacement) != "" {
		claim.Replacement = &wire.Replacement
	}
	return claim, err
}

// parseLine reads "12", "L12" or "12-14". The line is only a hint, so anything else is none.
func parseLine(text string) int {
	text = strings.TrimPrefix(text, "L")
	line, err := strconv.Atoi(strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789")))
	if err != nil {
		return 0
	}
	return line
}

func parseSeverity(name string) (Severity, error) {
	switch strings.ToLower(name) {
	case "critical", "blocker":
		return Critical, nil
	case "high", "major", "medium":
		return High, nil
	case "minor", "low", "nit":
		return Minor, nil
	case "":
		return "", errors.New("it has no severity: use critical, high or minor")
	}
	return "", fmt.Errorf("unknown severity %.40q: use critical, high or minor", name)
}

// parseLens takes any other concern, such as error handling, for correctness.
func parseLens(name string) Lens {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "security":
		return Security
	case "conventions", "convention", "style":
		return Conventions
	case "tests", "test", "testing":
		return Tests
	case "docs", "doc", "documentation":
		return Docs
	case "performance", "perf":
		return Performance
	}
	return Correctness
}

func parseStatus(name string) string {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "pass", "passed", "met":
		return "pass"
	case "fail", "failed", "unmet", "not met":
		return "fail"
	}
	return "unclear"
}
