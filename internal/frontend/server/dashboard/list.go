package dashboard

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const pageSize = 50

// A listPage is one page of the pull requests that pass a filter.
type listPage struct {
	Filter filter
	// Open counts all pull requests, and Matches those that pass.
	Open, Matches   int
	Verdicts, Roles []choice
	Repos, Signals  []string
	Chart           chart

	Entries []*Entry
	// First and Last count from 1. Previous and Next are "" at either end.
	First, Last    int
	Previous, Next string
}

// A choice is a link that sets one parameter.
type choice struct {
	Value, URL string
	Count      int
	Chosen     bool
}

func (s *site) list(w http.ResponseWriter, r *http.Request) {
	entries, err := s.source.Entries(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	query := r.URL.Query()
	number, _ := strconv.Atoi(query.Get(byPage)) // What is no number is the first page.
	s.render(w, r, http.StatusOK, "list", "Open pull requests", newListPage(entries, parseFilter(query), number))
}

func newListPage(entries []Entry, f filter, number int) *listPage {
	found := f.tally(entries)
	page := &listPage{
		Filter: f, Open: len(entries), Matches: len(found.matches), Chart: newChart(found.signals, f),
		Repos: options(found.repos, f[byRepo]), Signals: options(found.signals, f[bySignal]),
	}
	for _, state := range states() {
		page.Verdicts = append(page.Verdicts, choice{Value: state, URL: f.toggle(byVerdict, state), Count: found.verdicts[state], Chosen: f[byVerdict] == state})
	}
	for _, role := range roles() {
		name := string(role)
		page.Roles = append(page.Roles, choice{Value: name, URL: f.with(byWho, name), Count: found.roles[role], Chosen: f[byWho] == name})
	}
	page.selectPage(number, found.matches)
	return page
}

// options returns a menu's names, which hold the chosen one even if nothing has it now.
func options[Value any](known map[string]Value, chosen string) []string {
	names := slices.Collect(maps.Keys(known))
	if _, ok := known[chosen]; !ok && chosen != "" {
		names = append(names, chosen)
	}
	slices.Sort(names)
	return names
}

// selectPage keeps the nearest page that exists. The oldest go first, whenever they were
// judged, so that rows do not wander between pages while someone reads.
func (p *listPage) selectPage(number int, matches []*Entry) {
	order := states()
	slices.SortFunc(matches, func(a, b *Entry) int {
		if a.State() != b.State() {
			return slices.Index(order, a.State()) - slices.Index(order, b.State())
		}
		return cmp.Or(strings.Compare(a.Repo, b.Repo), a.Number-b.Number)
	})
	number = max(1, min(number, (len(matches)+pageSize-1)/pageSize))
	p.First, p.Last = (number-1)*pageSize+1, min(number*pageSize, len(matches))
	p.Entries = matches[p.First-1 : p.Last]
	if number > 1 {
		p.Previous = p.Filter.with(byPage, strconv.Itoa(number-1))
	}
	if p.Last < len(matches) {
		p.Next = p.Filter.with(byPage, strconv.Itoa(number+1))
	}
}
