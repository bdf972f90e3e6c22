package github

import (
	"net/http"
	"net/url"
	"strings"
)

// storagePath stands for the host that holds logs. Its links need no token.
const storagePath = "/storage/log"

func (c *call) getJobLog() *Reply {
	if c.token.NoActions {
		return c.refused()
	}
	for _, pull := range c.repo.Pulls {
		for _, check := range pull.Checks {
			if check.ID == c.number("job_id") {
				return &Reply{Status: http.StatusFound, Header: http.Header{"Location": {storagePath + "?" + url.QueryEscape(check.Log)}}}
			}
		}
	}
	return missing()
}

// answerStorage serves the link that getJobLog gave, which holds the log itself.
func answerStorage(request Request) *Reply {
	escaped, ok := strings.CutPrefix(request.URL, storagePath+"?")
	if !ok {
		return nil
	}
	log, _ := url.QueryUnescape(escaped)
	return &Reply{Header: http.Header{"Content-Type": {"text/plain"}}, Body: log}
}
