package dashboard

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/ready/inbox"
	"pullgate/internal/render"
)

const pageSize = 50

// A listPage is one page of the pull requests that pass a filter.
type listPage struct {
	Filter filter
	Banner banner
	// Open counts all pull requests, and Matches those that pass.
	Open, Matches          int
	Verdicts, Roles        []choice
	Repos, Signals, People []string
	Overridden             choice
	Chart                  chart

	Entries []*Entry
	// Query follows the link to each entry, so that its page can lead back here.
	Query string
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
	listing, err := s.listing(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	query := r.URL.Query()
	number, _ := strconv.Atoi(query.Get(byPage)) // What is no number is the first page.
	s.render(w, r, http.StatusOK, "list", "Open pull requests", newListPage(listing, parseFilter(query), number))
}

func (s *site) listing(ctx context.Context) (Listing, error) {
	listing, err := s.source.Listing(ctx)
	markSharedHeads(listing.Entries)
	return listing, err
}

// A banner says how far the list is from whole and current. It is zero if it is both.
type banner struct {
	Unjudged, Outdated int
	Notices            []string
}

// maxNotices keeps the banner short when many repositories have the same trouble.
const maxNotices = 3

func newBanner(listing Listing) banner {
	b := banner{Notices: listing.Notices}
	if more := len(b.Notices) - maxNotices; more > 0 {
		b.Notices = append(b.Notices[:maxNotices:maxNotices], "The server's log has "+render.Count(more, "more problem")+".")
	}
	for i := range listing.Entries {
		if entry := &listing.Entries[i]; !entry.Judged() {
			b.Unjudged++
		} else if entry.Outdated {
			b.Outdated++
		}
	}
	return b
}

func newListPage(listing Listing, f filter, number int) *listPage {
	found := f.tally(listing.Entries)
	page := &listPage{
		Filter: f, Banner: newBanner(listing), Open: len(listing.Entries), Matches: len(found.matches), Chart: newChart(found.signals, f),
		Repos: options(found.repos, f[byRepo]), Signals: options(found.signals, f[bySignal]), People: options(found.people, f[byPerson]),
	}
	page.Overridden = choice{URL: f.toggle(byOverride, cmp.Or(f[byOverride], "yes")), Count: found.overridden, Chosen: f[byOverride] != ""}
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

// selectPage shows the nearest page that exists. Rows are in order of verdict, priority and number, so that they
// do not move between pages while someone reads. One person's are in the order of their inbox.
func (p *listPage) selectPage(number int, matches []*Entry) {
	order := states()
	slices.SortFunc(matches, func(a, b *Entry) int {
		if p.Filter[byPerson] != "" {
			if urgency := inbox.Compare(a.Priority, b.Priority, a.Since, b.Since); urgency != 0 {
				return urgency
			}
		}
		if a.State() != b.State() {
			return slices.Index(order, a.State()) - slices.Index(order, b.State())
		}
		return cmp.Or(a.Priority.Compare(b.Priority), strings.Compare(a.Repo, b.Repo), a.Number-b.Number)
	})
	number = max(1, min(number, (len(matches)+pageSize-1)/pageSize))
	p.First, p.Last = (number-1)*pageSize+1, min(number*pageSize, len(matches))
	p.Entries = matches[p.First-1 : p.Last]
	p.Query = p.Filter.query(byPage, "")
	if number > 1 {
		p.Query = p.Filter.query(byPage, strconv.Itoa(number))
		p.Previous = p.Filter.with(byPage, strconv.Itoa(number-1))
	}
	if p.Last < len(matches) {
		p.Next = p.Filter.with(byPage, strconv.Itoa(number+1))
	}
}
