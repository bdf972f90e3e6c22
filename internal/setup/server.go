package setup

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"pullgate/internal/render"
)

// WebhookURL returns where a server at a public address takes its webhooks.
func WebhookURL(address string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || parsed.User != nil || parsed.RawQuery+parsed.Fragment != "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		// The address is not repeated, since it may hold a password.
		return "", errors.New("the server's address must start with https:// or http://, and have only a host, a port and a path")
	}
	return strings.TrimSuffix(strings.TrimRight(parsed.String(), "/"), "/webhook") + "/webhook", nil
}

// A Server is what the forge needs to reach `pullgate serve`, and what starts that server.
type Server struct {
	WebhookURL string
	// EnvFile holds the server's variables.
	EnvFile string
	// InstallURL is the page that installs the GitHub App. It is empty unless the App is new.
	InstallURL string
}

// AppPermissions returns those of a GitHub App that runs some jobs, and those that the policy already turns on.
func (f Facts) AppPermissions(jobs []Job) Permissions {
	// The server always listens for commands, but the right to push is granted only on request.
	served := slices.DeleteFunc(ServerJobs(f.Policy), func(job Job) bool { return job == Commands })
	return Circumstances{Policy: f.Policy, App: true}.Permissions(slices.Concat(jobs, served)...)
}

// jobsToServe returns those of the jobs that the policy has to turn on.
func (f Facts) jobsToServe(options Options) []Job {
	return jobsWhere(func(job Job) bool {
		return options.Server != "" && slices.Contains(options.Jobs, job) && !slices.Contains(ServerJobs(f.Policy), job)
	})
}

// AdviseOnServer says how to start a server that has just been connected.
func (r *Result) AdviseOnServer(facts Facts, server Server, jobs []Job) {
	// By default the database would land in the current folder, which is the checkout.
	start := "pullgate serve --db " + render.Command(filepath.Join(filepath.Dir(server.EnvFile), "pullgate.db"))
	address, _ := url.Parse(server.WebhookURL) // WebhookURL has checked it.
	local := address.Hostname() == "localhost" || strings.HasPrefix(address.Hostname(), "127.")
	if local && address.Port() != "" {
		start += " --listen " + render.Command(address.Host)
	}
	switch {
	case server.InstallURL != "":
		r.then(fmt.Sprintf("Install the App on %s. If %s/.github holds your organisation's policy, select that repository too:", facts.Repo, facts.Repo.Owner), server.InstallURL)
	case facts.Dialect.IsGitHub():
		r.then("The App exists already, and was not changed. Install it on " + facts.Repo.String() + " from its settings. `pullgate doctor` names any permission that it lacks.")
	default:
		start += " --repo " + facts.Repo.String()
		r.then(fmt.Sprintf("Set %s_TOKEN for the server. Use an account that may write to the repository. Give its token the scopes write:repository, write:issue, read:user and read:organization.",
			strings.ToUpper(facts.Dialect.Name)))
		allow := fmt.Sprintf("If %s is private, add it", address.Hostname())
		if local {
			allow = "Add loopback"
		}
		r.then(fmt.Sprintf("%s sends webhooks only to public addresses by default. %s to ALLOWED_HOST_LIST under [webhook] in app.ini.", facts.Dialect, allow))
		r.then("List the server's account under identities in the policy. This prevents duplicate comments when you run pullgate yourself.")
	}
	text := "Start the server."
	if !local {
		text += fmt.Sprintf(" It listens on 127.0.0.1:8080 for plain HTTP, so pass the requests for %s on to it.", address.Host)
	}
	if slices.Contains(jobs, Review) {
		text += " For reviews by a model, also set ANTHROPIC_API_KEY."
	}
	r.then(text, fmt.Sprintf("(set -a && . %s && %s)", render.Command(server.EnvFile), start))
}
