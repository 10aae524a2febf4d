package tool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/word"
)

// An Operation is a call to one of a service's tools, such as an MCP server's. No description
// covers it, so it is read by the words in its name and the names of its arguments.
type Operation struct {
	service, name []string
	arguments     gjson.Result
}

// NewOperation reads a call whose arguments are a JSON object.
func NewOperation(service, name, arguments string) *Operation {
	return &Operation{service: nameWords(service), name: nameWords(name), arguments: gjson.Parse(arguments)}
}

// values returns the texts under some keys, which are given in lower case and without separators.
// It looks into lists, and into the objects that only group arguments.
func (o *Operation) values(keys string) (texts []string) {
	const groups = "params parameters args arguments input request options statements queries"
	var visit func(object gjson.Result, depth int)
	visit = func(object gjson.Result, depth int) {
		for key, value := range object.ForEach {
			name := strings.Join(nameWords(key.Str), "")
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
func (o *Operation) says(words string) bool { return indexListed(words, o.name) >= 0 }

// mentions also looks at the service's name.
func (o *Operation) mentions(words string) bool {
	return o.says(words) || indexListed(words, o.service) >= 0
}

const actionKeys = "action method operation op"

// OnlyLooks reports whether the name plainly says that the tool changes nothing.
func (o *Operation) OnlyLooks() bool {
	const joining = "and or then out"
	words := slices.Concat(o.name, nameWords(o.value(actionKeys)))
	return o.says(lookingVerbs) && indexListed(changingVerbs+" "+deletingVerbs+" "+joining, words) < 0 &&
		o.value("output outputpath outputfile savepath filename") == "" && !o.arguments.Get("fix").Bool()
}

// addNamedCall lists the operation itself as a command.
func (s *Script) addNamedCall(o *Operation) {
	u := Use{Script: s, Command: &Command{Source: s.Call.Name, Dir: word.Literal(s.Call.Dir)}}
	if rule := o.ruleAgainstName(); rule != "" {
		u.harm(rule, "")
	}
	for _, text := range o.queries() {
		if mutation := deletingMutation(text); mutation != "" {
			u.harm(deletingOverHTTP, "The mutation is "+mutation+".")
		}
		u.judgeSQL(word.Literal(text))
	}
	if url := o.value("url uri endpoint"); url != "" && o.mentions("http request fetch api curl rest") {
		method := cmp.Or(o.value("method httpmethod"), "GET")
		if o.says("delete") {
			method = "DELETE"
		}
		u.requests(method, word.Literal(url), word.Literal(o.arguments.Get("body").String()))
	}
	s.Commands = append(s.Commands, u.Command)
	s.setStep(u.Command, effect.List{Harms: u.list.Harms})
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
	name := o.name
	if action := nameWords(o.value(actionKeys)); indexListed(deletingVerbs, action) >= 0 && !o.says(lookingVerbs) {
		name = slices.Concat(name, action)
	}
	if len(name) > 0 && word.Listed(deletingVerbs, name[len(name)-1]) {
		name = slices.Concat(name, nameWords(o.value("resource resourcetype kind type entity entitytype objecttype")))
	}
	deleted := readDeletion(name)
	filter := o.arguments.Get("filter")
	takesEveryDocument := o.says("many") && o.value("collection") != "" && len(filter.Map()) == 0 && filter.Str == ""
	switch {
	case deleted.verb == "":
		return ""
	case takesEveryDocument, o.says("all") && deleted.destroysData():
		return "db.destructive-query"
	case word.Listed(engines, deleted.noun) && name[0] == deleted.noun:
		return "" // as in redis_delete, the engine is where it deletes
	}
	return deleted.rule()
}
