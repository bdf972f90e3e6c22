package gitea

import (
	"slices"
	"strings"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// The ids of the accounts that Gitea itself provides.
const (
	deletedUserID = -1
	actionsUserID = -2
)

type wireUser struct {
	ID    int64
	Login string
}

func (u wireUser) actor() pr.Actor {
	if u.ID == deletedUserID {
		return pr.Actor{}
	}
	return pr.Actor{Login: u.Login, Bot: u.ID == actionsUserID}
}

type wireRepo struct {
	ID          int64
	FullName    string    `json:"full_name"`
	UpdatedAt   time.Time `json:"updated_at"`
	Archived    bool
	OpenPulls   int `json:"open_pr_counter"`
	Permissions struct{ Admin, Push bool }

	DefaultBranch     string `json:"default_branch"`
	DefaultMergeStyle string `json:"default_merge_style"`
	AllowMerge        bool   `json:"allow_merge_commits"`
	AllowSquash       bool   `json:"allow_squash_merge"`
	AllowRebase       bool   `json:"allow_rebase"`
	AllowRebaseMerge  bool   `json:"allow_rebase_explicit"`
	AllowFastForward  bool   `json:"allow_fast_forward_only_merge"`
}

// on returns the repository's name on a host.
func (r wireRepo) on(host string) pr.Repo {
	owner, name, _ := strings.Cut(r.FullName, "/")
	return pr.Repo{Host: host, Owner: owner, Name: name}
}

func (r wireRepo) role() pr.Permission {
	switch {
	case r.Permissions.Admin:
		return pr.Admin
	case r.Permissions.Push:
		return pr.Write
	}
	return pr.Read
}

// methods returns the allowed ways to merge, with the default first.
func (r wireRepo) methods() []pr.MergeMethod {
	allowed := map[pr.MergeMethod]bool{
		pr.Squash: r.AllowSquash, pr.MergeCommit: r.AllowMerge, pr.Rebase: r.AllowRebase, pr.RebaseMerge: r.AllowRebaseMerge, pr.FastForward: r.AllowFastForward,
	}
	var methods []pr.MergeMethod
	for _, method := range []pr.MergeMethod{pr.MergeMethod(strings.ToUpper(r.DefaultMergeStyle)), pr.Squash, pr.MergeCommit, pr.Rebase, pr.RebaseMerge, pr.FastForward} {
		if allowed[method] && !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	return methods
}

type wireLabel struct {
	ID   int64
	Name string
}

func labelNames(labels []wireLabel) pr.Labels {
	return mapped(labels, func(label wireLabel) string { return label.Name })
}

// A wireIssue is an issue, or what a pull request has in common with one.
type wireIssue struct {
	Number             int
	Title, Body, State string
	URL                string `json:"html_url"`
	User               wireUser
	Labels             []wireLabel
	Assignees          []wireUser
	Comments           int
	CreatedAt          time.Time `json:"created_at"`
	UpdatedAt          time.Time `json:"updated_at"`

	// Only the routes for issues fill these. Pull is nil for a plain issue.
	Repository wireRepo
	Pull       *struct{ Merged, Draft bool } `json:"pull_request"`
}

func (i wireIssue) open() bool { return i.State == "open" }

func (i wireIssue) mention() pr.Mention {
	return pr.Mention{Number: i.Number, Title: i.Title, Body: i.Body}
}

type wirePull struct {
	wireIssue
	Head, Base struct {
		// Label is the branch's name, also once the branch is deleted and Ref has changed.
		Label, Ref, SHA string
		Repo            wireRepo
	}
	Draft, Merged bool
	MergedAt      time.Time `json:"merged_at"`
	MergeBase     string    `json:"merge_base"`
	// Mergeable is false for a conflict, for a draft, and while Gitea is checking.
	Mergeable bool
}

func (p wirePull) state() pr.State {
	switch {
	case p.Merged:
		return pr.Merged
	case p.open():
		return pr.Open
	}
	return pr.Closed
}

// A wireComment is a comment in a conversation, or the like part of an inline comment or an event.
type wireComment struct {
	ID        int64
	User      wireUser
	Body      body
	URL       string    `json:"html_url"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// comment gives an edited comment an unknown editor, since Gitea names none.
// Times count only whole seconds, so a marker that no longer fits also shows an edit.
func (c wireComment) comment() pr.Comment {
	comment := pr.Comment{ID: c.ID, Author: c.User.actor(), Body: string(c.Body), URL: c.URL, CreatedAt: c.CreatedAt}
	if _, marked := plan.MarkerIn(comment.Body); c.UpdatedAt.After(c.CreatedAt) || marked && !plan.Intact(comment.Body) {
		comment.Editor, comment.EditedAt = pr.UnknownEditor(), c.UpdatedAt
	}
	return comment
}

// A wireEvent is an entry of an issue's timeline.
type wireEvent struct {
	wireComment
	Type     string
	ReviewID int64 `json:"review_id"`
	Label    wireLabel
	// Source is the issue or pull request that refers to this one.
	Source wireIssue `json:"ref_issue"`
}

type wireFile struct {
	Filename, Status     string
	Previous             string `json:"previous_filename"`
	Additions, Deletions int
	// ContentsURL ends with the commit that the list was made for.
	ContentsURL string `json:"contents_url"`
}

func (f wireFile) file() pr.File {
	file := pr.File{Path: f.Filename, Change: pr.Modified, Additions: f.Additions, Deletions: f.Deletions}
	switch f.Status {
	case "added", "copied":
		file.Change = pr.Added
	case "deleted":
		file.Change = pr.Deleted
	case "renamed":
		file.Change, file.OldPath = pr.Renamed, f.Previous
	}
	return file
}

// paths returns the file's path, and its old one if it was renamed.
func (f wireFile) paths() []string {
	if f.Previous == "" {
		return []string{f.Filename}
	}
	return []string{f.Filename, f.Previous}
}

func (e wireEvent) moment() pr.Moment { return pr.Moment{At: e.CreatedAt, Order: e.ID} }
