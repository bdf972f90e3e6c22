package github

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/policy"
)

// A task is one page of one section of one pull request.
type task struct {
	pull    *reading
	section forge.Part
	after   string
	// reduced asks for the section's smaller form.
	reduced bool
}

func (t task) form() definition {
	if form, ok := reducedForm(t.section); ok && t.reduced {
		return form
	}
	return definitions()[string(t.section)]
}

func (t task) selections() string {
	number := strconv.Itoa(t.pull.Number)
	return strings.NewReplacer("$after", cursor(t.after), "$number", number, "$pullRef", `"refs/pull/`+number+`/head"`).Replace(t.form().text)
}

// owns returns the rest of an error's path if it leads into this task's answer.
func (t task) owns(problem *graphError) (fields []string, ok bool) {
	var prefix []string
	switch t.form().on {
	case "Repository":
		prefix = []string{"repository"}
	case "PullRequest":
		prefix = []string{"repository", t.pull.alias()}
	}
	fields = problem.fields()
	if len(fields) <= len(prefix) || !slices.Equal(fields[:len(prefix)], prefix) {
		return nil, false
	}
	return fields[len(prefix):], slices.Contains(t.form().keys, fields[len(prefix)])
}

// A request is one GraphQL document with each section on a line of its own,
// so that the location of a refusal names the section.
type request struct {
	lines     []string
	sectionAt map[int]forge.Part
}

func buildRequest(tasks []task, files, ownerFiles []string) *request {
	built := &request{sectionAt: map[int]forge.Part{}}
	built.add("query Pulls($owner: String!, $name: String!) {")
	built.addShared(tasks, "Query")
	if len(ownerFiles) > 0 {
		built.add(fmt.Sprintf("%s: repository(owner: $owner, name: %s) {", ownerAlias, literal(policy.OrganisationRepo)))
		built.addFiles(ownerFiles)
		built.add("}")
	}
	built.add("repository(owner: $owner, name: $name) { nameWithOwner")
	built.addShared(tasks, "Repository")
	built.addFiles(files)
	for _, pull := range pullsOf(tasks) {
		// Every request names the head, so that pages of two commits are never mixed.
		built.add(fmt.Sprintf("%s: pullRequest(number: %d) { headRefOid", pull.alias(), pull.Number))
		for _, each := range tasks {
			if each.pull == pull && each.form().on == "PullRequest" {
				built.addSection(each)
			}
		}
		built.add("}")
	}
	built.add("} }")
	return built
}

func (r *request) add(line string) { r.lines = append(r.lines, line) }

func (r *request) addFiles(expressions []string) {
	for i, expression := range expressions {
		r.add(fmt.Sprintf("%s: object(expression: %s) { __typename ... on Blob { %s } }", fileAlias(i), literal(expression), definitions()["Blob"].text))
	}
}

func (r *request) addSection(each task) {
	r.add(each.selections())
	r.sectionAt[len(r.lines)] = each.section
}

// addShared adds, once, the sections that have one answer for all pull requests.
func (r *request) addShared(tasks []task, on string) {
	added := map[forge.Part]bool{}
	for _, each := range tasks {
		if each.form().on == on && !added[each.section] {
			added[each.section] = true
			r.addSection(each)
		}
	}
}

func (r *request) String() string { return strings.Join(r.lines, "\n") }

// blame finds the section for which a whole request was refused: by the
// error's location, or else by the field that its message quotes.
func (r *request) blame(problem *graphError, tasks []task) (forge.Part, bool) {
	for _, location := range problem.Locations {
		if section, ok := r.sectionAt[location.Line]; ok {
			return section, true
		}
	}
	field := problem.Extensions.FieldName
	if quoted := strings.Split(problem.Message, "'"); field == "" && len(quoted) > 2 {
		field = quoted[1]
	}
	var suspects []forge.Part
	for _, each := range tasks {
		if !slices.Contains(suspects, each.section) && each.form().mentions(field) {
			suspects = append(suspects, each.section)
		}
	}
	if len(suspects) != 1 {
		return "", false
	}
	return suspects[0], true
}

func pullsOf(tasks []task) []*reading {
	var pulls []*reading
	for _, each := range tasks {
		if !slices.Contains(pulls, each.pull) {
			pulls = append(pulls, each.pull)
		}
	}
	return pulls
}

// ownerAlias names the owner's shared repository in a request.
const ownerAlias = "owner"

func fileAlias(index int) string { return "file" + strconv.Itoa(index) }

func cursor(after string) string {
	if after == "" {
		return "null"
	}
	return literal(after)
}

// literal quotes a string for GraphQL, whose escapes are JSON's.
func literal(text string) string {
	quoted, _ := json.Marshal(text) // A string always marshals.
	return string(quoted)
}
