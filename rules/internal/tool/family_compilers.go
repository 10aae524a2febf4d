package tool

import (
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
)

const (
	askingVersion     = "TOOL --version"
	compilingOver     = "TOOL main.c -o ~/.zshrc"
	checkingSource    = "TOOL src"
	checkingElsewhere = "TOOL ~/Documents"
	watching          = "-w --watch"
)

// compilerFamily has the compilers, the formatters and linters of C, Go and shell, and the programs
// of which only the version is known to be harmless.
var compilerFamily = family{tools: []Tool{
	{
		// Every letter that starts a long name takes the rest of the word, so that the o of -flto is not -o.
		Names: "gcc g++ cc c++ clang clang++", Values: output, Queries: usual + " -v",
		Opaque: "-o= -c -S -E -v -w -I= -L= -l= -D= -U= -x= -f= -m= -W=? -O=? -M=? -g=? -s=? -p=? -n=? -i=? -d=? -a=?",
		Blocks: compilingOver, Passes: "TOOL -flto ~/.zshrc",
		Work:   effect.Check,
		Beyond: "-wrapper -B* -fplugin* -fpass-plugin* *-specs* -Xclang *-plugin* --ld-path --config",
		Works:  "TOOL -Wall -O2 -o build/a src/a.c", Exceeds: "TOOL -wrapper sh src/a.c",
	},
	{
		Names: "rustc", Opaque: "-o= -C= -L= -l= -A= -W= -D= -Z= -O -g", Values: output, Queries: usual + " -V",
		Work: effect.Check, Beyond: "*linker=* *link-arg* -Z",
		Blocks: compilingOver, Works: "TOOL src/a.rs", Exceeds: "TOOL -C linker=sh src/a.rs",
	},
	{
		Names: "gofmt", Options: "-l -d -s -e", Opaque: "-w -r=", Syntax: getopt.SingleDash, Takes: files,
		Effect: effect.Print, InPlace: "-w", Allows: "TOOL -l src", Asks: "TOOL -w src", Blocks: "TOOL -w .env",
		Work: effect.Check, Works: "TOOL -w src",
	},
	{
		Names: "goimports gofumpt shfmt", Opaque: "-w|-write -l -d -s -r= -i= -local= -ln=", Syntax: getopt.SingleDash,
		InPlace: "-w", Blocks: "TOOL -w .env", Passes: "TOOL -l .env", Work: effect.Check, Works: "TOOL -w src",
	},
	{
		Names: "clang-format", Opaque: "-i -style=", Syntax: getopt.SingleDash, InPlace: "-i", Work: effect.Check,
		Blocks: "TOOL -i .env", Works: "TOOL -i src/a.c",
	},
	{Names: "kotlin protoc", Queries: usual, Allows: askingVersion},
	{Names: "java ffmpeg", Queries: usual + " -version", Allows: "TOOL -version"},
	{
		Names: "golangci-lint", Queries: usual + " version", Allows: "TOOL version", Asks: "TOOL run",
		Subcommands: []Tool{{Verbs: []string{"run|fmt|linters"}, Work: effect.Check}},
		Works:       "TOOL run ./...", Exceeds: "TOOL custom",
	},
}}
