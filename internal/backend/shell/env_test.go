package shell

import (
	"slices"
	"testing"
)

func TestScrubbing(t *testing.T) {
	tokens := []string{
		"GH_TOKEN=token-of-github", "GITHUB_TOKEN=x", "GH_ENTERPRISE_TOKEN=x", "github_enterprise_token=x", "GITEA_TOKEN=x", "FORGEJO_TOKEN=x", "LINEAR_API_KEY=x",
		"PULLGATE_WEBHOOK_SECRET=x", "PULLGATE_APP_PRIVATE_KEY=x", "ACTIONS_RUNTIME_TOKEN=x", "INPUT_GITHUB-TOKEN=x", "MY_GITHUB_PAT=x",
	}
	secrets := []string{"ANTHROPIC_API_KEY=x", "OPENAI_API_KEY=x", "NPM_TOKEN=x", "PGPASSWORD=x", "AWS_SECRET_ACCESS_KEY=x", "SSH_AUTH_SOCK=x"}
	plain := []string{"PATH=/usr/x", "PWD=/", "GITHUB_SHA=x", "KEYBOARD=x", "GIT_AUTHOR_NAME=x", "GIT_CONFIG_KEY_0=http.extraheader"}
	copies := []string{"REMOTE=https://x:token-of-github@example.test", "GIT_CONFIG_VALUE_0=AUTHORIZATION: basic eA=="}
	emptied := []string{"REMOTE=", "GIT_CONFIG_VALUE_0="}

	env := slices.Concat(tokens, secrets, plain, copies)
	if got := WithoutTokens(env); !slices.Equal(got, slices.Concat(secrets, plain, emptied)) {
		t.Errorf("WithoutTokens kept %q", got)
	}
	if got := WithoutSecrets(env); !slices.Equal(got, slices.Concat(plain, emptied)) {
		t.Errorf("WithoutSecrets kept %q", got)
	}
}
