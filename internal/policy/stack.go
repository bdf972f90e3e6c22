package policy

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// A tier says on whose behalf a layer applies. A preset or a shared file has the tier of the file that extends it.
type tier int

const (
	builtInTier tier = iota
	serverTier
	organisationTier
	repositoryTier
)

// A layer is one file's part of a policy.
type layer struct {
	root *node
	tier tier
	// trial lets it change locked values.
	trial bool
	// last marks the repository's own file, whose locks have no later layer to bind.
	last bool
}

// builtIns are the defaults and the presets. Each is parsed once, as nothing changes a parsed layer.
type builtIns struct {
	files  fs.FS
	parsed sync.Map
}

func (b *builtIns) read(file, source string) (*node, error) {
	parse, _ := b.parsed.LoadOrStore(file, sync.OnceValues(func() (*node, error) {
		text, err := fs.ReadFile(b.files, file)
		if err != nil {
			return nil, err
		}
		return readDocument(File{Name: source, Text: string(text)})
	}))
	return parse.(func() (*node, error))()
}

// A stack collects the layers, the weakest first.
type stack struct {
	builtIn    *builtIns
	readShared func(Ref) (string, error)
	layers     []layer
	// tier is that of the layers that are being added.
	tier tier
	// added holds the presets and shared files so far. Each applies once, where it is first named.
	added map[string]bool
	// chain holds the shared files that are being added, each extended by the one before.
	chain []string
	// shared counts the shared files that were read.
	shared int
}

func (s *stack) addDefaults() error {
	for _, file := range []string{"defaults.yml", "bots.yml"} {
		if err := s.addBuiltIn(file, defaultsSource); err != nil {
			return err
		}
	}
	return nil
}

func (s *stack) addBuiltIn(file, source string) error {
	root, err := s.builtIn.read(file, source)
	if err != nil {
		return err
	}
	return s.add(root)
}

// addTier adds the server's or the organisation's file, if there is one.
func (s *stack) addTier(tier tier, file *File) error {
	if file == nil {
		return nil
	}
	s.tier = tier
	if s.added[file.Name] { // The server's file extends the organisation's.
		return nil
	}
	s.added[file.Name], s.chain = true, []string{file.Name}
	return s.addFile(*file)
}

// addRepository adds the repository's own file over all that it builds on.
func (s *stack) addRepository(config *node, sources Sources) error {
	s.tier, s.chain = repositoryTier, []string{config.at.Source}
	if err := s.addExtended(config); err != nil {
		return err
	}
	for _, name := range sources.Presets {
		if err := s.addPreset(Origin{Source: "--preset"}, name); err != nil {
			return err
		}
	}
	if err := s.addCompatibilityFiles(sources.Files); err != nil {
		return err
	}
	s.layers = append(s.layers, layer{root: config, tier: s.tier, trial: sources.Trial && sources.Config != nil, last: true})
	return nil
}

func (s *stack) addFile(file File) error {
	root, err := readDocument(file)
	if err != nil {
		return err
	}
	return s.add(root)
}

// add adds a layer over those that it builds on.
func (s *stack) add(root *node) error {
	if err := s.addExtended(root); err != nil {
		return err
	}
	s.layers = append(s.layers, layer{root: root, tier: s.tier})
	return nil
}

// addExtended adds the presets and shared files that a layer builds on. It leaves a value of
// the wrong type for the decoder to report.
func (s *stack) addExtended(root *node) error {
	for _, name := range root.find("extends").asList() {
		var err error
		switch {
		case name.kind != scalar:
		case strings.ContainsAny(name.text, ":/") && !strings.HasPrefix(name.text, "."):
			err = s.addShared(name.at, name.text)
		default:
			err = s.addPreset(name.at, name.text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *stack) addShared(at Origin, text string) error {
	ref, ok := ParseRef(text)
	if !ok {
		return at.errorf("%s does not name a shared file: write OWNER/REPO:PATH or OWNER/REPO:PATH@REF", quote(text))
	}
	name := ref.String()
	chain := append(slices.Clone(s.chain), name)
	switch {
	case slices.Contains(s.chain, name):
		return at.errorf("extends has a cycle: %s", strings.Join(chain, " -> "))
	case len(s.chain) > maxChain:
		return at.errorf("extends has a chain deeper than the limit of %d files: %s", maxChain, strings.Join(chain, " -> "))
	case s.added[name]:
		return nil
	case s.shared == maxShared:
		return at.errorf("the policy extends more than the limit of %d shared files", maxShared)
	}
	s.added[name] = true
	s.shared++
	text, err := s.readShared(ref)
	if err != nil {
		return at.errorf("cannot read %s: %w", name, err)
	}
	root, err := readDocument(File{Name: name, Text: text})
	if err != nil {
		return err
	}
	// The file may be any that the token can read, so its text is not repeated.
	if root.kind != mapping && root.kind != empty {
		return Origin{Source: name}.errorf("this is not a policy: it must be a mapping of keys to values")
	}
	defer func(before []string) { s.chain = before }(s.chain)
	s.chain = chain
	return s.add(root)
}

func (s *stack) addPreset(at Origin, name string) error {
	name = strings.ToLower(strings.TrimSpace(name))
	known, err := presetNames(s.builtIn.files)
	if err != nil {
		return err
	}
	if !slices.Contains(known, name) {
		return at.errorf("unknown preset %s: %s", quote(name), Suggest(name, known))
	}
	source := "preset " + name
	if s.added[source] {
		return nil
	}
	s.added[source] = true
	return s.addBuiltIn("presets/"+name+".yml", source)
}

func presetNames(builtIn fs.FS) ([]string, error) {
	names, err := fs.Glob(builtIn, "presets/*.yml")
	for index, file := range names {
		names[index] = strings.TrimSuffix(path.Base(file), ".yml")
	}
	return names, err
}

func (s *stack) addCompatibilityFiles(files map[string]string) error {
	for _, file := range compatibilityFiles() {
		raw, exists := files[file.path]
		if !exists {
			continue
		}
		text, err := File{Name: file.path, Text: raw}.plainText()
		if err != nil {
			return err
		}
		root, err := file.read(file.path, text)
		if err != nil {
			return err
		}
		if err := s.add(root); err != nil {
			return err
		}
	}
	return nil
}
