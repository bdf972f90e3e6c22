package dashboard

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyTheTokenOpensThePage(t *testing.T) {
	basic := func(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }
	source := sampleSource(6)
	cookie := func(token string) string {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader("token="+token))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		cookie, _, _ := strings.Cut(send(Handler(token, source, source), request).Header().Get("Set-Cookie"), ";")
		return cookie
	}
	handler := Handler(token+"\n", source, source)
	signedOut, signOut := cookie(token), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/sign-out", nil)
	signOut.Header.Set("Cookie", signedOut)
	send(handler, signOut)
	for _, test := range []struct {
		name, query, header, value string
		open                       bool
	}{
		{"bearer", "", "Authorization", "bearer " + token, true},
		{"basic", "", "Authorization", basic("anyone:" + token), true},
		{"a session", "", "Cookie", cookie(token), true},
		{"nothing", "", "Accept", "*/*", false},
		{"in the address", "?token=" + token, "Accept", "*/*", false},
		{"a prefix", "", "Authorization", "Bearer " + token[:4], false},
		{"as the user's name", "", "Authorization", basic(token + ":"), false},
		{"a session that was signed out", "", "Cookie", signedOut, false},
		{"an altered cookie", "", "Cookie", cookie(token) + "A", false},
		{"an earlier token's session", "", "Cookie", cookie("earlier"), false},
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
	if reply := send(Handler(" \n", sampleSource(1), nil), request); reply.Code != http.StatusNotFound {
		t.Errorf("status %d", reply.Code)
	}
}

func TestSignIn(t *testing.T) {
	post := func(address, form, header, value string) *httptest.ResponseRecorder {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(form))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header.Set(header, value)
		return send(sampleSource(1).handler(), request)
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
