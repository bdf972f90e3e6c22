package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
	"pullgate/internal/frontend/server"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/policy"
)

type serveOptions struct {
	server.Config
	model      modelFlags
	listen     string
	policyFile string
	verbose    bool
}

func newServe() *cobra.Command {
	var options serveOptions
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the jobs for many repositories, from webhooks",
		Long: `Receive the forge's webhooks at /webhook, and publish the verdict of each pull
request. The policy's "serve" section turns on check, review, triage and merge.
The server never runs a pull request's code.

"pullgate init --server URL" connects the forge, and saves these variables.

Environment:
  PULLGATE_WEBHOOK_SECRET    the webhook's secret (required)
  PULLGATE_DASHBOARD_TOKEN   the dashboard's password; without it there is no dashboard

And one of these, to sign in to the forge:
  PULLGATE_APP_ID, PULLGATE_APP_KEY_FILE   a GitHub App, and its private key
  GH_TOKEN                                 a GitHub token
  GITEA_URL, GITEA_TOKEN                   a Gitea or Forgejo, and a token`,
		Example: `  pullgate serve
  pullgate serve --listen :8080 --db postgres://gate@db/gate --policy org.yml`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return runServe(command.Context(), &options) },
	}
	options.model.register(command, "the longest `time` for one review")
	flags := command.Flags()
	flags.StringVar(&options.listen, "listen", "127.0.0.1:8080", "the `address` to listen on")
	flags.StringVar(&options.Database, "db", "pullgate.db", "a SQLite `file`, or a postgres:// URL for several replicas")
	flags.StringVar(&options.policyFile, "policy", "", "a policy `file` with defaults for every repository")
	flags.StringSliceVarP(&options.Repos, "repo", "R", nil, "without an App: check this `OWNER/REPO` from the start, before its first webhook")
	flags.Float64Var(&options.DailyBudgetUSD, "daily-budget-usd", 10, "the most `dollars` to spend on one repository's reviews in a day (UTC)")
	flags.DurationVar(&options.SweepEvery, "sweep", 10*time.Minute, "the `time` between searches for changes that no webhook reported; 0 for none")
	flags.BoolVar(&options.verbose, "verbose", false, "log each webhook and each request")
	return command
}

func runServe(ctx context.Context, options *serveOptions) error {
	config, err := options.config()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", options.listen)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen", err)
	}
	return server.Serve(ctx, listener, config)
}

func (o *serveOptions) config() (server.Config, error) {
	config := o.Config
	config.WebhookSecret, config.DashboardToken = os.Getenv("PULLGATE_WEBHOOK_SECRET"), strings.TrimSpace(os.Getenv("PULLGATE_DASHBOARD_TOKEN"))
	level := slog.LevelInfo
	if o.verbose {
		level = slog.LevelDebug
	}
	config.Version, config.Log = buildVersion(), slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	switch {
	case config.WebhookSecret == "":
		return config, errors.New("set PULLGATE_WEBHOOK_SECRET to the webhook's secret: without one, anyone could send webhooks")
	case !(config.DailyBudgetUSD >= 0):
		return config, errors.New("--daily-budget-usd must not be below zero")
	case config.SweepEvery != 0 && config.SweepEvery < time.Second:
		return config, errors.New("--sweep must be a second or more, or 0 for no sweeps")
	case o.model.Timeout > server.LongestReview:
		return config, fmt.Errorf("--timeout must not be over %s", server.LongestReview)
	}
	var modelErr, policyErr, appErr error
	config.Model, modelErr = o.model.options()
	config.Defaults, policyErr = readDefaults(o.policyFile)
	config.App, appErr = appFromEnv()
	err := cmp.Or(modelErr, policyErr, appErr, reviewjob.CheckModel(config.Model))
	if err == nil {
		config.Repos, err = reposToSweep(config.App, config.Repos)
	}
	return config, err
}

func reposToSweep(app forge.App, named []string) (repos []string, err error) {
	switch fromEnv := os.Getenv("GH_REPO"); {
	case app.Registered() && len(named) > 0:
		return nil, errors.New("--repo is for a server with a token: an App serves the repositories that it is installed on")
	case !app.Registered() && len(named) == 0 && fromEnv != "":
		named = []string{fromEnv}
	}
	for _, name := range named {
		repo, err := forges.ParseRepo(name)
		if err != nil {
			return nil, err
		} else if repo.Host != "" && repo.Host != app.Host() {
			return nil, fmt.Errorf("%s is not on %s: a server works on one host, which GH_HOST or GITEA_URL names", name, app.Host())
		}
		repos = append(repos, repo.String())
	}
	return repos, nil
}

// readDefaults refuses a broken file now, and not once for each pull request.
func readDefaults(path string) (*policy.File, error) {
	if path == "" {
		return nil, nil
	}
	text, err := readText(path, maxConfigBytes)
	if err != nil {
		return nil, err
	}
	file := &policy.File{Name: path, Text: text}
	_, err = load.ParsePolicy(policy.Sources{Defaults: file}.Offline())
	return file, err
}

func appFromEnv() (forge.App, error) {
	idText, keyFile := os.Getenv("PULLGATE_APP_ID"), os.Getenv("PULLGATE_APP_KEY_FILE")
	if idText == "" && keyFile == "" {
		return forges.TokenApp()
	}
	id, err := strconv.ParseInt(idText, 10, 64)
	if err != nil || id <= 0 || keyFile == "" {
		return nil, errors.New("an App needs both PULLGATE_APP_ID, its number, and PULLGATE_APP_KEY_FILE, the file with its private key")
	}
	key, err := os.ReadFile(keyFile)
	if err != nil {
		// The variable may hold the key itself, so its value is not repeated.
		return nil, fmt.Errorf("cannot read the file that PULLGATE_APP_KEY_FILE names: %w", errors.Unwrap(err))
	}
	return forges.RegisteredApp(id, key)
}
