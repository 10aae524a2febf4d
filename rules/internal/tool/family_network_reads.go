package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// The checks here decide whether an HTTP client does no more than its listed requests and files.

// checkRequests doubts another protocol, a proxy, and a header that comes from a file or changes the method.
func (u *Use) checkRequests(headers []Word) error {
	isOddHeader := func(header Word) bool {
		name := strings.ToLower(upTo(header, ":").Text)
		return strings.ContainsAny(name, "@"+word.HoleMark) || strings.Contains(name, "method") ||
			strings.ContainsAny(header.Text, "\r\n")
	}
	doubt := cmp.Or(doubtIf(len(u.list.Requests) == 0, u.Name+" names no URL"),
		doubtIf(slices.ContainsFunc(headers, isOddHeader), "a header may change what is requested"))
	for _, request := range u.list.Requests {
		scheme, _, hasScheme := strings.Cut(upTo(request.URL, "?#").Text, ":/")
		authority, _ := splitURL(request.URL.Text)
		doubt = cmp.Or(doubt, doubtIf(hasScheme && !word.Listed("http https", scheme), "the URL is not one of HTTP"),
			doubtIf(strings.Contains(request.URL.Text, "_method="), "the URL may change the method"),
			doubtIf(u.usesProxy(hostOf(authority)), "the request goes through a proxy"))
	}
	return doubt
}

func (u *Use) usesProxy(host string) bool {
	setting := func(name string) string {
		facts := u.Script.Places.Facts
		return cmp.Or(machine.Getenv(facts, name), machine.Getenv(facts, strings.ToUpper(name)))
	}
	spared := strings.ReplaceAll(setting("no_proxy"), ",", " ")
	return setting("http_proxy")+setting("https_proxy")+setting("all_proxy") != "" && !word.Listed(spared, host)
}

func checkCurl(u *Use) error {
	format := word.Join("", u.Values("-w")...)
	usesFile := !format.Known() || strings.Contains(format.Text, "@") || strings.Contains(format.Text, "%output")
	return cmp.Or(u.checkRequests(u.Values("-H")), doubtIf(usesFile, "the format of -w may name a file"),
		doubtIf(strings.Contains(word.Join("", u.saved()...).Text, "#"), "curl puts a part of the URL for a #"))
}

func checkWget(u *Use) error {
	return cmp.Or(u.checkRequests(u.Values("--header")), doubtIf(!u.Has("-O --spider"), "wget chooses the file's name"))
}

// checkItems accepts HTTPie's headers and query parameters after the URL.
func checkItems(u *Use) error {
	if len(u.list.Requests) == 0 {
		return u.notUnderstood()
	}
	operands := u.Operands
	if strings.EqualFold(u.Operand(0), u.list.Requests[0].Method) {
		operands = u.After(1)
	}
	items := operands[1:]
	mayBeMethod := len(items) > 0 && !strings.ContainsAny(operands[0].Text, ":/.")
	sends := slices.ContainsFunc(u.Redirects, func(r word.Redirect) bool {
		return r.Access == word.Read
	})
	return cmp.Or(u.checkRequests(items), doubtIf(mayBeMethod, "the first operand may be a method"),
		doubtIf(sends || strings.Contains(word.Join("", items...).Text, "@"), "it may send a file"))
}
