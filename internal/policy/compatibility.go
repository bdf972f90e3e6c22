package policy

import (
	"strings"

	"pullgate/internal/textfile"
)

// A compatibilityFile is a file in another tool's format that sets some of our keys.
type compatibilityFile struct {
	path string
	// read translates the file into a layer, which may extend presets.
	read func(source, text string) (*node, error)
}

// compatibilityFiles lists them, the weakest first.
func compatibilityFiles() []compatibilityFile {
	return []compatibilityFile{
		{".gitattributes", readGitAttributes},
		{".claude/pr-checks-allow-flaky.txt", readFlakyChecks},
		{PersonalPath, readPersonalSettings},
		{".eagerworks/pr-review.json", readReviewSettings},
	}
}

// readFlakyChecks reads one check's name a line. Only a whole line can be a
// comment, since a name may hold a "#".
func readFlakyChecks(source, text string) (*node, error) {
	var names []*node
	for index, line := range strings.Split(text, "\n") {
		if name := strings.TrimSpace(line); name != "" && !strings.HasPrefix(name, "#") {
			names = append(names, &node{kind: scalar, text: textfile.Unquote(name), at: Origin{Source: source, Line: index + 1}})
		}
	}
	return addition(names).under("ready", "ci", "allow_flaky"), nil
}
