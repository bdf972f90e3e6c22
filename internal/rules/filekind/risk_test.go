package filekind

import "testing"

func TestRiskGoesByWholeWords(t *testing.T) {
	for want, paths := range map[Risk][]string{
		Migration: {"db/migrations/002_drop.sql", "db/migrate/1_a.rb", "alembic/versions/a.py", "sql/V2__drop.sql", "db/002_drop.sql", "src/AddUserMigration.ts", "auth/migrations/1.py"},
		Auth:      {"src/auth/user.go", "lib/JWTAuth.java", "OAuth2Client.ts", "app/login_controller.rb"},
		Workflow:  {".github/workflows/ci.yml", ".github/workflows/migrate.yml", ".gitlab-ci.yml", "Jenkinsfile"},
		State:     {"src/store/cart.ts", "billing.go", "report.sql"},
		Ordinary:  {"author.go", "src/authors/list.ts", "docs/auth.md", "img/login.png", "statement.go", "src/workflows/run.ts", "auth/yarn.lock", ""},
	} {
		for _, path := range paths {
			if got := RiskOf(path); got != want || got.Protected() != (want != State && want != Ordinary) {
				t.Errorf("RiskOf(%q) = %d, want %d", path, got, want)
			}
		}
	}
}

func TestIsDoc(t *testing.T) {
	for path, want := range map[string]bool{
		"README": true, "a/b.MD": true, "docs/intro.txt": true, "guide.rst": true,
		"requirements.txt": false, "docs/requirements.txt": false, "docs/conf.py": false, "CMakeLists.txt": false,
	} {
		if got := IsDoc(path); got != want {
			t.Errorf("IsDoc(%q) = %t", path, got)
		}
	}
}
