package configjob_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"pullgate/internal/forge/gitea/giteatest"
	configjob "pullgate/internal/job/config"
	"pullgate/internal/load"
	"pullgate/internal/render"
)

// No other test here may use Gitea: the organisation's policy would govern its repository too.
func TestOnGiteaConfigSaysWhichPolicyItFound(t *testing.T) {
	shared := giteatest.NewRepo(t, giteatest.Files{"base.yml": "ready: {age: {days: 3}}\n"})
	repo := giteatest.NewRepo(t, giteatest.Files{".pullgate.yml": "extends: " + shared.FullName() + ":base.yml@main\nshadow: true\n"})
	t.Setenv("GITEA_URL", repo.URL)
	t.Setenv("GITEA_TOKEN", repo.Token(giteatest.Gate))
	shows := func(texts ...string) {
		t.Helper()
		var shown string
		if config, err := configjob.Run(t.Context(), load.New(load.Settings{Dir: t.TempDir(), Repo: repo.URL + "/" + repo.FullName()})); err != nil {
			shown = "error: " + err.Error()
		} else {
			shown = config.Text(render.Terminal{})
		}
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				t.Errorf("want %q in:\n%s", text, shown)
			}
		}
	}
	owners := "/repos/" + giteatest.Org + "/.github"
	shows("none found at "+giteatest.Org+"/.github:pullgate.yml", "shadow: true", "ready.age.days: 3")

	repo.API(giteatest.Admin, http.MethodPost, "/orgs/"+giteatest.Org+"/repos", giteatest.Object{"name": ".github", "default_branch": "trunk"}, nil)
	shows("none found at", "shadow: true") // An empty repository has no branch.

	repo.API(giteatest.Admin, http.MethodPost, owners+"/contents/pullgate.yml", giteatest.Object{"content": base64.StdEncoding.EncodeToString([]byte("locked: [shadow]\n"))}, nil)
	shows("# Locked: shadow", "shadow: false  # the defaults; locked by "+giteatest.Org+"/.github:pullgate.yml:1")

	repo.Commit("main", giteatest.Files{".pullgate.yml": "extends: " + shared.FullName() + ":base.yml@gone\n"})
	shows("error: .pullgate.yml:1: cannot read " + shared.FullName() + ":base.yml@gone: there is no such file")
	repo.API(giteatest.Admin, http.MethodDelete, owners, nil, nil)
}
