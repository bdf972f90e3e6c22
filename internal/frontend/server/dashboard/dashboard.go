// Package dashboard is the server's read-only page: the open pull requests by
// verdict and by who must act, what holds them up, and each one's signals.
//
// It shows what a [Source] has stored, and never asks GitHub. Pages are whole
// HTML with their state in the address. They need no script, so the content
// security policy allows none, which backs up the escaping of strangers' text.
package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"time"

	"pullgate/internal/render"
)

//go:embed assets templates
var files embed.FS

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type site struct {
	source Source
	lock   lock
	pages  *template.Template
}

// Handler serves the page, at the root, to those who have the token. With an
// empty token it serves nothing.
func Handler(token string, source Source) http.Handler {
	if token == "" {
		return http.NotFoundHandler()
	}
	s := &site{source: source, lock: lock{token: token}, pages: parsePages()}
	routes := http.NewServeMux()
	for path, page := range map[string]http.HandlerFunc{"/{$}": s.list, "/pulls/{owner}/{name}/{number}": s.pull} {
		routes.Handle("GET "+path, s.requireAuth(page))
		// The form posts to the page that showed it, so no input chooses where signing in leads.
		routes.HandleFunc("POST "+path, s.signIn)
	}
	routes.HandleFunc("POST /sign-out", signOut)
	routes.Handle("GET /assets/{name}", http.FileServerFS(files))
	return withHeaders(http.NewCrossOriginProtection().Handler(routes))
}

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func parsePages() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line":    render.Line,
		"web":     render.WebURL,
		"number":  render.Number,
		"count":   render.Count,
		"ago":     func(then time.Time) string { return render.Ago(time.Since(then)) },
		"gradeOf": gradeOf,
	}).ParseFS(files, "templates/*.html"))
}

// A frame is what every page has around its own content.
type frame struct {
	Title string
	// CanSignOut is false for a token that came in a header.
	CanSignOut bool
	Page       any
}

func (s *site) render(w http.ResponseWriter, r *http.Request, status int, name, title string, page any) {
	var html bytes.Buffer
	if err := s.pages.ExecuteTemplate(&html, name+".html", frame{Title: title, CanSignOut: s.lock.hasSession(r), Page: page}); err != nil {
		http.Error(w, "cannot draw the page: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // A reader who has gone cannot be told.
}

func (s *site) fail(w http.ResponseWriter, r *http.Request, err error) {
	s.render(w, r, http.StatusInternalServerError, "problem", "The results cannot be read", err.Error())
}
