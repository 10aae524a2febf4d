package tool

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// A database is what a command says about the one that it reaches. A field is empty where it says nothing.
type database struct {
	host, name, file Word
	// isConfigured means that the project's settings fill in the rest, by the environment.
	isConfigured bool
}

func (db database) overridden(by database) database {
	db.host, db.name, db.file = lastGiven(db.host, by.host), lastGiven(db.name, by.name), lastGiven(db.file, by.file)
	return db
}

// parseDatabase reads a URL, a list of key=value, or a plain name.
func parseDatabase(address Word) (db database) {
	text := address.Text
	scheme, rest, hasScheme := strings.Cut(text, ":")
	end := strings.IndexByte(text+"?", '?')
	switch {
	case hasScheme && (scheme == "file" || strings.HasPrefix(scheme, "sqlite")):
		file := address.Slice(len(scheme)+1, max(end, len(scheme)+1))
		if strings.HasPrefix(file.Text, "//") {
			file = file.Tail(min(len("///"), len(file.Text)))
		}
		return database{file: lastGiven(word.Literal(snippet.InMemory), file)}
	case strings.Contains(text[:end], "://"):
		start := strings.Index(text, "://") + len("://")
		slash := start + strings.IndexByte(text[start:end]+"/", '/')
		db.host = address.Slice(start+strings.LastIndexByte(text[start:slash], '@')+1, slash)
		db.name = address.Slice(min(slash+1, end), end)
	case !strings.Contains(text, "="):
		return database{name: address}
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
func (u *Use) isThrowaway(db database) bool {
	switch {
	case db.file.Text != "":
		return u.isThrowawayFile(db.file)
	case !u.isLocalServer(db.host):
		return false
	case db.name.Only() != nil:
		return namesTests(db.name.String()) || db.name.Only().Kind == word.Unset && u.loadsTestVariables()
	case db.name.Text != "":
		return namesTests(db.name.String()) || namesScratch(db.name.String()) || u.hasJustCreated(db.name)
	case !db.isConfigured:
		return false
	}
	if url := u.Exported("DATABASE_URL"); url.Text != "" {
		return u.isThrowaway(parseDatabase(url))
	}
	for name := range strings.FieldsSeq("DB_HOST PGHOST REDIS_URL MONGO_URL MONGODB_URI") {
		if set := u.Exported(name); !u.isLocalServer(lastGiven(set, parseDatabase(set).host)) {
			return false
		}
	}
	if name := lastGiven(u.Exported("PGDATABASE"), u.Exported("DB_NAME"), u.Exported("DB_DATABASE")); name.Text != "" {
		return namesTests(name.String())
	}
	return u.isInTestEnvironment() || u.loadsTestVariables()
}

func (u *Use) isThrowawayFile(file Word) bool {
	if strings.Contains(file.Text, snippet.InMemory) || namesTests(baseName(file).String()) && u.isLocalServer(Word{}) {
		return true
	}
	found := u.Script.Resolve(u.Command, file, true)
	return len(found) > 0 && !slices.ContainsFunc(found, func(t place.Target) bool { return t.Zone != place.Free })
}

// isLocalServer reports whether a database's host, which may be a socket or unsaid, is the developer's machine.
func (u *Use) isLocalServer(host Word) bool {
	for outer := u.Command; outer != nil; outer = outer.Parent {
		if outer.Is(containerEngines) && reachesOtherEngine(u.Script.Use(outer)) {
			return false
		}
	}
	if strings.HasPrefix(host.Text, "/") {
		return u.isLocal("localhost")
	}
	for server := range strings.SplitSeq(host.Text, ",") {
		name := hostOf(server)
		isPort := name != "" && strings.Trim(name, "0123456789") == ""
		isService := u.Remote != nil && word.Listed("db database postgres mysql mariadb mongo mongodb redis", name)
		if server == "" || server == "::1" || isPort || isService {
			name = "localhost"
		}
		if !u.isLocal(name) {
			return false
		}
	}
	return true
}

func reachesOtherEngine(engine *Use) bool {
	return engine.Global.Has("-H --host --context") || engine.Exported("DOCKER_HOST").Text != ""
}

// namesTests reports whether test is a whole word of a name. Parallel test runners put a number after it.
func namesTests(name string) bool { return isNamedFor("test tests testing", name) }

func namesScratch(name string) bool { return isNamedFor("scratch tmp throwaway", name) }

func isNamedFor(purposes, name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return indexListed(purposes, words) >= 0 && indexListed("prod production", words) < 0
}

// hasJustCreated reports whether the command runs only if createdb has made its database.
func (u *Use) hasJustCreated(name Word) bool {
	return slices.ContainsFunc(u.Succeeded, func(cmd *Command) bool {
		return cmd.Is("createdb") && u.Script.Use(cmd).firstOperand().Equal(name)
	})
}

// isInTestEnvironment reports whether the variables and options that choose a framework's settings all choose tests.
func (u *Use) isInTestEnvironment() bool {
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
	return len(chosen) > 0 && !slices.ContainsFunc(chosen, func(w Word) bool { return !namesTests(w.Text) })
}

// loadsTestVariables reports whether a wrapper reads a file such as .env.test, which names no remote database.
func (u *Use) loadsTestVariables() bool {
	for outer := u.Command; outer != nil; outer = outer.Parent {
		var files []Word
		switch {
		case outer.Is("dotenv dotenvx env-cmd"):
			files = u.Script.Use(outer).Values("-e -f -c")
		case outer.Is("node tsx bun"):
			loader := u.Script.Use(outer)
			files = slices.Concat(loader.Global.Values("--env-file"), loader.Values("--env-file"))
		}
		if len(files) > 0 {
			return namesTests(path.Base(files[0].Text)) && !u.namesRemoteDatabase(outer.Path(files[0]))
		}
	}
	return false
}

func (u *Use) namesRemoteDatabase(envFile Word) bool {
	if u.Remote != nil || !envFile.Exact() {
		return false
	}
	data, _ := u.Script.Places.Facts.ReadFile(envFile.Text)
	for line := range strings.Lines(withoutHoles(string(data))) {
		if url, sets := strings.CutPrefix(strings.TrimPrefix(line, "export "), "DATABASE_URL="); sets {
			return !u.isLocalServer(parseDatabase(word.Literal(strings.Trim(url, "\"' \r\n"))).host)
		}
	}
	return false
}

// outsideTests is for a framework's command, which reaches whichever database the project's settings name.
func outsideTests(u *Use) bool {
	db := parseDatabase(u.value("--url -url"))
	db.isConfigured = true
	return !u.isThrowaway(db)
}

// outsideTestStack spares a committed script or task that takes down the compose project of its tests.
func outsideTestStack(u *Use) bool {
	names := u.Global.Values("-p")
	if len(names) == 0 {
		names = u.Global.Values("-f")
	}
	isOther := func(name Word) bool { return !namesTests(path.Base(name.Text)) }
	return len(names) == 0 || slices.ContainsFunc(names, isOther) || !u.Script.IsReviewed(u.Command)
}

func dropsRealDatabase(u *Use) bool {
	names := u.Operands
	if drop := slices.IndexFunc(names, func(w Word) bool { return w.Text == "drop" }); drop >= 0 {
		names = names[drop+1:]
	}
	maintenance := parseDatabase(u.value("--maintenance-db"))
	host := lastGiven(u.Exported("PGHOST"), u.Exported("MYSQL_HOST"), maintenance.host, u.value("-h"))
	return len(names) != 1 || !u.isThrowaway(database{host: host, name: names[0]})
}

func restoresRealDatabase(u *Use) bool {
	named := database{host: u.value("-h"), name: u.value("-d")}
	return !u.isThrowaway(parseDatabase(u.value("--uri")).overridden(named))
}
