package linear

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"pullgate/internal/fake/contract/validate"
	"pullgate/internal/fake/graphql"
)

//go:embed schema.graphql
var schemaText string

var modelled = sync.OnceValue(func() *ast.Schema {
	return gqlparser.MustLoadSchema(&ast.Source{Name: "schema.graphql", Input: schemaText})
})

func (s *Server) answer(request Request) *Reply {
	switch request.Header.Get("Authorization") {
	case APIKey, "Bearer " + OAuthToken:
	case "Bearer " + APIKey:
		return Refusal("INPUT_ERROR", "An API key is not a Bearer token: remove the prefix")
	default:
		return Refusal("AUTHENTICATION_ERROR", "Authentication required, not authenticated")
	}
	response, err := s.execute(request)
	if err != nil {
		s.t.Errorf("fake Linear: cannot answer: %v\n%s", err, request.Body)
		return Refusal("GRAPHQL_VALIDATION_FAILED", err.Error())
	}
	reply := &Reply{Body: string(encode(response))}
	if s.validates {
		if err := validate.LinearGraphQL.Exchange([]byte(request.Body), []byte(reply.Body)); err != nil {
			s.t.Errorf("fake Linear: GraphQL breaks the published schema: %v\n%s", err, request.Body)
		}
	}
	return reply
}

func (s *Server) execute(request Request) (graphql.Response, error) {
	operation, err := graphql.Prepare(modelled(), []byte(request.Body))
	if err != nil {
		return graphql.Response{}, err
	}
	s.state.Lock()
	defer s.state.Unlock()
	if operation.IsMutation() {
		return operation.Execute(s.world.mutation(), nil)
	}
	return operation.Execute(s.world.query(), nil)
}

// Refusal is Linear's reply to a request that it turns away with a code, such as FORBIDDEN.
func Refusal(code, message string) *Reply {
	problem := graphql.Error{Message: message, Extensions: object{"code": code}}
	return &Reply{Status: http.StatusBadRequest, Header: http.Header{}, Body: string(encode(graphql.Response{Errors: []graphql.Error{problem}}))}
}

// RateLimited is Linear's reply when no requests are left for this long.
func RateLimited(wait time.Duration) *Reply {
	reply := Refusal("RATELIMITED", "Rate limit exceeded")
	reply.Header.Set("X-RateLimit-Requests-Remaining", "0")
	reply.Header.Set("X-RateLimit-Requests-Reset", strconv.FormatInt(time.Now().Add(wait).UnixMilli(), 10))
	return reply
}

func encode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // Worlds and replies hold only plain data.
	}
	return text
}

func clone[T any](original T) (copied T) {
	if err := json.Unmarshal(encode(original), &copied); err != nil {
		panic(err)
	}
	return copied
}
