package arbiter

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// dependencyFolders hold what package managers fetched. Each stops below the folder that has the manager's credentials.
const dependencyFolders = `~/go/pkg/mod $GOMODCACHE $GOPATH/pkg/mod $GOROOT ~/sdk/go1* /usr/local/go /usr/lib/go*
	/usr/share/go* ~/.cargo/registry ~/.cargo/git/checkouts $CARGO_HOME/registry $CARGO_HOME/git/checkouts
	~/.rustup/toolchains $RUSTUP_HOME/toolchains /**/lib*/{python,pypy}*/{site,dist}-packages /usr/lib/python3*
	/usr/local/lib/python3* ~/.pyenv/versions ~/.local/share/uv/python $UV_CACHE_DIR $PIP_CACHE_DIR
	~/.cache/{uv,pip,pnpm,yarn,deno} ~/Library/Caches/{uv,pip,pnpm,Yarn,deno} $XDG_CACHE_HOME/{uv,pip,pnpm,yarn,deno}
	~/.npm/{_cacache,_npx} ~/.pnpm-store ~/.local/share/pnpm/store ~/Library/pnpm/store ~/.bun/install/cache
	~/.yarn/berry/cache ~/.nvm/versions/node/*/lib /usr/lib/node_modules /usr/local/lib/node_modules
	/opt/homebrew/{Cellar,include,lib} ~/.m2/repository ~/.gradle/caches $GRADLE_USER_HOME/caches ~/.ivy2/cache
	~/.gem/ruby ~/.local/share/gem/ruby $GEM_HOME/gems ~/.rbenv/versions ~/.rvm/gems /var/lib/gems /usr/lib/ruby
	~/.local/share/mise/installs ~/.asdf/installs ~/.nuget/packages $NUGET_PACKAGES ~/.pub-cache/{hosted,git}
	$PUB_CACHE/{hosted,git} ~/.hex/packages /nix/store /usr/include /usr/local/include`

// machineFacts tell what kind of machine this is, and nothing about its users.
const machineFacts = "/etc/os-release /usr/lib/os-release /proc/cpuinfo /proc/meminfo /proc/loadavg /proc/version"

// mayRead reports whether a real path lies where the agent may read whatever is no secret.
func (x *Examination) mayRead(name string) bool {
	isOpened := func(glob string) bool { return x.places.Pattern(glob).Covers(name) }
	return x.isWorkingPath(name) || x.places.IsTemp(name) || x.allowedReads.Covering(name) != "" ||
		slices.ContainsFunc(x.Policy.Readable, isOpened) || x.isClientsFolder(name) ||
		word.Listed(machineFacts, name) || x.isDependency(name)
}

// isClientsFolder reports whether a real path lies among this project's transcripts, memory and saved tool results.
func (x *Examination) isClientsFolder(name string) bool {
	facts := x.places.Facts
	projects := machine.RealPath(facts, path.Join(scope.ConfigDir(facts), "projects"))
	roots := []string{x.places.Project, machine.GetPath(facts, "CLAUDE_PROJECT_DIR")}
	return slices.ContainsFunc(roots, func(dir string) bool {
		return dir != "" && machine.Within(path.Join(projects, strings.Map(inSlug, dir)), name)
	})
}

// inSlug maps a character of a path to the one in the name of the client's folder for that path.
func inSlug(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '-'
}

// isDependency reports whether a real path lies in a cache of dependencies or in a toolchain.
func (x *Examination) isDependency(name string) bool {
	if x.dependencies == nil {
		for glob := range strings.FieldsSeq(dependencyFolders) {
			// A variable or a link can lead anywhere.
			pattern := x.dependencyPattern(glob)
			if pattern.Base != "" && (pattern.Glob != "" || !machine.Within(pattern.Base, x.places.Home)) {
				x.dependencies = append(x.dependencies, pattern)
			}
		}
	}
	return slices.ContainsFunc(x.dependencies, func(pattern place.Pattern) bool { return pattern.Covers(name) })
}

func (x *Examination) dependencyPattern(glob string) place.Pattern {
	if glob[0] != '$' {
		return x.places.Pattern(glob)
	}
	variable, _, _ := strings.Cut(glob, "/")
	if dir := machine.Getenv(x.places.Facts, variable[1:]); path.IsAbs(dir) {
		return x.places.PatternAt(dir, glob[len(variable):])
	}
	return place.Pattern{}
}
