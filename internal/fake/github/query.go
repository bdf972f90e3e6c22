package github

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"pullgate/internal/fake/graphql"
)

// root holds the fields of both Query and Mutation.
func (v *view) root() object {
	points := v.cost.points()
	return object{
		"viewer":          v.viewer(),
		"user":            v.user,
		"repositoryOwner": v.repositoryOwner,
		"rateLimit": object{
			"cost": points, "used": points, "remaining": hourlyBudget - points, "limit": hourlyBudget,
			"nodeCount": v.cost.nodes, "resetAt": v.now().Add(time.Hour),
		},
		"repository": func(given args) any {
			name := given.String("owner") + "/" + given.String("name")
			if repo := v.world.repo(name); repo != nil {
				return v.in(repo).repository()
			}
			return notFound("a Repository with the name '%s'", name)
		},
		"node":                func(given args) any { return v.node(given.String("id")) },
		"search":              v.search,
		"__type":              v.introspect,
		"enqueuePullRequest":  v.enqueue,
		"resolveReviewThread": v.resolveThread,
		"createCheckRun":      v.createCheckRun,
	}
}

func notFound(format string, values ...any) error {
	return graphql.Error{Type: "NOT_FOUND", Message: "Could not resolve to " + fmt.Sprintf(format, values...) + "."}
}

// page makes a connection field.
func page[Item, Node any](items []Item, node func(Item) Node) func(args) any {
	return func(given args) any { return graphql.Connection(given, items, node) }
}

func itself[T any](value T) T { return value }

// nodeID makes a global id that node can take apart again.
func nodeID(typeName string, repo *Repo, key any) string {
	return fmt.Sprintf("%s %s %v", typeName, repo.Name, key)
}

func (v *view) parseID(id string) (typeName string, repo *Repo, key int) {
	var repoName string
	_, _ = fmt.Sscan(id, &typeName, &repoName, &key) // What is missing then matches nothing.
	if repo = v.world.repo(repoName); repo == nil {
		return "", nil, 0
	}
	return typeName, repo, key
}

func (v *view) node(id string) any {
	switch typeName, repo, key := v.parseID(id); typeName {
	case "":
	case "Repository":
		return v.in(repo).repository()
	case "PullRequest", "Issue":
		if talk, exists := repo.conversation(key); exists {
			return v.in(repo).issueOrPull(talk)
		}
	case "PullRequestReviewThread":
		if pull, thread := repo.thread(key); thread != nil {
			return v.in(repo).on(pull).thread(*thread)
		}
	default:
		v.t.Errorf("fake GitHub: node(id:) is not modelled for %s", typeName)
	}
	return notFound("a node with the global id of '%s'", id)
}

func (r *Repo) thread(id int) (*Pull, *Thread) {
	for _, pull := range r.Pulls {
		if at := slices.IndexFunc(pull.Threads, func(thread Thread) bool { return thread.ID == id }); at >= 0 {
			return pull, &pull.Threads[at]
		}
	}
	return nil, nil
}

func (v *view) resolveThread(given args) any {
	input := given.Input("input")
	typeName, repo, key := v.parseID(input.String("threadId"))
	if typeName == "PullRequestReviewThread" {
		switch pull, thread := repo.thread(key); {
		case thread != nil && !v.in(repo).mayResolve(pull):
			return v.forbidden()
		case thread != nil:
			thread.Resolved, thread.ResolvedBy = true, v.token.Login
			return object{"thread": v.in(repo).on(pull).thread(*thread), "clientMutationId": input["clientMutationId"]}
		}
	}
	return notFound("a node with the global id of '%s'", input.String("threadId"))
}

func (v *view) createCheckRun(given args) any {
	input := given.Input("input")
	repo := v.world.repo(strings.TrimPrefix(input.String("repositoryId"), "Repository "))
	if repo == nil || repo.git.objects[input.String("headSha")] == nil {
		return notFound("a node with the global id of '%s'", input.String("repositoryId"))
	} else if !v.token.isInstallation() || v.token.NoChecks {
		return v.forbidden()
	}
	run := checkRunInput{Name: input.String("name"), Status: input.String("status"), Conclusion: input.String("conclusion")}
	run.Output.Title, run.Output.Summary = input.Input("output").String("title"), input.Input("output").String("summary")
	v.addCheckRun(repo, repo.git.objects[input.String("headSha")], v.token, run)
	return object{"clientMutationId": input["clientMutationId"]}
}

// introspect answers as much of __type as gh needs to detect features.
func (v *view) introspect(given args) any {
	name, missing := given.String("name"), v.world.Faults.Missing
	definition := modelled().Types[name]
	if definition == nil || slices.Contains(missing, name) {
		return nil
	}
	fields := filter(definition.Fields, func(field *ast.FieldDefinition) bool { return !slices.Contains(missing, name+"."+field.Name) })
	return object{
		"name":       name,
		"fields":     each(fields, func(field *ast.FieldDefinition) object { return object{"name": field.Name} }),
		"enumValues": nil,
	}
}

// numericID gives a name a stable database id.
func numericID(name string) int { return int(crc32.ChecksumIEEE([]byte(name)) % 10_000_000) }

// AppID returns the database id of the app with that slug.
func AppID(slug string) int {
	if slug == actionsApp {
		return 15368
	}
	return numericID(slug)
}

func app(slug string) object {
	if slug == "" {
		return nil
	}
	return object{"id": "App " + slug, "databaseId": AppID(slug), "slug": slug, "name": slug}
}

// actor spells a bot's login without "[bot]", as GraphQL does.
func actor(login string) object {
	if name, bot := botName(login); bot {
		return object{"__typename": "Bot", "id": "Bot " + name, "login": name, "databaseId": numericID(login)}
	}
	return user(login)
}

func user(login string) object {
	if login == "" || login == Ghost {
		return nil
	}
	return object{"__typename": "User", "id": "User " + login, "login": login, "name": nil, "databaseId": numericID(login)}
}

func organization(login string) object {
	return object{"__typename": "Organization", "id": "Organization " + login, "login": login, "name": login}
}

func reviewer(name string) object {
	owner, slug, isTeam := strings.Cut(name, "/")
	if !isTeam {
		return actor(name)
	}
	return object{
		"__typename": "Team", "id": "Team " + name, "name": slug, "slug": slug, "combinedSlug": name,
		"organization": organization(owner),
	}
}
