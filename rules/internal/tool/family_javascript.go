package tool

import (
	"example.com/hookkit/rules/internal/effect"
)

// javaScriptFamily has the tests, builds, linters and formatters that are packages of Node.
var javaScriptFamily = family{tools: []Tool{
	{
		Names:  "tsc tsgo vue-tsc",
		Opaque: "--outDir= --declarationDir= --outFile= -p|--project=", Queries: usual + " -v",
		Values: []Value{{"--outDir --declarationDir", effect.MakeDir}, {"--outFile", effect.Overwrite}},
		Work:   effect.Check, Beyond: watching,
		Allows: "TOOL -v", Asks: "TOOL", Works: "TOOL --noEmit -p .", Exceeds: "TOOL --outDir ~/lib",
	},
	{
		Names: "prettier", Opaque: "-w|--write -c|--check -l --config= --ignore-path= --parser= --plugin= --log-level=",
		InPlace: "-w", Queries: usual, Work: effect.Check,
		Blocks: "TOOL --write .env", Passes: "TOOL --write src",
		Works: "TOOL --check 'src/**/*.ts'", Exceeds: "TOOL .env",
	},
	{
		Names: "eslint", InPlace: "--fix", Queries: usual, Values: output, Work: effect.Check,
		Opaque: `--fix --quiet --cache -c|--config= --ext= -f|--format= --max-warnings= --ignore-path=
			-o|--output-file=`,
		Beyond: "--init --inspect-config --mcp",
		Blocks: "TOOL --fix .env", Passes: "TOOL --fix .", Works: "TOOL . --ext .ts,.tsx --fix", Exceeds: "TOOL --init",
	},
	{
		Names: "jest mocha ava jasmine", Opaque: "-t|--testNamePattern= --outputFile=", Work: effect.Check,
		Values: []Value{{"--outputFile", effect.Overwrite}},
		// Jest removes its cache folder to clear it.
		Beyond: "--watch --watchAll --inspect* --clearCache", Works: "TOOL src/a.test.ts", Exceeds: "TOOL --watch",
	},
	{
		Names: "vitest", Opaque: "-t|--testNamePattern= --outputFile=",
		Values: []Value{{"--outputFile", effect.Overwrite}},
		// It empties the folder for its coverage reports.
		Work: effect.Check, Beyond: watching + " --ui --api* --inspect* --coverage.reportsDirectory",
		Subcommands: []Tool{{Verbs: []string{"watch|dev|init"}}}, Works: "TOOL run src", Exceeds: "TOOL dev",
	},
	{
		// It empties its output folder.
		Names: "playwright", Beyond: "--ui* --output --debug",
		Works: "TOOL test --project=chromium", Exceeds: "TOOL install",
		Subcommands: []Tool{{Verbs: []string{"test"}, Work: effect.Check}},
	},
	{
		Names: "cypress", Beyond: "--record --key -k", Works: "TOOL run", Exceeds: "TOOL run --record",
		Subcommands: []Tool{{Verbs: []string{"run"}, Work: effect.Check}},
	},
	{
		Names: "biome dprint", Works: "TOOL check src", Exceeds: "TOOL upgrade",
		Subcommands: []Tool{{Verbs: []string{"check|lint|format|fmt|ci"}, Work: effect.Check}},
	},
	{
		// They empty the folder that they build into.
		Names: "vite next astro nuxt webpack", Works: "TOOL build", Exceeds: "TOOL dev",
		Beyond:      watching + " --outDir --out-dir --emptyOutDir --output-clean --experimental-upload-trace",
		Subcommands: []Tool{{Verbs: []string{"build|lint|check|typecheck"}, Work: effect.Check}},
	},
	{
		Names: "oxlint oxfmt stylelint svelte-check knip markdownlint markdownlint-cli markdownlint-cli2 " +
			"publint tsd xo",
		Work: effect.Check, Beyond: "--watch --lsp --allow-remove-files",
		Works: checkingSource, Exceeds: checkingElsewhere,
	},
}}
