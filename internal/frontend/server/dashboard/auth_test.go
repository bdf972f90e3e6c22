package dashboard

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestOnlyTheTokenOpensThePage(t *testing.T) {
	basic := func(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }
	cookie := func(token string, left time.Duration) string {
		return cookieName + "=" + lock{token}.pass(time.Now().Add(left).Unix())
	}
	handler := Handler(token, sampleSource(6))
	for _, test := range []struct {
		name, query, header, value string
		open                       bool
	}{
		{"bearer", "", "Authorization", "bearer " + token, true},
		{"basic", "", "Authorization", basic("anyone:" + token), true},
		{"pass", "", "Cookie", cookie(token, time.Hour), true},
		{"nothing", "", "Accept", "*/*", false},
		{"in the address", "?token=" + token, "Accept", "*/*", false},
		{"a prefix", "", "Authorization", "Bearer " + token[:4], false},
		{"as the user's name", "", "Authorization", basic(token + ":"), false},
		{"an expired pass", "", "Cookie", cookie(token, -time.Hour), false},
		{"a prolonged pass", "", "Cookie", strings.Replace(cookie(token, -time.Hour), "=", "=9", 1), false},
		{"an earlier token's pass", "", "Cookie", cookie("earlier", time.Hour), false},
	} {
		for _, path := range []string{"/", "/pulls/acme/shop/1"} {
			request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path+test.query, nil)
			request.Header.Set(test.header, test.value)
			reply := send(handler, request)
			if shown := strings.Contains(reply.Body.String(), "Round discounts"); shown != test.open || (reply.Code == http.StatusUnauthorized) == test.open {
				t.Errorf("%s at %s: status %d, title shown: %v", test.name, path, reply.Code, shown)
			}
		}
	}
}

func TestThePageIsOffWithoutAToken(t *testing.T) {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
	request.SetBasicAuth("", "")
	if reply := send(Handler("", sampleSource(1)), request); reply.Code != http.StatusNotFound {
		t.Errorf("status %d", reply.Code)
	}
}

func TestSignIn(t *testing.T) {
	post := func(address, form, header, value string) *httptest.ResponseRecorder {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(form))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header.Set(header, value)
		return send(Handler(token, sampleSource(1)), request)
	}
	reply := post("/?who=author", "token="+token, "X-Forwarded-Proto", "https")
	cookie, err := http.ParseSetCookie(reply.Header().Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly || !cookie.Secure || strings.Contains(cookie.Value, token) || reply.Header().Get("Location") != "/?who=author" {
		t.Errorf("signing in gave %v", reply.Header())
	}
	for name, reply := range map[string]*httptest.ResponseRecorder{
		"a wrong token":     post("/", "token=wrong", "Accept", "*/*"),
		"in the address":    post("/?token="+token, "", "Accept", "*/*"),
		"from another site": post("/", "token="+token, "Sec-Fetch-Site", "cross-site"),
	} {
		if reply.Code < http.StatusBadRequest || reply.Header().Get("Set-Cookie") != "" {
			t.Errorf("%s: status %d, %v", name, reply.Code, reply.Header())
		}
	}
}
