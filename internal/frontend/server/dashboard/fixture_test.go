package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"time"

	"pullgate/internal/fake/hostile"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

const token = "open-sesame"

// A memorySource is a source in memory.
type memorySource struct {
	entries []Entry
	results map[string]*ready.Result
	err     error
}

func (s *memorySource) Entries(context.Context) ([]Entry, error) { return s.entries, s.err }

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
	entry := EntryOf(ready.Row{Result: &result}, time.Now().Add(-time.Duration(number%170)*time.Minute))
	entry.Who = []ready.Who{result.Next[0].Who} // Only a judged result knows which signal a step is for.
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
	unread := ready.Row{Pull: pr.Selector{Repo: pr.Repo{Owner: "acme", Name: "shop"}, Number: 90001}, Err: errors.New("GitHub answered 502")}
	s.entries = append(s.entries, EntryOf(unread, time.Now()))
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
