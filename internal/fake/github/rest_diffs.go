package github

import (
	"fmt"
	"net/http"
	"strings"
)

const (
	diffFilesLimit = 300
	diffLinesLimit = 20_000
)

// fileDiff is what git says of one file.
type fileDiff struct {
	status        byte // git's letter: A, D, M or R
	path, oldPath string
	patch         string // the hunks; empty for a binary file or a pure rename
}

// gitDiff runs the real git, which is the first time that the repository has to exist on disk.
func (c *call) gitDiff(from, to string, options ...string) string {
	dir, err := c.repo.git.write(c.t.TempDir, c.repo.DefaultBranch)
	var out string
	if err == nil {
		out, err = runGit(c.request.Context(), dir, append([]string{"diff", "--find-renames", from, to}, options...)...)
	}
	if err != nil && c.request.Context().Err() == nil {
		c.t.Errorf("fake GitHub: %v", err)
	}
	return out
}

func (c *call) fileDiffs(from, to string) (files []fileDiff) {
	// No line of a hunk can start like a header, and both listings share one order.
	sections := strings.Split("\n"+c.gitDiff(from, to), "\ndiff --git ")[1:]
	names := strings.Split(c.gitDiff(from, to, "--name-status", "-z"), "\x00")
	for ; len(names) > 1 && len(sections) > 0; names, sections = names[2:], sections[1:] {
		file := fileDiff{status: names[0][0], path: names[1]}
		if file.status == 'R' {
			file.oldPath, file.path, names = names[1], names[2], names[1:]
		}
		if _, hunks, found := strings.Cut(sections[0], "\n@@"); found {
			file.patch = "@@" + strings.TrimSuffix(hunks, "\n")
		}
		files = append(files, file)
	}
	return files
}

// hunkOf returns the index of the hunk that shows a line on a side, or -1.
func (f fileDiff) hunkOf(side string, line int) int {
	for i, hunk := range strings.Split("\n"+f.patch, "\n@@ ")[1:] {
		span := strings.Fields(hunk)[1] // "+start,count", where a count of 1 is left out
		if side == "LEFT" {
			span = strings.Fields(hunk)[0]
		}
		var start, count int
		if _, err := fmt.Sscanf(span[1:]+",1", "%d,%d", &start, &count); err == nil && start <= line && line < start+count {
			return i
		}
	}
	return -1
}

func (c *call) fileJSON(file fileDiff) object {
	fields := withLinks(object{
		"filename": file.path, "sha": nil,
		"status":    map[byte]string{'A': "added", 'D': "removed", 'M': "modified", 'R': "renamed"}[file.status],
		"additions": strings.Count(file.patch, "\n+"), "deletions": strings.Count(file.patch, "\n-"),
		"changes": strings.Count(file.patch, "\n+") + strings.Count(file.patch, "\n-"),
	}, c.repo.url(), "blob raw contents")
	if file.oldPath != "" {
		fields["previous_filename"] = file.oldPath
	}
	if file.patch != "" && strings.Count(file.patch, "\n") <= diffLinesLimit {
		fields["patch"] = file.patch
	}
	return fields
}

func (c *call) getPull() *Reply {
	additions, deletions := c.pull.size()
	switch {
	case !c.accepts("diff"):
		return jsonReply(http.StatusOK, c.pullJSON())
	case len(c.pull.Files) > diffFilesLimit:
		return tooLarge("files", diffFilesLimit)
	case additions+deletions > diffLinesLimit:
		return tooLarge("lines", diffLinesLimit)
	}
	return textReply("diff", c.gitDiff(c.pull.state.forkPoint.oid, c.pull.HeadOID))
}

func tooLarge(unit string, limit int) *Reply {
	return restError(http.StatusNotAcceptable, fmt.Sprintf("Sorry, the diff exceeded the maximum number of %s (%d).", unit, limit),
		object{"resource": "PullRequest", "field": "diff", "code": "too_large"})
}

func (c *call) listFiles() *Reply {
	files := c.fileDiffs(c.pull.state.forkPoint.oid, c.pull.HeadOID)
	return c.list(each(files[:min(len(files), filesLimit)], func(file fileDiff) object {
		fields := c.fileJSON(file)
		// Agree with GraphQL, also where the world states the counts.
		if declared := find(c.pull.state.changes, func(change change) bool { return change.Path == file.path }); declared.Content == "" && declared.Path != "" {
			fields["additions"], fields["deletions"], fields["changes"] = declared.Additions, declared.Deletions, declared.Additions+declared.Deletions
		}
		return fields
	}))
}

func (c *call) getComparison() *Reply {
	base, head, _ := strings.Cut(c.request.PathValue("basehead"), "...")
	result, related := c.repo.compare(base, head)
	switch {
	case !related:
		return missing()
	case c.accepts("diff"):
		return textReply("diff", c.gitDiff(result.mergeBase.oid, result.head.oid))
	}
	files := c.fileDiffs(result.mergeBase.oid, result.head.oid)
	url := c.api("/compare/%s...%s", result.base.oid, result.head.oid)
	return jsonReply(http.StatusOK, withLinks(object{
		"url": url, "status": strings.ToLower(result.status()), "ahead_by": len(result.ahead), "behind_by": result.behindBy,
		"base_commit": c.commitJSON(result.base), "merge_base_commit": c.commitJSON(result.mergeBase),
		"total_commits": len(result.ahead), "commits": each(result.ahead, c.commitJSON),
		"files": each(files[:min(len(files), diffFilesLimit)], c.fileJSON),
	}, url, "html permalink diff patch"))
}
