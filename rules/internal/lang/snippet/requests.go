package snippet

import (
	"cmp"
	"encoding/json"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// request notes the HTTP request that the call at a position makes, and reports whether it is one.
func (r *reader) request(i int) bool {
	called, method := r.tokens[i].value, ""
	if called == "new" || called == "start" {
		called = r.at(i - 2).value
	}
	switch called {
	case "delete", "Delete", "post":
		if r.at(i+1).is(".") || !r.at(i-1).is(".") || r.at(i-2).isName("app router server") {
			return false
		}
		method = called
	case "request", "Request", "fetch", "axios", "got":
	case "HTTP", "HTTPConnection", "HTTPSConnection", "Client", "AsyncClient", "create":
		r.position = i + 1
		if args := r.arguments(); len(args) > 0 && strings.HasPrefix(called, "HTTP") {
			r.server = "https://" + args[0].text()
		} else if base, ok := keyword(args, "base_url baseURL"); ok {
			r.server = base.text()
		}
		return false
	default:
		return false
	}
	r.position = i + 1
	args := r.arguments()
	if named, ok := keyword(args, "method"); ok {
		method = named.text()
	} else if len(args) > 1 && word.Listed("DELETE POST", strings.ToUpper(args[0].text())) {
		method, args = args[0].text(), args[1:]
	}
	address, isNamed := keyword(args, "url")
	if !isNamed && len(args) > 0 && args[0].keyword == "" {
		address = args[0]
	}
	url := address.text()
	if strings.HasPrefix(url, "/") && r.server != "" {
		url = strings.TrimSuffix(r.server, "/") + url
	}
	isClient := called != method || r.at(i-2).isName("requests httpx axios got Delete")
	isAddress := strings.HasPrefix(url, "http") || isClient && !strings.HasPrefix(url, "/")
	if method == "" || !isAddress {
		return false
	}
	r.note(Step{Action: Requests, Words: []string{strings.ToUpper(method), url, r.mutation(i)}})
	return true
}

// mutation returns the body for a GraphQL mutation that stands among the arguments of the call at a position.
func (r *reader) mutation(i int) string {
	arguments, body := r.within(i+1), ""
	for j := arguments.from; j < min(arguments.to, i+longestExpression); j++ {
		switch query := strings.TrimSpace(r.evaluate(span{j, arguments.to}).text()); {
		case strings.HasPrefix(query, "mutation"):
			encoded, _ := json.Marshal(map[string]string{"query": query})
			return string(encoded)
		case strings.HasPrefix(query, "{"):
			body = cmp.Or(body, query)
		}
	}
	return body
}
