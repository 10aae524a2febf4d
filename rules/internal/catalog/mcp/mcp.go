// Package mcp reads a call of a service's tool, such as an MCP server's, by its name and arguments.
package mcp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/catalog/database"
	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// An Operation is a call to one of a service's tools, such as an MCP server's. No description
// covers it, so it is read by the words in its name and the names of its arguments.
type Operation struct {
	service, name []string
	arguments     gjson.Result
}

// New reads a call whose arguments are a JSON object.
func New(server, name, arguments string) *Operation {
	return &Operation{service.NameWords(server), service.NameWords(name), gjson.Parse(arguments)}
}

// values returns the texts under some keys, which are given in lower case and without separators.
// It looks into lists, and into the objects that only group arguments.
func (o *Operation) values(keys string) (texts []string) {
	const groups = "params parameters args arguments input request options statements queries"
	var visit func(object gjson.Result, depth int)
	visit = func(object gjson.Result, depth int) {
		for key, value := range object.ForEach {
			name := strings.Join(service.NameWords(key.Str), "")
			if !word.Listed(keys, name) && !word.Listed(groups, name) {
				continue
			}
			for _, item := range value.Array() {
				if item.IsObject() && depth > 0 {
					visit(item, depth-1)
				} else if item.Type == gjson.String && word.Listed(keys, name) {
					texts = append(texts, strings.ReplaceAll(item.Str, word.HoleMark, ""))
				}
			}
		}
	}
	visit(o.arguments, 2)
	return texts
}

func (o *Operation) value(keys string) string { return cmp.Or(o.values(keys)...) }

// says reports whether the tool's name has one of some words.
func (o *Operation) says(words string) bool { return service.IndexListed(words, o.name) >= 0 }

// mentions also looks at the service's name.
func (o *Operation) mentions(words string) bool {
	return o.says(words) || service.IndexListed(words, o.service) >= 0
}

const actionKeys = "action method operation op"

// OnlyLooks reports whether the name plainly says that the tool changes nothing.
func (o *Operation) OnlyLooks() bool {
	const more = service.ChangingVerbs + " " + service.DeletingVerbs + " and or then out"
	words := slices.Concat(o.name, service.NameWords(o.value(actionKeys)))
	return o.says(service.LookingVerbs) && service.IndexListed(more, words) < 0 &&
		o.value("output outputpath outputfile savepath filename") == "" && !o.arguments.Get("fix").Bool()
}

// Report notes the dangers in the operation's name and arguments.
func (o *Operation) Report(u *tool.Use) {
	if rule := o.ruleAgainstName(); rule != "" {
		u.Report(tool.Danger{Rule: rule})
	}
	for _, text := range o.queries() {
		mutates := func(u *tool.Use) bool { return service.DeletesByMutation(u, text) }
		u.Report(tool.Danger{Rule: "http.delete", When: mutates})
		database.ReportSQL(u, text)
	}
	if url := o.value("url uri endpoint"); url != "" && o.mentions("http request fetch api curl rest") {
		method := cmp.Or(o.value("method httpmethod"), "GET")
		if o.says("delete") {
			method = "DELETE"
		}
		service.Request(u, method, word.Literal(url), word.Literal(o.arguments.Get("body").String()))
		service.ReportRequests(u)
		u.List.Requests = nil // they are only a guess
	}
}

// queries returns the arguments that a database would run. The query of a search is prose.
func (o *Operation) queries() []string {
	if o.says("search docs documentation explain validate lint format parse analyze translate") {
		return nil
	}
	keys := "sql sqls sqlquery sqlstatement sqlstatements sqltext migrationsql ddl cql"
	runs := o.says("query sql execute exec run migration statement transaction graphql mutate")
	if runs && !o.mentions("search docs wiki memory knowledge rag ask") {
		keys += " query queries querystring statement statements mutation"
	}
	if o.says("sql") {
		keys += " command script"
	}
	return o.values(keys)
}

// ruleAgainstName returns the rule against what the name deletes, alone or with an argument
// that holds its verb or its noun.
func (o *Operation) ruleAgainstName() string {
	if o.arguments.Get("dry_run").Bool() || o.arguments.Get("dryRun").Bool() {
		return ""
	}
	const kindKeys = "resource resourcetype kind type entity entitytype objecttype"
	name, action := o.name, service.NameWords(o.value(actionKeys))
	if service.IndexListed(service.DeletingVerbs, action) >= 0 && !o.says(service.LookingVerbs) {
		name = slices.Concat(name, action)
	}
	if len(name) > 0 && word.Listed(service.DeletingVerbs, name[len(name)-1]) {
		name = slices.Concat(name, service.NameWords(o.value(kindKeys)))
	}
	deleted := service.ReadDeletion(name)
	filter := o.arguments.Get("filter")
	takesEveryDocument := o.says("many") && o.value("collection") != "" && len(filter.Map()) == 0 && filter.Str == ""
	switch {
	case deleted.Verb == "":
		return ""
	case takesEveryDocument, o.says("all") && deleted.DestroysData():
		return "db.destructive-query"
	case word.Listed(service.Engines, deleted.Noun) && name[0] == deleted.Noun:
		return "" // as in redis_delete, the engine is where it deletes
	}
	return deleted.Rule()
}

// Source returns shell source that does what the operation is asked to run, move or delete.
func (o *Operation) Source() string {
	source := o.commands()
	if source == "" {
		return o.fileCommand()
	}
	if dir := o.value("cwd dir directory workdir workingdir workingdirectory"); dir != "" {
		source = "cd " + quotePath(dir) + " || exit\n" + source
	}
	host := o.value("host hostname hostalias server container containerid containername pod podname connectionid")
	if host != "" || o.mentions("ssh remote pod pods container") {
		return "ssh -- " + word.Quote(cmp.Or(host, "the server")) + " " + word.Quote(source)
	}
	return source
}

func (o *Operation) commands() string {
	if o.says("search docs explain suggest validate sql") {
		return ""
	}
	keys := "command commands cmd commandline shellcommand bashcommand clicommand"
	language := strings.ToLower(o.value("language languageid lang"))
	switch code := o.value("code"); {
	case o.says("shell bash sh zsh terminal"), word.Listed("shell bash sh zsh", language):
		keys += " script code input"
	case o.says("script") && o.says("run execute exec") && o.mentions("shell bash terminal ssh"):
		keys += " script"
	case code == "", !o.says("run execute exec eval repl"):
	case language == "python", o.mentions("python jupyter"):
		return "python3 -c " + word.Quote(code)
	case word.Listed("javascript node", language), o.mentions("node"):
		return "node -e " + word.Quote(code)
	}
	lines := o.values(keys)
	// A list under "command" is one command's words, unless it starts with a whole line.
	if o.arguments.Get("command").IsArray() && len(lines) > 0 && !strings.Contains(lines[0], " ") {
		lines = []string{quoteAll(lines)}
	}
	if len(lines) != 1 {
		return strings.Join(lines, "\n")
	}
	line := strings.TrimSpace(lines[0] + " " + quoteAll(o.values("args arguments argv")))
	// A tool that is named after a program may leave that name out.
	if i := service.IndexListed("kubectl helm aws gcloud az terraform git gh", o.name); i >= 0 && !o.says("exec") {
		return o.name[i] + " " + strings.TrimPrefix(line, o.name[i]+" ")
	}
	return line
}

// localPaths returns the paths that a file tool is given, unless they are another service's.
func (o *Operation) localPaths() []string {
	const elsewhere = `github gitlab gitea bitbucket dropbox drive gdrive onedrive sharepoint box s3 gcs storage
		obsidian sandbox ssh sftp ftp remote`
	isFileTool := o.says("file files directory dir folder path") || o.mentions("filesystem fs files")
	if !isFileTool || o.mentions(elsewhere) || o.value("repo repository owner projectid bucket host container") != "" {
		return nil
	}
	return o.values("path paths filepath filename file directory source sourcepath src from oldpath relativepath")
}

func (o *Operation) fileCommand() string {
	paths := o.localPaths()
	deleted := service.ReadDeletion(o.name)
	destination := o.value("destination destinationpath dest to target newpath")
	switch {
	case len(paths) == 0:
		return ""
	case deleted.Noun == "" && deleted.Verb != "", service.IsNoun("file directory dir folder path", deleted.Noun):
		return "rm -rf -- " + quoteAll(paths)
	case destination == "":
		return ""
	case o.says("move rename"):
		return "mv -- " + quoteAll(append(paths, destination))
	case o.says("copy"):
		return "cp -R -- " + quoteAll(append(paths, destination))
	}
	return ""
}

// Files returns the reads, writes and edits of a file tool.
func (o *Operation) Files() (operations []tool.FileOperation) {
	var operation tool.FileOperation
	content := o.values("content contents text")
	switch {
	case o.says("read"):
		operation.Kind = effect.Print
	case o.says("append"), o.value("mode") == "append":
		operation.Kind = effect.Append
	case o.says("edit"):
		operation.Kind = effect.Edit
		for _, edit := range o.arguments.Get("edits").Array() {
			change := tool.Edit{Old: edit.Get("oldText").Str, New: edit.Get("newText").Str}
			operation.Edits = append(operation.Edits, change)
		}
	case !o.says("write create save overwrite"), content == nil:
		return nil
	case content[0] == "":
		operation.Kind = effect.Empty
	default:
		operation.Kind, operation.Content = effect.Replace, content[0]
	}
	for _, operation.Path = range o.localPaths() {
		operations = append(operations, operation)
	}
	return operations
}

// quotePath leaves a leading tilde to the shell, since the tools expand it too.
func quotePath(name string) string {
	if below, inHome := strings.CutPrefix(name, "~/"); inHome {
		return "~/" + word.Quote(below)
	} else if name == "~" {
		return name
	}
	return word.Quote(name)
}

func quoteAll(words []string) string {
	quoted := slices.Clone(words)
	for i, text := range words {
		quoted[i] = quotePath(text)
	}
	return strings.Join(quoted, " ")
}
