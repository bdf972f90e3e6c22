package dashboard

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/ready"
)

// The parameters of the list's address.
const (
	byVerdict = "verdict"
	byWho     = "who"
	byPerson  = "person"
	byRepo    = "repo"
	bySignal  = "signal"
	// byOverride keeps the pull requests with an override, whatever its value.
	byOverride = "overridden"
	byText     = "q"
	byPage     = "page"
)

// A filter holds the parameters that narrow the list. None has an empty value.
type filter map[string]string

func parseFilter(query url.Values) filter {
	f := filter{}
	for _, name := range []string{byVerdict, byWho, byPerson, byRepo, bySignal, byOverride, byText} {
		value := strings.TrimSpace(query.Get(name))
		if name == byVerdict || name == byWho {
			value = strings.ToLower(value)
		}
		if name == byPerson {
			value = strings.TrimPrefix(value, "@")
		}
		if value != "" {
			f[name] = value
		}
	}
	return f
}

// with returns the address of this list with one parameter changed; "" removes it.
func (f filter) with(name, value string) string {
	return "/" + f.query(name, value)
}

// query is what follows the path in [filter.with].
func (f filter) query(name, value string) string {
	changed, query := maps.Clone(f), url.Values{}
	changed[name] = value
	for name, value := range changed {
		if value != "" {
			query.Set(name, value)
		}
	}
	return (&url.URL{RawQuery: query.Encode()}).String()
}

// toggle returns the address that chooses a value, or that undoes the choice.
func (f filter) toggle(name, value string) string {
	if f[name] == value {
		return f.with(name, "")
	}
	return f.with(name, value)
}

// A tally is the entries that pass a filter, with what each other choice would
// give: a parameter's counts obey every parameter but itself.
type tally struct {
	matches  []*Entry
	verdicts map[string]int
	// roles counts under "" those of any role.
	roles map[ready.Who]int
	// signals counts by id and then by verdict.
	signals       map[string]map[string]int
	repos, people map[string]bool
	// overridden counts the matches that have an override.
	overridden int
}

func (f filter) tally(entries []Entry) tally {
	s := tally{verdicts: map[string]int{}, roles: map[ready.Who]int{}, signals: map[string]map[string]int{}, repos: map[string]bool{}, people: map[string]bool{}}
	words := strings.Fields(strings.ToLower(f[byText]))
	for i := range entries {
		entry := &entries[i]
		s.repos[entry.Repo] = true
		for _, person := range entry.People() {
			s.people[person] = true
		}
		if f[byRepo] != "" && !strings.EqualFold(f[byRepo], entry.Repo) || !takeTurn(entry, f[byPerson]) || !matchesWords(entry, words) {
			continue
		}
		if f[byOverride] != "" && len(entry.Overrides) == 0 {
			continue
		}
		verdict := f[byVerdict] == "" || f[byVerdict] == entry.State()
		who := waitsFor(entry, ready.Who(f[byWho]))
		signal := f[bySignal] == "" || slices.Contains(entry.holding(), f[bySignal])
		if who && signal {
			s.verdicts[entry.State()]++
		}
		if verdict && signal {
			s.countRoles(entry)
		}
		if verdict && who {
			s.countSignals(entry)
		}
		if verdict && who && signal {
			s.matches = append(s.matches, entry)
			s.overridden += min(len(entry.Overrides), 1)
		}
	}
	return s
}

func (s *tally) countRoles(entry *Entry) {
	for _, role := range roles() {
		if waitsFor(entry, role) {
			s.roles[role]++
		}
	}
}

func (s *tally) countSignals(entry *Entry) {
	for _, id := range entry.holding() {
		if s.signals[id] == nil {
			s.signals[id] = map[string]int{}
		}
		s.signals[id][entry.State()]++
	}
}

// roles starts with "", which is anyone.
func roles() []ready.Who {
	return []ready.Who{"", ready.Author, ready.Reviewer, ready.Maintainer, ready.Nobody}
}

// waitsFor gives an entry without a verdict to no role, since nobody knows whose turn it is.
func waitsFor(entry *Entry, role ready.Who) bool {
	return role == "" || entry.State() != unknown && slices.Contains(entry.Who, role)
}

// takeTurn reports whether an entry waits for one of some names, such as "alice,acme/core", and then gives it
// that one's step and waiting time. It also keeps an entry that last waited for them and is now unknown.
func takeTurn(entry *Entry, names string) bool {
	for name := range strings.SplitSeq(names, ",") {
		for _, turn := range entry.Turns {
			if turn.Name != "" && strings.EqualFold(turn.Name, strings.Trim(name, " @")) {
				entry.Step, entry.Since = turn.Step, turn.Since
				return true
			}
		}
	}
	return names == ""
}

// matchesWords takes words in lower case. One that is a URL must be the pull request's own, or a page below it.
func matchesWords(entry *Entry, words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := strings.ToLower(entry.Repo + "#" + strconv.Itoa(entry.Number) + " @" + entry.Author + " " + entry.Title + " " + entry.Reason + " " + entry.Error)
	return !slices.ContainsFunc(words, func(word string) bool {
		if entry.URL != "" && strings.Contains(word, "://") {
			rest, found := strings.CutPrefix(word, strings.ToLower(entry.URL))
			return !found || rest != "" && !strings.ContainsAny(rest[:1], "/#?")
		}
		return !strings.Contains(text, word)
	})
}
