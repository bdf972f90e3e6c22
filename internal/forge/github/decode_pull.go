package github

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/pr"
)

func decodeIdentity(pull *reading, answer *answer, fault error) string {
	if fault == nil && (answer.State == "" || answer.HeadRefOid == "") {
		fault = errNoValue
	}
	if fault != nil {
		pull.err = cmp.Or(pull.err, fault)
		return ""
	}
	// GitHub's spelling wins: it follows renames and fixes letter case.
	if owner, name, ok := strings.Cut(answer.repo.NameWithOwner, "/"); ok {
		pull.Repo.Owner, pull.Repo.Name = owner, name
	}
	pull.Title, pull.Body, pull.URL, pull.State = answer.Title, answer.Body, answer.URL, answer.State
	pull.Author, pull.Fork = answer.Author.actor(), answer.IsCrossRepository
	pull.Head.Name = answer.HeadRefName
	pull.Base = pr.Ref{Name: answer.BaseRefName, SHA: answer.BaseRefOid}
	return ""
}

func decodeViewer(pull *reading, answer *answer, fault error) string {
	if fault != nil || answer.viewer == nil {
		pull.Viewer = pr.Unknown[pr.Actor](cmp.Or(fault, errNoValue))
	} else {
		pull.Viewer = pr.Known(pr.ParseActor(answer.viewer.Login))
	}
	return ""
}

func decodePermission(pull *reading, answer *answer, fault error) string {
	pull.Permission = value(&answer.repo.ViewerPermission, fault)
	return ""
}

func decodeMergeOptions(pull *reading, answer *answer, fault error) string {
	repo := answer.repo
	allowed := map[pr.MergeMethod]bool{pr.Squash: repo.SquashMergeAllowed, pr.MergeCommit: repo.MergeCommitAllowed, pr.Rebase: repo.RebaseMergeAllowed}
	options := pr.MergeOptions{DefaultBranch: repo.DefaultBranchRef.Name}
	for _, method := range []pr.MergeMethod{repo.ViewerDefaultMergeMethod, pr.Squash, pr.MergeCommit, pr.Rebase} {
		if allowed[method] && !slices.Contains(options.Methods, method) {
			options.Methods = append(options.Methods, method)
		}
	}
	pull.MergeOptions = value(&options, fault)
	return ""
}

func decodeHeadRepo(pull *reading, answer *answer, _ error) string {
	pull.HeadRepo = answer.HeadRepository.NameWithOwner
	return ""
}

func decodeDraft(pull *reading, answer *answer, fault error) string {
	pull.Draft = value(answer.IsDraft, fault)
	return ""
}

func decodeUpdated(pull *reading, answer *answer, fault error) string {
	pull.CreatedAt, pull.UpdatedAt = value(answer.CreatedAt, fault), value(answer.UpdatedAt, fault)
	return ""
}

type wireFile struct {
	Path                 string
	ChangeType           pr.Change
	Additions, Deletions int
}

func decodeFiles(pull *reading, answer *answer, fault error) string {
	next := extend(&pull.Files, answer.Files, fault, func(file *wireFile) (pr.File, bool) {
		return pr.File{Path: file.Path, Change: file.ChangeType, Additions: file.Additions, Deletions: file.Deletions}, true
	})
	// The list ends silently at 3,000 files.
	if files, _ := pull.Files.Get(); next == "" && len(files) < answer.ChangedFiles {
		markIncomplete(&pull.Files, fmt.Errorf("GitHub lists only %d of the %d changed files", len(files), answer.ChangedFiles))
	}
	return next
}

func decodeMergeability(pull *reading, answer *answer, fault error) string {
	merge := pr.Mergeability{Conflicting: answer.Mergeable == "CONFLICTING", State: answer.MergeStateStatus}
	if answer.Mergeable == "UNKNOWN" && merge.State != pr.MergeDirty {
		merge.State = pr.MergeComputing
	}
	if fault == nil && (answer.Mergeable == "" || merge.State == "") {
		fault = errNoValue
	}
	pull.Mergeability = pr.Partial(merge, fault)
	return ""
}

func decodeQueue(pull *reading, answer *answer, fault error) string {
	queue := pr.Queue{Enabled: answer.IsMergeQueueEnabled}
	if entry := answer.MergeQueueEntry; entry != nil {
		queue = pr.Queue{Enabled: true, Queued: true, Position: entry.Position}
	}
	if serverLacks(fault) {
		fault = nil // A server that has no merge queues holds nothing in one.
	}
	pull.Queue = value(&queue, fault)
	return ""
}

func decodeBehind(pull *reading, answer *answer, fault error) string {
	pull.BaseTip = answer.Behind.Target.OID
	if compare := answer.Behind.Compare; compare != nil {
		pull.BehindBy = value(&compare.BehindBy, fault)
	} else {
		pull.BehindBy = pr.Unknown[int](cmp.Or(fault, errors.New("GitHub could not compare the branches")))
	}
	return ""
}
