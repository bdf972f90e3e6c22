package github

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// createRefRoute is not in the part of the contract that the tests have.
const createRefRoute = "/repos/{owner}/{repo}/git/refs"

func (c *call) refJSON(branch, oid string) object {
	return object{
		"ref": "refs/heads/" + branch, "node_id": "REF_" + oid, "url": c.api("/git/refs/heads/%s", branch),
		"object": object{"type": kindCommit, "sha": oid, "url": c.api("/git/commits/%s", oid)},
	}
}

func (c *call) getRef() *Reply {
	branch := strings.TrimPrefix(c.request.PathValue("ref"), "heads/")
	if oid := c.repo.git.refs["refs/heads/"+branch]; oid != "" {
		return jsonReply(http.StatusOK, c.refJSON(branch, oid))
	}
	return missing()
}

// setRef creates a branch, or moves the one that the path names.
func (c *call) setRef() *Reply {
	var input struct{ Ref, SHA string }
	problem := c.decode(&input)
	moved := c.request.PathValue("branch")
	branch, commit := moved+strings.TrimPrefix(input.Ref, "refs/heads/"), c.repo.git.objects[input.SHA]
	switch exists := c.repo.Branches[branch] != nil; {
	case !c.mayWrite():
		return c.refused()
	case problem != nil:
		return problem
	case commit == nil || moved != "" && !exists:
		return restError(http.StatusUnprocessableEntity, "Object does not exist")
	case moved == "" && exists:
		return restError(http.StatusUnprocessableEntity, "Reference already exists")
	}
	c.repo.Branches[branch] = &Branch{Files: filesOf(commit.tree)}
	c.repo.git.refs["refs/heads/"+branch], c.repo.git.branches[branch] = input.SHA, []string{input.SHA}
	if moved != "" {
		return jsonReply(http.StatusOK, c.refJSON(branch, input.SHA))
	}
	return jsonReply(http.StatusCreated, c.refJSON(branch, input.SHA))
}

// putContents commits to a branch other than the default one, and so to its open pull request.
func (c *call) putContents() *Reply {
	var input struct {
		Branch, SHA string
		Content     []byte
	}
	problem := c.decode(&input)
	path, branch := c.request.PathValue("path"), c.repo.Branches[input.Branch]
	switch before := c.repo.lookUp(input.Branch + ":" + path); {
	case !c.mayWrite():
		return c.refused()
	case problem != nil:
		return problem
	case branch == nil:
		return missing()
	case before != nil && before.oid != input.SHA:
		return restError(http.StatusConflict, path+" does not match "+input.SHA)
	}
	branch.Files[path] = string(input.Content)
	if pull := c.repo.openPullFrom(input.Branch); pull != nil {
		pull.Files = c.repo.changesOn(branch)
	}
	return jsonReply(http.StatusOK, object{"content": nil, "commit": object{}})
}

func (r *Repo) openPullFrom(branch string) *Pull {
	return find(r.Pulls, func(pull *Pull) bool { return pull.State == stateOpen && pull.Head == branch && pull.Fork == "" })
}

// changesOn lists the files that a branch has added or changed.
func (r *Repo) changesOn(branch *Branch) (files []File) {
	for _, path := range slices.Sorted(maps.Keys(branch.Files)) {
		if branch.Files[path] != r.Files[path] {
			files = append(files, File{Path: path, Content: branch.Files[path]})
		}
	}
	return files
}

func (c *call) createPull() *Reply {
	var input struct{ Head, Base, Title, Body string }
	problem := c.decode(&input)
	switch branch := c.repo.Branches[input.Head]; {
	case !c.mayWrite():
		return c.refused()
	case c.token.Login == actionsLogin && !c.repo.ActionsMayApprove: // One setting allows both.
		return restError(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	case problem != nil:
		return problem
	case branch == nil || len(c.repo.changesOn(branch)) == 0:
		return invalid("PullRequest", "head", "custom", "No commits between "+input.Base+" and "+input.Head)
	case c.repo.openPullFrom(input.Head) != nil:
		return invalid("PullRequest", "head", "custom", "A pull request already exists for "+c.repo.owner()+":"+input.Head+".")
	}
	c.pull = &Pull{
		Title: input.Title, Body: input.Body, Author: c.token.Login, Head: input.Head, Base: input.Base,
		Files: c.repo.changesOn(c.repo.Branches[input.Head]), Checks: []Check{}, Reviews: []Review{},
	}
	c.repo.Pulls = append(c.repo.Pulls, c.pull)
	c.settle()
	c.talk = c.pull.conversation()
	return jsonReply(http.StatusCreated, c.pullJSON())
}
