// Package service reads what the clients of all services share: HTTP requests, GraphQL, and the
// verbs and nouns by which they name a deletion.
package service

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"

	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Request notes an HTTP request.
func Request(u *tool.Use, method string, url, body word.Word) {
	if method = strings.ToUpper(method); strings.Contains(method, word.HoleMark) {
		method = ""
	}
	authority, _ := SplitURL(url.Text)
	isCertain := u.Remote == nil && !strings.ContainsAny(authority, word.HoleMark+`@\{`)
	u.List.Requests = append(u.List.Requests, effect.Request{
		Method: method, URL: url, Body: body, Loopback: isCertain && isLoopback(HostOf(authority)),
	})
}

// ReportRequests reports the requests that delete something on a host which is not local.
func ReportRequests(u *tool.Use) {
	for _, request := range u.List.Requests {
		danger := tool.Danger{Rule: "http.delete"}
		if request.Forge {
			danger.Rule = "forge.api-delete"
		}
		switch authority, path := SplitURL(request.URL.Text); {
		case IsLocal(u, HostOf(authority)):
		case request.Method == "DELETE" && !namesMinorResource(path) && !namesTopicBranch(path):
			u.Report(danger)
		default:
			danger.When = func(u *tool.Use) bool { return DeletesByMutation(u, request.Body.Text) }
			u.Report(danger)
		}
	}
}

// SplitURL also reads a URL that has no scheme, as the clients do.
func SplitURL(url string) (authority, path string) {
	url = url[:strings.IndexAny(url+"?", "?#")]
	if scheme, rest, found := strings.Cut(url, "://"); found && !strings.Contains(scheme, "/") {
		url = rest
	}
	authority, path, _ = strings.Cut(url, "/")
	return authority, path
}

// HostOf returns an authority's host in lower case, without its user and port.
func HostOf(authority string) string {
	host := strings.ToLower(authority[strings.LastIndexByte(authority, '@')+1:])
	if address, isBracketed := strings.CutPrefix(host, "["); isBracketed {
		host, _, _ = strings.Cut(address, "]")
	} else {
		host, _, _ = strings.Cut(host, ":")
	}
	return host
}

// IsLocal reports whether a host is the developer's machine or one of its containers.
func IsLocal(u *tool.Use, host string) bool {
	for outer := u.Command; outer.Remote != nil && outer.Parent != nil; outer = outer.Parent {
		if entersRemote := outer.Parent.Remote != outer.Remote; entersRemote && !outer.Parent.Is(ContainerEngines) {
			return false
		}
	}
	host = strings.TrimSuffix(host, word.HoleMark) // localhost:3000 and localhost$path alike
	return isLoopback(host) || word.Listed("0.0.0.0 host.docker.internal", host) ||
		strings.HasSuffix(host, ".localhost") || strings.HasSuffix(host, ".test")
}

// ContainerEngines run their containers on this machine, unless they are told otherwise.
const ContainerEngines = "docker podman nerdctl docker-compose podman-compose"

// namesMinorResource reports whether a path ends in one comment, label or the like, or in those of one issue.
// A path that is only /comments may be a whole table or index.
func namesMinorResource(path string) bool {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	isMinor := func(part string) bool {
		words := NameWords(part)
		return len(words) > 0 && IsNoun(minorResources, words[len(words)-1])
	}
	last := len(parts) - 1
	if last < 1 || slices.Contains(parts, "..") {
		return false
	}
	isOne := isMinor(parts[last-1]) && !strings.ContainsAny(parts[last], "*")
	return isOne || isMinor(parts[last]) && IndexListed("issues pulls merge_requests actions", parts) >= 0
}

// namesTopicBranch reports whether a path is a forge's branch with a prefix that marks short-lived work.
func namesTopicBranch(path string) bool {
	const prefixes = "feature feat fix bugfix hotfix chore docs refactor test tmp wip claude dependabot renovate"
	_, branch, _ := strings.Cut(path, "/git/refs/heads/")
	prefix, _, hasPrefix := strings.Cut(branch, "/")
	return hasPrefix && word.Listed(prefixes, prefix) && !strings.Contains(branch, "..")
}

// isLoopback knows the usual spellings. Any other counts as a remote host.
func isLoopback(host string) bool {
	if word.Listed("localhost ::1 0:0:0:0:0:0:0:1", host) {
		return true
	}
	octets := strings.Split(strings.TrimPrefix(host, "::ffff:"), ".")
	for _, octet := range octets {
		if number, err := strconv.ParseUint(octet, 10, 8); err != nil || strconv.FormatUint(number, 10) != octet {
			return false
		}
	}
	return len(octets) == 4 && octets[0] == "127"
}

// PercentDecode undoes a URL's escapes, and fails on a broken one. Package net/url would slow
// every hook's start.
func PercentDecode(text string) (string, bool) {
	var decoded []byte
	for {
		plain, rest, isEscaped := strings.Cut(text, "%")
		if decoded = append(decoded, plain...); !isEscaped {
			return string(decoded), true
		}
		char, _ := hex.DecodeString(rest[:min(2, len(rest))])
		if len(char) != 1 {
			return "", false
		}
		decoded, text = append(decoded, char...), rest[2:]
	}
}

// DeletesByMutation looks for a mutation that deletes something, in a GraphQL
// document or in the JSON or the form that carries one.
func DeletesByMutation(u *tool.Use, body string) bool {
	if !strings.Contains(body, "mutation") {
		return false
	}
	for _, document := range graphQLDocuments(strings.ReplaceAll(body, word.HoleMark, "0")) {
		fields := mutations(document)
		if i := slices.IndexFunc(fields, isDeletingMutation); i >= 0 {
			return u.Because("The mutation is " + fields[i] + ".")
		}
	}
	return false
}

func graphQLDocuments(body string) (documents []string) {
	body = strings.TrimSpace(body)
	if strings.IndexAny(body, "{[") == 0 {
		for _, request := range gjson.Parse(body).Array() {
			documents = append(documents, request.Get("query").Str)
		}
		return documents
	}
	if _, field, isForm := strings.Cut("&"+body, "&query="); isForm {
		if body = field; !strings.Contains(field, "{") {
			body, _ = PercentDecode(strings.ReplaceAll(field, "+", " "))
		}
	}
	return []string{body}
}

// mutations returns the fields at the top of a document's mutations, without their aliases.
func mutations(document string) (fields []string) {
	var tokens scanner.Scanner
	tokens.Init(strings.NewReader(document))
	tokens.Mode, tokens.Error = scanner.ScanIdents|scanner.ScanStrings, func(*scanner.Scanner, string) {}
	depth, operation := 0, ""
	for token := tokens.Scan(); token != scanner.EOF; token = tokens.Scan() {
		switch {
		case token == '#':
			for tokens.Peek() != '\n' && tokens.Peek() != scanner.EOF {
				tokens.Next()
			}
		case token == '{', token == '(':
			depth++
		case token == '}' && depth == 1:
			depth, operation = 0, ""
		case token == '}', token == ')':
			depth--
		case token != scanner.Ident:
		case depth == 0 && operation == "":
			operation = tokens.TokenText()
		case depth == 1 && operation == "mutation" && tokens.Peek() != ':':
			fields = append(fields, tokens.TokenText())
		}
	}
	return fields
}

func isDeletingMutation(field string) bool {
	deleted := ReadDeletion(NameWords(field))
	return deleted.DestroysData() || deleted.Rule() != ""
}

// Services name their operations alike, in a CLI, an MCP tool or a GraphQL mutation: by a verb and a resource.
const (
	// DestroyingVerbs end what they are used on. The removingVerbs may only take it off a list.
	DestroyingVerbs = "delete destroy drop purge truncate terminate wipe erase nuke teardown obliterate"
	removingVerbs   = "remove rm del"
	DeletingVerbs   = DestroyingVerbs + " " + removingVerbs
	// emptyingVerbs lose data only when they are used on a store of it.
	emptyingVerbs = "reset flush empty clear"
	ChangingVerbs = `create new add set put update edit write save replace insert apply patch move rename copy cp mv
		sync upload download import export generate install deploy run exec execute invoke call start serve send fix`
	// LookingVerbs change nothing.
	LookingVerbs = `get list ls search read find describe show view info status count check preview inspect lookup
		explain help docs logs`
	// minorResources are cheap to make again, or only tie two things together.
	minorResources = `comment label reaction assignee review reviewer star watcher follower cache lock draft
		notification reminder session breakpoint cookie tab process`
	// Engines stand for a database that they run.
	Engines = "db postgres postgresql pg mysql redis mongo mongodb d1 kv firestore storage"
)

// wholeResources holds what contains other data, under the rule against deleting it.
var wholeResources = []struct{ rule, nouns string }{
	{"cloud.delete-storage", "bucket storage store drive"},
	{"cloud.delete-database", Engines + ` database table schema keyspace collection dataset index indices backup
		snapshot addon warehouse catalog topic queue stream`},
	{"cloud.delete-registry", "registry"},
	{"forge.delete-repository", "repository repo"},
	{"cloud.delete-instance", `project volume disk cluster instance server droplet vm linode machine app application
		webapp site service stack namespace environment workspace organization org account tenant team zone
		domain vault`},
}

// NameWords splits a name in snake, kebab or camel case into words in lower case.
func NameWords(name string) []string {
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

// IsNoun reports whether a word is in a list of nouns, or is the plural of one.
func IsNoun(nouns, text string) bool {
	stem, isPlural := strings.CutSuffix(text, "s")
	if !isPlural {
		return word.Listed(nouns, text)
	}
	spellings := []string{text, stem, strings.TrimSuffix(stem, "e"), strings.TrimSuffix(stem, "ie") + "y"}
	return slices.ContainsFunc(spellings, func(spelling string) bool { return word.Listed(nouns, spelling) })
}

// IndexListed returns the index of the first word that is in a list, or -1.
func IndexListed(list string, words []string) int {
	return slices.IndexFunc(words, func(text string) bool { return word.Listed(list, text) })
}

// ruleForResource returns the rule against deleting a whole resource, and "" for any other word.
func ruleForResource(noun string) string {
	for _, kind := range wholeResources {
		if IsNoun(kind.nouns, noun) {
			return kind.rule
		}
	}
	return ""
}

// A Deletion is a delete verb with its object. Its verb is empty for a name that deletes nothing.
type Deletion struct{ Verb, Noun string }

// ReadDeletion finds the object at the end of delete_project_label, or before the verb of volumeDelete.
func ReadDeletion(words []string) Deletion {
	const (
		// After one of these the verb is only talked about, as in cancel_delete_project.
		undoing = "cancel undo restore prevent enable disable soft"
		fillers = `a an the one many all bulk batch force permanent permanently forever entire manage write tool
			v1 v2 v3`
		scratch = "local session browser test temp temporary preview"
	)
	at := IndexListed(DeletingVerbs+" "+emptyingVerbs, words)
	if at < 0 || IndexListed(LookingVerbs+" "+undoing, words[:at]) >= 0 {
		return Deletion{}
	}
	object := words[at+1:]
	if end := IndexListed("by from in of for with and on at if", object); end >= 0 {
		object = object[:end]
	}
	isFiller := func(text string) bool { return word.Listed(fillers, text) }
	nouns := slices.DeleteFunc(slices.Concat(words[:at], object), isFiller)
	switch last := len(nouns) - 1; {
	case last < 0:
		return Deletion{Verb: words[at]}
	case last > 0 && word.Listed(scratch, nouns[last-1]):
		return Deletion{}
	default:
		return Deletion{Verb: words[at], Noun: nouns[last]}
	}
}

// Rule returns the rule against deleting a whole resource, and "" for anything less.
func (d Deletion) Rule() string {
	emptiesLess := word.Listed(emptyingVerbs, d.Verb) && !IsNoun("database db pg bucket collection", d.Noun)
	if emptiesLess || d == (Deletion{"drop", "index"}) { // an index that is dropped is a table's
		return ""
	}
	return ruleForResource(d.Noun)
}

// DestroysData reports whether something of worth is ended, whole or not.
func (d Deletion) DestroysData() bool {
	return word.Listed(DestroyingVerbs, d.Verb) && !IsNoun(minorResources, d.Noun)
}

// DeletionIn finds the first verb among a command's leading operands, and returns what it deletes.
func DeletionIn(operands []word.Word, verbMayLead bool) Deletion {
	const deepest = 5
	before := ""
	for i, operand := range operands[:min(len(operands), deepest)] {
		var words []string
		if strings.Trim(operand.Text, "abcdefghijklmnopqrstuvwxyz0123456789:-") == "" {
			words = NameWords(operand.Text)
		}
		if len(words) == 0 {
			before = "" // a path, a URL or a value
			continue
		}
		deleted := ReadDeletion(words)
		switch {
		case word.Listed(LookingVerbs, words[0]):
			return Deletion{}
		case deleted.Verb == "" && word.Listed(ChangingVerbs, words[0]) && operand.Text != "run":
			return Deletion{} // what follows is a name
		case deleted.Verb == "":
			before = words[len(words)-1]
			continue
		case deleted.Noun != "" && before == "run":
			return Deletion{}
		case deleted.Noun == "" && ruleForResource(before) != "":
			deleted.Noun = before
		case deleted.Noun == "" && verbMayLead && i == 0 && len(operands) > 1:
			deleted.Noun = operands[1].Text
		}
		return deleted
	}
	return Deletion{}
}

// RuleForCall returns the rule against an SDK's call, such as delete_bucket, or "".
func RuleForCall(name string) string {
	// These mean a whole resource only with the word before them.
	nouns := strings.NewReplacer("resource group", "project", "user pool", "database",
		"file system", "storage", "volume claim", "volume", "db instance", "database",
		"db cluster", "database", "delete objects", "delete storage")
	return ReadDeletion(strings.Fields(nouns.Replace(strings.Join(NameWords(name), " ")))).Rule()
}

// DeletionByOption reads a verb that is an option, as in --delete-bucket. A bare --delete is
// for what another option names, or else for what the program is called after.
func DeletionByOption(program string, args word.Args) Deletion {
	// These options say where a thing lies, not what it is.
	const scopes = `project server cluster namespace environment workspace organization org account
		tenant team zone domain app application site service registry repo repository db database
		schema store storage index`
	var deleted Deletion
	noun := ""
	for _, option := range args.Options {
		words := NameWords(option.Name)
		if found := ReadDeletion(words); len(words) > 0 && word.Listed(DestroyingVerbs, words[0]) {
			deleted = found
		} else if len(words) > 0 && ruleForResource(words[0]) != "" && !IsNoun(scopes, words[0]) {
			noun = words[0]
		}
	}
	if parts := NameWords(program); deleted.Noun == "" && len(parts) > 1 {
		noun = cmp.Or(noun, parts[len(parts)-1])
	}
	deleted.Noun = cmp.Or(deleted.Noun, noun)
	if deleted.Verb == "" {
		return Deletion{}
	}
	return deleted
}
