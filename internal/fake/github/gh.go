package github

import "os"

// GHEnv returns a whole environment in which the real gh talks to this server
// and to nothing else. gh speaks plain HTTP to the host github.localhost, and the
// server acts as its proxy. GH_REPO is the main repository.
func (s *Server) GHEnv(token string) []string {
	home := s.t.TempDir()
	var repoName string
	s.View(func(world *World) { repoName = world.Name })
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GH_CONFIG_DIR=" + home,
		"GH_HOST=github.localhost", "GH_REPO=" + repoName, "GH_TOKEN=" + token,
		"HTTP_PROXY=" + s.URL, "HTTPS_PROXY=" + s.URL,
		"GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "GH_PROMPT_DISABLED=1", "GH_PAGER=", "NO_COLOR=1",
	}
}
