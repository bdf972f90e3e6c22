package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"pullgate/internal/apply"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/render"
)

// A call is one use of a tool. Its loader remembers nothing of earlier calls.
type call struct {
	*session
	arguments json.RawMessage
	loader    *load.Loader
	notes     notes
	// skipped is why the job had nothing to do, if so.
	skipped string
}

// notRun stands in for a result where the command prints none and succeeds.
type notRun struct {
	Schema int    `json:"schema"`
	Why    string `json:"not_run" jsonschema:"Why the job did not run. Nothing was judged, and there are no other fields."`
}

func (s *session) begin(arguments json.RawMessage) *call {
	c := &call{session: s, arguments: arguments}
	if len(arguments) == 0 || string(arguments) == "null" {
		c.arguments = json.RawMessage("{}")
	}
	settings := s.Settings
	settings.Log = slog.New(slog.NewMultiHandler(&c.notes, s.Log.Handler()))
	c.loader = load.New(settings)
	return c
}

// apply is the only way to a write. It reports whether the plan was carried out,
// and notes that either way.
func (c *call) apply(ctx context.Context, todo plan.Plan, dryRun bool) (done bool, err error) {
	switch {
	case len(todo.Steps) == 0:
		return true, nil
	case !c.AllowWrites:
		c.notes.add("note: nothing was written, as the server was started without --allow-writes")
		return false, nil
	case dryRun:
		c.notes.add("note: nothing was written, as this is a dry run")
		return false, nil
	}
	receipts, err := apply.Plan(ctx, c.loader, todo)
	if errors.Is(err, apply.ErrReadOnly) {
		c.notes.add("note: " + err.Error())
		return false, nil
	} else if err != nil {
		return false, err
	}
	for _, receipt := range receipts {
		c.notes.add(receipt.String())
	}
	return true, nil
}

// reply gives the failure, the result and the notes, as far as there are any.
func (c *call) reply(result any, failure error) (*sdk.CallToolResult, error) {
	reply := &sdk.CallToolResult{IsError: failure != nil}
	say := func(text string) { reply.Content = append(reply.Content, &sdk.TextContent{Text: text}) }
	if failure != nil {
		say(render.Block(failure.Error()))
	}
	if c.skipped != "" {
		result = notRun{Schema: 1, Why: c.skipped}
	}
	if result != nil {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(result); err != nil {
			return nil, err
		}
		text := render.JSON(strings.TrimSpace(encoded.String()))
		reply.StructuredContent = json.RawMessage(text)
		say(text)
	}
	if text := c.notes.String(); text != "" {
		say(text)
	}
	return reply, nil
}

// notes collects what a command would say on stderr, which an agent never sees.
type notes struct {
	mutex sync.Mutex
	lines []string
}

func (n *notes) add(line string) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.lines = append(n.lines, render.Line(line))
}

func (n *notes) String() string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return strings.Join(n.lines, "\n")
}

func (n *notes) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (n *notes) WithAttrs([]slog.Attr) slog.Handler               { return n }
func (n *notes) WithGroup(string) slog.Handler                    { return n }

func (n *notes) Handle(_ context.Context, record slog.Record) error {
	n.add("note: " + record.Message)
	return nil
}
