package brief

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"pullgate/internal/render"
)

//go:embed shared.md
var sharedTemplate string

const (
	descriptionSize = 6_000
	criterionSize   = 1_000
	// Every bundle repeats these lists, so they must not grow with the change.
	mostFilesListed   = 100
	mostDocsListed    = 30
	mostRecordsListed = 15
	mostJobsListed    = 30
	logSize           = 5_000
)

// shared writes the part of the brief that every bundle has.
func (b *builder) shared(conventions string, paths []string) (string, error) {
	var docs, records []string
	if b.config.Review.Documentation.Enabled {
		docs, records = b.documents(paths)
	}
	description := strings.TrimSpace(b.change.Title + "\n\n" + b.change.Description)
	if len(description) > descriptionSize {
		b.note("Only the start of the description was shown, as it is very long.")
	}
	var criteria, files []string
	for _, criterion := range b.change.Criteria {
		criteria = append(criteria, criterion.ID+": "+Clip(criterion.Text, criterionSize))
	}
	for _, file := range b.change.Files {
		added, removed := file.Counts()
		line := fmt.Sprintf("%s: %s, +%d -%d", file.Path, describe(file), added, removed)
		if b.shown[file.Path] == nil {
			line += " (in no bundle)"
		}
		files = append(files, line)
	}
	text, err := render.Fill("brief", sharedTemplate, map[string]string{
		"Conventions":   conventions,
		"Description":   listing("description", strings.Split(Clip(description, descriptionSize), "\n"), descriptionSize),
		"Criteria":      listing("criteria", criteria, len(criteria)),
		"Passed":        listing("jobs", b.change.CI.Passed, mostJobsListed),
		"Failed":        b.failedJobs(),
		"Files":         listing("paths", files, mostFilesListed),
		"Docs":          listing("paths", docs, mostDocsListed),
		"Records":       listing("paths", records, mostRecordsListed),
		"RecordsFolder": b.config.Review.Documentation.DecisionRecordsPath,
	})
	return text + "\n", err
}

func (b *builder) failedJobs() string {
	var text strings.Builder
	for _, job := range b.change.CI.Failed[:min(len(b.change.CI.Failed), mostJobsListed)] {
		text.WriteString(Fence(job.Name, job.Log[max(len(job.Log)-logSize, 0):]))
	}
	return text.String()
}

// documents lists the docs, those nearest to the change first, and the decision records, the latest first.
func (b *builder) documents(paths []string) (docs, records []string) {
	near := map[string]bool{".": true}
	for file := range b.shown {
		near[path.Dir(file)] = true
	}
	configured := path.Clean("/" + b.config.Review.Documentation.DecisionRecordsPath)[1:]
	for _, file := range paths {
		switch {
		case !isCurrentDoc(file) || b.ignored(file):
		case strings.HasPrefix(file, configured+"/") || configured == "" && isRecordsFolder(path.Base(path.Dir(file))):
			records = append(records, file)
		default:
			docs = append(docs, file)
		}
	}
	distance := func(file string) int {
		switch {
		case near[path.Dir(file)]:
			return 0
		case strings.HasPrefix(file, "doc"):
			return strings.Count(file, "/")
		}
		return 2 + strings.Count(file, "/")
	}
	slices.SortStableFunc(docs, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	slices.Reverse(records)
	return docs, records
}

func isRecordsFolder(name string) bool {
	return slices.Contains([]string{"adr", "adrs", "decisions", "decision-records"}, strings.ToLower(name))
}

// listing fences the first lines of a list, and counts the others. No text gives no fence.
func listing(label string, lines []string, most int) string {
	text := strings.Join(lines[:min(len(lines), most)], "\n")
	if text == "" {
		return ""
	}
	if len(lines) > most {
		text += fmt.Sprintf("\n[and %d more]", len(lines)-most)
	}
	return Fence(label, text)
}
