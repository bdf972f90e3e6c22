package job

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"pullgate/internal/check"
	"pullgate/internal/forge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

// ErrDisabled is a job that the repository's policy has turned off.
var ErrDisabled = errors.New("turned off by the policy")

// CheckOptions are the flags of the check job.
type CheckOptions struct {
	// Enforcement replaces the policy's level, unless it is empty.
	Enforcement policy.Enforcement
}

// RequirementParts are what check needs beyond what ready does.
func RequirementParts() []forge.Part {
	return []forge.Part{forge.Labels, forge.Templates, forge.Closes}
}

func CheckParts() []forge.Part {
	return append(RequirementParts(),
		forge.Viewer, forge.Draft, forge.Files, forge.Mergeability, forge.Rulesets, forge.Protection,
		forge.Checks, forge.Suites, forge.Decision, forge.Reviews, forge.Requests, forge.Comments)
}

// Check holds one pull request to its project's requirements, and plans the
// comment and the reports. It writes nothing: see [Runner.Apply].
func (r *Loader) Check(ctx context.Context, selection Selection, options CheckOptions) (*check.Result, error) {
	return One(ctx, r, selection, CheckParts(), func(ctx context.Context, read LoadedPull) (*check.Result, error) {
		return r.checkOf(ctx, read, options)
	})
}

func (r *Loader) checkOf(ctx context.Context, read LoadedPull, options CheckOptions) (*check.Result, error) {
	if !read.Policy.Check.Enabled {
		return nil, ErrDisabled
	}
	if err := RequireOpen(read.Snapshot); err != nil {
		return nil, err
	}
	effective := *read.Policy
	effective.Check.EnforcementLevel = cmp.Or(options.Enforcement, effective.Check.EnforcementLevel)
	read.completeForCheck(ctx)
	result, err := check.Judge(read.Snapshot, &effective)
	if err != nil {
		return nil, err
	}
	if err := result.Propose(r.archive(ctx, effective.Check.Reports.Folder, result.ReportSuffix())); err != nil {
		r.settings.Log.InfoContext(ctx, err.Error())
	}
	return result, nil
}

// completeForCheck is the second round: the linked issues, and the roles of
// those who gave a verdict on them.
func (s LoadedPull) completeForCheck(ctx context.Context) {
	pull := s.Snapshot
	pull.Issues = pr.Partial(s.Forge.Issues(ctx, check.IssuesToRead(pull, s.Policy.Check)))
	if !s.Policy.Check.Verdict {
		return
	}
	pull.Permissions = map[string]pr.Fact[pr.Permission]{}
	for authors := check.VerdictAuthors(pull); len(authors) > 0; authors = check.VerdictAuthors(pull) {
		for _, author := range authors {
			pull.Permissions[author.String()] = s.Forge.PermissionOf(ctx, pull.Repo, author)
		}
	}
}

// addRequirements reads what ready's first round left out for check.
func (s LoadedPull) addRequirements(ctx context.Context) {
	pull := s.Snapshot
	if pull.Closes.IsZero() {
		more := s.Forge.Read(ctx, pull.Repo, []int{pull.Number}, forge.Want{Parts: RequirementParts()}).Pulls[0]
		if more.Err != nil {
			return // They stay unknown.
		}
		pull.Labels, pull.Templates, pull.Closes = more.Pull.Labels, more.Pull.Templates, more.Pull.Closes
	}
	s.completeForCheck(ctx)
}

// unmetRequirements gives ready the result of check, if the policy asks for it.
func unmetRequirements(pull *pr.Snapshot, config *policy.Policy) pr.Fact[ready.Requirements] {
	if !config.Ready.Check {
		return pr.Fact[ready.Requirements]{}
	}
	result, err := check.Judge(pull, config)
	if err != nil {
		return pr.Unknown[ready.Requirements](err)
	}
	var unmet ready.Requirements
	for _, requirement := range result.Requirements {
		if item := (ready.Item{Name: requirement.ID, Detail: requirement.Note}); requirement.Status == check.Fail {
			unmet.Failed = append(unmet.Failed, item)
		} else if !requirement.Met() {
			unmet.Pending = append(unmet.Pending, item)
		}
	}
	return pr.Known(unmet)
}

// archive looks at the reports already kept. Any trouble with the folder shows
// when the next one is written.
func (r *Loader) archive(ctx context.Context, folder, suffix string) check.Archive {
	archive := check.Archive{Open: folder != "" && !r.settings.Hosted, Now: r.Now()}
	if !archive.Open {
		return archive
	}
	root, err := r.Root(ctx)
	if err != nil {
		return archive
	}
	defer root.Close()
	entries, _ := fs.ReadDir(root.FS(), path.Clean(folder))
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasSuffix(entry.Name(), suffix) })
	if len(entries) > 0 {
		latest, _ := root.ReadFile(path.Join(folder, entries[len(entries)-1].Name()))
		archive.Latest = string(latest)
	}
	// Names go by the second, and no report replaces another.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), archive.Now.Format(check.TimeLayout)) {
			archive.Now = archive.Now.Add(time.Second)
		}
	}
	return archive
}
