package graphql_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"pullgate/internal/fake/graphql"
)

const schema = `
	type Query { pets: [Pet] strict: [Pet!] absent: Int numbers(first: Int, last: Int, after: String, before: String): Page }
	interface Pet { name: String! }
	type Cat implements Pet { name: String! lives: Int! }
	type Dog implements Pet { name: String! }
	type Page { nodes: [Int] pageInfo: PageInfo! }
	type PageInfo { hasNextPage: Boolean! endCursor: String }`

func run(t *testing.T, query, variables string) (string, error) {
	t.Helper()
	pets := []graphql.Object{{"__typename": "Cat", "name": "Tom", "lives": errors.New("lost count")}, {"__typename": "Dog", "name": "Rex"}}
	root := graphql.Object{"pets": pets, "strict": pets, "numbers": func(args graphql.Args) any {
		return graphql.Connection(args, []int{1, 2, 3}, func(number int) int { return number })
	}}
	body, err := json.Marshal(map[string]any{"query": query, "variables": json.RawMessage(variables)})
	if err != nil {
		t.Fatal(err)
	}
	operation, err := graphql.Prepare(gqlparser.MustLoadSchema(&ast.Source{Input: schema}), body)
	if err != nil {
		return "", err
	}
	response, mistake := operation.Execute(root, nil)
	reply, err := json.Marshal(response)
	return string(reply), errors.Join(mistake, err)
}

func TestExecute(t *testing.T) {
	tests := []struct{ name, query, variables, want string }{
		{"aliases, fragments and merging", `{a:pets{__typename} a:pets{...D}} fragment D on Dog{n:name}`, `{}`,
			`{"data":{"a":[{"__typename":"Cat"},{"__typename":"Dog","n":"Rex"}]}}`},
		{"skip and include", `query($on:Boolean!){pets{a:name @skip(if:$on) ... @include(if:$on){b:name}}}`, `{"on":true}`,
			`{"data":{"pets":[{"b":"Tom"},{"b":"Rex"}]}}`},
		{"a null stops at a nullable item", `{pets{name ...on Cat{lives}}}`, `{}`,
			`{"data":{"pets":[null,{"name":"Rex"}]},"errors":[{"path":["pets",0,"lives"],"locations":[{"line":1,"column":22}],"message":"lost count"}]}`},
		{"a null spreads through a non-null item", `{strict{...on Cat{lives}}}`, `{}`, `{"data":{"strict":null},"errors"`},
		{"the first page", `query($n:Int){numbers(first:$n){nodes pageInfo{hasNextPage endCursor}}}`, `{"n":2}`,
			`{"nodes":[1,2],"pageInfo":{"hasNextPage":true,"endCursor":"Y3Vyc29yOjE="}}`},
		{"the next page", `{numbers(first:2,after:"Y3Vyc29yOjE="){nodes pageInfo{hasNextPage}}}`, `{}`, `{"nodes":[3],"pageInfo":{"hasNextPage":false}}`},
		{"backwards", `{numbers(last:5,before:"Y3Vyc29yOjE="){nodes}}`, `{}`, `{"nodes":[1]}`},
		{"a bad cursor", `{numbers(first:2,after:"nonsense"){nodes}}`, `{}`, `"type":"INVALID_CURSOR_ARGUMENTS"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got, err := run(t, test.query, test.variables); err != nil || !strings.Contains(got, test.want) {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}

func TestMistakesAreReported(t *testing.T) {
	for query, want := range map[string]string{
		`{absent}`:  "Query.absent is not modelled",
		`{unheard}`: `Cannot query field "unheard"`,
		`query($n:Int!){numbers(first:$n){nodes}}`: "must be defined",
	} {
		if _, err := run(t, query, `{}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
}
