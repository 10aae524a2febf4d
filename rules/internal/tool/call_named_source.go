package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/word"
)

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
	if i := indexListed("kubectl helm aws gcloud az terraform git gh", o.name); i >= 0 && !o.says("exec") {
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
	deleted := readDeletion(o.name)
	destination := o.value("destination destinationpath dest to target newpath")
	switch {
	case len(paths) == 0:
		return ""
	case deleted.noun == "" && deleted.verb != "", isNoun("file directory dir folder path", deleted.noun):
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
func (o *Operation) Files() (operations []FileOperation) {
	var operation FileOperation
	content := o.values("content contents text")
	switch {
	case o.says("read"):
		operation.Kind = effect.Print
	case o.says("append"), o.value("mode") == "append":
		operation.Kind = effect.Append
	case o.says("edit"):
		operation.Kind = effect.Edit
		for _, edit := range o.arguments.Get("edits").Array() {
			operation.Edits = append(operation.Edits, Edit{Old: edit.Get("oldText").Str, New: edit.Get("newText").Str})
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
