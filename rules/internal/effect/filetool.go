package effect

import (
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// OfTool returns the effects of one of Claude Code's own file tools, run in dir.
func OfTool(tool hookkit.Tool, dir, home string) []Effect {
	file := tool.Path
	if file == "~" || strings.HasPrefix(file, "~/") {
		file = home + file[1:]
	}
	l := list{command: &word.Command{Name: tool.Name, Source: tool.Name + " " + tool.Path, Dir: word.Literal(dir)}}
	switch tool.Name {
	case "Read":
		l.add(Print, word.Literal(file))
	case "Grep":
		if word.Listed("count files_with_matches", gjson.Get(tool.Input, "output_mode").Str) {
			break
		}
		l.addLike(Effect{Kind: Print, Recursive: true}, word.Literal(file))
		if glob := gjson.Get(tool.Input, "glob").Str; secret.MatchedBy(glob) {
			l.add(Print, word.Literal(strings.ReplaceAll(glob, "*", "")))
		}
	case "Edit", "MultiEdit", "NotebookEdit":
		l.add(Edit, word.Literal(file))
	case "Write":
		if content := gjson.Get(tool.Input, "content"); content.Raw == `""` {
			l.add(Empty, word.Literal(file))
		} else {
			l.add(Replace, word.Literal(file))
		}
	}
	return l.effects
}
