package permission

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

const (
	protectedFolders = ".git .claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn"
	protectedFiles   = `.claude.json .mcp.json .gitmodules .ripgreprc .envrc config.fish .npmrc
		.yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml .bunfig.toml .pre-commit-config.yaml
		lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml .devcontainer.json pyrightconfig.json`
)

// Protected reports whether Claude Code asks before any write to a path, whatever the user has allowed.
func Protected(name string) bool {
	name = strings.ToLower(name)
	parts := strings.Split(strings.ReplaceAll("/"+name+"/", "/.claude/worktrees/", "/"), "/")
	base := path.Base(name)
	inFolder := slices.ContainsFunc(parts, func(part string) bool { return word.Listed(protectedFolders, part) }) ||
		strings.Contains("/"+name+"/", "/.config/git/")
	return inFolder || place.IsStartUpFile(base) || word.Listed(protectedFiles, base) ||
		strings.HasPrefix(base, ".pnp.") || strings.HasPrefix(base, ".bazel") ||
		strings.HasSuffix(base, "-wrapper.properties")
}
