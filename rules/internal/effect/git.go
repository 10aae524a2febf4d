package effect

import (
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// git covers the folders that git makes, the paths that it is told to change, and what it prints from its history.
func (l *list) git() {
	git := sh.ParseGit(l.command)
	switch git.Subcommand {
	case "clone", "init", "worktree":
		args := word.ParseArgs("-b|-B|--branch= --depth= -o|--origin= -c|--config= --filter= --reference= --template=", git.Args)
		position := 1
		if git.Subcommand == "init" {
			position = 0
		}
		if position < len(args.Operands) && (git.Subcommand != "worktree" || args.Operand(0) == "add") {
			l.add(Create, word.Under(git.Dir, args.Operands[position]))
		}
	case "rm", "mv", "restore", "checkout":
		args := word.ParseArgs("-s|--source= -S|--staged -W|--worktree --cached -n|--dry-run -b= -B=", git.Args)
		files := args.Operands
		if git.Subcommand == "checkout" && args.DashDash >= 0 {
			files = args.After(args.DashDash)
		} else if git.Subcommand == "checkout" && args.Operand(0) != "." && !strings.Contains(args.Operand(0), ".claude/") {
			files = args.After(1) // the first is most likely a branch
		}
		for _, file := range files {
			if !args.Has("--cached", "-n", "-b", "-B") && (!args.Has("-S") || args.Has("-W")) {
				l.addLike(Effect{Kind: Edit, Recursive: true}, word.Under(git.Dir, file))
			}
		}
	case "show", "cat-file":
		for _, operand := range word.ParseArgs("--format=? --pretty=?", git.Args).Operands {
			if revision, _, found := strings.Cut(operand.Text, ":"); found {
				l.add(Print, word.Under(git.Dir, operand.Tail(len(revision)+1)))
			}
		}
	}
}

// ChangesRepository reports whether a git command changes the index, the branches or the checked-out files.
func ChangesRepository(cmd *word.Command) bool {
	git := sh.ParseGit(cmd)
	args := word.ParseArgs("--contains= --merged=? --no-merged=? --points-at= --sort= --format=", git.Args)
	switch git.Subcommand {
	case "branch", "tag":
		return len(args.Operands) > 0 && !args.Has("-l", "--list", "--merged", "--no-merged")
	case "stash", "worktree", "remote", "submodule", "notes":
		return !word.Listed("list show status get-url summary", args.Operand(0)) && (git.Subcommand == "stash" || len(args.Operands) > 0)
	case "config":
		return len(args.Operands) > 1 && args.Operand(0) != "get" || args.Has("--unset")
	case "apply":
		return !args.Has("--check", "--stat", "--numstat")
	}
	return word.Listed("add am checkout cherry-pick clean commit merge mv pull push rebase reset restore revert rm switch update-index update-ref", git.Subcommand)
}
