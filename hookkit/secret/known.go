package secret

import (
	"encoding/base64"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/wordlist"
	"example.com/hookkit/hookkit/userfile"
)

// Known holds values that are secrets wherever they appear. With none, it still knows shapes and
// names.
type Known []Value

// A Value is a secret, and the name that it has where it is kept.
type Value struct{ Name, Text string }

// Load returns the values in this process's secret variables, and in some files.
func Load(files []string) (known Known) {
	const largestFile = 256 << 10
	for _, file := range files {
		if data, err := userfile.Read(file, largestFile); err == nil {
			known = known.Learn(file, string(userfile.UTF8(data)))
		}
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); HoldsValue(name) && !isPath(value) {
			known = known.with(Value{name, value})
		} else if strings.Contains(value, "@") {
			known = known.with(valuesIn(value)...)
		}
	}
	return known
}

// InProject is [Load] for the files in a project's nearest folders.
func InProject(root string) Known {
	const foldersSearched = 200
	return Load(Files(root, foldersSearched))
}

// Learn adds the secrets in a file's text, if its name is that of a file which holds or may hold
// some.
func (k Known) Learn(file, text string) Known {
	if file = filepath.ToSlash(file); IsFile(file, "") || IsSuspect(file) {
		return k.with(InFile(file, text)...)
	}
	return k
}

// with leaves out what could as well be an ordinary word, such as the password postgres.
func (k Known) with(values ...Value) Known {
	const most, shortest, shortestWords = 1024, 7, 16
	for _, v := range values {
		isOdd := len(v.Text) >= shortest && isMixed(v.Text) && len(wordsOf(v.Text)) > 0
		isRare := isOdd || len(v.Text) >= shortestWords
		isNew := !slices.ContainsFunc(k, func(known Value) bool { return known.Text == v.Text })
		if !isRare || !isNew || len(k) >= most || isStandIn(v.Text) || isPath(v.Text) {
			continue
		}
		encoded := strings.TrimRight(base64.StdEncoding.EncodeToString([]byte(v.Text)), "=")
		if len(v.Text)%3 != 0 {
			encoded = encoded[:len(encoded)-1] // which depends on the byte that follows
		}
		for _, text := range slices.Compact([]string{v.Text, percentEncoded(v.Text), encoded}) {
			k = append(k, Value{v.Name, text})
		}
	}
	return k
}

// percentEncoded stands in for net/url, which would slow the start of every hook.
func percentEncoded(text string) string {
	var out []byte
	for _, c := range []byte(text) {
		if isWordByte(c) || c == '~' {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return string(out)
}

func (k Known) find(text string) (found []span) {
	for _, v := range k {
		for at := 0; ; {
			i := strings.Index(text[at:], v.Text)
			if i < 0 {
				break
			}
			at += i + len(v.Text)
			found = append(found, span{at - len(v.Text), at, v.Name})
		}
	}
	return found
}

// Answering adds an output of one word, where the command asks for a secret by its name, as
// jq -r .token and terraform output -raw db_password do.
func (k Known) Answering(command, output string) Known {
	word, rest, _ := strings.Cut(strings.TrimSpace(output), "\n")
	word = strings.Trim(word, "\"\r")
	isCommit := strings.HasPrefix(command, "git ") && strings.Trim(word, hexDigits) == ""
	isAlone := rest == "" || strings.HasPrefix(rest, "<") // as Copilot adds the exit code
	if !isAlone || isCommit || isFileName(word) || strings.ContainsAny(word, " \t{[:") {
		return k
	}
	last := command[strings.LastIndexAny(strings.TrimSpace(command), "|;&\n")+1:]
	for _, name := range slices.Backward(strings.FieldsFunc(last, isOutsideName)) {
		isAsked := IsName(name) && !containsListed("$"+name+" ${"+name+" "+name+"=", last)
		if isAsked && !strings.Contains(word, name) && isSecretValue(name, word, inline) {
			return slices.Clip(k).with(Value{name, word})
		}
	}
	return k
}

// InFile returns the secrets in the text of a file whose name suggests some.
func InFile(file, text string) []Value {
	values, word := valuesIn(text), strings.TrimSpace(text)
	if values == nil && len(word) > 5 && !strings.ContainsAny(word, " \n{:") && !isStandIn(word) {
		_, value, sets := cutSetting(word)
		if isPadded := strings.Trim(value, "=") == "" && hasRandomWord(word); !sets || isPadded {
			return []Value{{path.Base(file), word}}
		}
	}
	if !IsEnvFile(file) {
		return append(values, unnamedValues(file, text)...)
	}
	for line := range strings.Lines(text) {
		name, _, sets := cutSetting(line)
		if value := InLine(line); sets && value != "" {
			values = append(values, Value{name, value})
		}
	}
	return values
}

// unnamedValues returns the random values of a file that is there for secrets, where they need no
// telling name. A long file of tokens is a designer's, and what is encrypted is made to be shown.
func unnamedValues(file, text string) (values []Value) {
	const shortList, encrypted = 2048, "ENC[ encryptedData $ANSIBLE_VAULT -----BEGIN"
	name := strings.ToLower(path.Base(path.Dir(file)) + "/" + path.Base(file))
	isOfTokens := strings.Contains(path.Base(name), "token") && len(text) < shortList
	isOfSecrets := isOfTokens || containsListed("secret cred password", name)
	if !isOfSecrets || containsListed(encrypted, text) {
		return nil
	}
	words := strings.FieldsFunc(text, func(r rune) bool {
		return strings.ContainsRune(" \t\r\n\"',:=", r)
	})
	for i := 1; i < len(words); i++ {
		name, value := strings.Trim(words[i-1], "{[-"), strings.TrimRight(words[i], "}]")
		isOpen := anyListed(aboutWords+" "+plainWords, wordsOf(name)) ||
			strings.Contains(value, "//")
		if isRandom(value) && !isOpen && !isStandIn(value) && !isPath(value) && !endsInUUID(value) {
			values = append(values, Value{name, value})
		}
	}
	return values
}

// valuesIn takes a private key line by line, since a search or a tail prints it so.
func valuesIn(text string) (values []Value) {
	for _, secret := range find(text, false) {
		for line := range strings.SplitSeq(text[secret.start:secret.end], "\n") {
			if line = strings.TrimSpace(line); line != "" {
				values = append(values, Value{secret.name, line})
			}
		}
	}
	return values
}

// Files lists the files that hold or may hold secrets, in the first folders of a walk that takes
// the nearest first. It leaves out dependencies, build output and test data.
func Files(root string, folders int) (files []string) {
	const skipped = `node_modules vendor target dist build venv .venv .git .next .cache
		__pycache__ testdata fixtures worktrees`
	queue := []string{root}
	for ; len(queue) > 0 && folders > 0; queue, folders = queue[1:], folders-1 {
		entries, _ := os.ReadDir(queue[0])
		for _, entry := range entries {
			name := filepath.ToSlash(queue[0]) + "/" + entry.Name()
			if entry.IsDir() && !wordlist.Has(skipped, entry.Name()) {
				queue = append(queue, name)
			} else if !entry.IsDir() && (IsFile(name, "") || IsSuspect(name[len(root):])) {
				files = append(files, name)
			}
		}
	}
	return files
}
