package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm"
)

// Custom is a requirement of the project's own, in the expr language.
type Custom struct {
	// ID names the requirement in reports.
	ID string `yaml:"id"`
	// When is the condition under which the requirement applies. Without one it always applies.
	When string `yaml:"when"`
	// Require is the condition that must hold.
	Require string `yaml:"require"`
	// Message tells the author what to do when the condition fails.
	Message string `yaml:"message"`

	when, require Condition
}

// Conditions returns the compiled When and Require.
func (c Custom) Conditions() (when, require Condition) { return c.when, c.require }

// Variables are what a [Condition] can see of a pull request.
type Variables struct {
	Title     string   `expr:"title"`
	Body      string   `expr:"body"`
	Author    string   `expr:"author"`
	Base      string   `expr:"base"`
	Branch    string   `expr:"branch"`
	Fork      bool     `expr:"fork"`
	Draft     bool     `expr:"draft"`
	Labels    []string `expr:"labels"`
	Files     []string `expr:"files"`
	Additions int      `expr:"additions"`
	Deletions int      `expr:"deletions"`
	Approvals int      `expr:"approvals"`
	Approvers []string `expr:"approvers"`
	Passed    []string `expr:"passed"`
	Issues    []int    `expr:"issues"`
	// Changed is set by [Condition.Holds].
	Changed func(glob string) (bool, error) `expr:"changed"`
}

// A Condition is a compiled expression.
type Condition struct {
	program *vm.Program
	names   nameList
}

// Uses reports whether the condition may depend on a variable.
func (c Condition) Uses(name string) bool {
	return slices.Contains(c.names, name) || slices.Contains(c.names, "$env")
}

// Holds evaluates the condition.
func (c Condition) Holds(variables Variables) (bool, error) {
	variables.Changed = func(glob string) (bool, error) {
		if !isGlob(glob) {
			return false, fmt.Errorf("%q is not a glob", glob)
		}
		return slices.ContainsFunc(variables.Files, func(path string) bool { return Matches(glob, path) }), nil
	}
	value, err := expr.Run(c.program, variables)
	holds, ok := value.(bool)
	if err == nil && !ok {
		err = fmt.Errorf("it gave %v, which is neither true nor false", value)
	}
	return holds, firstLine(err)
}

// Matches reports whether a path from the repository's root matches a glob.
// A glob that ends in "/" is everything in that folder.
func Matches(glob, path string) bool {
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "/"), path)
}

func (p *Policy) compile(key, source string, into *Condition) (err error) {
	into.program, err = expr.Compile(cmp.Or(source, "true"), expr.Env(Variables{}), expr.AsBool(), expr.Patch(&into.names), expr.DisableBuiltin("now"))
	if err != nil {
		return p.Origin(key).errorf("%s: %w", key, firstLine(err))
	}
	return nil
}

// firstLine drops expr's drawing of where the mistake is.
func firstLine(err error) error {
	if err == nil {
		return nil
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Errorf("%s", line)
}

// A nameList collects the identifiers of an expression as it is compiled.
type nameList []string

func (n *nameList) Visit(node *ast.Node) {
	if identifier, ok := (*node).(*ast.IdentifierNode); ok {
		*n = append(*n, identifier.Value)
	}
}
