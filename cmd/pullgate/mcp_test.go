package main

import (
	"os"
	"path/filepath"
	"testing"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/node"
)

func TestMCPWithTheTypeScriptSDK(t *testing.T) {
	script, err := filepath.Abs(filepath.Join("testdata", "mcp.cjs"))
	if err != nil {
		t.Fatal(err)
	}
	client := node.Script(t, script)
	// Under this preset check also saves a report file, which is a write too.
	server := github.Start(t, github.World{Repo: github.Repo{
		Pulls: []*github.Pull{{
			Number: 7, Fork: "alice", Closes: []string{"#3"},
			Files: []github.File{{Path: "cart/total.go", Content: "package cart\n\nfunc Mean(sum, count int) int {\n\treturn sum / count\n}\n"}},
		}},
		Issues: []*github.Issue{{Number: 3}},
		Files:  map[string]string{".pullgate.yml": "extends: [ghe]\n"},
	}})
	client.Dir, client.Env = t.TempDir(), append(os.Environ(), isolated(t, server)...)
	client.Env = append(client.Env, "LINEAR_API_KEY=")
	if output, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, request := range server.Requests() {
		if request.IsWrite() {
			t.Errorf("wrote without --allow-writes: %s %s", request.Method, request.URL)
		}
	}
	if files, err := os.ReadDir(client.Dir); err != nil || len(files) > 0 {
		t.Errorf("wrote without --allow-writes: %v, %v", files, err)
	}
}
