package filekind_test

import (
	"fmt"
	"strings"
	"testing"

	"pullgate/internal/policy"
	"pullgate/internal/rules/filekind"
)

func TestConventions(t *testing.T) {
	for want, paths := range map[filekind.Kind]string{
		filekind.Lock: `package-lock.json web/pnpm-lock.yaml go.sum crates/a/Cargo.lock uv.lock Gemfile.lock
			app/gradle.lockfile infra/.terraform.lock.hcl`,
		filekind.Generated: `api/v1/user.pb.go api/zz_generated.deepcopy.go static/app.min.js app.js.map user_pb2.py
			lib/user.g.dart Form1.Designer.cs src/__generated__/query.ts src/routeTree.gen.ts`,
		filekind.Vendored: `vendor/example.com/a/a.go tools/vendor/a/go.sum src/ui/node_modules/a/index.js
			third_party/zlib/inflate.c ios/Pods/A/a.m .yarn/releases/yarn.cjs src/pip/_vendor/six.py`,
		filekind.HandWritten: `main.go go.mod package.json requirements.txt vendor vendor.go src/vendor/billing.ts
			app/controllers/vendor/orders.rb vendors/list.go build/release.sh dist/install.sh gen/main.go
			external/client.go mutex.lock lock.go generated.md code_gen.go admin.js world.map types.d.ts
			user.proto .yarn/patches/fix.patch`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := filekind.Of(path, policy.Files{}); got != want || got.Mechanical() == (want == filekind.HandWritten) {
				t.Errorf("%s is %s, want %s", path, got, want)
			}
		}
	}
}

func TestPolicyOverrulesConventions(t *testing.T) {
	for _, test := range []struct {
		globs, path string
		want        filekind.Kind
	}{
		{"*.snap", "a/b/c.snap", filekind.Generated},
		{"/*.snap", "c.snap", filekind.Generated},
		{"/*.snap", "a/c.snap", filekind.HandWritten},
		{"api/*", "api/v1/a.go", filekind.HandWritten},
		{"api/**", "api/v1/a.go", filekind.Generated},
		{"api/**", "x/api/a.go", filekind.HandWritten},
		{"dist/", "web/dist/js/a.js", filekind.Generated},
		{"dist/", "web/dist", filekind.HandWritten},
		{"/dist/", "web/dist/a.js", filekind.HandWritten},
		{"*.{svg,png}", "a.png", filekind.Generated},
		{"api/** !api/doc.go", "api/doc.go", filekind.HandWritten},
		{"!api/doc.go api/**", "api/doc.go", filekind.Generated},
		{"!vendor/ours/", "vendor/ours/a.go", filekind.HandWritten},
		{"!go.sum go.sum", "go.sum", filekind.Lock},
	} {
		if got := filekind.Of(test.path, policy.Files{Generated: strings.Fields(test.globs)}); got != test.want {
			t.Errorf("with %s, %s is %s, want %s", test.globs, test.path, got, test.want)
		}
	}
}

func BenchmarkOf3000Paths(b *testing.B) {
	paths := make([]string, 3000)
	for index := range paths {
		paths[index] = fmt.Sprintf("services/shop%d/internal/orders/handler_%d.go", index%40, index)
	}
	for name, globs := range map[string][]string{
		"conventions": nil,
		"five globs":  {"*.snap", "api/**", "dist/", "!docs/*.md", "**/mocks/*.go"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, path := range paths {
					filekind.Of(path, policy.Files{Generated: globs})
				}
			}
		})
	}
}
