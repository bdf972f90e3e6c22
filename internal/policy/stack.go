package policy

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A stack collects the layers below the configuration file, the weakest first.
type stack struct {
	builtIn fs.FS
	layers  []*node
	// presets holds those already added. Each applies once, which also ends a cycle.
	presets map[string]bool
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
	text, err := fs.ReadFile(s.builtIn, file)
	if err != nil {
		return err
	}
	return s.addFile(&File{Name: source, Text: string(text)})
}

// addFile adds a file, if there is one, over the presets that it builds on.
func (s *stack) addFile(file *File) error {
	if file == nil {
		return nil
	}
	layer, err := readDocument(*file)
	if err != nil {
		return err
	}
	if err := s.addExtended(layer); err != nil {
		return err
	}
	s.layers = append(s.layers, layer)
	return nil
}

// addExtended adds the presets that a layer builds on. It leaves a value of
// the wrong type for the decoder to report.
func (s *stack) addExtended(layer *node) error {
	for _, name := range layer.find("extends").asList() {
		if name.kind != scalar {
			continue
		}
		if err := s.addPresets(name.at, name.text); err != nil {
			return err
		}
	}
	return nil
}

func (s *stack) addPresets(at Origin, names ...string) error {
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		if s.presets[name] {
			continue
		}
		known, err := presetNames(s.builtIn)
		if err != nil {
			return err
		}
		if !slices.Contains(known, name) {
			return at.errorf("unknown preset %s: %s", quote(name), Suggest(name, known))
		}
		s.presets[name] = true
		if err := s.addBuiltIn("presets/"+name+".yml", "preset "+name); err != nil {
			return err
		}
	}
	return nil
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
		layer, err := file.read(file.path, text)
		if err != nil {
			return err
		}
		if err := s.addExtended(layer); err != nil {
			return err
		}
		s.layers = append(s.layers, layer)
	}
	return nil
}
