package conventions

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"

	"pullgate/internal/rules/markdown"
)

// parse returns the rules in a file, by the format that its name implies.
func parse(source, text string) ([]Rule, error) {
	if format, root, ok := folderFormat(source); ok {
		return format.parse(source, root, text), nil
	}
	rule := Rule{Source: source, Text: text}
	switch folder := path.Dir(source); {
	case strings.HasPrefix(source, ".coderabbit."):
		return parseCodeRabbit(source, text)
	case folder != "." && source != ".claude/CLAUDE.md" && source != ".github/copilot-instructions.md":
		rule.Globs = []string{literal(folder) + "/**"}
	}
	return []Rule{rule}, nil
}

// A format is one tool's folder of rules, each with front matter that says which files it covers.
type format struct {
	folder, suffix string
	// globsKey is the front matter's key for those files.
	globsKey string
	// defaultsToAll says that a rule without globs covers every file. Otherwise it is only used on request.
	defaultsToAll bool
}

// folderFormat returns the format of a rule's file, and the folder to which its globs are relative.
func folderFormat(file string) (found format, root string, ok bool) {
	for _, each := range []format{
		{folder: ".github/instructions/", suffix: ".instructions.md", globsKey: "applyTo"},
		{folder: ".cursor/rules/", suffix: ".mdc", globsKey: "globs"},
		{folder: ".cursor/rules/", suffix: ".md", globsKey: "globs"},
		{folder: ".claude/rules/", suffix: ".md", globsKey: "paths", defaultsToAll: true},
	} {
		if before, _, inside := strings.Cut(file, each.folder); inside && strings.HasSuffix(file, each.suffix) && (before == "" || strings.HasSuffix(before, "/")) {
			return each, before, true
		}
	}
	return format{}, "", false
}

func (f format) parse(source, root, text string) []Rule {
	keys, body := frontMatter(text)
	globs := keys[f.globsKey]
	switch {
	case slices.Contains(keys["excludeAgent"], "code-review"):
		return nil
	case slices.Contains(keys["alwaysApply"], "true"), len(globs) == 0 && (f.defaultsToAll || keys == nil):
		globs = []string{"**"}
	case len(globs) == 0:
		return nil
	}
	return []Rule{{Source: source, Text: body, Globs: anchored(root, globs)}}
}

// anchored makes globs relative to the repository's root. One with no folder matches at any depth.
func anchored(root string, globs []string) []string {
	var result []string
	for _, glob := range globs {
		pattern := strings.TrimPrefix(glob, "!")
		sign := strings.TrimSuffix(glob, pattern)
		if strings.HasSuffix(pattern, "/") {
			pattern += "**"
		} else if !strings.Contains(pattern, "/") && pattern != "**" {
			pattern = "**/" + pattern
		}
		result = append(result, sign+literal(root)+strings.TrimLeft(strings.TrimPrefix(pattern, "./"), "/"))
	}
	if len(result) == 1 && slices.Contains([]string{"**", "**/*"}, result[0]) {
		return nil
	}
	return result
}

// literal escapes a folder's name, such as app/[id], for use in a glob.
func literal(folder string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "!", `\!`).Replace(folder)
}

// frontMatter splits a text into its header's lists and its body. The keys are nil if it has no header.
// The header is read by line, because Cursor writes globs unquoted, which is not valid YAML.
func frontMatter(text string) (keys map[string][]string, body string) {
	rest, opened := strings.CutPrefix(text, "---")
	header, body, closed := strings.Cut(rest, "\n---")
	if !opened || !closed {
		return nil, text
	}
	keys = map[string][]string{}
	var key string
	for line := range strings.Lines(header) {
		value, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if name, after, isKey := strings.Cut(line, ":"); !isItem && isKey {
			key, value = strings.TrimSpace(name), after
		} else if strings.HasPrefix(value, "#") {
			continue
		}
		keys[key] = append(keys[key], splitList(value)...)
	}
	return keys, strings.TrimLeft(body, "\n")
}

// listItem matches an item of a list that commas separate. A comma inside braces is part of its glob.
var listItem = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\{[^}]*\}|[^,])+`) })

func splitList(value string) (items []string) {
	value, _, _ = strings.Cut(value, " #")
	value = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(value), "["), "]")
	for _, item := range listItem().FindAllString(value, -1) {
		if item = strings.Trim(item, " \t\"'"); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func parseCodeRabbit(source, text string) ([]Rule, error) {
	var config struct {
		Reviews struct {
			PathInstructions []struct{ Path, Instructions string } `yaml:"path_instructions"`
		}
	}
	if err := yaml.Unmarshal([]byte(text), &config); err != nil {
		return nil, err
	}
	var rules []Rule
	for _, each := range config.Reviews.PathInstructions {
		if each.Path != "" {
			rules = append(rules, Rule{Source: source, Text: each.Instructions, Globs: anchored("", []string{each.Path})})
		}
	}
	return rules, nil
}

// importPattern matches "@path" at the start of a word. A path from the home folder or the root is not the project's.
var importPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s(*])@([\w.][\w./-]*\w)`) })

// imports returns the paths that a Markdown text imports. Code does not import.
func imports(text string) (paths []string) {
	// Underscores in a path would be taken for emphasis.
	for _, line := range markdown.ProseLines(strings.ReplaceAll(text, "_", `\_`)) {
		for _, match := range importPattern().FindAllStringSubmatch(line, -1) {
			paths = append(paths, match[1])
		}
	}
	return paths
}
