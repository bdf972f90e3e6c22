package dashboard

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"pullgate/internal/fake/hostile"
	"pullgate/internal/ready"
	"pullgate/internal/ready/inbox"
)

const token = "open-sesame"

// A memorySource is a source in memory.
type memorySource struct {
	entries []Entry
	results map[string]*ready.Result
	notices []string
	err     error
	// sessions maps each ID to when it expires.
	sessions sync.Map
}

func (s *memorySource) handler() http.Handler { return Handler(token, s, s) }

func (s *memorySource) StartSession(_ context.Context, id string, expires time.Time) error {
	s.sessions.Store(id, expires)
	return s.err
}

func (s *memorySource) HasSession(_ context.Context, id string) (bool, error) {
	_, found := s.sessions.Load(id)
	return found, s.err
}

func (s *memorySource) EndSession(_ context.Context, id string) error {
	s.sessions.Delete(id)
	return s.err
}

func (s *memorySource) Listing(context.Context) (Listing, error) {
	return Listing{Entries: slices.Clone(s.entries), Notices: s.notices}, s.err
}

func (s *memorySource) Result(_ context.Context, repo string, number int) (json.RawMessage, error) {
	if result, ok := s.results[fmt.Sprint(repo, "#", number)]; ok {
		return json.Marshal(result)
	}
	return nil, fs.ErrNotExist
}

func (s *memorySource) add(repo string, number int, title string, result ready.Result) {
	result.Repo, result.Number, result.Title, result.Head = repo, number, title, "9f2c41d07be35a68c1d2e3f405162738495a6b7c"
	if result.URL == "" {
		result.URL = fmt.Sprintf("https://github.com/%s/pull/%d", repo, number)
	}
	s.results[fmt.Sprint(repo, "#", number)] = &result
	entry := EntryOf(&result, time.Now().Add(-time.Duration(number%170)*time.Minute))
	entry.Who = []ready.Who{result.Next[0].Who} // Only a judged result knows which signal a step is for.
	entry.Author, entry.Since = []string{"ana", "ben"}[number%2], time.Now().Add(-time.Duration(number)*time.Hour)
	for _, name := range map[ready.Who][]string{ready.Author: {entry.Author}, ready.Reviewer: {"ben", "acme/payments"}}[entry.Who[0]] {
		entry.Turns = append(entry.Turns, inbox.Turn{Name: name, Role: entry.Who[0], Step: result.Next[0].Text, Since: entry.Since})
	}
	s.entries = append(s.entries, entry)
}

// sampleSource returns pull requests from #1 up, which take the six situations in
// turn, and two more: acme/shop#90001 cannot be read, and #90002 is hostile.
func sampleSource(count int) *memorySource {
	titles := []string{
		"Round discounts once, at the end of the cart", "Retry webhook deliveries with backoff", "Bump the database driver to 5.7",
		"Move the invoice export to a background job so that large accounts stop timing out at month end", "Fix a typo in the refund email",
	}
	repos := []string{"acme/shop", "acme/billing", "acme/shop", "acme/mobile-checkout", "acme/shop", "acme/billing", "acme/docs"}
	s, all := &memorySource{results: map[string]*ready.Result{}}, sampleResults()
	for i := range count {
		s.add(repos[i%len(repos)], i+1, titles[i%len(titles)], all[i%len(all)])
	}
	s.entries = append(s.entries, Entry{Repo: "acme/shop", Number: 90001, Error: "GitHub answered 502", UpdatedAt: time.Now()})
	s.add("acme/shop", 90002, hostile.Markup+"\u202e"+fmt.Sprintf("%0150d", 0), ready.Result{
		URL: "javascript:alert(1)", Verdict: ready.Fix, Reason: hostile.Markup, Next: []ready.NextStep{{Who: ready.Author, Text: hostile.Markup, Command: hostile.Markup}},
		Signals: []ready.Signal{{ID: "bot:" + hostile.Markup, Status: ready.Fail, Summary: hostile.Markup, Items: []ready.Item{{Name: hostile.Markup, URL: "javascript:alert(1)"}}}},
	})
	return s
}

func sampleResults() []ready.Result {
	signal := func(id string, status ready.Status, summary string, items ...ready.Item) ready.Signal {
		return ready.Signal{ID: id, Status: status, Summary: summary, Items: items}
	}
	pending := func(id, summary string) ready.Signal {
		return ready.Signal{ID: id, Status: ready.Warn, Summary: summary, Pending: true}
	}
	result := func(verdict ready.Verdict, reason string, step ready.NextStep, signals ...ready.Signal) ready.Result {
		clean := []ready.Signal{signal("draft", ready.Pass, "Ready for review"), signal("security", ready.Skip, "No scanner reports here")}
		return ready.Result{Verdict: verdict, Reason: reason, Next: []ready.NextStep{step}, Signals: append(clean, signals...)}
	}
	behind := signal("behind", ready.Warn, "34 commits behind main")
	return []ready.Result{
		result(ready.Merge, "Nothing stands in the way.", ready.NextStep{Who: ready.Maintainer, Text: "Merge it", Command: "gh pr merge --squash"}),
		result(ready.Fix, "2 checks failed: test and lint.", ready.NextStep{Who: ready.Author, Text: "Fix the failing checks", Command: "gh run view 88123 --repo acme/billing --log-failed"},
			signal("ci", ready.Fail, "2 checks failed: test and lint", ready.Item{Name: "test", Detail: "failed after 4m", URL: "https://ci.example/1"}, ready.Item{Name: "lint", Detail: "timed out"}),
			behind, pending("reviews", "Waiting for @acme/payments")),
		result(ready.Wait, "Waiting for @acme/payments.", ready.NextStep{Who: ready.Reviewer, Text: "Review it"}, pending("reviews", "Waiting for @acme/payments")),
		result(ready.Wait, "3 checks are running. 34 commits behind main.", ready.NextStep{Who: ready.Nobody, Text: "Wait for CI"}, pending("ci", "3 checks are running"), behind),
		result(ready.Wait, "1,240 lines changed.", ready.NextStep{Who: ready.Author, Text: "Consider splitting it"}, signal("size", ready.Warn, "1,240 lines changed")),
		result(ready.Fix, "Conflicts with main in 2 files.", ready.NextStep{Who: ready.Author, Text: "Resolve the conflicts"}, signal("mergeable", ready.Fail, "Conflicts with main in 2 files")),
	}
}

func send(handler http.Handler, request *http.Request) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

func get(ctx context.Context, handler http.Handler, address string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	return send(handler, request)
}

// troubledSource has one pull request for each way in which a verdict can mislead.
func troubledSource() *memorySource {
	s, all := &memorySource{results: map[string]*ready.Result{}, notices: []string{"GitHub's rate limit is spent until 14:05 UTC."}}, sampleResults()
	passing, failing := all[0], all[1]
	add := func(title string, result ready.Result, change func(*Entry)) {
		s.add("acme/shop", len(s.entries)+1, title, result)
		change(&s.entries[len(s.entries)-1])
	}
	add("Changed since", passing, func(e *Entry) { e.Outdated = true })
	add("Shares a head", passing, func(e *Entry) { e.Head = "abc" })
	add("Fails at that head", failing, func(e *Entry) { e.Head = "abc" })
	add("On trial", failing, func(e *Entry) { e.Shadow = true })
	add("Unreadable now", passing, func(e *Entry) { e.Error = "GitHub answered 502" })
	add("::error:: stays ##[as typed]", passing, func(*Entry) {})
	add("\u200b\u2060\u3164", passing, func(*Entry) {})
	add(strings.Repeat("תיקון ארוך מאוד ", 30), passing, func(*Entry) {})
	s.entries = append(s.entries, Entry{Repo: "acme/shop", Number: 9, Title: "Only listed"})
	return s
}
