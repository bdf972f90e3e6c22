package filekind

import "strings"

func byConvention(path, name string) Kind {
	kind := byFolder(strings.TrimSuffix(path, name))
	switch {
	case kind.Mechanical():
		return kind
	case isLock(name):
		return Lock
	case isGenerated(name):
		return Generated
	}
	return HandWritten
}

func byFolder(folders string) Kind {
	parent, inSource := "", false
	for folder := range strings.SplitSeq(folders, "/") {
		switch folder {
		case "node_modules", "bower_components", "jspm_packages", "_vendor", "vendored":
			return Vendored
		case "__generated__":
			return Generated
		case "vendor", "third_party", "third-party", "thirdparty", "3rdparty", "Pods":
			// Among an application's own folders these name a feature: a shop has vendors.
			if !inSource {
				return Vendored
			}
		case "src", "app", "apps", "lib", "internal", "pkg", "cmd", "api", "components", "pages", "views",
			"routes", "controllers", "models", "modules", "features", "services", "packages", "resources",
			"templates", "test", "tests", "spec", "docs":
			inSource = true
		}
		if isToolFolder(parent, folder) {
			return Vendored
		}
		parent = folder
	}
	return HandWritten
}

func isToolFolder(parent, folder string) bool {
	switch parent {
	case ".yarn":
		return folder == "cache" || folder == "releases" || folder == "plugins" || folder == "sdks"
	case "Carthage":
		return folder == "Checkouts" || folder == "Build"
	case "Godeps":
		return folder == "_workspace"
	}
	return false
}

func isLock(name string) bool {
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock",
		"go.sum", "go.work.sum", "Gopkg.lock", "glide.lock", "Cargo.lock",
		"poetry.lock", "Pipfile.lock", "pdm.lock", "uv.lock", "pixi.lock", "conda-lock.yml", "pylock.toml",
		"Gemfile.lock", "gems.locked", "composer.lock", "symfony.lock",
		"Podfile.lock", "Package.resolved", "Cartfile.resolved", "pubspec.lock",
		"packages.lock.json", "packages-lock.json", "paket.lock", "conan.lock", "MODULE.bazel.lock",
		"mix.lock", "rebar.lock", "stack.yaml.lock", "cabal.project.freeze", "shard.lock", "renv.lock", "cpanfile.snapshot",
		"flake.lock", "devbox.lock", "mise.lock", ".terraform.lock.hcl", "Chart.lock", "buf.lock", "Brewfile.lock.json":
		return true
	}
	return hasSuffix(name, ".lockfile", ".gemfile.lock")
}

func isGenerated(name string) bool {
	switch name {
	case "wire_gen.go", ".pnp.cjs", ".pnp.loader.mjs", "gradlew", "gradlew.bat", "mvnw", "mvnw.cmd":
		return true
	}
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "go":
		return strings.HasPrefix(name, "zz_generated") ||
			hasSuffix(name, ".pb.go", ".pb.gw.go", ".pb.validate.go", ".twirp.go", ".gen.go", ".generated.go", "_generated.go")
	case "js", "mjs", "ts", "tsx", "css":
		return hasSuffix(name, ".min.js", ".min.mjs", ".min.css", "_pb.js", "_pb.ts", "_pb.d.ts", ".gen.ts",
			".generated.js", ".generated.ts", ".generated.d.ts", ".generated.tsx")
	case "map":
		return hasSuffix(name, ".js.map", ".mjs.map", ".cjs.map", ".css.map", ".d.ts.map")
	case "py", "pyi":
		return hasSuffix(name, "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", "_pb2_grpc.pyi")
	case "cs", "vb":
		return hasSuffix(name, ".Designer.cs", ".designer.cs", ".Designer.vb", ".g.cs", ".g.i.cs", ".generated.cs")
	case "dart":
		return hasSuffix(name, ".g.dart", ".freezed.dart", ".mocks.dart", ".pb.dart", ".pbenum.dart", ".pbgrpc.dart", ".pbjson.dart")
	case "c", "cc", "h", "swift", "rb":
		return hasSuffix(name, ".pb.c", ".pb.cc", ".pb.h", ".pb.swift", ".generated.swift", "_pb.rb")
	}
	return false
}

func hasSuffix(name string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}
