package tool

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/lang/sql"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// anyServer is the dialect for a server whose kind is not known.
const anyServer = sql.DollarQuotes | sql.RollsBackDDL

// A client sends texts and files to a database. It notes the first loss among them.
type client struct {
	*Use
	// session is nil for mongosh, whose texts are JavaScript.
	session  *sql.Session
	database database
	included []string
}

func (u *Use) clientOf(dialect sql.Dialect, db database) *client {
	return &client{Use: u, session: &sql.Session{Dialect: dialect}, database: db}
}

// judgeSQL notes the harm in a piece of SQL for a server of which nothing is known.
func (u *Use) judgeSQL(text Word) {
	u.clientOf(anyServer, database{host: unknownWord("the server")}).judge(text.Text, nil)
}

func queriesPostgres(u *Use) error {
	name := lastGiven(u.Exported("PGDATABASE"), u.firstOperand(), u.value("-d"))
	db := database{host: lastGiven(u.Exported("PGHOST"), u.value("-h"))}.overridden(parseDatabase(name))
	return u.clientOf(anyServer, db).send(u.Values("-c"), u.Values("-f"))
}

func queriesMySQL(u *Use) error {
	db := database{host: lastGiven(u.Exported("MYSQL_HOST"), u.value("-h"))}
	db = db.overridden(parseDatabase(lastGiven(u.firstOperand(), u.value("-D"))))
	return u.clientOf(sql.Backslashes|sql.HashComments, db).send(u.Values("-e --init-command"), nil)
}

func queriesClickHouse(u *Use) error {
	db := database{host: u.value("-h"), name: u.value("-d")}
	return u.clientOf(sql.Backslashes, db).send(u.Values("-q"), u.Values("--queries-file"))
}

func queriesCassandra(u *Use) error {
	db := database{host: u.firstOperand(), name: u.value("-k")}
	return u.clientOf(sql.DollarQuotes, db).send(u.Values("-e"), u.Values("-f"))
}

func queriesSQLServer(u *Use) error {
	db := database{host: u.value("-S"), name: u.value("-d")}
	return u.clientOf(sql.RollsBackDDL, db).send(u.Values("-q"), u.Values("-i"))
}

func queriesMongo(u *Use) error {
	db, scripts := database{host: u.value("--host")}, u.Operands
	if len(scripts) > 0 && !word.Listed(".js .mongodb", path.Ext(scripts[0].Text)) {
		address := scripts[0]
		if strings.Contains(address.Text, "/") && !strings.Contains(address.Text, "://") {
			address = word.Join("", word.Literal("mongodb://"), address)
		}
		db, scripts = db.overridden(parseDatabase(address)), scripts[1:]
	}
	return (&client{Use: u, database: db}).send(u.Values("--eval"), slices.Concat(u.Values("-f"), scripts))
}

// queriesProject covers the subcommands with which a framework hands SQL to the project's own database.
func queriesProject(u *Use) error {
	if word.Listed("db dbconsole dbshell", u.Operand(0)) && word.Listed("execute", u.Operand(1)) == u.Is("prisma") {
		db := parseDatabase(u.value("--url"))
		db.isConfigured = true
		return u.clientOf(anyServer, db).send(nil, u.Values("--file"))
	}
	return nil
}

// queriesHosted covers the verbs with which a service's client sends SQL. Each takes it under another option,
// so any argument of several words counts. Wrangler stays with a local copy unless it is told otherwise.
func queriesHosted(u *Use) error {
	isVerb := func(w Word) bool { return word.Listed("sql psql pg:psql query execute shell connect", w.Text) }
	isRemote := !u.Is("wrangler") || u.Has("--remote")
	if !isRemote || !slices.ContainsFunc(u.Operands[:min(2, len(u.Operands))], isVerb) {
		return nil
	}
	var texts, scripts []Word
	for _, arg := range u.Args {
		if option, _, hasValue := strings.Cut(arg.Text, "="); hasValue && strings.HasPrefix(option, "-") {
			arg = arg.Tail(len(option) + 1)
		}
		if strings.ContainsAny(arg.Text, " \n") || !arg.Known() {
			texts = append(texts, arg)
		} else if path.Ext(arg.Text) == ".sql" {
			scripts = append(scripts, arg)
		}
	}
	return u.clientOf(anyServer, database{host: unknownWord("the server")}).send(texts, scripts)
}

func queriesFile(u *Use) error {
	if len(u.Operands) == 0 || u.Operand(0) == snippet.InMemory {
		return nil
	}
	texts, scripts := append(u.Values("-cmd -c"), u.After(1)...), u.Values("-init -f")
	mayChange := func(text Word) bool { return sql.RollsBackDDL.MayChange(text.Text) }
	if len(scripts) > 0 || mayChange(u.Stdin) || slices.ContainsFunc(texts, mayChange) {
		log := word.Literal("-wal")
		if u.Is("duckdb") {
			log = word.Literal(".wal")
		}
		u.add(effect.Edit, u.Operands[0], word.Join("", u.Operands[0], log))
	}
	return u.clientOf(sql.RollsBackDDL, database{file: u.Operands[0]}).send(texts, scripts)
}

// queriesSQLite is complete for a query of a database that exists, since the client would make one that does not.
func queriesSQLite(u *Use) error {
	_ = queriesFile(u) // it notes the losses, and understands no text whole
	mayWrite := func(text Word) bool {
		return !onlyNumbersUnknown(text) || text.Wild() ||
			!sql.OnlyReadsSQLite(strings.ReplaceAll(text.Text, word.HoleMark, ""))
	}
	texts := slices.Concat(u.Values("-cmd"), u.After(1), []Word{u.Stdin})
	if len(u.Operands) == 0 || slices.ContainsFunc(texts, mayWrite) {
		return u.notUnderstood()
	}
	if u.Operand(0) == snippet.InMemory {
		return nil
	}
	u.add(effect.Load, u.Operands[0])
	file := u.Path(u.Operands[0])
	exists := file.Exact() && u.Remote == nil && machine.Exists(u.Script.Places.Facts, file.Text)
	isURI := strings.HasPrefix(u.Operand(0), "file:")
	return doubtIf(isURI || !exists && !u.Has("-readonly"), "the database is not a file that exists")
}

// send judges what a client is given as text, in files and on stdin.
func (c *client) send(texts, scripts []Word) error {
	for _, text := range texts {
		c.sendText(text)
	}
	for _, file := range scripts {
		c.sendFile(file)
	}
	c.sendText(c.Stdin)
	return c.notUnderstood()
}

func (c *client) sendText(text Word) {
	c.judge(text.Text, nil)
	for _, origin := range c.Script.sourcesIn(c.Command, text) {
		c.judge(origin.Text, &origin)
	}
}

func (c *client) sendFile(file Word) {
	const mostFiles = 64
	name := c.Path(file).Text
	if len(c.included) >= mostFiles || slices.Contains(c.included, name) {
		return
	}
	c.included = append(c.included, name)
	if content, supplied := c.Script.Content(c.Command, file); supplied {
		c.sendText(content)
		return
	}
	for _, origin := range c.Script.sourcesOnDisk(c.Command, file) {
		c.judge(origin.Text, &origin)
	}
}

// judge reads one text, which comes from a file if it has an origin.
func (c *client) judge(text string, origin *word.Origin) {
	// Files may use up only a part of the work, so that none can get the call refused.
	if text == "" || len(c.list.Harms) > 0 || origin != nil && c.Script.HalfExhausted() {
		return
	}
	c.Script.Spend(len(text) / 64)
	if c.session == nil {
		c.judgeMongo(text, origin)
		return
	}
	for _, step := range c.session.Read(text) {
		switch {
		case len(c.list.Harms) > 0:
			return
		case step.Uses != "":
			c.database = c.database.overridden(parseDatabase(word.Literal(withoutHoles(step.Uses))))
		case step.IsBesideScript && origin != nil:
			c.sendFile(word.Under(word.Literal(path.Dir(origin.File)), word.Literal(withoutHoles(step.Includes))))
		case step.Includes != "":
			c.sendFile(word.Literal(withoutHoles(step.Includes)))
		case !c.spares(step):
			c.loses(step.Loss, step.Line, origin)
		}
	}
}

func withoutHoles(text string) string { return strings.ReplaceAll(text, word.HoleMark, "?") }

func (c *client) judgeMongo(code string, origin *word.Origin) {
	steps, isWhole := snippet.Read(snippet.Program{Language: snippet.JavaScript, Code: withoutHoles(code)})
	for _, step := range steps {
		db := c.database.overridden(parseDatabase(word.Literal(step.Database.Address)))
		db = db.overridden(database{name: word.Literal(step.Database.Name)})
		if step.Action == snippet.Empties && !c.isThrowaway(db) {
			c.loses(step.Words[0]+"()", step.Line, origin)
			return
		}
	}
	if !isWhole && origin == nil {
		c.Script.Spend(maxWork)
	}
}

func (c *client) spares(step sql.Step) bool {
	if file := c.Path(c.database.file); step.IfExists && c.database.file.Text != "" && file.Exact() && c.Remote == nil {
		if !machine.Exists(c.Script.Places.Facts, file.Text) {
			return true // a schema starts so, and there is nothing to drop yet
		}
	}
	if len(step.Databases) == 0 {
		return c.isThrowaway(c.database)
	}
	return !slices.ContainsFunc(step.Databases, func(name string) bool {
		return !c.isThrowaway(c.database.overridden(database{name: word.Literal(withoutHoles(name))}))
	})
}

func (c *client) loses(statement string, linesBefore int, origin *word.Origin) {
	holder := "It"
	if origin != nil {
		holder = fmt.Sprintf("%s:%d", c.Script.Places.Show(origin.File), origin.Line+linesBefore)
	}
	c.harm(destructiveQuery, holder+" holds "+statement+".")
}

// value returns the last value of an option, or the empty word.
func (u *Use) value(option string) Word {
	given, _ := u.Last(option)
	return given
}

func (u *Use) firstOperand() Word {
	if len(u.Operands) == 0 {
		return Word{}
	}
	return u.Operands[0]
}

// lastGiven returns the last word that is not empty.
func lastGiven(words ...Word) (last Word) {
	for _, w := range words {
		if w.Text != "" {
			last = w
		}
	}
	return last
}
