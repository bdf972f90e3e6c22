package policy

import (
	"maps"
	"slices"
)

// inOrder checks that one threshold is not above another. It blames the one
// that was set last, since that is the line to change.
func (p *Policy) inOrder(lowKey string, low int, highKey string, high int) []error {
	if low <= high {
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
