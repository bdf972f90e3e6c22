package contract_test

import (
	"path/filepath"
	"testing"

	"pullgate/internal/fake/contract"
)

func TestARelativeFolderStartsAtTheModuleRoot(t *testing.T) {
	t.Setenv(contract.Env, "internal/fake")
	want, err := filepath.Abs("path.go")
	if got := contract.Path(t, "contract/path.go"); err != nil || got != want {
		t.Errorf("Path = %q, want %q (%v)", got, want, err)
	}
}

func TestAMissingFileIsAnError(t *testing.T) {
	t.Setenv(contract.Env, t.TempDir())
	if path, err := contract.Locate("data/none"); err == nil {
		t.Errorf("Locate = %q, want an error", path)
	}
}
