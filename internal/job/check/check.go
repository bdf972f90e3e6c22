// Package checkjob runs `pullgate check`.
package checkjob

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"pullgate/internal/check"
	"pullgate/internal/forge"
	"pullgate/internal/job/publish"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// Options are the flags of the check job.
type Options struct {
	// Enforcement replaces the policy's level, unless it is empty.
	Enforcement policy.Enforcement
	publish.Mode
}

// level returns the level of enforcement that applies, and why if that is not the one asked for.
func (o Options) level(config *policy.Policy) (level policy.Enforcement, refusal string) {
	level = config.Check.EnforcementLevel
	asked := cmp.Or(o.Enforcement, level)
	if refusal := config.Refusal("check.enforcement_level", level, asked); refusal != "" {
		return level, refusal
	}
	return asked, ""
}

// Parts lists what check reads of a pull request.
func Parts() []forge.Part {
	return append(load.RequirementParts(),
		forge.Viewer, forge.Draft, forge.Files, forge.Mergeability, forge.Rulesets, forge.Protection,
		forge.Checks, forge.Suites, forge.Decision, forge.Reviews, forge.Requests, forge.Comments, forge.Threads)
}

// Run holds one pull request to its project's requirements, and plans the
// comment and the reports. It writes nothing: see [apply.Plan].
func Run(ctx context.Context, loader *load.Loader, selection load.Selection, options Options) (*check.Result, error) {
	return load.One(ctx, loader, selection, Parts(), func(ctx context.Context, read load.Pull) (*check.Result, error) {
		return checkOf(ctx, loader, read, options)
	})
}

func checkOf(ctx context.Context, loader *load.Loader, read load.Pull, options Options) (*check.Result, error) {
	if !read.Policy.Check.Enabled {
		return nil, load.ErrDisabled
	}
	if err := load.RequireOpen(read.Snapshot); err != nil {
		return nil, err
	}
	effective := *read.Policy
	var refusal string
	if effective.Check.EnforcementLevel, refusal = options.level(read.Policy); refusal != "" {
		loader.Note(ctx, refusal)
	}
	publish.NoteLockedChange(ctx, loader, read)
	completeForCheck(ctx, read)
	result, err := check.Judge(read.Snapshot, &effective)
	if err != nil {
		return nil, err
	}
	if err := result.Propose(archive(ctx, loader, effective.Check.Reports.Folder, result.ReportSuffix())); err != nil {
		loader.Note(ctx, err.Error())
	}
	result.Plan.Rejudge = corrections(loader, read.Snapshot.Ref(), options)
	return result, nil
}

// corrections brings our comments up to date if the facts moved while they were written. It
// adds no comment, because a read just after a write may not show the one that was added.
func corrections(loader *load.Loader, pull pr.IssueRef, options Options) plan.Rejudge {
	return func(ctx context.Context, _ []plan.Step) ([]plan.Step, error) {
		result, err := Run(ctx, loader, load.Only(pull), options)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(result.Plan.Steps, func(step plan.Step) bool {
			_, edits := step.(plan.Edit)
			return !edits
		}), nil
	}
}

// completeForCheck is the second round: the linked issues, and the roles of
// those who gave a verdict on them.
func completeForCheck(ctx context.Context, s load.Pull) {
	pull := s.Snapshot
	pull.Issues = pr.Partial(s.Forge.Issues(ctx, check.IssuesToRead(pull, s.Policy.Check)))
	if s.AddOverrides(ctx); !s.Policy.Check.Verdict {
		return
	}
	for authors := check.VerdictAuthors(pull); len(authors) > 0; authors = check.VerdictAuthors(pull) {
		load.AddRoles(ctx, s.Forge, pull, authors...)
	}
}

// AddRequirements reads what ready's first round left out for check.
func AddRequirements(ctx context.Context, s load.Pull) {
	pull := s.Snapshot
	if pull.Closes.IsZero() {
		more := s.Forge.Read(ctx, pull.Repo, []int{pull.Number}, forge.Want{Parts: load.RequirementParts()}).Pulls[0]
		if more.Err != nil {
			return // They stay unknown.
		}
		pull.Labels, pull.Templates, pull.Closes = more.Pull.Labels, more.Pull.Templates, more.Pull.Closes
	}
	completeForCheck(ctx, s)
}

// archive looks at the reports already kept. Any trouble with the folder shows
// when the next one is written.
func archive(ctx context.Context, loader *load.Loader, folder, suffix string) check.Archive {
	archive := check.Archive{Open: folder != "" && !loader.Hosted, Now: loader.Now()}
	if !archive.Open {
		return archive
	}
	root, err := loader.Root(ctx)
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

// Publish also reports the result on the head commit. The result's own plan is left to the caller.
func Publish(ctx context.Context, loader *load.Loader, selection load.Selection, options Options) (*check.Result, publish.Writes, error) {
	outcomes, writes, err := publish.Run(ctx, loader, selection, AsGate(loader, options))
	if len(outcomes) == 0 {
		return nil, writes, err
	}
	return outcomes[0].Value, writes, cmp.Or(outcomes[0].Err, err)
}

// enforcement takes an unknown policy for strict, unless the flag says otherwise.
func (o Options) enforcement(config *policy.Policy) publish.Enforcement {
	level := cmp.Or(o.Enforcement, policy.Strict)
	if config != nil {
		if !config.Check.Enabled {
			return publish.Disabled
		}
		level, _ = o.level(config)
	}
	if level != policy.Strict {
		return publish.Advisory
	}
	return publish.Binding
}

// AsGate returns the job as a required check runs it.
func AsGate(loader *load.Loader, options Options) publish.Gate[*check.Result] {
	return publish.Gate[*check.Result]{
		Name: pr.CheckName, Parts: Parts(), Mode: options.Mode, Enforcement: options.enforcement,
		Judge: func(ctx context.Context, read load.Pull) (*check.Result, error) {
			return checkOf(ctx, loader, read, options)
		},
	}
}
