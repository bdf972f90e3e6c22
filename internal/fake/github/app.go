package github

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// App is the GitHub App pullgate[bot]. It signs in as [OwnAppID] with [AppKey].
// Its replies hold only the fields that name things, so they are not checked
// against the contract.
type App struct {
	Installations []Installation `json:"installations,omitzero"`
	// Permissions, Events and WebhookURL are as a manifest gives them. Code can be traded for the App's credentials, once.
	Permissions map[string]string `json:"permissions,omitzero"`
	Events      []string          `json:"events,omitzero"`
	WebhookURL  string            `json:"webhookURL,omitzero"`
	Code        string            `json:"code,omitzero"`
	// TokenLife is how long an installation's token is said to last. The default is an hour.
	TokenLife time.Duration `json:"tokenLife,omitzero"`
}

// Installation is the App on an account.
type Installation struct {
	ID        int      `json:"id"`
	Repos     []string `json:"repos,omitzero"`
	Suspended bool     `json:"suspended,omitzero"`
}

// OwnAppID is the id of pullgate[bot].
const OwnAppID = 4242

var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err) // The size is valid.
	}
	return key
})

// AppKey returns the App's private key, as GitHub hands it out.
func AppKey() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
}

// InstallationToken returns the token that an installation is given.
func InstallationToken(id int) string { return fmt.Sprintf("token-installation-%d", id) }

// answerApp answers what only an App asks, and returns nil for the rest.
func (s *Server) answerApp(incoming *http.Request, request Request) (reply *Reply) {
	_, bearer, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	c := &call{request: incoming}
	c.view = &view{Server: s}
	switch {
	case request.Path == "/installation/repositories":
		s.access(false, func() { reply = c.listInstalledRepos(bearer) })
	case strings.HasSuffix(request.Path, "/settings/apps/new"):
		s.access(true, func() { reply = c.registerApp(request.Body) })
	case strings.HasPrefix(request.Path, "/app-manifests/"):
		s.access(true, func() { reply = c.convertManifest(request.Path) })
	case !strings.HasPrefix(request.Path, "/app/installations") && !strings.HasSuffix(request.Path, "/installation"):
	case !signedByApp(bearer):
		reply = restError(http.StatusUnauthorized, "A JSON web token could not be decoded")
	case strings.HasPrefix(request.Path, "/repos/"):
		s.access(false, func() { reply = c.getInstallation(request.Path) })
	case request.Method == http.MethodGet:
		s.access(false, func() { reply = c.listInstallations() })
	default:
		s.access(true, func() { reply = c.createInstallationToken(request.Path) })
	}
	return reply
}

func signedByApp(token string) bool {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return false
	}
	text, _ := base64.RawURLEncoding.DecodeString(parts[1]) // What is malformed does not verify.
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	var claims struct {
		Iss string
		Exp int64
	}
	if json.Unmarshal(text, &claims) != nil || rsa.VerifyPKCS1v15(&appKey().PublicKey, crypto.SHA256, digest[:], signature) != nil {
		return false
	}
	life := time.Until(time.Unix(claims.Exp, 0))
	return claims.Iss == fmt.Sprint(OwnAppID) && life > 0 && life <= 10*time.Minute
}

func (c *call) listInstallations() *Reply {
	var all []object
	for _, installation := range c.world.App.Installations {
		each := object{"id": installation.ID, "app_id": OwnAppID, "suspended_at": nil}
		if installation.Suspended {
			each["suspended_at"] = c.now()
		}
		all = append(all, each)
	}
	return c.list(all)
}

func (c *call) createInstallationToken(path string) *Reply {
	app := c.world.App
	installation := find(app.Installations, func(each Installation) bool {
		return path == fmt.Sprintf("/app/installations/%d/access_tokens", each.ID)
	})
	switch {
	case installation.ID == 0:
		return missing()
	case installation.Suspended:
		return restError(http.StatusForbidden, "This installation has been suspended")
	case c.world.Tokens == nil:
		c.world.Tokens = map[string]Token{}
	}
	fill(&app.TokenLife, time.Hour)
	token := InstallationToken(installation.ID)
	c.world.Tokens[token] = Token{Login: "pullgate[bot]"}
	return jsonReply(http.StatusCreated, object{"token": token, "expires_at": time.Now().Add(app.TokenLife).UTC().Truncate(time.Second)})
}

func (c *call) listInstalledRepos(token string) *Reply {
	installations := c.world.App.Installations
	at := slices.IndexFunc(installations, func(each Installation) bool { return InstallationToken(each.ID) == token })
	if at < 0 {
		return restError(http.StatusUnauthorized, "Bad credentials")
	}
	var repos []object
	for _, full := range installations[at].Repos {
		owner, name, _ := strings.Cut(full, "/")
		repos = append(repos, object{"name": name, "full_name": full, "owner": object{"login": owner}})
	}
	reply := c.list(repos)
	reply.Body = fmt.Sprintf(`{"total_count":%d,"repositories":%s}`, len(repos), reply.Body)
	return reply
}
