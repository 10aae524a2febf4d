// Package generated knows what tools make, by its name. It is not part of the public API.
package generated

import (
	"path"
	"strings"
)

// Always reports whether a path with slashes is, or lies in, something that only tools make.
func Always(name string) bool { return hasPart(name, onlyToolsMake) }

// Usually reports whether such a path is, or lies in, what is usually a build's output.
func Usually(name string) bool { return Always(name) || hasPart(name, buildsMake) }

// Byproduct reports whether a file is what a program leaves behind as it runs, such as a log.
func Byproduct(name string) bool {
	base := strings.ToLower(path.Base(name))
	switch path.Ext(strings.TrimRight(base, ".0123456789")) {
	case ".log", ".tmp", ".temp", ".cache", ".pid", ".swp", ".swo", ".map", ".prof", ".pprof",
		".lcov", ".coverage", ".gcda", ".gcno", ".profraw", ".exe", ".dll", ".dylib", ".wasm":
		return true
	}
	switch base {
	case "coverage.out", "cover.out", "coverage.xml", "lcov.info", "junit.xml", "nohup.out":
		return true
	}
	return Always(name) || buildsMake(base)
}

// Maintained reports whether tools rewrite a file as they work, as they do a lock file.
func Maintained(name string) bool {
	switch base := path.Base(name); path.Ext(base) {
	case ".lock", ".lockb", ".sum", ".snap", ".ambr", ".golden", ".resolved", ".lockfile":
		return true
	default:
		return strings.Contains(base, "-lock.") || strings.Contains(base, ".lock.")
	}
}

func hasPart(name string, matches func(part string) bool) bool {
	for part := range strings.SplitSeq(name, "/") {
		if matches(part) {
			return true
		}
	}
	return false
}

func onlyToolsMake(name string) bool {
	switch path.Ext(name) {
	case ".pyc", ".pyo", ".egg-info", ".tsbuildinfo":
		return true
	}
	switch name {
	case "node_modules", "bower_components", "__pycache__", ".pytest_cache", ".mypy_cache",
		".ruff_cache", ".tox", ".nox", ".venv", ".eggs", ".hypothesis", ".ipynb_checkpoints",
		".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".vite", ".angular", ".astro",
		".docusaurus", ".expo", ".nyc_output", ".sass-cache", ".eslintcache", ".dart_tool",
		".stack-work", ".zig-cache", "zig-cache", ".pnpm-store", "DerivedData", "CMakeFiles",
		".DS_Store", "Thumbs.db":
		return true
	}
	return false
}

// buildsMake knows the names that people give their own work too.
func buildsMake(name string) bool {
	switch path.Ext(name) {
	case ".o", ".a", ".so", ".class", ".obj":
		return true
	}
	switch name {
	case "build", "dist", "out", "target", "bin", "obj", "coverage", "htmlcov", "vendor", "venv",
		"Pods", "deps", "_build", "_site", ".build", ".cache", "cache", ".output", ".terraform",
		".gradle", ".serverless", ".wrangler", "cdk.out", "storybook-static", "playwright-report",
		"test-results", "site-packages", "zig-out", "cmake-build-debug", "cmake-build-release":
		return true
	}
	return false
}
