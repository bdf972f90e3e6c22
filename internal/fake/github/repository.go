package github

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"pullgate/internal/fake/graphql"
)

// blobTextLimit is where GraphQL cuts off a file's text.
const blobTextLimit = 512_000

// repoView is one repository as one request sees it.
type repoView struct {
	*view
	repo *Repo
}

func (v *view) in(repo *Repo) repoView { return repoView{v, repo} }

func (v repoView) repository() object {
	repo := v.repo
	allows := func(method string) bool { return slices.Contains(repo.MergeMethods, method) }
	fields := identity(repo.Name, organization(repo.owner()))
	maps.Copy(fields, object{
		"isPrivate": false, "isArchived": false, "viewerPermission": v.viewerPermission(),
		"mergeCommitAllowed": allows("MERGE"), "squashMergeAllowed": allows("SQUASH"), "rebaseMergeAllowed": allows("REBASE"),
		"autoMergeAllowed": true, "deleteBranchOnMerge": repo.DeleteBranchOnMerge,
		"viewerDefaultMergeMethod": cmp.Or(cmp.Or(repo.MergeMethods...), "MERGE"),

		"defaultBranchRef": func() any { return v.ref(repo.DefaultBranch) },
		"ref":              func(given args) any { return v.ref(strings.TrimPrefix(given.String("qualifiedName"), "refs/heads/")) },
		"object": func(given args) any {
			expression := cmp.Or(given.String("expression"), given.String("oid"))
			_, filePath, _ := strings.Cut(expression, ":")
			return v.gitObject(repo.lookUp(expression), filePath)
		},
		"pullRequestTemplates": v.templates,
		"labels":               page(repo.Labels, v.label),
		"pullRequests":         v.pullRequests,
		"pullRequest":          v.byNumber("a PullRequest", func(talk conversation) bool { return talk.pull != nil }),
		"issue":                v.byNumber("an Issue", func(talk conversation) bool { return talk.pull == nil }),
		"issueOrPullRequest":   v.byNumber("an issue or pull request", func(conversation) bool { return true }),
	})
	return fields
}

// identity is all that is modelled of a fork.
func identity(nameWithOwner string, owner object) object {
	return object{
		"__typename": "Repository", "id": "Repository " + nameWithOwner, "name": path.Base(nameWithOwner),
		"nameWithOwner": nameWithOwner, "url": webHost + "/" + nameWithOwner, "owner": owner,
	}
}

func (v repoView) viewerPermission() any {
	if v.token.isInstallation() {
		return nil
	}
	return v.token.permission(v.repo)
}

func (v repoView) mayWrite() bool { return !v.token.ReadOnly && canWrite(v.token.permission(v.repo)) }

func (v repoView) mayResolve(pull *Pull) bool {
	return !v.token.NoContents && (v.mayWrite() || !v.token.ReadOnly && pull.Author == v.token.Login)
}

func (v repoView) byNumber(what string, accepts func(conversation) bool) func(args) any {
	return func(given args) any {
		number := given.Int("number")
		if talk, exists := v.repo.conversation(number); exists && accepts(talk) {
			return v.issueOrPull(talk)
		}
		return notFound("%s with the number of %d", what, number)
	}
}

func (v repoView) pullRequests(given args) any {
	states, labels := given.Strings("states"), given.Strings("labels")
	head, base := given.String("headRefName"), given.String("baseRefName")
	pulls := filter(v.repo.Pulls, func(pull *Pull) bool {
		return (states == nil || slices.Contains(states, pull.State)) &&
			(labels == nil || slices.ContainsFunc(labels, func(label string) bool { return indexFold(pull.Labels, label) >= 0 })) &&
			(head == "" || head == pull.Head) && (base == "" || base == pull.Base)
	})
	order := given.Input("orderBy")
	slices.SortFunc(pulls, func(a, b *Pull) int {
		if order.String("field") == "UPDATED_AT" {
			return cmp.Or(a.UpdatedAt.Compare(b.UpdatedAt), a.Number-b.Number)
		}
		return a.Number - b.Number
	})
	if order.String("direction") == "DESC" {
		slices.Reverse(pulls)
	}
	return graphql.Connection(given, pulls, func(pull *Pull) object { return v.on(pull).pullRequest() })
}

func (v repoView) label(name string) object {
	return object{"id": nodeID("Label", v.repo, name), "name": name, "color": "ededed", "description": nil}
}

func (v repoView) templates() any {
	templates := []object{}
	for _, name := range slices.Sorted(maps.Keys(v.repo.Files)) {
		rest := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), ".github/"), "docs/")
		if rest == "pull_request_template.md" || path.Dir(rest) == "pull_request_template" {
			templates = append(templates, object{"filename": path.Base(name), "body": v.repo.Files[name]})
		}
	}
	return templates
}

func (v repoView) ref(branch string) object {
	tip := v.repo.resolve("refs/heads/" + branch)
	if tip == nil {
		return nil
	}
	protection := v.repo.protection(branch)
	return object{
		"id": nodeID("Ref", v.repo, branch), "name": branch, "prefix": "refs/heads/",
		"target": func() any { return v.gitObject(tip, "") },
		"compare": func(given args) any {
			result, related := v.repo.compare(branch, given.String("headRef"))
			if !related {
				return graphql.Error{Type: "NOT_FOUND", Message: "Could not resolve head ref '" + given.String("headRef") + "'."}
			}
			return object{"aheadBy": len(result.ahead), "behindBy": result.behindBy, "status": result.status()}
		},
		"associatedPullRequests": func(given args) any {
			states := given.Strings("states")
			return graphql.Connection(given, filter(v.repo.Pulls, func(pull *Pull) bool {
				return pull.Head == branch && pull.Fork == "" && (states == nil || slices.Contains(states, pull.State))
			}), func(pull *Pull) object { return v.on(pull).pullRequest() })
		},
		"rules":                page(protection.Ruleset.asRuleset(), itself),
		"refUpdateRule":        func() any { return v.refUpdateRule(branch, protection.Classic) },
		"branchProtectionRule": func() any { return v.branchProtectionRule(branch, protection.Classic) },
	}
}

func (v repoView) gitObject(found *gitObject, location string) object {
	switch {
	case found == nil:
		return nil
	case found.kind == kindCommit:
		return v.commit(found)
	}
	fields := object{"id": nodeID(found.kind, v.repo, found.oid), "oid": found.oid}
	if found.kind == kindTree {
		fields["__typename"] = "Tree"
		fields["entries"] = each(found.entries, func(entry treeEntry) object { return v.treeEntry(entry.object, path.Join(location, entry.name)) })
		return fields
	}
	maps.Copy(fields, object{
		"__typename": "Blob", "byteSize": len(found.data), "isBinary": found.isBinary(), "isTruncated": false, "text": nil,
	})
	if !found.isBinary() {
		fields["text"], fields["isTruncated"] = found.data[:min(len(found.data), blobTextLimit)], len(found.data) > blobTextLimit
	}
	return fields
}

func (v repoView) treeEntry(found *gitObject, location string) object {
	return object{
		"name": path.Base(location), "path": location, "type": found.kind, "mode": found.mode(), "oid": found.oid,
		"size": len(found.data), "object": func() any { return v.gitObject(found, location) },
	}
}

// commit has checks only if it is the head of a pull request.
func (v repoView) commit(commit *gitObject) object {
	headline, body, _ := strings.Cut(commit.message, "\n")
	ofHead := func(read func(pullView) any, otherwise any) any {
		if pull := find(v.repo.Pulls, func(pull *Pull) bool { return pull.HeadOID == commit.oid }); pull != nil {
			return read(v.on(pull))
		}
		return otherwise
	}
	return object{
		"__typename": "Commit", "id": nodeID("Commit", v.repo, commit.oid), "oid": commit.oid,
		"message": commit.message, "messageHeadline": headline, "messageBody": strings.TrimSpace(body),
		"committedDate": commitDate(), "authoredDate": commitDate(),
		"authors": page([]object{{"name": "Developer", "email": "developer@example.com", "user": nil}}, itself),
		"tree":    func() any { return v.gitObject(commit.tree, "") },
		"file": func(given args) any {
			if found := v.repo.lookUp(commit.oid + ":" + given.String("path")); found != nil {
				return v.treeEntry(found, given.String("path"))
			}
			return graphql.Error{Type: "NOT_FOUND", Message: "Could not resolve file for path '" + given.String("path") + "'."}
		},
		"associatedPullRequests": func(given args) any {
			// GitHub often fails to link a fork's commit.
			pulls := filter(v.repo.Pulls, func(pull *Pull) bool { return pull.Fork == "" && slices.Contains(pull.state.commits, commit) })
			return graphql.Connection(given, pulls, func(pull *Pull) object { return v.on(pull).pullRequest() })
		},
		"statusCheckRollup": func() any { return ofHead(pullView.rollup, nil) },
		"checkSuites": func(given args) any {
			return ofHead(func(v pullView) any { return v.checkSuites(given) }, graphql.Connection(given, []object{}, itself))
		},
	}
}

// commitNamed also answers for a commit that git does not have, like [OldCommit].
func (v repoView) commitNamed(oid string) func() any {
	return func() any { return v.commit(cmp.Or(v.repo.resolve(oid), &gitObject{oid: oid})) }
}
