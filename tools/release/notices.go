package main

import (
	"bytes"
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

// A goPackage is part of what `go list -json` says. Go's own have no Module.
type goPackage struct {
	Dir, Root string
	Module    *goModule
}

type goModule struct {
	Path, Version string
	Main          bool
}

// origin names the module that a package is from.
func (p goPackage) origin() string {
	if p.Module == nil {
		return runtime.Version()
	}
	return p.Module.Path + "@" + p.Module.Version
}

// linkedPackages returns other people's packages that go into the program, on any target.
func linkedPackages(ctx context.Context, program string, targets []string) ([]goPackage, error) {
	byDir := map[string]goPackage{}
	for _, target := range targets {
		system, architecture, _ := strings.Cut(target, "/")
		list := exec.CommandContext(ctx, "go", "list", "-deps", "-json=Dir,Root,Module", program)
		list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture), os.Stderr
		out, err := list.Output()
		if err != nil {
			return nil, fmt.Errorf("go list for %s: %w", target, err)
		}
		for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
			var each goPackage
			if err := decoder.Decode(&each); err != nil {
				return nil, fmt.Errorf("go list for %s: %w", target, err)
			}
			if each.Module == nil || !each.Module.Main {
				byDir[each.Dir] = each
			}
		}
	}
	return slices.Collect(maps.Values(byDir)), nil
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
		below, err := filepath.Rel(each.Root, each.Dir)
		if err != nil {
			return nil, err
		}
		licensed := false
		for dir, done := below, false; !done; dir, done = filepath.Dir(dir), dir == "." {
			entries, err := os.ReadDir(filepath.Join(each.Root, dir))
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				isLicence := named(entry, "LICENSE", "LICENCE", "UNLICENSE", "COPYING")
				if isLicence || named(entry, "NOTICE", "PATENTS", "COPYRIGHT") {
					file := filepath.Join(dir, entry.Name())
					paths[each.origin()+"/"+filepath.ToSlash(file)] = filepath.Join(each.Root, file)
				}
				licensed = licensed || isLicence
			}
		}
		if !licensed {
			unlicensed[each.origin()] = true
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
