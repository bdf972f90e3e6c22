package policy

import (
	"fmt"
	"maps"
	"slices"
)

// inOrder checks that one threshold is not above another. It blames the one
// that was set last, since that is the line to change.
func (p *Policy) inOrder(lowKey string, lowValue *int, highKey string, highValue *int) []error {
	low, high := *lowValue, *highValue
	if low <= high || p.yield(lowKey, lowValue, highKey, high) || p.yield(highKey, highValue, lowKey, low) {
		return nil
	}
	lowAt, highAt := p.Origin(lowKey), p.Origin(highKey)
	switch {
	case lowAt.layer == highAt.layer:
		return []error{lowAt.errorf("%s (%d) is above %s (%d)", lowKey, low, highKey, high)}
	case lowAt.layer > highAt.layer:
		return []error{lowAt.errorf("%s (%d) is above %s (%d, from %s): set both", lowKey, low, highKey, high, highAt.Source)}
	}
	return []error{highAt.errorf("%s (%d) is below %s (%d, from %s): set both", highKey, high, lowKey, low, lowAt.Source)}
}

// yield moves a threshold back to its partner, if that was locked before it was set.
func (p *Policy) yield(key string, value *int, lockedKey string, locked int) bool {
	lock, at := covering(p.locks, lockedKey), p.Origin(key)
	if lock == nil || at.layer <= lock.layer {
		return false
	}
	p.notes = append(p.notes, Note{Kind: Ignored, Key: key, change: fmt.Sprint(at.Source, *value), Text: fmt.Sprintf(
		"%s: %s stops at %d: it cannot pass %s, which is locked by %s", at.forUser(), key, locked, lockedKey, lock.From)})
	*value = locked
	return true
}

// validateBots refuses a bot that nothing could match, which is most often a
// built-in one with its name mistyped.
func (p *Policy) validateBots() []error {
	var usable, unusable []string
	for _, name := range slices.Sorted(maps.Keys(p.Bots)) {
		if bot := p.Bots[name]; len(bot.Logins)+len(bot.MachineUsers)+len(bot.SharedLogins)+len(bot.Checks) > 0 {
			usable = append(usable, name)
		} else {
			unusable = append(unusable, name)
		}
	}
	if len(unusable) == 0 {
		return nil
	}
	name, remedy := unusable[0], "give it one of them"
	if known, ok := nearest(name, usable); ok {
		remedy = "did you mean " + quote(known) + "?"
	}
	return []error{p.Origin("bots."+name).errorf("the bot %s has neither logins nor checks: %s", quote(name), remedy)}
}
