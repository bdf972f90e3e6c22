package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"pullgate/internal/diff"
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
	// alone says that it is no part of a review, so it shares neither a schema nor the budget with other passes.
	alone bool
}

// ask puts one question to the model.
// Only an answer that is whole is cached, or its gap would come back on every run.
func ask[Answer any](ctx context.Context, in *inspector, q question, parse func(string) (Answer, error), whole func(Answer) bool) (Answer, error) {
	request, err := in.request(q)
	if err != nil {
		return *new(Answer), err
	}
	request.Accept = func(response llm.Response) bool {
		answer, err := parse(response.Message.Text)
		return err == nil && whole(answer)
	}
	tools := &toolbox{tree: in.Change.Head, allowance: in.allowance(q)}
	request.RunTool, request.ToolState, request.Admitted = tools.call, in.toolState(), in.admitted
	return converse(ctx, conversation{model: in.Model, request: request, tools: tools}, parse)
}

// Converse sends any request to a model, with the read-only tools on a tree, and parses its
// answer. The model's tool calls may take half of its budget.
func Converse[Answer any](ctx context.Context, model llm.Model, tree diff.Tree, request llm.Request, parse func(string) (Answer, error)) (Answer, error) {
	box := &toolbox{tree: tree, allowance: &allowance{budgetShare: 0.5}}
	if model.UsesTools() {
		request.Tools, request.RunTool = tools(), box.call
	}
	return converse(ctx, conversation{model: model, request: request, tools: box}, parse)
}

// converse goes on until the model gives an answer that parses. It may repair one that does not, once.
func converse[Answer any](ctx context.Context, chat conversation, parse func(string) (Answer, error)) (Answer, error) {
	var none Answer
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
		if request.Effort = llm.Medium; !q.alone {
			request.SharedSchema = sharedSchema()
		}
		request.System = []llm.Block{{Text: system + "\n\n" + in.Brief.Shared, Cache: true}, {Text: q.code, Cache: true}}
		if q.promptData.Tools {
			request.Tools = tools()
		}
	}
	return request, errors.Join(systemErr, taskErr, schemaErr)
}

type conversation struct {
	model   llm.Model
	request llm.Request
	tools   *toolbox
	// reminders counts how often the model was told to stop calling tools.
	reminders int
}

// reply serves the model's tool calls until it gives a final message.
func (c *conversation) reply(ctx context.Context) (llm.Response, error) {
	for ctx.Err() == nil {
		response, err := c.model.Complete(ctx, c.request)
		if c.request.Admitted != nil {
			c.request.Admitted() // A cached answer needs no reservation.
		}
		switch {
		case err != nil:
			return llm.Response{}, cmp.Or(ctx.Err(), err)
		case response.Stop == llm.Done || response.Stop == llm.Malformed:
			return response, nil
		case response.Stop != llm.ToolUse:
			return llm.Response{}, fmt.Errorf("the model's reply %s", response.Stop)
		}
		if err := c.serve(ctx, response); err != nil {
			return llm.Response{}, err
		}
	}
	return llm.Response{}, ctx.Err()
}

// serve answers a turn's tool calls. Once the tools are used up, it refuses one more turn and then gives up.
func (c *conversation) serve(ctx context.Context, turn llm.Response) (err error) {
	calls := turn.Message.ToolCalls
	if c.reminders > 1 || len(c.request.Tools) == 0 || len(calls) == 0 {
		return errors.New("the model kept calling tools and gave no answer")
	}
	results := llm.Message{Role: llm.User}
	for _, call := range calls {
		results.ToolResults = append(results.ToolResults, c.tools.call(ctx, call))
	}
	if c.tools.allowance.endRound(turn.BudgetShare) {
		c.reminders++
		results.Text, err = fill("enough", nil)
	}
	c.request.Messages = append(c.request.Messages, turn.Message, results)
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
