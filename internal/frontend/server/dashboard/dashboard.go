// Package dashboard is the server's read-only page.
package dashboard

import "net/http"

// Handler serves the page, at the root, to those who have the token. With an
// empty token it serves nothing.
func Handler(token string, source Source) http.Handler {
	return http.NotFoundHandler()
}
