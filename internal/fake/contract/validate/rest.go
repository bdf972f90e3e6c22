package validate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"pullgate/internal/fake/contract"
)

var githubREST = sync.OnceValues(func() (*openapi3.T, error) {
	path, err := contract.Locate("contracts/github-rest.openapi.json")
	if err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromFile(path)
})

// RESTExchange is a request to GitHub's REST API and its reply.
type RESTExchange struct {
	// Template is the path as the contract spells it, such as
	// "/repos/{owner}/{repo}/contents/{path}". The caller names it because
	// routers miss parameters that hold a slash.
	Template string
	// Request supplies the method, the query, the headers and, through its
	// PathValue method, the template's parameters. Its body is not read.
	Request     *http.Request
	RequestBody []byte

	Status      int
	ContentType string
	ReplyBody   []byte
}

// GitHubREST checks one exchange. An error status that the operation does not
// list passes, because GitHub gives 401, 403 and 404 everywhere.
func GitHubREST(ctx context.Context, exchange RESTExchange) error {
	document, err := githubREST()
	if err != nil {
		return err
	}
	method := exchange.Request.Method
	item := document.Paths.Value(exchange.Template)
	if item == nil || item.GetOperation(method) == nil {
		return fmt.Errorf("the contract has no operation %s %s", method, exchange.Template)
	}
	route := &routers.Route{Spec: document, Path: exchange.Template, PathItem: item, Method: method, Operation: item.GetOperation(method)}
	if err := checkRESTRequest(ctx, route, exchange); err != nil {
		return fmt.Errorf("request: %w", err)
	}
	if err := checkRESTReply(route.Operation, exchange); err != nil {
		return fmt.Errorf("reply: %w", err)
	}
	return nil
}

func checkRESTRequest(ctx context.Context, route *routers.Route, exchange RESTExchange) error {
	request := exchange.Request.Clone(ctx)
	request.Body = io.NopCloser(bytes.NewReader(exchange.RequestBody))
	if len(exchange.RequestBody) > 0 {
		request.Header.Set("Content-Type", "application/json") // GitHub reads every body as JSON.
	}
	parameters := map[string]string{}
	for _, parameter := range route.Operation.Parameters {
		if parameter.Value.In == openapi3.ParameterInPath {
			parameters[parameter.Value.Name] = exchange.Request.PathValue(parameter.Value.Name)
		}
	}
	return openapi3filter.ValidateRequest(ctx, &openapi3filter.RequestValidationInput{
		Request: request, PathParams: parameters, Route: route,
		Options: &openapi3filter.Options{SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	})
}

func checkRESTReply(operation *openapi3.Operation, exchange RESTExchange) error {
	response := operation.Responses.Status(exchange.Status)
	if response == nil {
		if exchange.Status >= http.StatusBadRequest {
			return nil
		}
		return fmt.Errorf("status %d is not in the contract", exchange.Status)
	}
	mediaType, _, _ := mime.ParseMediaType(exchange.ContentType)
	content := response.Value.Content["application/json"]
	if mediaType != "application/json" || content == nil || content.Schema == nil {
		return nil // Diffs and raw files have no schema.
	}
	var value any
	if err := json.Unmarshal(exchange.ReplyBody, &value); err != nil {
		return err
	}
	return content.Schema.Value.VisitJSON(value, openapi3.VisitAsResponse(),
		openapi3.SetSchemaErrorMessageCustomizer(func(err *openapi3.SchemaError) string {
			return fmt.Sprintf("%v: %s", err.JSONPointer(), err.Reason)
		}))
}
