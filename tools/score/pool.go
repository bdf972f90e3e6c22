package main

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"pullgate/internal/review/brief"
)

// An arm is one way of reviewing, and the folder of its results.
type arm struct{ name, folder string }

type claimKind int

const (
	minorFinding claimKind = iota
	blockingFinding
	remark
	labelled
	laterFixed
)

// A claim is a finding, a remark or a label. The judge sees only its text.
type claim struct {
	text string
	kind claimKind
	arm  string // empty for a label
}

func newClaim(from finding, kind claimKind, arm string) claim {
	where := from.Path
	if from.Line > 0 {
		where += fmt.Sprintf(", line %d", from.Line)
	}
	if from.Removed {
		where += " of the old file"
	}
	return claim{text: strings.TrimSpace(where + "\n" + from.Claim + " " + from.Failure), kind: kind, arm: arm}
}

// A pool is all claims about one change. A claim's number is its index plus one.
type pool struct {
	pull
	claims []claim
	// unfinished names the arms whose result is missing or incomplete.
	unfinished []string
}

func newPool(change pull, arms []arm) (pool, error) {
	p := pool{pull: change}
	for _, each := range change.Findings {
		from := finding{Path: each.Path, Line: each.From, Removed: strings.EqualFold(each.Side, "left"), Claim: each.Note}
		p.claims = append(p.claims, newClaim(from, labelled, ""))
	}
	if change.Bug != "" {
		p.claims = append(p.claims, newClaim(finding{Path: change.Path, Claim: change.Bug}, laterFixed, ""))
	}
	for _, arm := range arms {
		read, err := readResult(filepath.Join(arm.folder, change.name()+".json"))
		if errors.Is(err, fs.ErrNotExist) || read.incomplete() {
			p.unfinished = append(p.unfinished, arm.name)
		} else if err != nil {
			return pool{}, err
		}
		for _, each := range read.Findings {
			kind := minorFinding
			if strings.EqualFold(each.Severity, "critical") || strings.EqualFold(each.Severity, "high") {
				kind = blockingFinding
			}
			p.claims = append(p.claims, newClaim(each, kind, arm.name))
		}
		for _, each := range read.Remarks {
			p.claims = append(p.claims, newClaim(each, remark, arm.name))
		}
	}
	// Sorting by a hash shuffles the same way on every run, whatever the order of the arms.
	slices.SortStableFunc(p.claims, func(a, b claim) int { return cmp.Compare(digest(a.text), digest(b.text)) })
	return p, nil
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// list is the numbered claims, as the judge reads them.
func (p pool) list() string {
	var text strings.Builder
	for i, each := range p.claims {
		text.WriteString(brief.Fence(fmt.Sprintf("claim %d", i+1), each.text) + "\n")
	}
	return text.String()
}

// id changes with the claims, so that grades of other claims are never counted.
func (p pool) id() string { return digest(p.list()) }

//go:embed task.md
var taskText string

var taskTemplate = template.Must(template.New("task").Parse(taskText))

// task returns the judge's instructions. For a model, clone and gradesFile are empty.
func (p pool) task(clone, gradesFile string) (string, error) {
	var text strings.Builder
	err := taskTemplate.Execute(&text, map[string]string{
		"Clone": clone, "File": gradesFile, "Base": p.MergeBase, "Head": p.Head, "Pool": p.id(), "Claims": p.list(),
	})
	return text.String(), err
}
