package title

import (
	"maps"
	"slices"
	"strings"

	"pullgate/internal/policy"
)

// InferConvention returns the convention that a project's titles keep to, and how many of
// them do. It has no types where there is too little evidence of one: a wrong
// convention turns contributors away, and a missing one costs nothing.
func InferConvention(titles []string) (convention policy.Title, following int) {
	const fewest = 10
	count := func(tried policy.Title) (passing int) {
		for _, each := range titles {
			if len(Check(each, tried).Problems) == 0 {
				passing++
			}
		}
		return passing
	}
	// "parser: Accept tabs" has the same shape, but its first word is from no fixed list.
	convention = policy.Title{Types: customaryTypes(), AllowPeriod: true}
	if len(titles) < fewest || count(convention) < len(titles)*60/100 {
		return policy.Title{}, 0
	}
	convention.Types = append(convention.Types, ownTypes(titles)...)
	shaped := count(convention)
	if shaped < len(titles)*80/100 {
		return policy.Title{}, 0
	}
	for _, tighten := range []func(*policy.Title){
		func(c *policy.Title) { c.AllowPeriod = false },
		func(c *policy.Title) { c.Initial = policy.UpperCase },
		func(c *policy.Title) { c.Initial = policy.LowerCase },
	} {
		tighter := convention
		if tighten(&tighter); count(tighter)*100 >= shaped*95 {
			convention = tighter
		}
	}
	return convention, count(convention)
}

// ownTypes are those that recur beside the customary ones, such as "deps".
func ownTypes(titles []string) []string {
	uses := map[string]int{}
	for _, each := range titles {
		if head, ok := parseHeader(tidy(each)); ok && TypeOf(each) == "" && head.kind == strings.ToLower(head.kind) {
			uses[head.kind]++
		}
	}
	maps.DeleteFunc(uses, func(_ string, times int) bool { return times < max(2, len(titles)/50) })
	return slices.Sorted(maps.Keys(uses))
}
