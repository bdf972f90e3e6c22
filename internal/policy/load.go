package policy

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"pullgate/internal/textfile"
)

//go:embed defaults.yml bots.yml presets
var embedded embed.FS

var shipped = sync.OnceValue(func() *builtIns { return &builtIns{files: embedded} })

const (
	defaultsSource = "the defaults"
	formatVersion  = 1
)

// Sources is all that a policy is made of, besides what is built in. It is
// stored in snapshots, so its JSON names are a stable format.
type Sources struct {
	// Files holds the text of those [Paths] that exist.
	Files map[string]string `json:"files,omitempty"`
	// Defaults is a server's policy for every repository. It is the weakest file.
	Defaults *File `json:"defaults,omitempty"`
	// Organisation is the policy of all the owner's repositories. Its name is its [Ref].
	Organisation *File `json:"organisation,omitempty"`
	// Shared holds the text of the files that the others extend, by [Ref]. [Sources.Resolve] fills it.
	Shared map[string]string `json:"shared,omitempty"`
	// Config replaces the repository's .pullgate.yml.
	Config *File `json:"config,omitempty"`
	// Presets apply after those that the configuration extends.
	Presets []string `json:"presets,omitempty"`
	// Trial lets Config change locked values. It is for a run that writes nothing.
	Trial bool `json:"-"`
}

// A File is a configuration file and the name by which errors call it.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// document is a configuration file: a policy, and the keys that describe the file itself.
type document struct {
	// Schema tells an editor where the JSON Schema is. pullgate ignores it.
	Schema string `yaml:"$schema"`
	// Version is the version of this format.
	Version int `yaml:"version"`
	// Extends names what this file builds on: presets, and files on the same server as
	// OWNER/REPO:PATH or OWNER/REPO:PATH@REF. Later ones win.
	Extends []string `yaml:"extends"`
	// Locked names the dotted keys and whole sections that no later layer may change. A locked list of
	// requirements can still be added to. It is for the organisation's file, a shared file and serve --policy.
	Locked []string `yaml:"locked"`
	Policy
}

// ConfigPaths lists the places of the configuration file, the usual one first.
func ConfigPaths() []string {
	return []string{
		".pullgate.yml", ".pullgate.yaml", ".github/pullgate.yml", ".github/pullgate.yaml",
		".gitea/pullgate.yml", ".gitea/pullgate.yaml", ".forgejo/pullgate.yml", ".forgejo/pullgate.yaml",
	}
}

// Paths lists the files of a repository that make up its policy.
func Paths() []string {
	paths := ConfigPaths()
	for _, file := range compatibilityFiles() {
		paths = append(paths, file.path)
	}
	return paths
}

// Default returns the policy of a repository that configures nothing. The
// caller may change it.
func Default() *Policy {
	policy, err := Load(Sources{})
	if err != nil {
		panic(fmt.Sprintf("the built-in policy is broken: %v", err))
	}
	return policy
}

// Load builds the effective policy. Its error names the file, line and cause.
func Load(sources Sources) (*Policy, error) { return load(sources, shipped()) }

func load(sources Sources, builtIn *builtIns) (*Policy, error) {
	layers, err := readLayers(sources, builtIn, sources.storedFile)
	if err != nil {
		return nil, err
	}
	merged := document{Version: formatVersion}
	decoder := newDecoder()
	for _, layer := range layers {
		if err := decoder.apply(layer, &merged); err != nil {
			return nil, err
		}
	}
	policy := &merged.Policy
	policy.origins, policy.locks, policy.notes = decoder.origins, decoder.locks, decoder.notes
	policy.markLockedBots()
	policy.noteShadow()
	if err := errors.Join(policy.validate()...); err != nil {
		return nil, err
	}
	return policy, nil
}

// readLayers returns every layer, the weakest first.
func readLayers(sources Sources, builtIn *builtIns, readShared func(Ref) (string, error)) ([]layer, error) {
	config, err := readConfig(sources)
	if err != nil {
		return nil, err
	}
	stack := &stack{builtIn: builtIn, readShared: readShared, added: map[string]bool{}}
	// Each step stands alone, so the first error is the one to report.
	err = cmp.Or(
		stack.addDefaults(),
		stack.addTier(serverTier, sources.Defaults),
		stack.addTier(organisationTier, sources.Organisation),
		stack.addRepository(config, sources),
	)
	return stack.layers, err
}

// readConfig returns the strongest layer, which is empty without a file.
func readConfig(sources Sources) (*node, error) {
	if sources.Config != nil {
		return readDocument(*sources.Config)
	}
	var found File
	for _, name := range ConfigPaths() {
		text, exists := sources.Files[name]
		if !exists {
			continue
		}
		if found.Name != "" {
			return nil, fmt.Errorf("both %s and %s exist: keep one", found.Name, name)
		}
		found = File{Name: name, Text: text}
	}
	return readDocument(found)
}

// readDocument checks the version first: a newer file's unknown keys are not its author's mistake.
func readDocument(file File) (*node, error) {
	text, err := file.plainText()
	if err != nil {
		return nil, err
	}
	root, err := parseYAML(file.Name, text)
	if err != nil {
		return nil, err
	}
	if version := root.find("version"); version.kind == scalar && wholeNumber(version.text) != fmt.Sprint(formatVersion) {
		return nil, version.at.errorf("version %s is unknown: this pullgate reads version %d", quote(version.text), formatVersion)
	}
	return root, nil
}

// plainText bounds the text, and decodes it again as a snapshot may have been edited.
func (f File) plainText() (string, error) {
	at := Origin{Source: f.Name}
	if len(f.Text) > maxBytes {
		return "", at.errorf("the file is larger than the limit of 1 MiB")
	}
	text, err := textfile.Decode([]byte(f.Text))
	if err != nil {
		return "", at.errorf("%w", err)
	}
	// Git stores a link as its target's name. Reading that as settings would lose the real ones.
	if kind := path.Ext(f.Name); kind != "" && kind != f.Name && path.Ext(text) == kind && !strings.ContainsAny(text, " \n:#") {
		return "", at.errorf("this is a symbolic link to %s, and links are not followed: commit the file itself", quote(text))
	}
	return text, nil
}
