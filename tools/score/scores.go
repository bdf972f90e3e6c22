package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// An issue is a graded group of claims. Scores count issues, so saying a thing twice gains nothing.
type issue struct {
	grade  string
	claims []claim
	// inLabelledChange is false if the change has only a later-fixed bug, and so no label could match.
	inLabelledChange bool
}

func (p pool) issues(graded grades) []issue {
	var all []issue
	for _, each := range graded.Groups {
		next := issue{grade: each.Grade, inLabelledChange: p.Bug == "" || len(p.Findings) > 0}
		for _, number := range each.Claims {
			next.claims = append(next.claims, p.claims[number-1])
		}
		all = append(all, next)
	}
	return all
}

func (i issue) has(arm string, kinds ...claimKind) bool {
	return slices.ContainsFunc(i.claims, func(each claim) bool { return each.arm == arm && slices.Contains(kinds, each.kind) })
}

// A score is one row of the table.
type score struct {
	raised, blocking map[string]int // by grade
	bugs, bugsFound  int
	labels           tally
}

// scoreOf counts an arm's claims of the given kinds.
func scoreOf(issues []issue, arm string, kinds ...claimKind) score {
	s := score{raised: map[string]int{}, blocking: map[string]int{}}
	for _, each := range issues {
		raised, isLabel, isBug := each.has(arm, kinds...), each.has("", labelled), each.has("", laterFixed)
		s.raised[each.grade] += count(raised)
		s.blocking[each.grade] += count(each.has(arm, blockingFinding))
		s.bugs += count(isBug)
		s.bugsFound += count(isBug && raised)
		s.labels.labelled += count(isLabel)
		s.labels.found += count(raised && each.inLabelledChange)
		s.labels.matched += count(raised && isLabel)
	}
	return s
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func total(byGrade map[string]int) int { return byGrade[defect] + byGrade[nit] + byGrade[falsehood] }

func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

func (s score) print(out io.Writer, name string) {
	raised, blocking := total(s.raised), total(s.blocking)
	fmt.Fprintf(out, "%s\t%d\t%d\t%s\t%d\t%d of %d (%s)\t%d of %d\t%d of %d\t%.1f\n", name,
		raised, s.raised[defect], percent(s.raised[defect], raised), s.raised[falsehood],
		s.blocking[defect], blocking, percent(s.blocking[defect], blocking),
		s.bugsFound, s.bugs, s.labels.matched, s.labels.labelled, 100*s.labels.f1())
}

// printScores gives an arm that has remarks a second row that includes them.
func printScores(out io.Writer, issues []issue, arms []arm, unfinished map[string]int) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "arm\tissues\tdefects\tprecision\tfalse\tblocking that are defects\tlater-fixed bugs\tlabels matched\tlabel F1")
	for _, arm := range arms {
		scoreOf(issues, arm.name, blockingFinding, minorFinding).print(table, arm.name)
		if slices.ContainsFunc(issues, func(each issue) bool { return each.has(arm.name, remark) }) {
			scoreOf(issues, arm.name, blockingFinding, minorFinding, remark).print(table, arm.name+" with remarks")
		}
	}
	defects := 0
	for _, each := range issues {
		defects += count(each.grade == defect && slices.ContainsFunc(each.claims, func(c claim) bool { return c.arm != "" }))
	}
	fmt.Fprintf(table, "\nDefects found by any arm: %d.\n", defects)
	for _, set := range []struct {
		name string
		kind claimKind
	}{{"Labels", labelled}, {"Later-fixed bugs", laterFixed}} {
		if by := scoreOf(issues, "", set.kind).raised; total(by) > 0 {
			fmt.Fprintf(table, "%s, as the judge graded them: %d defect, %d nit, %d false.\n", set.name, by[defect], by[nit], by[falsehood])
		}
	}
	for _, arm := range arms {
		if n := unfinished[arm.name]; n > 0 {
			fmt.Fprintf(table, "Missing or incomplete results of %s: %d.\n", arm.name, n)
		}
	}
	return table.Flush()
}
