package database

import (
	"io"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A target is what a command says about the one that it reaches. A field is empty where it says nothing.
type target struct {
	host, name, file word.Word
	// isConfigured means that the project's settings fill in the rest, by the environment.
	isConfigured bool
}

func (db target) overridden(by target) target {
	db.host, db.name = word.LastGiven(db.host, by.host), word.LastGiven(db.name, by.name)
	db.file = word.LastGiven(db.file, by.file)
	return db
}

// parseDatabase reads a URL, a list of key=value, or a plain name.
func parseDatabase(address word.Word) (db target) {
	text := address.Text
	scheme, rest, hasScheme := strings.Cut(text, ":")
	end := strings.IndexByte(text+"?", '?')
	switch {
	case hasScheme && (scheme == "file" || strings.HasPrefix(scheme, "sqlite")):
		file := address.Slice(len(scheme)+1, max(end, len(scheme)+1))
		if strings.HasPrefix(file.Text, "//") {
			file = file.Tail(min(len("///"), len(file.Text)))
		}
		return target{file: word.LastGiven(word.Literal(snippet.InMemory), file)}
	case strings.Contains(text[:end], "://"):
		start := strings.Index(text, "://") + len("://")
		slash := start + strings.IndexByte(text[start:end]+"/", '/')
		db.host = address.Slice(start+strings.LastIndexByte(text[start:slash], '@')+1, slash)
		db.name = address.Slice(min(slash+1, end), end)
	case !strings.Contains(text, "="):
		return target{name: address}
	case hasScheme && !strings.Contains(scheme, "="):
		address = address.Tail(len(text) - len(rest)) // PDO names its driver first
	}
	for _, field := range address.Fields(" ;?&") {
		switch key, _, hasValue := strings.Cut(field.Text, "="); {
		case hasValue && word.Listed("host hostaddr service", key):
			db.host = field.Tail(len(key) + 1)
		case hasValue && word.Listed("dbname database", key):
			db.name = field.Tail(len(key) + 1)
		}
	}
	return db
}

// isThrowaway reports whether a database is local and made to be reset: one for tests, in memory or in a temp folder.
func isThrowaway(u *tool.Use, db target) bool {
	switch {
	case db.file.Text != "":
		return isThrowawayFile(u, db.file)
	case !isLocalServer(u, db.host):
		return false
	case db.name.Only() != nil:
		return namesTests(db.name.String()) || db.name.Only().Kind == word.Unset && loadsTestVariables(u)
	case db.name.Text != "":
		return namesTests(db.name.String()) || namesScratch(db.name.String()) || hasJustCreated(u, db.name)
	case !db.isConfigured:
		return false
	}
	if url := u.Exported("DATABASE_URL"); url.Text != "" {
		return isThrowaway(u, parseDatabase(url))
	}
	for name := range strings.FieldsSeq("DB_HOST PGHOST REDIS_URL MONGO_URL MONGODB_URI") {
		if set := u.Exported(name); !isLocalServer(u, word.LastGiven(set, parseDatabase(set).host)) {
			return false
		}
	}
	name := word.LastGiven(u.Exported("PGDATABASE"), u.Exported("DB_NAME"), u.Exported("DB_DATABASE"))
	if name.Text != "" {
		return namesTests(name.String())
	}
	return isInTestEnvironment(u) || loadsTestVariables(u)
}

func isThrowawayFile(u *tool.Use, file word.Word) bool {
	isForTests := namesTests(word.Base(file).String()) && isLocalServer(u, word.Word{})
	if isForTests || strings.Contains(file.Text, snippet.InMemory) {
		return true
	}
	found := u.Script.Resolve(u.Command, file, true)
	return len(found) > 0 && !slices.ContainsFunc(found, func(t place.Target) bool { return t.Zone != place.Free })
}

// isKeptFile reports whether a file is a SQLite database in the project that the guard can copy,
// and whose name does not say that it is in production.
func isKeptFile(u *tool.Use, file word.Word) bool {
	const magic = "SQLite format 3\x00"
	if file.Text == "" || !file.Exact() || u.Remote != nil {
		return false
	}
	places, found := u.Script.Places, u.Script.Resolve(u.Command, file, true)
	if len(found) != 1 || places.Checkout(found[0].Path) == "" {
		return false
	}
	shown := places.Show(found[0].Path)
	if generated.Usually(shown) || generated.Byproduct(shown) || namesProduction(shown) {
		return false // the guard insists on no copy of what looks generated
	}
	opened, err := places.Facts.Open(found[0].Path)
	if err != nil {
		return false
	}
	defer opened.Close()
	if info, err := opened.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(opened, int64(len(magic))))
	return string(start) == magic
}

// isLocalServer reports whether a database's host, which may be a socket or unsaid, is the developer's machine.
func isLocalServer(u *tool.Use, host word.Word) bool {
	for outer := u.Command; outer != nil; outer = outer.Parent {
		if outer.Is(service.ContainerEngines) && reachesOtherEngine(u.Script.Use(outer)) {
			return false
		}
	}
	if strings.HasPrefix(host.Text, "/") {
		return service.IsLocal(u, "localhost")
	}
	for server := range strings.SplitSeq(host.Text, ",") {
		name := service.HostOf(server)
		isPort := name != "" && word.IsDigits(name, "")
		isService := u.Remote != nil && word.Listed("db database postgres mysql mariadb mongo mongodb redis", name)
		if server == "" || server == "::1" || isPort || isService {
			name = "localhost"
		}
		if !service.IsLocal(u, name) {
			return false
		}
	}
	return true
}

func reachesOtherEngine(engine *tool.Use) bool {
	return engine.Global.Has("-H --host --context") || engine.Exported("DOCKER_HOST").Text != ""
}

// namesTests reports whether test is a whole word of a name. Parallel test runners put a number after it.
func namesTests(name string) bool { return isNamedFor("test tests testing", name) }

func namesScratch(name string) bool { return isNamedFor("scratch tmp throwaway", name) }

func isNamedFor(purposes, name string) bool { return hasWord(name, purposes) && !namesProduction(name) }

func namesProduction(name string) bool { return hasWord(name, "prod production") }

func hasWord(name, list string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return service.IndexListed(list, words) >= 0
}

// hasJustCreated reports whether the command runs only if createdb has made its database.
func hasJustCreated(u *tool.Use, name word.Word) bool {
	return slices.ContainsFunc(u.Succeeded, func(cmd *word.Command) bool {
		return cmd.Is("createdb") && u.Script.Use(cmd).At(0).Equal(name)
	})
}

// isInTestEnvironment reports whether the variables and options that choose a framework's settings all choose tests.
func isInTestEnvironment(u *tool.Use) bool {
	const variables = `RAILS_ENV RACK_ENV MIX_ENV NODE_ENV APP_ENV FLASK_ENV DJANGO_ENV DJANGO_SETTINGS_MODULE ENV
		ENVIRONMENT ASPNETCORE_ENVIRONMENT`
	framework := u.Command
	if framework.Program.Text == "" && framework.Parent != nil {
		framework = framework.Parent // it is a step of the code that the framework runs
	}
	chosen := u.Script.Use(framework).Values("--env --environment --settings")
	if framework.Is("rails") {
		chosen = u.Script.Use(framework).Values("-e")
	}
	for _, arg := range framework.Args {
		if name, _, assigns := strings.Cut(arg.Text, "="); assigns && name == "RAILS_ENV" {
			chosen = append(chosen, arg.Tail(len(name)+1))
		}
	}
	if len(chosen) == 0 {
		for name := range strings.FieldsSeq(variables) {
			if set := u.Exported(name); set.Text != "" {
				chosen = append(chosen, set)
			}
		}
	}
	return len(chosen) > 0 && !slices.ContainsFunc(chosen, func(w word.Word) bool { return !namesTests(w.Text) })
}

// loadsTestVariables reports whether a wrapper reads a file such as .env.test, which names no remote database.
func loadsTestVariables(u *tool.Use) bool {
	for outer := u.Command; outer != nil; outer = outer.Parent {
		var files []word.Word
		switch {
		case outer.Is("dotenv dotenvx env-cmd"):
			files = u.Script.Use(outer).Values("-e -f -c")
		case outer.Is("node tsx bun"):
			loader := u.Script.Use(outer)
			files = slices.Concat(loader.Global.Values("--env-file"), loader.Values("--env-file"))
		}
		if len(files) > 0 {
			return namesTests(path.Base(files[0].Text)) && !namesRemoteDatabase(u, outer.Path(files[0]))
		}
	}
	return false
}

func namesRemoteDatabase(u *tool.Use, envFile word.Word) bool {
	if u.Remote != nil || !envFile.Exact() {
		return false
	}
	data, _ := u.Script.Places.Facts.ReadFile(envFile.Text)
	for line := range strings.Lines(withoutHoles(string(data))) {
		if url, sets := strings.CutPrefix(strings.TrimPrefix(line, "export "), "DATABASE_URL="); sets {
			return !isLocalServer(u, parseDatabase(word.Literal(strings.Trim(url, "\"' \r\n"))).host)
		}
	}
	return false
}

// OutsideTests is for a framework's command, which reaches whichever database the project's settings name.
func OutsideTests(u *tool.Use) bool {
	db := parseDatabase(u.Value("--url -url"))
	db.isConfigured = true
	return !isThrowaway(u, db)
}

// OutsideTestStack spares a committed script or task that takes down the compose project of its tests.
func OutsideTestStack(u *tool.Use) bool {
	names := u.Global.Values("-p")
	if len(names) == 0 {
		names = u.Global.Values("-f")
	}
	isOther := func(name word.Word) bool { return !namesTests(path.Base(name.Text)) }
	return len(names) == 0 || slices.ContainsFunc(names, isOther) || !u.Script.IsReviewed(u.Command)
}

func dropsRealDatabase(u *tool.Use) bool {
	names := u.Operands
	if drop := slices.IndexFunc(names, func(w word.Word) bool { return w.Text == "drop" }); drop >= 0 {
		names = names[drop+1:]
	}
	maintenance := parseDatabase(u.Value("--maintenance-db"))
	host := word.LastGiven(u.Exported("PGHOST"), u.Exported("MYSQL_HOST"), maintenance.host, u.Value("-h"))
	return len(names) != 1 || !isThrowaway(u, target{host: host, name: names[0]})
}

func restoresRealDatabase(u *tool.Use) bool {
	named := target{host: u.Value("-h"), name: u.Value("-d")}
	return !isThrowaway(u, parseDatabase(u.Value("--uri")).overridden(named))
}
