package screen

import (
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// A change beyond these bounds is left to a person.
const (
	maxFiles        = 30
	maxChangedLines = 2000
	maxFileBytes    = 1 << 20
)

// Reads is what is worth reading before a change is screened.
type Reads struct {
	// Contents are the files to read whole, at the merge base and at the head.
	Contents []string
	// Folders are the folders to look for on the base, with no trailing slash.
	Folders []string
}

// Needs returns at most 30 files and 30 folders, and nothing for a change
// that its patch already shows to be real.
func Needs(files []diff.File, config policy.Screen) Reads {
	var reads Reads
	for _, added := range addedComponents(files, config.NewComponents) {
		if added.folder != "" && len(reads.Folders) < maxFiles && !slices.Contains(reads.Folders, added.folder) {
			reads.Folders = append(reads.Folders, added.folder)
		}
	}
	if (config.TypoOnly || config.LowValue) && mayBeHarmless(files) {
		for _, file := range files {
			if !showsWholeFile(file) {
				reads.Contents = append(reads.Contents, file.Path)
			}
		}
	}
	return reads
}

func mayBeHarmless(files []diff.File) bool {
	changed := 0
	for _, file := range files {
		added, removed := file.Counts()
		changed += added + removed
		if file.Change != pr.Modified || file.Unread || file.Binary || file.ModeChanged || added+removed == 0 {
			return false
		}
		if !isOpenToScreening(file.Path) || !keepsSkeleton(file) {
			return false
		}
	}
	return len(files) <= maxFiles && changed <= maxChangedLines
}

// keepsSkeleton is a cheap first look: no harmless edit changes a digit, a
// bracket or most operators, unless it adds or removes a comment or a badge.
func keepsSkeleton(file diff.File) bool {
	var before, after strings.Builder
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			bones := skeleton(line.Text)
			if line.Op != diff.Add {
				before.WriteString(bones)
			}
			if line.Op != diff.Remove {
				after.WriteString(bones)
			}
		}
	}
	return before.String() == after.String()
}

func skeleton(line string) string {
	if strings.Contains(line, "![") {
		return ""
	}
	return strings.Map(func(char rune) rune {
		if strings.ContainsRune("0123456789=<>+&|^%~()[]{}", char) {
			return char
		}
		return -1
	}, line)
}

// showsWholeFile reports whether the patch runs from the first line to the
// last, which it shows by ending short of the usual three lines of context.
func showsWholeFile(file diff.File) bool {
	if len(file.Hunks) != 1 || file.Hunks[0].OldStart != 1 || file.Hunks[0].NewStart != 1 {
		return false
	}
	lines := file.Hunks[0].Lines
	return slices.ContainsFunc(lines[max(0, len(lines)-3):], func(line diff.Line) bool { return line.Op != diff.Context })
}

// versionsOf returns a file's whole text, if it is known and is the text that
// the patch was made from.
func versionsOf(file diff.File, contents map[string]Versions) (Versions, bool) {
	if versions, read := contents[file.Path]; read {
		return versions, max(len(versions.Before), len(versions.After)) <= maxFileBytes && agree(file, versions)
	}
	if !showsWholeFile(file) {
		return Versions{}, false
	}
	var before, after strings.Builder
	for _, line := range file.Hunks[0].Lines {
		if line.Op != diff.Add {
			before.WriteString(line.Text + "\n")
		}
		if line.Op != diff.Remove {
			after.WriteString(line.Text + "\n")
		}
	}
	return Versions{before.String(), after.String()}, max(before.Len(), after.Len()) <= maxFileBytes
}

func agree(file diff.File, versions Versions) bool {
	before, after := strings.Split(versions.Before, "\n"), strings.Split(versions.After, "\n")
	holds := func(lines []string, number int, text string) bool {
		return number == 0 || number <= len(lines) && lines[number-1] == text
	}
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			if !holds(before, line.Old, line.Text) || !holds(after, line.New, line.Text) {
				return false
			}
		}
	}
	return true
}
