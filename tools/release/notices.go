package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const preamble = `pullgate is built with Go and the modules below. Each licence or notice follows
the names of the files that hold it.

The modules are used unchanged. The source of each, under its own licence, is
what "go mod download MODULE@VERSION" fetches.
`

// A goPackage is part of what `go list -json` says.
type goPackage struct {
	Dir    string
	Module goModule
}

type goModule struct {
	Path, Version, Dir string
	Main               bool
}

func (m goModule) String() string { return m.Path + "@" + m.Version }

// linkedPackages returns other people's packages that go into the program, on any target.
func linkedPackages(ctx context.Context) ([]goPackage, error) {
	goRoot, err := goTool(ctx, nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	goItself := goModule{Path: "go", Version: strings.TrimPrefix(runtime.Version(), "go"), Dir: string(bytes.TrimSpace(goRoot))}
	linked := map[goPackage]bool{}
	for _, target := range targets {
		system, architecture, _ := strings.Cut(target, "/")
		env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + architecture}
		listing, err := goTool(ctx, env, "list", "-deps", "-json=Dir,Module", "pullgate/cmd/pullgate")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", target, err)
		}
		for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
			var each goPackage
			if err := decoder.Decode(&each); err != nil {
				return nil, fmt.Errorf("%s: %w", target, err)
			}
			// The standard library is listed with no module.
			if each.Module = cmp.Or(each.Module, goItself); !each.Module.Main {
				linked[each] = true
			}
		}
	}
	return slices.Collect(maps.Keys(linked)), nil
}

func goTool(ctx context.Context, env []string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, nil
}

// notices gives every text once, under the names of the files that hold it.
func notices(linked []goPackage) ([]byte, error) {
	paths, err := legalFiles(linked)
	if err != nil {
		return nil, err
	}
	var texts []string
	holders := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		content, err := os.ReadFile(paths[name])
		if err != nil {
			return nil, err
		}
		text := strings.Trim(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")
		if holders[text] == nil {
			texts = append(texts, text)
		}
		holders[text] = append(holders[text], name)
	}
	out, rule := []byte(preamble), strings.Repeat("=", 80)
	for _, text := range texts {
		out = fmt.Appendf(out, "\n%s\n%s\n%[1]s\n\n%[3]s\n", rule, strings.Join(holders[text], "\n"), text)
	}
	return out, nil
}

// legalFiles maps "MODULE@VERSION/FILE" to a path. It looks from each package up to
// its module's root, since code that a module has copied keeps its own licence.
func legalFiles(linked []goPackage) (map[string]string, error) {
	paths, unlicensed := map[string]string{}, map[string]bool{}
	for _, each := range linked {
		below, err := filepath.Rel(each.Module.Dir, each.Dir)
		if err != nil {
			return nil, err
		}
		licensed := false
		for dir, done := below, false; !done; dir, done = filepath.Dir(dir), dir == "." {
			entries, err := os.ReadDir(filepath.Join(each.Module.Dir, dir))
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				isLicence := named(entry, "LICENSE", "LICENCE", "UNLICENSE", "COPYING")
				if isLicence || named(entry, "NOTICE", "PATENTS", "COPYRIGHT") {
					file := filepath.Join(dir, entry.Name())
					paths[each.Module.String()+"/"+filepath.ToSlash(file)] = filepath.Join(each.Module.Dir, file)
				}
				licensed = licensed || isLicence
			}
		}
		if !licensed {
			unlicensed[each.Module.String()] = true
		}
	}
	if len(unlicensed) > 0 {
		return nil, errors.New("no licence file in " + strings.Join(slices.Sorted(maps.Keys(unlicensed)), ", "))
	}
	return paths, nil
}

// named reports whether an entry is a document whose name has one of the prefixes.
func named(entry os.DirEntry, prefixes ...string) bool {
	name := strings.ToUpper(entry.Name())
	return !entry.IsDir() && !strings.HasSuffix(name, ".GO") &&
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
