package policy

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Lock keeps later layers from changing a key, or every key of a section.
type Lock struct {
	Key string `json:"key"`
	// From is the file and line that lock it.
	From string `json:"from"`

	layer int
	// lists holds every list as it was when the lock was made.
	lists map[string][]*node
	// checkInGate says that ready.check was on then.
	checkInGate bool
	// onScanner says that the key is, or holds, a setting of a bot that was a scanner then.
	onScanner bool
}

// Locks lists the locks, in the order in which they were made.
func (p *Policy) Locks() []Lock { return slices.Clone(p.locks) }

// Locked reports whether a dotted key, such as "ready.ci.must_run", is locked by name or with a section that holds it.
func (p *Policy) Locked(key string) bool { return covering(p.locks, key) != nil }

// covering returns the latest lock on a key or on a section that holds it, or nil.
func covering(locks []Lock, key string) *Lock {
	for i, lock := range slices.Backward(locks) {
		if within(key, lock.Key) {
			return &locks[i]
		}
	}
	return nil
}

// within reports whether a key is a section or lies in it. Account names are keys too, so case does not matter.
func within(key, section string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(key), strings.ToLower(section))
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// touches reports whether the lock is on one of the sections, on a part of one, or on a section that holds one.
func (l Lock) touches(sections ...string) bool {
	return slices.ContainsFunc(sections, func(section string) bool { return within(l.Key, section) || within(section, l.Key) })
}

// KeepsInCI reports whether a lock keeps a check under the signal ci, although a bot claims it. That is so
// if the bot or its signal was set after the lock. A later layer could otherwise excuse any failure
// by giving the check to a bot whose signal only warns.
func (p *Policy) KeepsInCI(check, bot, botSignal string) bool {
	setIn := max(p.Origin("bots."+bot).layer, p.Origin("ready.signals."+botSignal).layer)
	return slices.ContainsFunc(p.locks, func(lock Lock) bool {
		return lock.layer < setIn && (lock.touches("ready.signals.ci", "ready.ci.allow_flaky") ||
			lock.touches("ready.ci.must_run") && slices.Contains(p.Ready.CI.MustRun, check))
	})
}

func (p *Policy) markLockedBots() {
	for name, bot := range p.Bots {
		bot.locked = slices.ContainsFunc(p.locks, func(lock Lock) bool { return lock.touches("bots." + name) })
		p.Bots[name] = bot
	}
}

// dependsOn reports whether a laxer value of another key would take away the effect of the
// locked one. That key may then be made stricter, but not laxer.
func (l Lock) dependsOn(key string) bool {
	requirements := l.touches("check.custom", "check.phase", "check.verdict", "check.skip", "check.enforcement_level", "check.enabled")
	switch key {
	case "check.enforcement_level":
		return requirements
	case "check.enabled", "ready.check", "ready.signals.check":
		return requirements || l.checkInGate && l.touches("ready.check", "ready.signals.check")
	case "check.skip":
		return l.touches("check.phase", "check.verdict")
	case "review.non_code", "files.generated":
		return l.touches("review.ignore_paths")
	case "ready.signals.security":
		return l.onScanner || l.touches("ready.security")
	case "ready.signals.bot:pullgate":
		return l.touches("review.ignore_paths", "review.extra_focus", "review.dismiss_by")
	}
	signal, isSignal := strings.CutPrefix(key, "ready.signals.")
	if bot, isBot := strings.CutPrefix(signal, "bot:"); isSignal && isBot {
		return l.touches("bots." + bot)
	}
	return isSignal && l.touches("ready."+signal)
}

// asStrict reports whether a switch's new value asks at least as much as its present one.
func asStrict(tried, present reflect.Value) bool {
	if tried.Kind() == reflect.Bool {
		return tried.Bool() || !present.Bool()
	}
	// These enumerations list their strictest choice first.
	choices := tried.Interface().(enumeration).Choices()
	return slices.Index(choices, tried.String()) <= max(0, slices.Index(choices, present.String()))
}

// A hold is a lock's claim on one value.
type hold struct {
	*Lock
	// indirect says that the lock is on another key, which depends on this one.
	indirect bool
}

// holdOn returns what keeps a value from changing. A list answers for its items.
func (d *decoder) holdOn(into slot) (hold, bool) {
	if into.inList {
		return hold{}, false
	}
	return holdOn(d.locks, into.path)
}

func holdOn(locks []Lock, key string) (hold, bool) {
	if lock := covering(locks, key); lock != nil {
		return hold{Lock: lock}, true
	}
	for i, lock := range locks {
		if lock.dependsOn(key) {
			return hold{Lock: &locks[i], indirect: true}, true
		}
	}
	return hold{}, false
}

// cause says why a key cannot change.
func (h hold) cause(key string) string {
	switch {
	case h.indirect:
		return fmt.Sprintf("it would undo %s, which is locked by %s", h.Key, h.From)
	case h.Key != key:
		return fmt.Sprintf("%s is locked by %s", h.Key, h.From)
	}
	return "it is locked by " + h.From
}

// Refusal says why a flag may not replace the present value of a key, or returns "" if it may.
func (p *Policy) Refusal(key string, present, tried any) string {
	held, locked := holdOn(p.locks, key)
	if !locked || present == tried || held.indirect && asStrict(reflect.ValueOf(tried), reflect.ValueOf(present)) {
		return ""
	}
	return fmt.Sprintf("%s stays %v: %s", key, present, held.cause(key))
}

// mayChangeScalar reports whether a value may be set, and notes it if a lock says no.
func (d *decoder) mayChangeScalar(value *node, target reflect.Value, into slot) (bool, error) {
	held, locked := d.holdOn(into)
	if !locked {
		return true, nil
	}
	tried := reflect.New(target.Type()).Elem()
	switch err := decodeScalar(value, tried, into); {
	case err != nil:
		return false, err
	case tried.Equal(target), target.IsZero() && tried.Interface() == On:
		return false, nil
	case held.indirect && asStrict(tried, target):
		return true, nil
	}
	return d.attempt(held, into.path, value.at, tried.Interface(), "is ignored"), nil
}

// permittedItems returns the items that a list gets in place of those that a layer asks for.
// It reports false if the list stays as it is.
func (d *decoder) permittedItems(items []*node, at Origin, target reflect.Value, into slot) ([]*node, bool, error) {
	held, locked := d.holdOn(into)
	if !locked {
		return items, true, nil
	}
	tried, err := valuesOf(items, target.Type(), into)
	if err != nil {
		return nil, false, err
	}
	kept := held.lists[into.path]
	keptValues, _ := valuesOf(kept, target.Type(), into) // They were decoded before the lock was made.
	if into.tag.Get("list") != "requirements" {
		same := len(without(tried, keptValues))+len(without(keptValues, tried)) == 0
		return items, !same && d.attempt(held, into.path, at, tried, "is ignored"), nil
	}
	if len(items) == 0 && len(kept) > 0 && d.attempt(held, into.path, at, tried, "cannot be emptied") {
		return items, true, nil
	}
	permitted := slices.Clone(kept)
	for i, value := range tried {
		switch index := slices.IndexFunc(keptValues, func(other any) bool { return sameRequirement(value, other) }); {
		case index < 0:
			permitted = append(permitted, items[i])
		case !reflect.DeepEqual(value, keptValues[index]) && d.attempt(held, into.path, items[i].at, value, "can be added to, but its items cannot be changed"):
			permitted[index] = items[i]
		}
	}
	return permitted, true, nil
}

func sameRequirement(a, b any) bool {
	if custom, ok := a.(Custom); ok {
		return custom.ID == b.(Custom).ID
	}
	return reflect.DeepEqual(a, b)
}

// valuesOf decodes a list's items without touching the policy.
func valuesOf(items []*node, list reflect.Type, into slot) ([]any, error) {
	decoded := reflect.New(list).Elem()
	if err := newDecoder().setItems(items, decoded, into); err != nil {
		return nil, err
	}
	values := make([]any, len(items))
	for i := range values {
		values[i] = decoded.Index(i).Interface()
	}
	return values, nil
}

// without returns the values that are not among others.
func without(values, others []any) []any {
	return slices.DeleteFunc(slices.Clone(values), func(value any) bool {
		return slices.ContainsFunc(others, func(other any) bool { return reflect.DeepEqual(value, other) })
	})
}

// addLocks puts the locks of the layer that was just decoded in force.
func (d *decoder) addLocks(policy *Policy) error {
	names := d.layer.root.find("locked")
	for _, name := range names.asList() {
		key, err := lockedKey(name)
		if err != nil {
			return err
		}
		if !d.layer.last {
			lock := Lock{Key: key, From: name.at.String(), layer: d.count, lists: maps.Clone(d.lists), checkInGate: policy.Ready.Check}
			for name, bot := range policy.Bots {
				lock.onScanner = lock.onScanner || bot.Scanner && lock.touches("bots."+name)
			}
			d.locks = append(d.locks, lock)
		}
	}
	if d.layer.last && names.kind != empty {
		d.notes = append(d.notes, Note{Kind: Ineffective, Key: "locked", Text: names.at.String() +
			": locked has no effect in a repository's own file: it belongs in the organisation's, or in serve --policy"})
	}
	return nil
}

// lockedKey returns the usual spelling of a dotted key. A key that names nothing is an error, as it would lock nothing.
func lockedKey(name *node) (string, error) {
	var key slot
	section := reflect.TypeFor[Policy]()
	for parts := strings.Split(strings.TrimSpace(name.text), "."); len(parts) > 0; parts = parts[1:] {
		switch section.Kind() {
		case reflect.Struct:
			keys, fields := keysOf(section)
			index := slices.IndexFunc(keys, func(key string) bool { return fold(key) == fold(parts[0]) })
			if index < 0 {
				return "", name.at.errorf("unknown key %s in locked: %s", quote(name.text), suggestKey(key, parts[0], keys))
			}
			key, section = key.child(keys[index], fields[index].Tag), fields[index].Type
		case reflect.Map:
			entry := strings.ToLower(parts[0])
			if known := fixedSignals(); key.path == "ready.signals" && !slices.Contains(known, entry) && !strings.HasPrefix(entry, "bot:") {
				return "", name.at.errorf("unknown signal %s in locked: %s", quote(entry), Suggest(entry, known))
			}
			if entry == "" || entry == "*" {
				return "", name.at.errorf("unknown key %s in locked: write %s to lock the whole section", quote(name.text), key)
			}
			key, section = key.child(entry, ""), section.Elem()
		default:
			return "", name.at.errorf("unknown key %s in locked: %s is not a section", quote(name.text), key)
		}
	}
	return key.path, nil
}

// suggestKey says what to write in place of the part of a dotted key that its section lacks.
func suggestKey(section slot, part string, keys []string) string {
	for _, setting := range new(Policy).Settings() {
		if last := setting.Key[strings.LastIndex(setting.Key, ".")+1:]; fold(last) == fold(part) {
			return "did you mean " + quote(setting.Key) + "?"
		}
	}
	if near, ok := nearest(part, keys); ok {
		return "did you mean " + quote(section.child(near, "").path) + "?"
	}
	return Suggest(part, keys)
}
