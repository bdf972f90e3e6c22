package dashboard

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	cookieName      = "pullgate_dashboard"
	sessionLifetime = 30 * 24 * time.Hour
	maxFormBytes    = 8 << 10
)

// A lock knows the token. A browser gets a pass in its place: an expiry signed
// with the token, which any replica can check, and which a new token revokes.
type lock struct{ token string }

// matches compares digests, so that its time does not tell even the token's length.
func (l lock) matches(offered string) bool {
	want, got := sha256.Sum256([]byte(l.token)), sha256.Sum256([]byte(offered))
	return hmac.Equal(want[:], got[:])
}

func (l lock) pass(expires int64) string {
	expiry := strconv.FormatInt(expires, 10)
	signature := hmac.New(sha256.New, []byte(l.token))
	signature.Write([]byte(cookieName + expiry))
	return expiry + "." + hex.EncodeToString(signature.Sum(nil))
}

func (l lock) hasSession(r *http.Request) bool {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return false
	}
	expiry, _, _ := strings.Cut(cookie.Value, ".")
	expires, err := strconv.ParseInt(expiry, 10, 64)
	return err == nil && time.Now().Unix() < expires && hmac.Equal([]byte(cookie.Value), []byte(l.pass(expires)))
}

func (l lock) hasToken(r *http.Request) bool {
	if _, password, ok := r.BasicAuth(); ok {
		return l.matches(password)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && l.matches(token)
}

func (s *site) requireAuth(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s.lock.hasSession(r) || s.lock.hasToken(r) {
			page(w, r)
		} else {
			s.askForToken(w, r, "")
		}
	}
}

func (s *site) askForToken(w http.ResponseWriter, r *http.Request, problem string) {
	// A Basic challenge would have the browser cover the form with a dialog of its own.
	w.Header().Set("WWW-Authenticate", `Bearer realm="pullgate"`)
	s.render(w, r, http.StatusUnauthorized, "sign-in", "Sign in", problem)
}

func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if !s.lock.matches(r.PostFormValue("token")) {
		s.askForToken(w, r, "That is not the token.")
		return
	}
	setCookie(w, r, s.lock.pass(time.Now().Add(sessionLifetime).Unix()), sessionLifetime)
	http.Redirect(w, r, r.URL.RequestURI(), http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	setCookie(w, r, "", -time.Second)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func setCookie(w http.ResponseWriter, r *http.Request, pass string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: pass, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https"),
	})
}
