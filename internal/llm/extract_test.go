package llm

import (
	"fmt"
	"strings"
	"testing"
)

func TestDecodeListFindsTheLastAnswer(t *testing.T) {
	for reply, want := range map[string]string{
		`{"items":[1,2]}`: "[1 2]",
		"Here:\n```json\n{\"items\": [1,],}\n```\nDone.": "[1]",
		`Draft: {"items":[1]} Final: {"items":[2]}`:      "[2]",
		`{"items":[1]} as in {"example": true}`:          "[1]",
		`<think>{"items":[1</think>{"items":[]}`:         "[]",
		`{"items":[1]} Final: {"items":[2`:               "truncated",
		`{"items":[1]} Final: {"items":[two]}`:           "invalid JSON",
		`{"items":"none"}`:                               "not valid",
		`{"items":null}`:                                 "no JSON object",
		`<think>{"items":[1]}`:                           "no JSON object",
	} {
		items, err := DecodeList[int](reply, "items")
		got := fmt.Sprint(items)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", reply, got, want)
		}
	}
}
