package walkthrough

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/filekind"
	"pullgate/internal/rules/owners"
)

// A file is a changed file with what is known of it from its name and size.
type file struct {
	path   string
	change pr.Change
	Size
	risk     filekind.Risk
	priority int
}

// A fileList is ordered by priority and then by size, the greatest first.
type fileList []file

func measure(changed []diff.File) fileList {
	files := make(fileList, len(changed))
	for i, each := range changed {
		files[i] = file{path: each.Path, change: each.Change, priority: filekind.Priority(each.Path)}
		if files[i].Added, files[i].Removed = each.Counts(); !filekind.IsTest(each.Path) && !filekind.IsDoc(each.Path) {
			files[i].risk = filekind.RiskOf(each.Path)
		}
		if files[i].risk == filekind.State && !filekind.NamesData(each.Path) {
			files[i].risk, files[i].priority = filekind.Ordinary, files[i].priority-int(filekind.State)
		}
	}
	slices.SortFunc(files, func(a, b file) int {
		return cmp.Or(b.priority-a.priority, b.Added+b.Removed-a.Added-a.Removed, strings.Compare(a.path, b.path))
	})
	return files
}

func (l fileList) size() (total Size) {
	for _, each := range l {
		total.Added, total.Removed = total.Added+each.Added, total.Removed+each.Removed
	}
	return total
}

func (l fileList) lines() int {
	size := l.size()
	return size.Added + size.Removed
}

// weight is how much reading the files take. A line of a test counts a tenth.
func (l fileList) weight() (weight int) {
	for _, each := range l {
		if lines := each.Added + each.Removed; filekind.IsTest(each.path) {
			weight += lines
		} else {
			weight += 10 * lines
		}
	}
	return weight
}

// where returns the files for which a condition holds, in the same order.
func (l fileList) where(keep func(file) bool) fileList {
	return slices.DeleteFunc(slices.Clone(l), func(each file) bool { return !keep(each) })
}

// partition separates the files of one risk from the others. A test goes with them if all the code beside it does.
func (l fileList) partition(risk filekind.Risk) (risky, others fileList) {
	hasRisky, hasOther := map[string]bool{}, map[string]bool{}
	for _, each := range l {
		if folder := path.Dir(each.path); each.risk == risk {
			hasRisky[folder] = true
		} else if !filekind.IsTest(each.path) {
			hasOther[folder] = true
		}
	}
	for _, each := range l {
		folder := path.Dir(each.path)
		if each.risk == risk || filekind.IsTest(each.path) && !hasOther[folder] && hasRisky[folder] {
			risky = append(risky, each)
		} else {
			others = append(others, each)
		}
	}
	return risky, others
}

// folder returns the deepest folder that holds all the files, with its final slash; "" is the root.
func (l fileList) folder() string {
	shared, _ := path.Split(l[0].path)
	for _, each := range l {
		for !strings.HasPrefix(each.path, shared) {
			shared, _ = path.Split(strings.TrimSuffix(shared, "/"))
		}
	}
	return shared
}

func (l fileList) describe() string {
	if len(l) == 1 {
		return l[0].path
	} else if folder := l.folder(); folder != "" {
		return render.Count(len(l), "file") + " under " + folder
	}
	return render.Count(len(l), "file")
}

const (
	otherFiles = " (other files)"
	// remainder is the title of files that share no folder. They are read last.
	remainder = "Other files"
)

// A draft is a group whose facts are not yet added up.
type draft struct {
	title, note string
	files       fileList
	// final says that it is not to be split by folder.
	final bool
}

// group keeps the model's groups, in its order, and groups the other files by risk and folder.
func group(files fileList, proposed []finding.Group) []draft {
	groups, groupOf := make([]draft, len(proposed)), map[string]*draft{}
	for i, each := range proposed {
		groups[i] = draft{title: each.Title, note: each.Note}
		for _, path := range each.Paths {
			groupOf[path] = &groups[i]
		}
	}
	var rest fileList
	for _, each := range files {
		if group := groupOf[each.path]; group != nil {
			group.files = append(group.files, each)
		} else {
			rest = append(rest, each)
		}
	}
	groups = slices.DeleteFunc(groups, func(each draft) bool { return len(each.files) == 0 })
	return append(groups, byFolder(rest, maxGroups-len(groups))...)
}

// byFolder makes at most so many groups, the riskiest first. Migrations, auth code and CI
// workflows get a group each. The largest group is then split by folder until there is no room.
func byFolder(files fileList, most int) []draft {
	const leastShare = 40 // A folder with under a fortieth of the change gets no group of its own.
	leastWeight := files.weight() / leastShare
	var groups []draft
	for _, risk := range []filekind.Risk{filekind.Migration, filekind.Auth, filekind.Workflow} {
		if risky, others := files.partition(risk); len(risky) > 0 && len(groups) < most-1 {
			groups, files = append(groups, draft{title: cmp.Or(risky.folder(), "Several folders"), files: risky, final: true}), others
		}
	}
	if len(files) > 0 {
		groups = append(groups, draft{title: cmp.Or(files.folder(), remainder), files: files})
	}
	for len(groups) < most {
		slices.SortStableFunc(groups, func(a, b draft) int { return b.files.weight() - a.files.weight() })
		at := slices.IndexFunc(groups, func(each draft) bool { return !each.final })
		if at < 0 {
			break
		}
		groups = slices.Replace(groups, at, at+1, groups[at].split(most-len(groups)+1, leastWeight)...)
	}
	slices.SortStableFunc(groups, func(a, b draft) int {
		return cmp.Or(b.files[0].priority-a.files[0].priority, b.files.weight()-a.files.weight())
	})
	if at := slices.IndexFunc(groups, func(each draft) bool { return each.title == remainder && each.files[0].risk == filekind.Ordinary }); at >= 0 {
		groups = slices.Concat(groups[:at], groups[at+1:], groups[at:at+1])
	}
	for i := range groups {
		if slices.ContainsFunc(groups[:i], func(earlier draft) bool { return earlier.title == groups[i].title }) {
			groups[i].title += otherFiles
		}
	}
	return groups
}

// split divides a group by its subfolders into at most so many parts. A subfolder with too
// little weight stays with the files that lie directly in the group's own folder.
func (d draft) split(most, leastWeight int) []draft {
	parent := d.files.folder()
	subfolder := func(each file) string {
		rest := each.path[len(parent):]
		return rest[:strings.IndexByte(rest, '/')+1]
	}
	inside := map[string]fileList{}
	for _, each := range d.files {
		inside[subfolder(each)] = append(inside[subfolder(each)], each)
	}
	names := slices.Sorted(maps.Keys(inside))
	slices.SortStableFunc(names, func(a, b string) int { return inside[b].weight() - inside[a].weight() })
	var parts []draft
	for _, name := range names {
		if name != "" && len(parts) < most-1 && inside[name].weight() >= leastWeight {
			parts = append(parts, draft{title: inside[name].folder(), files: inside[name]})
			delete(inside, name)
		}
	}
	rest := draft{files: d.files.where(func(each file) bool { return inside[subfolder(each)] != nil }), final: true}
	if len(rest.files) == 0 {
		return parts
	}
	if rest.title = rest.files.folder(); rest.title == "" {
		rest.title = remainder
	} else if rest.title == parent && len(parts) > 0 {
		rest.title += otherFiles
	}
	return append(parts, rest)
}

func (d draft) finish(codeOwners *owners.File) Group {
	group := Group{Group: finding.Group{Title: d.title, Note: d.note}, Size: d.files.size(), Owners: []string{}}
	risk := filekind.Ordinary
	for _, each := range d.files {
		group.Paths, risk = append(group.Paths, each.path), max(risk, each.risk)
	}
	group.Risk, _ = describeRisk(risk)
	if codeOwners != nil {
		for _, share := range codeOwners.Allocate(group.Paths) {
			group.Owners = append(group.Owners, share.Owner)
		}
	}
	return group
}
