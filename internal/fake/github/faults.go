package github

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"pullgate/internal/fake/graphql"
)

// Faults is what goes wrong. A field is named with its type, as in
// "PullRequest.reviewThreads". For anything else see [Server.Before].
type Faults struct {
	Latency time.Duration `json:"latency,omitzero"` // added to each request

	// Missing names fields, or whole types, that this Enterprise Server lacks.
	Missing   []string `json:"missing,omitzero"`
	Forbidden []string `json:"forbidden,omitzero"` // fields that fail with FORBIDDEN
	Broken    []string `json:"broken,omitzero"`    // fields that fail with an internal error
	NullNodes []string `json:"nullNodes,omitzero"` // connections whose first node is silently null

	// MaxBatch is how many pull requests a query may name before it times out
	// with 502. Zero means any number.
	MaxBatch int `json:"maxBatch,omitzero"`

	// Each of these refuses that many of the next requests, and counts down.
	Outage         int `json:"outage,omitzero"` // with 502
	PrimaryLimit   int `json:"primaryLimit,omitzero"`
	SecondaryLimit int `json:"secondaryLimit,omitzero"`
	// RetryAfter is how many seconds a rate limit asks for. The default is 1.
	RetryAfter int `json:"retryAfter,omitzero"`
}

const hourlyBudget = 5000

// interrupt returns the reply of an outage or a rate limit, if one is due.
func (f *Faults) interrupt(request Request) *Reply {
	wait := cmp.Or(f.RetryAfter, 1)
	switch {
	case f.Outage > 0:
		f.Outage--
		return restError(http.StatusBadGateway, "Server Error")
	case f.SecondaryLimit > 0:
		f.SecondaryLimit--
		return secondaryLimit(wait)
	case f.PrimaryLimit > 0:
		f.PrimaryLimit--
		return RateLimited(request, time.Duration(wait)*time.Second)
	}
	return nil
}

// intercept applies the faults that concern single fields.
func (v *view) intercept(typeName, field string, value any) any {
	names := func(fields []string) bool { return len(fields) > 0 && slices.Contains(fields, typeName+"."+field) }
	switch faults := &v.world.Faults; {
	case names(faults.Forbidden):
		return v.forbidden()
	case names(faults.Broken):
		return internalError()
	case names(faults.NullNodes):
		connection, _ := value.(object)
		if nodes, _ := connection["nodes"].([]any); len(nodes) > 0 {
			nodes[0] = nil
		}
	}
	return value
}

func (v *view) forbidden() error {
	return graphql.Error{Type: "FORBIDDEN", Message: v.token.refusal(), Extensions: map[string]any{"saml_failure": false}}
}

func internalError() error {
	return graphql.Error{Type: "INTERNAL", Message: "Something went wrong while executing your query."}
}
