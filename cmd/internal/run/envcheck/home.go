package envcheck

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
)

// toolCaches are the entries of home that a tool makes by itself when it is first used.
const toolCaches = `.cache .npm .pnpm-store .yarn .bun .deno .node-gyp .cargo .rustup .gradle .m2 .ivy2 .sbt
	.nuget .dotnet .gem .bundle .composer .pub-cache .dart-tool .ccache .cocoapods .conda .mix .hex
	.cabal .stack .terraform.d`

func isToolCache(name string) bool {
	if name == "go" {
		// It is a cache only while it holds the module cache alone.
		home, _ := os.UserHomeDir()
		entries, _ := os.ReadDir(filepath.Join(home, name))
		return len(entries) == 1 && entries[0].Name() == "pkg"
	}
	return slices.Contains(strings.Fields(toolCaches), name)
}

func (c Check) isOwnEntry(name string, others []session.State) bool {
	home, _ := os.UserHomeDir()
	entry := filepath.Join(home, name)
	holds := func(path string) bool {
		return path == entry || strings.HasPrefix(path, entry+string(filepath.Separator))
	}
	worksThere := func(run session.State) bool { return holds(run.Outcome.CWD) }
	return slices.ContainsFunc(others, worksThere) || c.holdsOnlyOwn(entry, 0)
}

// holdsOnlyOwn covers folders such as .local and .cache, which either program may have been the first to make.
func (c Check) holdsOnlyOwn(path string, depth int) bool {
	const deepest = 6
	name := filepath.Base(path)
	isHookkits := path == string(c.Dir) || slices.Contains(c.OwnFiles, path)
	isClaudes := path == hookkit.ConfigDir() || name == ".claude" || name == ".claude.json"
	isNamedForEither := depth > 0 && slices.Contains(strings.Fields("hookkit anthropic claude claude-cli-nodejs"), name)
	if isHookkits || isClaudes || isNamedForEither {
		return true
	}
	entries, _ := os.ReadDir(path)
	return depth < deepest && len(entries) > 0 && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return !c.holdsOnlyOwn(filepath.Join(path, entry.Name()), depth+1)
	})
}
