package arbiter

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// The lists hold patterns of names.
const (
	// steeringVariables choose a program, load code, or turn a commit hook off, whatever their value.
	steeringVariables = `GIT_* LD_* DYLD_* BASH* ZSH* ENV PATH HOME SHELL* IFS CDPATH POSIXLY_CORRECT *_CONFIG_* *PROXY*
		HUSKY* LEFTHOOK* OVERCOMMIT* PRE_COMMIT* SKIP *HOOK* *INSECURE* *TLS* *SSL* PIP_* *SYSTEM* XDG_*
		*CMD* *COMMAND* *RUNNER* *WRAPPER* *EXEC*`
	// settingVariables take a word, a path or an address, and never a program.
	settingVariables = `*_ENV *_ENVIRONMENT *_LOG *_LEVEL *_MODE *_FORMAT *_COLOR *_SEED *DEBUG TEST_* *_TEST_*
		*DATABASE_URL REDIS_URL *BASE_URL DJANGO_SETTINGS_MODULE PYTHONPATH MYPYPATH PYTHONWARNINGS
		QT_QPA_PLATFORM GOCACHE GOTMPDIR GOEXPERIMENT GOWORK CARGO_TARGET_DIR *_CACHE_DIR TMPDIR COVERAGE_FILE
		PYTHONIOENCODING MPLBACKEND TEST TESTS SPEC PKG PKGS FILE FILES FILTER INSTA_UPDATE`
	// flagVariables hold options, of which only plainFlags are harmless.
	flagVariables = "NODE_OPTIONS GOFLAGS RUSTFLAGS RUSTDOCFLAGS CFLAGS CXXFLAGS"
	plainFlags    = `--max-old-space-size=* --experimental-vm-modules --no-warnings -count=* -tags=* -mod=*
		-buildvcs=* -race -trimpath -D -Dwarnings -Awarnings warnings -O? -g -Wall -Wextra -Werror`
)

// tunesWork reports whether work mode accepts a variable: a switch, a number, or a known setting.
func (x *Examination) tunesWork(set sh.Assignment) bool {
	name, value := set.Name, set.Value.Text
	switch {
	case !x.inWorkMode || !set.Value.Known() || name != strings.ToUpper(name):
		return false
	case word.MatchAny(steeringVariables, name), soundsOutward(name), picksLiveSystem(name, value):
		return false
	case strings.ContainsAny(value, ";&|`$<>()'\"\\\n"):
		return false // a recipe may paste it into shell source
	case name == "GOTOOLCHAIN":
		return value == "local" // any other is downloaded
	case word.Listed(flagVariables, name):
		return !slices.ContainsFunc(strings.Fields(value), func(f string) bool { return !word.MatchAny(plainFlags, f) })
	case strings.Trim(value, "0123456789") == "", word.Listed("true false yes no on off", strings.ToLower(value)):
		return true
	}
	isSetting := word.MatchAny(settingVariables, name) && !strings.Contains(value, " ")
	return isSetting && x.staysLocal(x.places.Dir, value) == nil
}

// picksLiveSystem reports whether a variable or an option names a deployed environment or another host.
// Tests empty the database that they are pointed at.
func picksLiveSystem(name, value string) bool {
	if word.MatchAny("*HOST *HOSTNAME *URL", name) {
		host := value[:strings.IndexAny(value+":", ":/")]
		isOtherHost := strings.Contains(strings.Trim(host, "."), ".") && !word.Listed("127.0.0.1 0.0.0.0", host)
		return isOtherHost && !word.MatchAny("*.db *.sqlite*", host)
	}
	isLive := func(part string) bool { return word.Listed("prod production staging live", part) }
	return word.MatchAny("*ENV *ENVIRONMENT *SETTINGS* DS", name) && slices.ContainsFunc(nameParts(value), isLive)
}
