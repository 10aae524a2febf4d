package tool

import (
	"net/url"
	"slices"
	"strings"
	"text/scanner"

	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/word"
)

// deletingMutation returns the first mutation that deletes something, in a GraphQL
// document or in the JSON or the form that carries one.
func deletingMutation(body string) string {
	if !strings.Contains(body, "mutation") {
		return ""
	}
	for _, document := range graphQLDocuments(strings.ReplaceAll(body, word.HoleMark, "0")) {
		fields := mutations(document)
		if i := slices.IndexFunc(fields, isDeletingMutation); i >= 0 {
			return fields[i]
		}
	}
	return ""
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
			body, _ = url.QueryUnescape(field)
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

// asksGraphQL reports whether a forge's client posts a GraphQL document that can only be a query.
func asksGraphQL(u *Use) bool {
	mayChange := func(field Word) bool {
		document, isQuery := strings.CutPrefix(strings.ReplaceAll(field.Text, word.HoleMark, ""), "query=")
		// The client puts the branch's name, which may be any text, in the place of {branch}.
		holds := func(text string) bool { return strings.Contains(document, text) }
		mayDoMore := slices.ContainsFunc([]string{"mutation", "subscription", "{branch}", ":branch"}, holds)
		return field.Wild() || isQuery && mayDoMore
	}
	isPost := !u.Has("-X") || u.Text("-X") == "POST"
	return u.Operand(0) == "graphql" && isPost && !slices.ContainsFunc(u.Values("-f -F"), mayChange)
}

func isDeletingMutation(field string) bool {
	deleted := readDeletion(nameWords(field))
	return deleted.destroysData() || deleted.rule() != ""
}
