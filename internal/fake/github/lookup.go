package github

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

// webHost is where the links in replies point. Nothing follows them.
const webHost = "https://github.com"

func (w *World) repos() []*Repo { return append([]*Repo{&w.Repo}, w.Others...) }

func (w *World) repo(name string) *Repo {
	return find(w.repos(), func(repo *Repo) bool {
		return strings.EqualFold(repo.Name, name) || name != "" && name == repo.FormerName
	})
}

// Pull returns the pull request with that number, or nil.
func (r *Repo) Pull(number int) *Pull {
	return find(r.Pulls, func(pull *Pull) bool { return pull.Number == number })
}

// Issue returns the issue with that number, or nil.
func (r *Repo) Issue(number int) *Issue {
	return find(r.Issues, func(issue *Issue) bool { return issue.Number == number })
}

func (r *Repo) url() string { return webHost + "/" + r.Name }

func (r *Repo) owner() string {
	owner, _, _ := strings.Cut(r.Name, "/")
	return owner
}

func (r *Repo) shortName() string { return strings.TrimPrefix(r.Name, r.owner()+"/") }

// permission is what login may do in the repository.
func (r *Repo) permission(login string) string {
	if permission, listed := r.Permissions[login]; listed {
		return permission
	}
	if login == Ghost || r.git.outsiders[login] {
		return "READ"
	}
	return "WRITE"
}

func canWrite(permission string) bool {
	return slices.Contains([]string{"ADMIN", "MAINTAIN", "WRITE"}, permission)
}

func (r *Repo) association(login string) string {
	if _, bot := botName(login); !bot && canWrite(r.permission(login)) {
		return "MEMBER"
	}
	return None
}

func botName(login string) (name string, isBot bool) { return strings.CutSuffix(login, "[bot]") }

// conversation points at the fields that issues and pull requests share. They
// do not embed a common struct, so that their literals stay flat.
type conversation struct {
	pull                       *Pull // nil for an issue
	number                     *int
	title, body, author, state *string
	labels, assignees          *[]string
	comments                   *[]Comment
	events                     *[]Event
	createdAt, updatedAt       *time.Time
}

func (i *Issue) conversation() conversation {
	return conversation{
		nil, &i.Number, &i.Title, &i.Body, &i.Author, &i.State,
		&i.Labels, &i.Assignees, &i.Comments, &i.Events, &i.CreatedAt, &i.UpdatedAt,
	}
}

func (p *Pull) conversation() conversation {
	return conversation{
		p, &p.Number, &p.Title, &p.Body, &p.Author, &p.State,
		&p.Labels, &p.Assignees, &p.Comments, &p.Events, &p.CreatedAt, &p.UpdatedAt,
	}
}

func (r *Repo) conversations() iter.Seq[conversation] {
	return func(yield func(conversation) bool) {
		for _, pull := range r.Pulls {
			if !yield(pull.conversation()) {
				return
			}
		}
		for _, issue := range r.Issues {
			if !yield(issue.conversation()) {
				return
			}
		}
	}
}

func (r *Repo) conversation(number int) (conversation, bool) {
	for talk := range r.conversations() {
		if *talk.number == number {
			return talk, true
		}
	}
	return conversation{}, false
}

func (c conversation) url(repo *Repo) string {
	if c.pull != nil {
		return fmt.Sprintf("%s/pull/%d", repo.url(), *c.number)
	}
	return fmt.Sprintf("%s/issues/%d", repo.url(), *c.number)
}

// closedAt is the zero time while the conversation is open.
func (c conversation) closedAt() time.Time {
	if *c.state == stateOpen {
		return time.Time{}
	}
	return *c.updatedAt
}

// find returns the first match, or the zero value.
func find[T any](items []T, matches func(T) bool) (found T) {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return items[at]
	}
	return found
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// each converts every item. The result is never nil, so it encodes as a list.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// lastOfEach keeps, in order, the last item of every key.
func lastOfEach[T any, Key comparable](items []T, key func(T) Key) []T {
	seen := map[Key]bool{}
	var kept []T
	for _, item := range slices.Backward(items) {
		if !seen[key(item)] {
			seen[key(item)] = true
			kept = append(kept, item)
		}
	}
	slices.Reverse(kept)
	return kept
}

// orNull turns a zero value into null.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
