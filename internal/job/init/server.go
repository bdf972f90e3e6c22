package initjob

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/apply"
	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/setup"
	"pullgate/internal/textfile"
)

// The server's variables.
const (
	secretVariable = "PULLGATE_WEBHOOK_SECRET"
	appVariable    = "PULLGATE_APP_ID"
	keyVariable    = "PULLGATE_APP_KEY_FILE"
)

// connectServer makes the forge send its events to the server, and saves the server's variables.
func (r *run) connectServer(ctx context.Context) error {
	if r.options.Server == "" {
		return nil
	}
	folder, err := r.secretsFolder()
	if err != nil {
		return err
	}
	server := setup.Server{WebhookURL: r.options.Server, EnvFile: filepath.Join(folder, "server.env")}
	saved, err := readEnvFile(server.EnvFile)
	if err != nil {
		return err
	} else if saved != nil {
		r.result.Kept(server.EnvFile)
	}
	if r.facts.Dialect.IsGitHub() {
		err = r.createApp(ctx, &server, saved)
	} else {
		err = r.createWebhook(ctx, server, saved)
	}
	if err == nil && !r.options.DryRun {
		r.result.AdviseOnServer(r.facts, server, r.options.Jobs)
	}
	return err
}

// secretsFolder is outside the checkout, where nothing is committed by mistake. A GitHub App belongs to one owner.
func (r *run) secretsFolder() (string, error) {
	if r.options.Secrets != "" {
		return filepath.Abs(r.options.Secrets)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: name a folder for the server's secrets with --secrets", err)
	}
	folder := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "pullgate", strings.ReplaceAll(r.facts.Repo.Host, ":", "-"))
	if r.facts.Dialect.IsGitHub() {
		folder = filepath.Join(folder, strings.ToLower(r.facts.Repo.Owner))
	}
	return folder, nil
}

func (r *run) createApp(ctx context.Context, server *setup.Server, saved map[string]string) (err error) {
	if saved != nil {
		if r.appID, err = strconv.ParseInt(saved[appVariable], 10, 64); err != nil {
			return fmt.Errorf("%s names no App: move it away, or choose another folder with --secrets", server.EnvFile)
		}
		return nil
	}
	folder := filepath.Dir(server.EnvFile)
	manifest := forge.Manifest{Repo: r.facts.Repo, WebhookURL: server.WebhookURL, Permissions: r.facts.AppPermissions(r.options.Jobs)}
	var app forge.AppCredentials
	if err := r.do("create", "made", "a GitHub App with "+strings.Join(setup.Permissions(manifest.Permissions).Lines(), ", "), func() error {
		// GitHub hands the key over only once, so first make sure that it can be saved.
		trial := filepath.Join(folder, rand.Text())
		if err := cmp.Or(apply.UserFile(trial, "", 0o600), os.Remove(trial)); err != nil {
			return err
		}
		app, err = apply.App(ctx, manifest, r.options.ShowPage)
		return err
	}); err != nil || r.options.DryRun {
		return err
	}
	r.appID, server.InstallURL = app.ID, app.InstallURL
	keyFile := filepath.Join(folder, fmt.Sprintf("app-%d.pem", app.ID))
	values := map[string]string{appVariable: fmt.Sprint(app.ID), keyVariable: keyFile, secretVariable: app.WebhookSecret}
	if r.facts.Repo.Host != pr.DefaultHost {
		values["GH_HOST"] = r.facts.Repo.Host
	}
	return errors.Join(r.writeSecret(keyFile, app.Key), r.writeSecret(server.EnvFile, envFile(values)))
}

// createWebhook reuses a saved secret, so that one server can serve many repositories.
func (r *run) createWebhook(ctx context.Context, server setup.Server, saved map[string]string) error {
	step := plan.Webhook{Repo: r.facts.Repo, URL: server.WebhookURL, Secret: saved[secretVariable]}
	if saved == nil {
		step.Secret = cmp.Or(os.Getenv(secretVariable), rand.Text()+rand.Text())
		values := map[string]string{strings.ToUpper(r.facts.Dialect.Name) + "_URL": r.facts.Dialect.URL, secretVariable: step.Secret}
		if err := r.writeSecret(server.EnvFile, envFile(values)); err != nil {
			return err
		}
	} else if step.Secret == "" {
		return fmt.Errorf("%s has no %s: move it away, or choose another folder with --secrets", server.EnvFile, secretVariable)
	}
	return r.do("create", "made", fmt.Sprintf("a webhook from %s to %s", step.Repo, step.URL), func() error {
		client, err := r.loader.Forge(step.Repo.Host)
		if err != nil {
			return err
		}
		_, err = apply.Setting(ctx, client, step)
		return errors.Unwrap(err)
	})
}

func (r *run) writeSecret(path, text string) error {
	return r.do("write", "wrote", path, func() error { return apply.UserFile(path, text, 0o600) })
}

// envFile writes variables in the form that a shell, systemd and `docker run --env-file` share. Docker keeps any quotes.
func envFile(values map[string]string) string {
	lines := []string{"# The variables of `pullgate serve`. Keep this file secret."}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+"="+render.Command(values[name]))
	}
	return strings.Join(lines, "\n") + "\n"
}

// readEnvFile returns nil if there is no such file.
func readEnvFile(path string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	values := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
			value = strings.ReplaceAll(value[1:last], `'\''`, "'")
		}
		values[name] = value
	}
	return values, nil
}
