package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"pullgate/internal/llm"
)

// A budget sets aside each call's worst case, so a reply is allowed no more
// tokens, thinking included, than its pass can use.
const (
	findTokens      = 16_000
	verifyTokens    = 10_000
	criteriaTokens  = 8_000
	translateTokens = 3_000
)

// A question starts a conversation of its own.
type question struct {
	pass       string
	promptData promptData
	// code is what the question is about. Without it the model gets neither the brief nor tools.
	code      string
	maxTokens int
}

// ask converses until the model gives an answer that parses. It may repair one that does not, once.
// Only an answer that is whole is cached, or its gap would come back on every run.
func ask[Answer any](ctx context.Context, in *inspector, q question, parse func(string) (Answer, error), whole func(Answer) bool) (Answer, error) {
	var none Answer
	request, err := in.request(q)
	if err != nil {
		return none, err
	}
	request.Accept = func(response llm.Response) bool {
		answer, err := parse(response.Message.Text)
		return err == nil && whole(answer)
	}
	chat := conversation{model: in.Model, request: request, tools: toolbox{tree: in.Change.Head}}
	for repaired := false; ; repaired = true {
		reply, err := chat.reply(ctx)
		if err != nil {
			return none, err
		}
		answer, err := parse(reply.Message.Text)
		if err == nil && reply.Stop == llm.Done {
			return answer, nil
		}
		err = cmp.Or(err, errors.New("it did not fit its schema"))
		if repaired {
			return none, fmt.Errorf("the model's answer could not be used, even on a second try: %w", err)
		}
		if err := chat.requestRepair(reply.Message, err); err != nil {
			return none, err
		}
	}
}

// request puts what requests share first: the brief, then the bundle, and the task last.
func (in *inspector) request(q question) (llm.Request, error) {
	system, systemErr := fill("system", nil)
	task, taskErr := fill(q.pass, q.promptData)
	answerSchema, schemaErr := schema(q.pass)
	request := llm.Request{Messages: []llm.Message{{Role: llm.User, Text: task}}, Schema: answerSchema, MaxTokens: q.maxTokens, Effort: llm.Low}
	if q.code != "" {
		request.Effort = llm.Medium
		request.System = []llm.Block{{Text: system + "\n\n" + in.Brief.Shared, Cache: true}, {Text: q.code, Cache: true}}
		if q.promptData.Tools {
			request.Tools = tools()
		}
	}
	return request, errors.Join(systemErr, taskErr, schemaErr)
}

type conversation struct {
	model     llm.Model
	request   llm.Request
	tools     toolbox
	toolTurns int
}

// reply serves the model's tool calls until it gives a final message.
func (c *conversation) reply(ctx context.Context) (llm.Response, error) {
	for ctx.Err() == nil {
		response, err := c.model.Complete(ctx, c.request)
		switch {
		case err != nil:
			return llm.Response{}, cmp.Or(ctx.Err(), err)
		case response.Stop == llm.Done || response.Stop == llm.Malformed:
			return response, nil
		case response.Stop != llm.ToolUse:
			return llm.Response{}, fmt.Errorf("the model's reply %s", response.Stop)
		}
		if err := c.serve(ctx, response.Message); err != nil {
			return llm.Response{}, err
		}
	}
	return llm.Response{}, ctx.Err()
}

// serve answers a turn's tool calls. After the last turn allowed, it refuses one more and then gives up.
func (c *conversation) serve(ctx context.Context, calls llm.Message) (err error) {
	if c.toolTurns++; c.toolTurns > mostToolTurns+1 || len(c.request.Tools) == 0 || len(calls.ToolCalls) == 0 {
		return errors.New("the model kept calling tools and gave no answer")
	}
	if c.toolTurns > mostToolTurns {
		c.tools.spent = toolBudget
	}
	results := llm.Message{Role: llm.User}
	for _, call := range calls.ToolCalls {
		results.ToolResults = append(results.ToolResults, c.tools.call(ctx, call))
	}
	if c.toolTurns >= mostToolTurns || c.tools.spent >= toolBudget {
		results.Text, err = fill("enough", nil)
	}
	c.request.Messages = append(c.request.Messages, calls, results)
	return err
}

func (c *conversation) requestRepair(answer llm.Message, problem error) error {
	if strings.TrimSpace(answer.Text) == "" || len(answer.ToolCalls) > 0 {
		// Providers refuse a turn that is empty, or whose calls have no results.
		answer = llm.Message{Role: llm.Assistant, Text: "(no answer)"}
	}
	correction, err := fill("repair", problem.Error())
	c.request.Messages = append(c.request.Messages, answer, llm.Message{Role: llm.User, Text: correction})
	return err
}
