package github

import (
	_ "embed"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"pullgate/internal/fake/contract/validate"
	"pullgate/internal/fake/graphql"
)

type (
	object = graphql.Object
	args   = graphql.Args
)

const (
	pageLimit = 100
	nodeLimit = 500_000
)

//go:embed schema.graphql.tmpl
var schemaTemplate string

// modelled is the part of GitHub's schema that the fake answers.
var modelled = sync.OnceValue(func() *ast.Schema {
	var text strings.Builder
	source := template.New("schema").Funcs(template.FuncMap{"words": strings.Fields})
	if err := template.Must(source.Parse(schemaTemplate)).Execute(&text, nil); err != nil {
		panic(err)
	}
	return gqlparser.MustLoadSchema(&ast.Source{Name: "schema.graphql.tmpl", Input: text.String()})
})

func (s *Server) answerGraphQL(request Request, token Token) (reply *Reply) {
	operation, err := graphql.Prepare(modelled(), []byte(request.Body))
	if err != nil {
		s.t.Errorf("fake GitHub: the query is invalid, or asks for what is not modelled: %v\n%s", err, request.Body)
		return refuse(graphql.Error{Message: err.Error()})
	}
	s.access(operation.IsMutation(), func() {
		reply = (&view{Server: s, token: token}).execute(operation)
	})
	if s.validates {
		var body []byte
		if reply.Status == http.StatusOK {
			body = []byte(reply.Body)
		}
		if err := validate.GitHubGraphQL.Exchange([]byte(request.Body), body); err != nil {
			s.t.Errorf("fake GitHub: GraphQL breaks the published schema: %v\n%s", err, request.Body)
		}
	}
	return reply
}

// view is the world as one request sees it.
type view struct {
	*Server
	token Token
	cost  cost
}

func (v *view) execute(operation *graphql.Operation) *Reply {
	if errors := v.undefined(operation); len(errors) > 0 {
		return refuse(errors...)
	}
	if errors := v.outOfScope(operation); len(errors) > 0 {
		return refuse(errors...)
	}
	v.cost.add(operation, operation.Definition.SelectionSet, 1)
	v.limiter.Load().charge(v.cost.points())
	switch limit := v.world.Faults.MaxBatch; {
	case len(v.cost.errors) > 0:
		return refuse(v.cost.errors...)
	case v.cost.nodes > nodeLimit:
		return refuse(graphql.Error{
			Type:    "MAX_NODE_LIMIT_EXCEEDED",
			Message: fmt.Sprintf("This query requests up to %d possible nodes which exceeds the maximum limit of 500,000.", v.cost.nodes),
		})
	case limit > 0 && v.cost.pulls > limit:
		return jsonReply(http.StatusBadGateway, object{"data": nil, "errors": []graphql.Error{{
			Message: "Something went wrong while executing your query. This may be the result of a timeout, or it could be a GitHub bug.",
		}}})
	}
	response, err := operation.Execute(v.root(), v.intercept)
	if err != nil {
		v.t.Errorf("fake GitHub: %v", err)
	}
	return jsonReply(http.StatusOK, response)
}

// refuse is the reply to a query that never ran.
func refuse(errors ...graphql.Error) *Reply {
	return jsonReply(http.StatusOK, graphql.Response{Errors: errors})
}

// undefined lists the uses of what an older server lacks.
func (v *view) undefined(operation *graphql.Operation) (errors []graphql.Error) {
	missing := v.world.Faults.Missing
	operation.Inspect(func(selection ast.Selection, path []any) {
		switch selection := selection.(type) {
		case *ast.Field:
			if owner := selection.ObjectDefinition.Name; slices.Contains(missing, owner+"."+selection.Name) {
				errors = append(errors, graphql.Error{
					Message:    fmt.Sprintf("Field '%s' doesn't exist on type '%s'", selection.Name, owner),
					Extensions: map[string]any{"code": "undefinedField", "typeName": owner, "fieldName": selection.Name},
				}.At(selection.Position, path))
			}
		case *ast.InlineFragment:
			if slices.Contains(missing, selection.TypeCondition) {
				errors = append(errors, graphql.Error{
					Message:    fmt.Sprintf("No such type %s, so it can't be a fragment condition", selection.TypeCondition),
					Extensions: map[string]any{"code": "undefinedType", "typeName": selection.TypeCondition},
				}.At(selection.Position, path))
			}
		}
	})
	return errors
}

// outOfScope lists the fields that need read:org. Such errors have no path.
func (v *view) outOfScope(operation *graphql.Operation) (errors []graphql.Error) {
	if !v.token.NoReadOrg {
		return nil
	}
	operation.Inspect(func(selection ast.Selection, _ []any) {
		if field, _ := selection.(*ast.Field); field != nil && field.ObjectDefinition.Name == "Team" && field.Name != "__typename" {
			errors = append(errors, graphql.Error{
				Type: "INSUFFICIENT_SCOPES",
				Message: "Your token has not been granted the required scopes to execute this query. The '" + field.Name +
					"' field requires one of the following scopes: ['read:org', 'read:discussion'], but your token has only been granted the: ['repo'] scopes.",
			}.At(field.Position, nil))
		}
	})
	return errors
}

// cost is the size of a query by GitHub's published formula.
type cost struct {
	nodes, fetches, pulls int
	errors                []graphql.Error
}

func (c *cost) add(operation *graphql.Operation, selections ast.SelectionSet, parents int) {
	for _, field := range operation.Collect(selections, nil) {
		count := parents
		if field.Name == "pullRequest" {
			c.pulls++
		}
		if field.Definition.Arguments.ForName("first") != nil {
			count = min(parents*c.pageSize(operation, field), nodeLimit*pageLimit)
			c.nodes += count
			c.fetches += parents
		}
		c.add(operation, field.SelectionSet, count)
	}
}

func (c *cost) pageSize(operation *graphql.Operation, field *ast.Field) int {
	given := operation.Args(field)
	size := given.Int("first") + given.Int("last")
	fail := func(kind, format string, values ...any) {
		c.errors = append(c.errors, graphql.Error{Type: kind, Message: fmt.Sprintf(format, values...)}.At(field.Position, nil))
	}
	listsItems := slices.ContainsFunc(operation.Collect(field.SelectionSet, nil), func(child *ast.Field) bool {
		return child.Name == "nodes" || child.Name == "edges"
	})
	switch {
	case given.Has("first") && given.Has("last"):
		fail("INVALID_PAGINATION", "Passing both `first` and `last` to paginate the `%s` connection is not supported.", field.Name)
	case size > pageLimit:
		fail("EXCESSIVE_PAGINATION", "Requesting %d records on the `%s` connection exceeds the limit of 100 records.", size, field.Name)
	case size < 1 && (listsItems || given.Has("first") || given.Has("last")):
		fail("MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` or `last` value to properly paginate the `%s` connection.", field.Name)
	}
	return size
}

func (c *cost) points() int { return max(1, (c.fetches+50)/100) }

func isMutation(query string) bool {
	document, err := parser.ParseQuery(&ast.Source{Input: query})
	return err == nil && slices.ContainsFunc(document.Operations, func(operation *ast.OperationDefinition) bool {
		return operation.Operation == ast.Mutation
	})
}
