package server

import (
	"log"
	"os"
	"strings"
	"sync"
	"testing"
)

// nowhere is the forge between two rigs: a port on this machine that nothing listens on.
func nowhere() []string {
	return []string{"GITHUB_API_URL=http://127.0.0.1:1", "GITHUB_GRAPHQL_URL=http://127.0.0.1:1/graphql", "GH_TOKEN="}
}

// TestMain sets what all tests share once, so that they can run in parallel. They mostly wait for the server's beat.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "pullgate-test")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	setAll(append(nowhere(), "HOME="+home, "GH_CONFIG_DIR="+home, "PULLGATE_CACHE_DIR="+home, "XDG_CONFIG_HOME=", "GH_HOST=", "GITHUB_SERVER_URL=",
		"GITHUB_TOKEN=", "LINEAR_API_KEY=", "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=http"))
	m.Run()
}

var connecting sync.Mutex

// connectWith sets a forge's variables only while an App is made, which is when they are read.
func connectWith(variables []string, connect func()) {
	connecting.Lock()
	defer connecting.Unlock()
	defer setAll(nowhere())
	setAll(variables)
	connect()
}

func setAll(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
}
