package tool

import (
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/word"
)

// Services name their operations alike, in a CLI, an MCP tool or a GraphQL mutation: by a verb and a resource.
const (
	// destroyingVerbs end what they are used on. The removingVerbs may only take it off a list.
	destroyingVerbs = "delete destroy drop purge truncate terminate wipe erase nuke teardown obliterate"
	removingVerbs   = "remove rm del"
	deletingVerbs   = destroyingVerbs + " " + removingVerbs
	// emptyingVerbs lose data only when they are used on a store of it.
	emptyingVerbs = "reset flush empty clear"
	changingVerbs = `create new add set put update edit write save replace insert apply patch move rename copy cp mv
		sync upload download import export generate install deploy run exec execute invoke call start serve send fix`
	// lookingVerbs change nothing.
	lookingVerbs = `get list ls search read find describe show view info status count check preview inspect lookup
		explain help docs logs`
	// minorResources are cheap to make again, or only tie two things together.
	minorResources = `comment label reaction assignee review reviewer star watcher follower cache lock draft
		notification reminder session breakpoint cookie tab process`
	// engines stand for a database that they run.
	engines = "db postgres postgresql pg mysql redis mongo mongodb d1 kv firestore storage"
)

// wholeResources holds what contains other data, under the rule against deleting it.
var wholeResources = []struct{ rule, nouns string }{
	{"cloud.delete-storage", "bucket storage store drive"},
	{"cloud.delete-database", engines + ` database table schema keyspace collection dataset index indices backup
		snapshot addon warehouse catalog topic queue stream`},
	{"cloud.delete-registry", "registry"},
	{"forge.delete-repository", "repository repo"},
	{"cloud.delete-instance", `project volume disk cluster instance server droplet vm linode machine app application
		webapp site service stack namespace environment workspace organization org account tenant team zone
		domain vault`},
}

// nameWords splits a name in snake, kebab or camel case into words in lower case.
func nameWords(name string) []string {
	var spaced strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		endsCapitals := i+1 < len(letters) && unicode.IsLower(letters[i+1])
		followsSmall := i > 0 && !unicode.IsUpper(letters[i-1])
		if startsWord := endsCapitals || followsSmall; startsWord && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.Nd) })
}

// isNoun reports whether a word is in a list of nouns, or is the plural of one.
func isNoun(nouns, text string) bool {
	stem, isPlural := strings.CutSuffix(text, "s")
	if !isPlural {
		return word.Listed(nouns, text)
	}
	spellings := []string{text, stem, strings.TrimSuffix(stem, "e"), strings.TrimSuffix(stem, "ie") + "y"}
	return slices.ContainsFunc(spellings, func(spelling string) bool { return word.Listed(nouns, spelling) })
}

func indexListed(list string, words []string) int {
	return slices.IndexFunc(words, func(text string) bool { return word.Listed(list, text) })
}

// ruleForResource returns the rule against deleting a whole resource, and "" for any other word.
func ruleForResource(noun string) string {
	for _, kind := range wholeResources {
		if isNoun(kind.nouns, noun) {
			return kind.rule
		}
	}
	return ""
}

// A deletion is a delete verb with its object. Its verb is empty for a name that deletes nothing.
type deletion struct{ verb, noun string }

// readDeletion finds the object at the end of delete_project_label, or before the verb of volumeDelete.
func readDeletion(words []string) deletion {
	const (
		// After one of these the verb is only talked about, as in cancel_delete_project.
		undoing = "cancel undo restore prevent enable disable soft"
		fillers = `a an the one many all bulk batch force permanent permanently forever entire manage write tool
			v1 v2 v3`
		scratch = "local session browser test temp temporary preview"
	)
	at := indexListed(deletingVerbs+" "+emptyingVerbs, words)
	if at < 0 || indexListed(lookingVerbs+" "+undoing, words[:at]) >= 0 {
		return deletion{}
	}
	object := words[at+1:]
	if end := indexListed("by from in of for with and on at if", object); end >= 0 {
		object = object[:end]
	}
	isFiller := func(text string) bool { return word.Listed(fillers, text) }
	nouns := slices.DeleteFunc(slices.Concat(words[:at], object), isFiller)
	switch last := len(nouns) - 1; {
	case last < 0:
		return deletion{verb: words[at]}
	case last > 0 && word.Listed(scratch, nouns[last-1]):
		return deletion{}
	default:
		return deletion{verb: words[at], noun: nouns[last]}
	}
}

// rule returns the rule against deleting a whole resource, and "" for anything less.
func (d deletion) rule() string {
	emptiesLess := word.Listed(emptyingVerbs, d.verb) && !isNoun("database db pg bucket collection", d.noun)
	if emptiesLess || d == (deletion{"drop", "index"}) { // an index that is dropped is a table's
		return ""
	}
	return ruleForResource(d.noun)
}

// destroysData reports whether something of worth is ended, whole or not.
func (d deletion) destroysData() bool {
	return word.Listed(destroyingVerbs, d.verb) && !isNoun(minorResources, d.noun)
}

// localManagers have resources by the same names, which are on this machine and made to be thrown away.
const localManagers = `kind k3d minikube ctlptl kwokctl colima limactl multipass orb orbctl ddev lando pm2 jj tmuxinator
	zellij dotnet nx claude codex awslocal`

// deletesResource reads "resource, then a delete verb" in any program that may be a service's client. Where
// it surely is one, the verb may come first or be a mere "remove".
func (u *Use) deletesResource() {
	isClient := u.tool.Hosted
	if !isClient {
		if u.tool != &undescribedTool || strings.ContainsAny(u.Program.Text, "/.") || u.Is(localManagers) {
			return
		}
		isClient = strings.HasSuffix(u.Name, "ctl") || strings.HasSuffix(u.Name, "cli")
	}
	deleted := deletionIn(slices.Concat(word.Literal(u.Verb).Fields(" "), u.Operands), isClient)
	isMeant := isClient || word.Listed(destroyingVerbs, deleted.verb)
	if rule := deleted.rule(); rule != "" && isMeant && !u.Has("-h --dry-run --dryrun --local") && outsideTests(u) {
		u.harm(rule, "")
	}
}

// deletionIn finds the first verb among a command's leading operands, and returns what it deletes.
func deletionIn(operands []Word, verbMayLead bool) deletion {
	const deepest = 5
	before := ""
	for i, operand := range operands[:min(len(operands), deepest)] {
		var words []string
		if strings.Trim(operand.Text, "abcdefghijklmnopqrstuvwxyz0123456789:-") == "" {
			words = nameWords(operand.Text)
		}
		if len(words) == 0 {
			before = "" // a path, a URL or a value
			continue
		}
		deleted := readDeletion(words)
		switch {
		case word.Listed(lookingVerbs, words[0]):
			return deletion{}
		case deleted.verb == "" && word.Listed(changingVerbs, words[0]) && operand.Text != "run":
			return deletion{} // what follows is a name
		case deleted.verb == "":
			before = words[len(words)-1]
			continue
		case deleted.noun != "" && before == "run":
			return deletion{}
		case deleted.noun == "" && ruleForResource(before) != "":
			deleted.noun = before
		case deleted.noun == "" && verbMayLead && i == 0 && len(operands) > 1:
			deleted.noun = operands[1].Text
		}
		return deleted
	}
	return deletion{}
}
