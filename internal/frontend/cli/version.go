package cli

import (
	"runtime/debug"

	"pullgate/internal/setup"
)

// A release build sets its version, and the web address of the repository that publishes it.
var version, repository string

// buildVersion falls back on what Go stamps from a clone: its tag, or the commit's time and hash.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

// buildSource returns the Action that is this very program. Of a build from a clone, only the commit is known.
func buildSource() setup.Action {
	if action, err := setup.ParseAction(repository + "@" + version); err == nil {
		return action
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setup.Action{Ref: setting.Value}
			}
		}
	}
	return setup.Action{}
}
