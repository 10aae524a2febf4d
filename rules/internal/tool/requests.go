package tool

import (
	"net/netip"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/word"
)

const deletingOverHTTP = "http.delete"

// requests notes an HTTP request, and its harm if it deletes something on a host that is not local.
func (u *Use) requests(method string, url, body Word) {
	if method = strings.ToUpper(method); strings.Contains(method, word.HoleMark) {
		method = ""
	}
	authority, path := splitURL(url.Text)
	host := hostOf(authority)
	isCertain := u.Remote == nil && !strings.ContainsAny(authority, word.HoleMark+`@\{`)
	u.list.Requests = append(u.list.Requests, effect.Request{
		Method: method, URL: url, Loopback: isCertain && isLoopback(host),
	})
	if u.isLocal(host) {
		return
	}
	rule := deletingOverHTTP
	if u.Is("gh glab") {
		rule = "forge.api-delete"
	}
	if method == "DELETE" && !namesMinorResource(path) && !namesTopicBranch(path) {
		u.harm(rule, "")
	} else if mutation := deletingMutation(body.Text); mutation != "" {
		u.harm(rule, "The mutation is "+mutation+".")
	}
}

// splitURL also reads a URL that has no scheme, as the clients do.
func splitURL(url string) (authority, path string) {
	url = url[:strings.IndexAny(url+"?", "?#")]
	if scheme, rest, found := strings.Cut(url, "://"); found && !strings.Contains(scheme, "/") {
		url = rest
	}
	authority, path, _ = strings.Cut(url, "/")
	return authority, path
}

func hostOf(authority string) string {
	host := strings.ToLower(authority[strings.LastIndexByte(authority, '@')+1:])
	if address, isBracketed := strings.CutPrefix(host, "["); isBracketed {
		host, _, _ = strings.Cut(address, "]")
	} else {
		host, _, _ = strings.Cut(host, ":")
	}
	return host
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// isLocal reports whether a host is the developer's machine or one of its containers.
func (u *Use) isLocal(host string) bool {
	for outer := u.Command; outer.Remote != nil && outer.Parent != nil; outer = outer.Parent {
		if entersRemote := outer.Parent.Remote != outer.Remote; entersRemote && !outer.Parent.Is(containerEngines) {
			return false
		}
	}
	host = strings.TrimSuffix(host, word.HoleMark) // localhost:3000 and localhost$path alike
	return isLoopback(host) || word.Listed("0.0.0.0 host.docker.internal", host) ||
		strings.HasSuffix(host, ".localhost") || strings.HasSuffix(host, ".test")
}

const containerEngines = "docker podman nerdctl docker-compose podman-compose"

// namesMinorResource reports whether a path ends in one comment, label or the like, or in those of one issue.
// A path that is only /comments may be a whole table or index.
func namesMinorResource(path string) bool {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	isMinor := func(part string) bool {
		words := nameWords(part)
		return len(words) > 0 && isNoun(minorResources, words[len(words)-1])
	}
	last := len(parts) - 1
	if last < 1 || slices.Contains(parts, "..") {
		return false
	}
	isOne := isMinor(parts[last-1]) && !strings.ContainsAny(parts[last], "*")
	return isOne || isMinor(parts[last]) && indexListed("issues pulls merge_requests actions", parts) >= 0
}

// namesTopicBranch reports whether a path is a forge's branch with a prefix that marks short-lived work.
func namesTopicBranch(path string) bool {
	const prefixes = "feature feat fix bugfix hotfix chore docs refactor test tmp wip claude dependabot renovate"
	_, branch, _ := strings.Cut(path, "/git/refs/heads/")
	prefix, _, hasPrefix := strings.Cut(branch, "/")
	return hasPrefix && word.Listed(prefixes, prefix) && !strings.Contains(branch, "..")
}

func postIf(hasBody bool) string {
	if hasBody {
		return "POST"
	}
	return "GET"
}

// contents returns what some files hold, as far as it is known.
func (u *Use) contents(files []Word) (texts []Word) {
	for _, file := range files {
		origins := u.Script.sourcesOf(u.Command, file)
		for _, origin := range origins {
			texts = append(texts, word.Literal(origin.Text))
		}
		if text, supplied := u.Script.Content(u.Command, file); supplied && len(origins) == 0 {
			texts = append(texts, text)
		}
	}
	return texts
}

// bodies puts a file's text in the place of each @file.
func (u *Use) bodies(values []Word) (texts []Word) {
	for _, value := range values {
		if strings.HasPrefix(value.Text, "@") {
			texts = append(texts, u.contents([]Word{value.Tail(1)})...)
		} else {
			texts = append(texts, value)
		}
	}
	return texts
}

// queryField returns the value of query=… among a request's fields, which is where GraphQL goes.
func (u *Use) queryField(fields []Word) (query Word, found bool) {
	for _, field := range fields {
		if strings.HasPrefix(field.Text, "query=") {
			return word.Join("", u.bodies([]Word{field.Tail(len("query="))})...), true
		}
	}
	return Word{}, false
}
