package dashboard

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"
)

const (
	cookieName      = "pullgate_dashboard"
	sessionLifetime = 30 * 24 * time.Hour
	maxFormBytes    = 8 << 10
)

// Sessions stores which browsers are signed in, for all replicas.
type Sessions interface {
	StartSession(ctx context.Context, id string, expires time.Time) error
	// HasSession reports whether a session has started, and has neither ended nor expired.
	HasSession(ctx context.Context, id string) (bool, error)
	EndSession(ctx context.Context, id string) error
}

// isToken compares digests, so that the time it takes does not reveal the token's length.
func (s *site) isToken(offered string) bool {
	want, got := sha256.Sum256([]byte(s.token)), sha256.Sum256([]byte(strings.TrimSpace(offered)))
	return hmac.Equal(want[:], got[:])
}

// sessionID derives the stored ID from a cookie and the token. A copy of the
// database therefore opens no page, and a new token ends every session.
func (s *site) sessionID(cookie string) string {
	digest := hmac.New(sha256.New, []byte(s.token))
	digest.Write([]byte(cookie))
	return hex.EncodeToString(digest.Sum(nil))
}

func (s *site) hasSession(r *http.Request) (bool, error) {
	cookies := r.CookiesNamed(cookieName)
	if len(cookies) == 0 {
		return false, nil
	}
	return s.sessions.HasSession(r.Context(), s.sessionID(cookies[0].Value))
}

func (s *site) hasToken(r *http.Request) bool {
	if _, password, ok := r.BasicAuth(); ok {
		return s.isToken(password)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && s.isToken(token)
}

// signedIn is the context key that marks a request with a session.
type signedIn struct{}

func (s *site) requireAuth(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch found, err := s.hasSession(r); {
		case found:
			page(w, r.WithContext(context.WithValue(r.Context(), signedIn{}, true)))
		case s.hasToken(r):
			page(w, r)
		case err != nil:
			s.sessionsFailed(w, r)
		default:
			s.askForToken(w, r, "")
		}
	}
}

// sessionsFailed leaves out the database's error, since the reader may be a stranger.
func (s *site) sessionsFailed(w http.ResponseWriter, r *http.Request) {
	s.render(w, r, http.StatusServiceUnavailable, "problem", "The database does not answer", "Signing in and out needs it. Try again in a moment.")
}

func (s *site) askForToken(w http.ResponseWriter, r *http.Request, problem string) {
	// A Basic challenge would have the browser cover the form with a dialog of its own.
	w.Header().Set("WWW-Authenticate", `Bearer realm="pullgate"`)
	s.render(w, r, http.StatusUnauthorized, "sign-in", "Sign in", problem)
}

func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if !s.isToken(r.PostFormValue("token")) {
		s.askForToken(w, r, "That is not the token.")
		return
	}
	cookie := rand.Text()
	if s.sessions.StartSession(r.Context(), s.sessionID(cookie), time.Now().Add(sessionLifetime)) != nil {
		s.sessionsFailed(w, r)
		return
	}
	setCookie(w, r, cookie, sessionLifetime)
	http.Redirect(w, r, r.URL.RequestURI(), http.StatusSeeOther)
}

// signOut keeps the cookie if the session could not be ended, so that the reader can try again.
func (s *site) signOut(w http.ResponseWriter, r *http.Request) {
	found, err := s.hasSession(r)
	if found {
		err = s.sessions.EndSession(r.Context(), s.sessionID(r.CookiesNamed(cookieName)[0].Value))
	}
	if err != nil {
		s.sessionsFailed(w, r)
		return
	}
	setCookie(w, r, "", -time.Second)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: overHTTPS(r),
	})
}

// overHTTPS also goes by the form's Origin, because not every proxy sets X-Forwarded-Proto.
func overHTTPS(r *http.Request) bool {
	return r.TLS != nil || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https") || strings.HasPrefix(r.Header.Get("Origin"), "https:")
}
