package github

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

//go:embed manifest.html
var manifestPage string

// appEvents are those that the server's App subscribes to. Every App gets the events of its own installations.
func appEvents() []string {
	return []string{
		"check_run", "check_suite", "issue_comment", "merge_group", "pull_request", "pull_request_review",
		"pull_request_review_comment", "pull_request_review_thread", "push", "status", "workflow_run",
	}
}

// CreateApp creates an App from a manifest. Only a browser that is signed in to GitHub can do that,
// so this serves a page on loopback, passes its address to show, and waits until the browser comes back.
func CreateApp(ctx context.Context, manifest forge.Manifest, show func(address string)) (forge.AppCredentials, error) {
	endpoint, err := addressesOf(manifest.Repo.Host)
	if err != nil {
		return forge.AppCredentials{}, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return forge.AppCredentials{}, err
	}
	flow := &appFlow{Manifest: manifest, Web: webAddress(manifest.Repo.Host), State: rand.Text(), endpoint: endpoint, ended: make(chan createdApp, 1)}
	// The state is part of the path, so that other users of this machine cannot read it from the page.
	address := fmt.Sprintf("http://%s/%s", listener.Addr(), flow.State)
	flow.JSON = manifestJSON(manifest, flow.Web, address+"/created")
	routes := http.NewServeMux()
	routes.HandleFunc("GET /"+flow.State, flow.showPage)
	routes.HandleFunc("GET /"+flow.State+"/created", flow.finish)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	go server.Serve(listener) //nolint:errcheck // It ends with the shutdown.
	defer func() {
		// The browser gets its last reply first. Its idle connections are not worth waiting for.
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = errors.Join(server.Shutdown(brief), server.Close())
	}()
	show(address)
	select {
	case created := <-flow.ended:
		return created.credentials, created.err
	case <-ctx.Done():
		return forge.AppCredentials{}, context.Cause(ctx)
	}
}

func webAddress(host string) string {
	if server, err := url.Parse(os.Getenv("GITHUB_SERVER_URL")); err == nil && strings.EqualFold(server.Host, host) {
		return strings.TrimRight(server.String(), "/")
	}
	return "https://" + host
}

func manifestJSON(manifest forge.Manifest, web, redirect string) string {
	const longestName = 34
	permissions := map[string]string{}
	for name, level := range manifest.Permissions {
		permissions[strings.ReplaceAll(name, "-", "_")] = level
	}
	name := "pullgate-" + manifest.Repo.Owner  // No two Apps on GitHub may have one name.
	encoded, _ := json.Marshal(map[string]any{ // It holds only texts and truths.
		"name": name[:min(len(name), longestName)], "url": web + "/" + manifest.Repo.Owner, "description": "Says whether a pull request can merge, and who has to act.",
		"hook_attributes": map[string]any{"url": manifest.WebhookURL, "active": true}, "redirect_url": redirect,
		// The server works for every installation, so nobody else may install it.
		"public":              false,
		"default_permissions": permissions, "default_events": appEvents(),
	})
	return string(encoded)
}

// An appFlow is one App on its way through the browser. Its exported fields fill the page in.
type appFlow struct {
	forge.Manifest
	Web, State, JSON string

	endpoint Endpoint
	ended    chan createdApp
}

type createdApp struct {
	credentials forge.AppCredentials
	err         error
}

func (f *appFlow) showPage(w http.ResponseWriter, _ *http.Request) {
	if err := template.Must(template.New("").Parse(manifestPage)).Execute(w, f); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// finish trades GitHub's code for the credentials, and sends the browser on to install the App.
func (f *appFlow) finish(w http.ResponseWriter, request *http.Request) {
	query := request.URL.Query()
	if query.Get("state") != f.State || query.Get("code") == "" {
		http.Error(w, "This is not GitHub's answer to this run of pullgate init.", http.StatusBadRequest)
		return
	}
	// The code works once, so a browser that gives up must not cut the trade short.
	credentials, err := f.redeem(context.WithoutCancel(request.Context()), query.Get("code"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	} else {
		http.Redirect(w, request, credentials.InstallURL, http.StatusSeeOther)
	}
	select {
	case f.ended <- createdApp{credentials, err}:
	default:
	}
}

func (f *appFlow) redeem(ctx context.Context, code string) (forge.AppCredentials, error) {
	client, err := rest.NewClient(rest.WithURLs(new(f.endpoint.REST.String()), nil), rest.WithHTTPClient(&http.Client{Timeout: retry.DefaultTimeout}))
	if err != nil {
		return forge.AppCredentials{}, err
	}
	app, _, err := client.Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	if err == nil && (app.GetID() == 0 || app.GetPEM() == "" || app.GetWebhookSecret() == "") {
		err = errors.New("its answer lacks the ID, the key or the webhook's secret")
	}
	if err != nil {
		return forge.AppCredentials{}, fmt.Errorf("GitHub did not hand over the App's credentials: %w. Delete the App in its settings, and run this again", plain(err))
	}
	page := cmp.Or(app.GetHTMLURL(), f.Web+"/apps/"+url.PathEscape(app.GetSlug()))
	return forge.AppCredentials{ID: app.GetID(), Key: app.GetPEM(), WebhookSecret: app.GetWebhookSecret(), InstallURL: page + "/installations/new"}, nil
}

// InstalledOn implements [forge.App].
func (a *App) InstalledOn(ctx context.Context, repo pr.Repo) (forge.Installation, error) {
	var found struct {
		ID          int64
		Permissions map[string]string
		Events      []string
	}
	_, err := call(ctx, a.rest, http.MethodGet, fmt.Sprintf("repos/%s/installation", repo), nil, &found)
	if forge.HasStatus(err, http.StatusNotFound) {
		return forge.Installation{}, fmt.Errorf("App %d is not installed on %s", a.id, repo)
	} else if err != nil {
		return forge.Installation{}, fmt.Errorf("cannot ask GitHub about App %d: %w", a.id, err)
	}
	installation := forge.Installation{ID: found.ID, Permissions: map[string]string{}}
	for name, level := range found.Permissions {
		installation.Permissions[strings.ReplaceAll(name, "_", "-")] = level
	}
	installation.MissingEvents = slices.DeleteFunc(appEvents(), func(event string) bool { return slices.Contains(found.Events, event) })
	return installation, nil
}
