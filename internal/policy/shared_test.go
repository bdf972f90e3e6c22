package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
)

func TestRefs(t *testing.T) {
	for text, want := range map[string]string{
		"Acme/Rules:Base.yml":        "acme/rules:Base.yml",
		"acme/.github:/a/b.yml@v1.2": "acme/.github:a/b.yml@v1.2",
		"a/b:./c.yml@HEAD":           "a/b:c.yml",
		"a/b:@scope/c.yml@release/1": "a/b:@scope/c.yml@release/1",
		"a/b":                        "", "a/b:": "", "a/b:c.yml@": "", "host.example/a/b:c.yml": "", "https://host.example/c.yml": "",
		"a/..:c.yml": "", "a/b:../c.yml": "", "a/b:c.yml@main:d.yml": "", "a/b:c.yml@--upload-pack": "", "a/b:c.yml@a..b": "", "a/b:\x1b.yml": "",
	} {
		ref, ok := ParseRef(text)
		if ok != (want != "") || ok && ref.String() != want {
			t.Errorf("%q gave %q, %t; want %q", text, ref, ok, want)
		}
	}
}

// resolved loads a policy whose shared files are in one repository, a/b.
func resolved(sources Sources, files map[string]string) (*Policy, error) {
	sources, err := sources.Resolve(func(ref Ref) (string, error) {
		if text, ok := files[ref.Path]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	})
	if err != nil {
		return nil, err
	}
	return Load(sources)
}

func TestSharedFilesApplyOnceInOrder(t *testing.T) {
	policy, err := resolved(governed("extends: a/b:base\nready: {age: {days: 2}}", "extends: [a/b:left, a/b:right, '"+orgName+"']\nshadow: true"), map[string]string{
		"base":  "locked: [shadow]\nready: {age: {days: 1}, behind: {warn: 1}, size: {lines: 1}}",
		"left":  "extends: a/b:base\nready: {behind: {warn: 3}, size: {lines: 3}}",
		"right": "extends: A/B:base\nready: {size: {lines: 4}}",
	})
	if err != nil {
		t.Fatal(err)
	}
	same(t, []int{2, 3, 4}, []int{policy.Ready.Age.Days, policy.Ready.Behind.Warn, policy.Ready.Size.Lines})
	same(t, ".pullgate.yml:2: shadow is ignored: it is locked by a/b:base:1", notesOf(policy))
}

func TestBadSharedFiles(t *testing.T) {
	files := map[string]string{"loop": "extends: a/b:back", "back": "extends: a/b:loop", "secret": "hunter2", "typo": "\nredy: {}", "6": "shadow: true"}
	var many []string
	for i := range 6 {
		files[fmt.Sprint(i)] = fmt.Sprint("extends: a/b:", i+1)
	}
	for i := range maxShared + 1 {
		many = append(many, fmt.Sprint("a/b:6@v", i))
	}
	for extends, want := range map[string]string{
		"a/b:2":                  "",
		"a/b:1":                  "a/b:5:1: extends has a chain deeper than the limit of 5 files: .pullgate.yml -> a/b:1 -> a/b:2",
		"a/b:loop":               "a/b:back:1: extends has a cycle: .pullgate.yml -> a/b:loop -> a/b:back -> a/b:loop",
		"a/b:gone":               ".pullgate.yml:1: cannot read a/b:gone: file does not exist",
		"a/b:secret":             "a/b:secret: this is not a policy",
		"a/b:typo":               `a/b:typo:2: unknown key "redy"`,
		"a/b":                    `"a/b" does not name a shared file: write OWNER/REPO:PATH`,
		strings.Join(many, ", "): "more than the limit of 25 shared files",
	} {
		if _, err := resolved(configured("extends: ["+extends+"]"), files); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", extends, err, want)
		}
	}
}

func TestASharedFileIsRequiredUnlessOffline(t *testing.T) {
	sources := configured("extends: a/b:c.yml")
	if _, err := Load(sources); !errors.Is(err, ErrOffline) {
		t.Errorf("got %v", err)
	}
	mustLoad(t, sources.Offline())
}
