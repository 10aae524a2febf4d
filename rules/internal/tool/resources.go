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
	// lookingVerbs change nothing.
	lookingVerbs = `get list ls search read find describe show view info status count check preview inspect lookup
		explain help docs`
	// minorResources are cheap to make again, or only tie two things together.
	minorResources = `comment label reaction assignee reviewer star watcher follower cache lock draft notification
		reminder session`
)

// wholeResources holds what contains other data, under the rule against deleting it.
var wholeResources = []struct{ rule, nouns string }{
	{"cloud.delete-database", `database db table schema keyspace collection dataset index indices namespace backup
		snapshot postgres postgresql pg mysql redis mongo mongodb d1 kv addon warehouse topic queue stream data`},
	{"cloud.delete-storage", "bucket storage store filesystem drive"},
	{"cloud.delete-registry", "registry"},
	{"forge.delete-repository", "repository repo"},
	{"cloud.delete-instance", `project volume disk cluster instance server droplet vm linode app application site
		service stack environment workspace organization org account tenant team zone domain vault`},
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
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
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

// deletedResource returns what the words of an operation's name delete: the last noun of
// delete_project_label, or the one before the verb of volumeDelete. It is "" if they delete nothing.
func deletedResource(words []string) (verb, noun string) {
	at := indexListed(destroyingVerbs+" "+removingVerbs, words)
	if at < 0 || indexListed(lookingVerbs+" "+undoingVerbs, words[:at]) >= 0 {
		return "", ""
	}
	object := words[at+1:]
	if end := indexListed("by from in of for with and on at if", object); end >= 0 {
		object = object[:end]
	}
	for _, text := range slices.Backward(slices.Concat(words[:at], object)) {
		if !word.Listed("a an the one many all bulk batch force permanently forever tool v1 v2 v3", text) {
			return words[at], text
		}
	}
	return words[at], ""
}

// undoingVerbs turn a delete verb that follows them into a noun, as in cancel_delete_project.
const undoingVerbs = "cancel undo restore prevent enable disable soft"
