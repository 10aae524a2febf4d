package tool

import (
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
)

const (
	askingVersion = "TOOL --version"
	compilingOver = "TOOL main.c -o ~/.zshrc"
)

// developmentFamily has the compilers, formatters and build tools. Pytest is not here, since it
// runs the project's conftest.py even to print its help or its version.
var developmentFamily = family{tools: []Tool{
	{
		// Every letter that starts a long name takes the rest of the word, so that the o of -flto is not -o.
		Names: "gcc g++ cc c++ clang clang++", Values: output, Queries: usual + " -v",
		Opaque: "-o= -c -S -E -v -w -I= -L= -l= -D= -U= -x= -f= -m= -W=? -O=? -M=? -g=? -s=? -p=? -n=? -i=? -d=? -a=?",
		Blocks: compilingOver, Passes: "TOOL -flto ~/.zshrc",
	},
	{
		Names: "rustc", Opaque: "-o= -C= -L= -l= -A= -W= -D= -Z= -O -g", Values: output, Queries: usual + " -V",
		Blocks: compilingOver,
	},
	{
		Names: "gofmt", Options: "-l -d -s -e", Opaque: "-w -r=", Syntax: getopt.SingleDash, Takes: files,
		Effect: effect.Print, InPlace: "-w", Allows: "TOOL -l src", Asks: "TOOL -w src", Blocks: "TOOL -w .env",
	},
	{
		Names: "goimports gofumpt shfmt", Opaque: "-w|-write -l -d -s -r= -i= -local= -ln=", Syntax: getopt.SingleDash,
		InPlace: "-w", Blocks: "TOOL -w .env", Passes: "TOOL -l .env",
	},
	{
		Names: "prettier", Opaque: "-w|--write -c|--check -l --config= --ignore-path= --parser= --plugin= --log-level=",
		InPlace: "-w", Queries: usual, Blocks: "TOOL --write .env", Passes: "TOOL --write src",
	},
	{
		Names: "eslint", Opaque: "--fix --quiet --cache -c|--config= --ext= -f|--format= --max-warnings= --ignore-path=",
		InPlace: "--fix", Queries: usual, Blocks: "TOOL --fix .env", Passes: "TOOL --fix .",
	},
	{
		Names: "ruff", Opaque: "--fix -q --config= --select= --ignore= --exclude=", InPlace: "--fix", Queries: usual,
		Subcommands: []Tool{
			{Verbs: []string{"check"}, InPlace: "--fix"},
			{Verbs: []string{"format"}, Inert: "--check --diff", Effect: effect.Edit},
		},
		Blocks: "TOOL check --fix .env", Passes: "TOOL format --check .env",
	},
	{
		Names: "black", Opaque: "-q -l|--line-length= -c|--code= --config= --exclude=", Inert: "--check --diff",
		Effect: effect.Edit, Queries: usual, Blocks: "TOOL .env", Passes: "TOOL .",
	},
	{Names: "clang-format", Opaque: "-i -style=", Syntax: getopt.SingleDash, InPlace: "-i", Blocks: "TOOL -i .env"},
	{Names: "cmake ninja deno mypy mvn gradle kotlin swift protoc shellcheck", Queries: usual, Allows: askingVersion},
	{Names: "tsc", Queries: usual + " -v", Allows: "TOOL -v", Asks: "TOOL"},
	{Names: "java javac ffmpeg", Queries: usual + " -version", Allows: "TOOL -version"},
	{Names: "golangci-lint", Queries: usual + " version", Allows: "TOOL version", Asks: "TOOL run"},
}}
