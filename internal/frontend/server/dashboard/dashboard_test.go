package dashboard

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pullgate/internal/fake/hostile"
	"pullgate/internal/fake/node"
)

func listed(t *testing.T, entries []Entry, address string, number int) *listPage {
	t.Helper()
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return newListPage(Listing{Entries: entries}, parseFilter(parsed.Query()), number)
}

func TestFilters(t *testing.T) {
	for query, want := range map[string][]int{
		"":                          {1, 4, 3, 5, 2, 6, 90002, 90001},
		"verdict=FIX":               {2, 6, 90002},
		"verdict=unknown":           {90001},
		"verdict=nonsense":          nil,
		"who=reviewer":              {3},
		"person=@Ben":               {5, 3}, // The longest wait goes first.
		"person=acme/payments":      {3},
		"person=ana,@acme/payments": {90002, 6, 3, 2},
		"q=@ben+typo":               {5},
		"q=https://github.com/acme/shop/pull/1/files": {1},
		"q=https://github.com/acme/shop/pull/12":      nil,
		"repo=ACME/Billing":                           {2, 6},
		"signal=behind":                               {4}, // It does not decide #2, which has failed.
		"signal=ci&verdict=wait":                      {4},
		"q=BACKOFF+retry":                             {2},
		"q=%236":                                      {6},
		"q=conflicts&repo=acme/shop":                  nil,
	} {
		var got []int
		for _, entry := range listed(t, sampleSource(6).entries, "/?"+query, 1).Entries {
			got = append(got, entry.Number)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q lists %v, want %v", query, got, want)
		}
	}
}

func TestEachCountIsWhatItsLinkLists(t *testing.T) {
	entries := sampleSource(100).entries
	for _, address := range []string{"/", "/?verdict=wait", "/?who=author&repo=acme/shop", "/?signal=ci&q=the"} {
		page := listed(t, entries, address, 1)
		links := slices.Concat(page.Verdicts, page.Roles)
		for _, bar := range page.Chart.Bars {
			links = append(links, bar.choice)
		}
		for _, link := range links {
			target := link.URL
			if link.Chosen {
				target = address
			}
			if got := listed(t, entries, target, 1).Matches; got != link.Count {
				t.Errorf("at %s, %q counts %d and lists %d", address, link.Value, link.Count, got)
			}
		}
	}
}

func TestPagesHoldEachEntryOnce(t *testing.T) {
	entries, seen := sampleSource(120).entries, map[int]int{}
	for number := 1; number <= 3; number++ {
		page := listed(t, entries, "/", number)
		if (page.Previous == "") != (number == 1) || (page.Next == "") != (number == 3) {
			t.Errorf("page %d links to %q and %q", number, page.Previous, page.Next)
		}
		for _, entry := range page.Entries {
			seen[entry.Number]++
		}
	}
	for _, entry := range entries {
		if seen[entry.Number] != 1 {
			t.Errorf("#%d is listed %d times", entry.Number, seen[entry.Number])
		}
	}
}

func TestPages(t *testing.T) {
	full, outdated := sampleSource(6), sampleSource(1)
	outdated.entries[0].Error = "GitHub answered 502"
	for _, test := range []struct {
		source       *memorySource
		address      string
		status       int
		want, absent string
	}{
		{full, "/", http.StatusOK, "ci: 1 to fix, 1 waiting", "Sign out"},
		{full, "/?page=9223372036854775807", http.StatusOK, "1–8 of 8", "Next"},
		{full, "/?page=-1&q=%22%3E%3Cscript%3E", http.StatusOK, "1–1 of 1", "Next"},
		{full, "/?repo=acme/gone", http.StatusOK, "Nothing matches", "Round discounts"},
		{full, "/pulls/acme/billing/2", http.StatusOK, "--log-failed", "No verdict"},
		{full, "/pulls/acme/shop/90001", http.StatusOK, "No verdict: GitHub answered 502", "Signals"},
		{full, "/pulls/acme/shop/90002", http.StatusOK, "&lt;script&gt;", "Open #"},
		{full, "/pulls/acme/shop/77", http.StatusNotFound, "No such open pull request", "Signals"},
		{outdated, "/pulls/acme/shop/1", http.StatusOK, "when it was last read", "Merge it"},
		{outdated, "/?verdict=merge", http.StatusOK, "Nothing matches", "Round discounts"},
		{full, "/nowhere", http.StatusNotFound, "All open pull requests", "Round discounts"},
		{full, "/assets/..%2ftemplates%2flist.html", http.StatusNotFound, "No such page", "{{"},
		{full, "/pulls/acme/shop/1?who=author&page=2&x=y", http.StatusOK, `href="/?page=2&amp;who=author"`, "x=y"},
		{troubledSource(), "/pulls/acme/shop/1", http.StatusOK, "rate limit is spent", "Merge it"},
		{troubledSource(), "/pulls/acme/shop/2", http.StatusOK, "shares its head commit with #3", "Merge it"},
		{&memorySource{notices: []string{"Still listing."}}, "/", http.StatusOK, "Still listing.", "No open pull requests"},
		{&memorySource{}, "/", http.StatusOK, "No open pull requests", "Filter"},
		{&memorySource{err: errors.New("the database is locked")}, "/", http.StatusInternalServerError, "the database is locked", "No open pull requests"},
	} {
		reply := get(t.Context(), test.source.handler(), test.address)
		body := reply.Body.String()
		if reply.Code != test.status || !strings.Contains(body, test.want) || reply.Header().Get("Content-Security-Policy") != contentPolicy {
			t.Errorf("%s: status %d, want %d with %q:\n%s", test.address, reply.Code, test.status, test.want, body)
		}
		if err := hostile.HTML(body); err != nil || strings.Contains(body, test.absent) {
			t.Errorf("%s holds %q, or: %v", test.address, test.absent, err)
		}
	}
}

// TestInChromium keeps its screenshots in the folder that PULLGATE_SCREENSHOTS names.
func TestInChromium(t *testing.T) {
	full, empty := httptest.NewServer(sampleSource(130).handler()), httptest.NewServer(new(memorySource).handler())
	defer full.Close()
	defer empty.Close()
	if output, err := node.Script(t, "testdata/browser.cjs", full.URL, empty.URL, token, os.Getenv("PULLGATE_SCREENSHOTS")).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// TestBehindAnHTTPSProxy has a proxy that ends TLS, sets no X-Forwarded header, and takes two replicas in turn.
func TestBehindAnHTTPSProxy(t *testing.T) {
	source := troubledSource()
	replicas := []*httptest.Server{httptest.NewServer(source.handler()), httptest.NewServer(source.handler())}
	defer replicas[0].Close()
	defer replicas[1].Close()
	var requests atomic.Int64
	proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(&url.URL{Scheme: "http", Host: replicas[requests.Add(1)%2].Listener.Addr().String()})
	}})
	proxy.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) // Chromium first rejects the test's certificate.
	proxy.StartTLS()
	defer proxy.Close()
	if output, err := node.Script(t, "testdata/proxy.cjs", proxy.URL, token, os.Getenv("PULLGATE_SCREENSHOTS")).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func BenchmarkListOf10000(b *testing.B) {
	handler := sampleSource(10_000).handler()
	for name, address := range map[string]string{"all": "/?page=100", "search": "/?q=invoice+export&who=author"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if reply := get(b.Context(), handler, address); reply.Code != http.StatusOK {
					b.Fatal(reply.Body)
				}
			}
		})
	}
}
