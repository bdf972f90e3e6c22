package github_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"pullgate/internal/fake/github"
)

type answer struct {
	status int
	header http.Header
	body   string
}

// try sends a request written as "METHOD /path [media type]".
func try(t testing.TB, server *github.Server, token, line, body string) (answer, error) {
	t.Helper()
	words := append(strings.Fields(line), "json")
	request, err := http.NewRequestWithContext(t.Context(), words[0], server.URL+words[1], strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept", "application/vnd.github."+words[2])
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(text)}, err
}

func send(t testing.TB, server *github.Server, token, line, body string) answer {
	t.Helper()
	got, err := try(t, server, token, line, body)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func ask(t testing.TB, server *github.Server, token, query string) answer {
	t.Helper()
	body, err := json.Marshal(map[string]string{"query": query})
	if err != nil {
		t.Fatal(err)
	}
	return send(t, server, token, "POST /graphql", string(body))
}

func inRepo(fields string) string { return `{repository(owner:"acme",name:"shop"){` + fields + `}}` }

func inPull(fields string) string { return inRepo(`pullRequest(number:1){` + fields + `}`) }

func (a answer) expect(t testing.TB, status int, parts ...string) {
	t.Helper()
	if a.status != status {
		t.Errorf("status %d, want %d: %.500s", a.status, status, a.body)
	}
	for _, part := range parts {
		if !strings.Contains(a.body, part) {
			t.Errorf("want %s in %.2000s", part, a.body)
		}
	}
}

// complaints stands in for a test, to see the server fail it.
type complaints struct {
	testing.TB
	lock sync.Mutex
	text string
}

func (c *complaints) Errorf(format string, args ...any) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.text += fmt.Sprintf(format, args...)
}

func (c *complaints) expect(part string) {
	c.Helper()
	c.lock.Lock()
	defer c.lock.Unlock()
	if !strings.Contains(c.text, part) {
		c.TB.Errorf("want a complaint about %q, got %q", part, c.text)
	}
}
