package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"pullgate/internal/check"
	"pullgate/internal/forge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/textfile"
	"pullgate/internal/triage"
)

// RepoPolicy is a repository's policy and what it was made from. All but Policy is set even if it does not load.
type RepoPolicy struct {
	Policy  *policy.Policy
	Sources policy.Sources
	// Repo is the repository that it governs.
	Repo pr.Repo
	// PolicyFiles are the repository's own, as they were read. It is nil if any part of the policy could not be read.
	PolicyFiles map[string][]byte
	// SharedFiles are the organisation's file and those that extends names. One that does not exist is nil.
	SharedFiles map[policy.Ref][]byte
	// organisationRead says that Sources has the organisation's file, if there is one.
	organisationRead bool
}

// A PolicyError concerns a whole repository, not one of its pull requests.
type PolicyError struct{ error }

// Unwrap returns the cause.
func (e PolicyError) Unwrap() error { return e.error }

var errNoSharedFile = errors.New("there is no such file, or the token cannot see its repository")

func ownerPaths() []string { return []string{policy.OrganisationPath} }

// ReadPolicy loads a repository's policy without a pull request.
func (l *Loader) ReadPolicy(ctx context.Context, client forge.Forge, repo pr.Repo) (RepoPolicy, error) {
	read := client.Read(ctx, repo, nil, forge.Want{Files: policy.Paths(), OwnerFiles: ownerPaths()})
	return l.LoadPolicy(ctx, repo, read.Files, read.OwnerFiles)
}

// LoadPolicy builds a policy from a repository's files and its owner's, and reads the files that they extend.
// It never falls back: an unread policy might be the stricter one.
func (l *Loader) LoadPolicy(ctx context.Context, repo pr.Repo, own, owners pr.Fact[map[string][]byte]) (RepoPolicy, error) {
	files, err := own.Get()
	if err != nil {
		return RepoPolicy{}, PolicyError{fmt.Errorf("cannot read the policy of %s: %w", repo, err)}
	}
	ownerFiles, err := owners.Get()
	if err != nil {
		return RepoPolicy{}, PolicyError{fmt.Errorf("cannot read the policy of the organisation, in %s: %w", forge.OwnerRepo(repo), err)}
	}
	switch personal, err := l.personalSettings(ctx, repo); {
	case err == nil:
		files[policy.PersonalPath] = personal
	case !errors.Is(err, fs.ErrNotExist):
		return RepoPolicy{}, PolicyError{err}
	}
	rules, err := l.PolicyFromFiles(repo, files, func(ref policy.Ref) ([]byte, error) {
		if ref == policy.OrganisationRef(repo.Owner) {
			return ownerFiles[ref.Path], nil
		}
		return l.ReadShared(ctx, repo.Host, ref)
	})
	if err == nil {
		l.NotePolicy(ctx, rules.Policy)
	}
	return rules, err
}

// NotePolicy tells the user of attempts on a lock, and of whatever else the policy notes.
func (l *Loader) NotePolicy(ctx context.Context, config *policy.Policy) {
	for _, note := range config.Notes() {
		l.Note(ctx, note.Text)
	}
}

// PolicyFromFiles builds a policy from a repository's files. It calls read once for the
// organisation's file and for each that extends names. Read returns nil for one that does not exist.
func (l *Loader) PolicyFromFiles(repo pr.Repo, files map[string][]byte, read func(policy.Ref) ([]byte, error)) (RepoPolicy, error) {
	rules := RepoPolicy{Repo: repo, PolicyFiles: files, SharedFiles: map[policy.Ref][]byte{}, organisationRead: true}
	readShared := func(ref policy.Ref) (text string, err error) {
		data, ok := rules.SharedFiles[ref]
		if !ok {
			if data, err = read(ref); err != nil {
				rules.PolicyFiles = nil
				return "", err
			}
		}
		if rules.SharedFiles[ref] = data; data == nil {
			return "", errNoSharedFile
		}
		return textfile.Decode(data)
	}

	rules.Sources = l.withOwnSources(policy.Sources{Files: map[string]string{}})
	organisation := policy.OrganisationRef(repo.Owner)
	if text, err := readShared(organisation); err == nil {
		rules.Sources.Organisation = &policy.File{Name: organisation.String(), Text: text}
	} else if !errors.Is(err, errNoSharedFile) {
		rules.organisationRead = false
		return rules, PolicyError{fmt.Errorf("%s: %w", organisation, err)}
	}
	// The layers below the repository's go first, so that Fallback has them however broken the rest is.
	below, err := withoutRepository(rules.Sources).Resolve(readShared)
	if err != nil {
		return rules, PolicyError{err}
	}
	rules.Sources.Shared = below.Shared
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if rules.Sources.Files[path], err = textfile.Decode(files[path]); err != nil {
			return rules, PolicyError{fmt.Errorf("%s: %w", path, err)}
		}
	}
	sources, err := rules.Sources.Resolve(readShared)
	if err == nil {
		rules.Sources = sources
		rules.Policy, err = ParsePolicy(sources)
	}
	if err != nil {
		return rules, PolicyError{err}
	}
	return rules, nil
}

func withoutRepository(sources policy.Sources) policy.Sources {
	sources.Files = nil
	return sources
}

// ReadShared returns a shared file as it is now. It is nil if there is none that the token can see.
func (l *Loader) ReadShared(ctx context.Context, host string, ref policy.Ref) ([]byte, error) {
	if host == "" && l.Connected == nil {
		return nil, fmt.Errorf("%w: name the repository with -R", policy.ErrOffline)
	}
	client, err := l.Forge(host)
	if err != nil {
		return nil, err
	}
	files, err := client.ReadFiles(ctx, pr.Repo{Host: host, Owner: ref.Owner, Name: ref.Repo}, cmp.Or(ref.Revision, "HEAD"), []string{ref.Path})
	if errors.Is(err, forge.ErrNoRepo) || errors.Is(err, forge.ErrNoRevision) {
		return nil, nil
	}
	return files[ref.Path], err
}

// Fallback returns what is left of a policy that does not load: every layer but the repository's own
// files. So a repository cannot shed the organisation's policy by breaking its own.
func (l *Loader) Fallback(broken RepoPolicy) (RepoPolicy, error) {
	sources := withoutRepository(broken.Sources)
	if broken.organisationRead {
		if rules, err := l.BuildPolicy(sources); err == nil {
			return rules, nil
		}
	}
	// The organisation's file is broken or unread. Only its own repository can repair it.
	if policy.OrganisationRef(broken.Repo.Owner).In(broken.Repo.String()) {
		sources.Organisation = nil
		return l.BuildPolicy(sources)
	}
	return RepoPolicy{}, PolicyError{errors.New("the policy that applies below the repository's does not load")}
}

// ServerPolicy returns the policy of the server's own file alone, or the defaults. It is nil if that needs other files.
func (l *Loader) ServerPolicy() *policy.Policy {
	config, _ := policy.Load(policy.Sources{Defaults: l.Defaults})
	return config
}

// BuildPolicy adds the run's own configuration to a repository's. It reads nothing.
func (l *Loader) BuildPolicy(sources policy.Sources) (RepoPolicy, error) {
	sources = l.withOwnSources(sources)
	loaded, err := ParsePolicy(sources)
	if err != nil {
		return RepoPolicy{}, PolicyError{err}
	}
	return RepoPolicy{Policy: loaded, Sources: sources}, nil
}

func (l *Loader) withOwnSources(sources policy.Sources) policy.Sources {
	sources.Defaults, sources.Config, sources.Trial = cmp.Or(l.Defaults, sources.Defaults), cmp.Or(l.Config, sources.Config), l.Trial
	if len(l.Presets) > 0 {
		sources.Presets = l.Presets
	}
	return sources
}

// ParsePolicy is [policy.Load], and also refuses a message that names a field which
// its job lacks. That would otherwise show only when the message is due.
func ParsePolicy(sources policy.Sources) (*policy.Policy, error) {
	loaded, err := policy.Load(sources)
	if err != nil || loaded.Check.Messages == (policy.CheckMessages{}) && loaded.Triage.Messages == (policy.TriageMessages{}) {
		return loaded, err
	}
	examples := map[string][]any{"check": check.Examples(), "triage": triage.Examples()}
	for _, setting := range loaded.Settings() {
		job, _, _ := strings.Cut(setting.Key, ".messages.")
		for _, example := range examples[job] {
			// Any other error may be the example's fault.
			if _, err := render.Fill(setting.Key, fmt.Sprint(setting.Value), example); err != nil && strings.Contains(err.Error(), "can't evaluate field") {
				return nil, fmt.Errorf("%s: %w", setting.From, err)
			}
		}
	}
	return loaded, nil
}
