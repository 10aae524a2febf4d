package place

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

const (
	// Only tools make folders and files with these names.
	generatedNames = `node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv
		.eggs .hypothesis .ipynb_checkpoints .next .nuxt .svelte-kit .turbo .parcel-cache .vite .angular .astro
		.docusaurus .expo .nyc_output .sass-cache .eslintcache .dart_tool .stack-work .zig-cache zig-cache .pnpm-store
		DerivedData CMakeFiles .DS_Store Thumbs.db`
	generatedSuffixes = ".pyc .pyo .egg-info .tsbuildinfo"

	// Tools make these too, but so do people.
	buildNames = `build dist out target bin obj coverage htmlcov vendor venv Pods deps _build _site .build .cache
		cache .output .terraform .gradle .serverless .wrangler cdk.out storybook-static playwright-report test-results
		site-packages zig-out cmake-build-debug cmake-build-release`
	buildSuffixes = ".o .a .so .class .obj"
)

// Generated reports whether a path is, or lies in, something that only tools make.
func Generated(name string) bool { return hasPart(name, generatedNames, generatedSuffixes) }

// BuildOutput reports whether a path is, or lies in, what is usually a build's output.
func BuildOutput(name string) bool {
	return Generated(name) || hasPart(name, buildNames, buildSuffixes)
}

func hasPart(name, names, suffixes string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if word.Listed(names, part) || word.Listed(suffixes, path.Ext(part)) {
			return true
		}
	}
	return false
}

// IsStartUpFile reports whether a shell or git reads a file of this name in home whenever it starts.
func IsStartUpFile(name string) bool {
	return word.Listed(`.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile
		.zlogin .zlogout .config/fish/config.fish .gitconfig .config/powershell/Microsoft.PowerShell_profile.ps1
		Documents/PowerShell/Microsoft.PowerShell_profile.ps1
		Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1`, name)
}
