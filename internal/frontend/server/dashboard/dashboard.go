// Package dashboard is the server's read-only page: the open pull requests by
// verdict and by who must act, what holds them up, and each one's signals.
//
// It shows what a [Source] has stored, and never asks the forge. Pages are whole
// HTML with their state in the address. They need no script, so the content
// security policy allows none, which backs up the escaping of strangers' text.
package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"time"
	"unicode"

	"pullgate/internal/render"
)

//go:embed assets templates
var files embed.FS

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type site struct {
	source   Source
	sessions Sessions
	token    string
	pages    *template.Template
}

// Handler serves the page, at the root, to those who have the token. With an
// empty token it serves nothing.
func Handler(token string, source Source, sessions Sessions) http.Handler {
	// A token that was read from a file ends in a newline, which no browser can send.
	if token = strings.TrimSpace(token); token == "" {
		return http.NotFoundHandler()
	}
	s := &site{source: source, sessions: sessions, token: token, pages: parsePages()}
	routes := http.NewServeMux()
	for path, page := range map[string]http.HandlerFunc{"/{$}": s.list, "/pulls/{owner}/{name}/{number}": s.pull} {
		routes.Handle("GET "+path, s.requireAuth(page))
		// The form posts to the page that showed it, so no input chooses where signing in leads.
		routes.HandleFunc("POST "+path, s.signIn)
	}
	routes.HandleFunc("POST /sign-out", s.signOut)
	for _, asset := range []string{"assets/style.css", "assets/icon.svg"} {
		routes.HandleFunc("GET /"+asset, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, asset) })
	}
	routes.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		s.render(w, r, http.StatusNotFound, "problem", "No such page", "Nothing is at this address.")
	})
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
		"line":    render.PlainLine,
		"visible": isVisible,
		"waited":  func(since time.Time) string { return render.Span(time.Since(since)) },
		"web":     render.WebURL,
		"number":  render.Number,
		"count":   render.Count,
		"ago":     func(then time.Time) string { return render.Ago(time.Since(then)) },
		"gradeOf": gradeOf,
	}).ParseFS(files, "templates/*.html"))
}

// isVisible reports whether a text has a character that takes up room and is not blank.
func isVisible(text string) bool {
	const blankBraille = '\u2800'
	return strings.ContainsFunc(text, func(r rune) bool {
		return r != blankBraille && unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S, unicode.Co) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	})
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
	if err := s.pages.ExecuteTemplate(&html, name+".html", frame{Title: title, CanSignOut: r.Context().Value(signedIn{}) != nil, Page: page}); err != nil {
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
