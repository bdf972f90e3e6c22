package main

import "strings"

type tally struct{ found, labelled, matched int }

func (t tally) precision() float64 { return float64(t.matched) / float64(max(t.found, 1)) }
func (t tally) recall() float64    { return float64(t.matched) / float64(max(t.labelled, 1)) }
func (t tally) f1() float64        { return 2 * float64(t.matched) / float64(max(t.found+t.labelled, 1)) }

// near goes by a finding's first line alone, so that quoting more cannot match more.
func near(found finding, wanted label, tolerance int) bool {
	sameSide := found.Removed == strings.EqualFold(wanted.Side, "left")
	first, last := min(wanted.From, wanted.To), max(wanted.From, wanted.To)
	return found.Path == wanted.Path && sameSide && found.Line >= first-tolerance && found.Line <= last+tolerance
}

// match returns the most pairs of a finding and a label, with each in one pair at most.
func match(found []finding, labels []label, tolerance int) int {
	holders := map[int]int{}
	// claim gives a finding a label, if need be by moving its holder to another.
	var claim func(index int, tried map[int]bool) bool
	claim = func(index int, tried map[int]bool) bool {
		for i, wanted := range labels {
			if tried[i] || !near(found[index], wanted, tolerance) {
				continue
			}
			tried[i] = true
			if holder, held := holders[i]; !held || claim(holder, tried) {
				holders[i] = index
				return true
			}
		}
		return false
	}
	for index := range found {
		claim(index, map[int]bool{})
	}
	return len(holders)
}
