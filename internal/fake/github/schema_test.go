package github

import (
	"slices"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"pullgate/internal/fake/contract"
	"pullgate/internal/fake/contract/validate"
)

func TestModelledSchemaIsPartOfThePublishedOne(t *testing.T) {
	contract.Path(t, "contracts")
	published, err := validate.GitHubGraphQL()
	if err != nil {
		t.Fatal(err)
	}
	for name, ours := range modelled().Types {
		theirs := published.Types[name]
		if theirs == nil {
			t.Errorf("GitHub has no type %s", name)
			continue
		}
		if ours.Kind != ast.Scalar && ours.Kind != theirs.Kind {
			t.Errorf("%s is a %s, but GitHub's is a %s", name, ours.Kind, theirs.Kind)
		}
		for _, related := range slices.Concat(ours.Interfaces, ours.Types) {
			if !slices.Contains(slices.Concat(theirs.Interfaces, theirs.Types), related) {
				t.Errorf("GitHub does not relate %s to %s", name, related)
			}
		}
		for _, field := range ours.Fields {
			compareField(t, name, field, theirs.Fields.ForName(field.Name))
		}
	}
}

func compareField(t *testing.T, owner string, ours, theirs *ast.FieldDefinition) {
	t.Helper()
	if theirs == nil || theirs.Type.String() != ours.Type.String() {
		t.Errorf("GitHub has no field %s.%s of type %s", owner, ours.Name, ours.Type)
		return
	}
	for _, argument := range ours.Arguments {
		if other := theirs.Arguments.ForName(argument.Name); other == nil || other.Type.String() != argument.Type.String() {
			t.Errorf("GitHub's %s.%s has no argument %s of type %s", owner, ours.Name, argument.Name, argument.Type)
		}
	}
}
