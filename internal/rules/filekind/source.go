package filekind

import (
	"path"
	"slices"
	"strings"
)

// IsSource reports whether a file is program code that could need a test: not
// a test itself, nor documentation, configuration, an asset, a tool's output or
// mere declarations.
func IsSource(file string) bool {
	folders, name := path.Split(file)
	return isProgram(path.Ext(name)) && !isDeclaration(name) && !isConfiguration(name) && !isAside(folders) &&
		!byConvention(file, name).Mechanical() && !IsTest(file)
}

func isProgram(extension string) bool {
	switch strings.ToLower(extension) {
	case ".go", ".rs", ".zig", ".d", ".nim", ".cr", ".v", ".sol",
		".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".cu", ".m", ".mm", ".swift", ".dart",
		".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro", ".coffee", ".elm",
		".py", ".pyx", ".rb", ".php", ".pl", ".pm", ".lua", ".r", ".jl", ".f90",
		".java", ".kt", ".scala", ".groovy", ".clj", ".cljs", ".cljc", ".cs", ".fs", ".vb",
		".ex", ".exs", ".erl", ".gleam", ".hs", ".ml", ".sh", ".bash", ".ps1", ".psm1":
		return true
	}
	return false
}

func isDeclaration(name string) bool { return hasSuffix(name, ".d.ts", ".d.mts", ".d.cts") }

// isConfiguration spots the settings that are written in a programming language.
func isConfiguration(name string) bool {
	switch name {
	case "setup.py", "noxfile.py", "conanfile.py", "Package.swift", "mix.exs", "build.zig", "project.clj", "gulpfile.js", "Gruntfile.js":
		return true
	}
	// Applications have modules such as database.config.ts too, so the tool is named.
	tool, _, _ := strings.Cut(name, ".")
	return tool == "" || strings.Contains(name, ".conf") && slices.Contains([]string{
		"astro", "babel", "commitlint", "cypress", "eslint", "jest", "karma", "lint-staged", "metro", "next", "nuxt", "playwright",
		"postcss", "prettier", "rollup", "stylelint", "svelte", "tailwind", "tsdown", "tsup", "vite", "vitest", "vue", "webpack",
	}, tool) || strings.Contains(name, ".stories.")
}

// isAside spots documentation, examples and the folders of tools. Only the top
// folder counts: deeper down, "docs" and "example" name packages.
func isAside(folders string) bool {
	top, _, _ := strings.Cut(folders, "/")
	return strings.HasPrefix(top, ".") || slices.Contains([]string{"doc", "docs", "documentation", "example", "examples", "samples"}, top)
}
