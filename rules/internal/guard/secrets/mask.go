package secrets

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

var maskRule = rule.Rule{
	Text: rule.Text{
		ID: secret.MaskRule,
		Reason: "This writes one of Hookkit's masks where the real value belongs, " +
			"which would destroy the secret.",
		Advice: "The real value is still in place. Edit only the text around it, " +
			"leaving the masked part out of both the old and the new text, " +
			"or let a command carry the value over",
		Instead: "sed -i 's/^port: .*/port: 8080/' settings.yml",
		Block:   []string{secret.MaskTrial, "echo 'K=[K is set but hidden by Hookkit]' >> .env"},
		Pass:    []string{"echo 'It shows [K is set but hidden by Hookkit].' >> notes.txt"},
	},
	Command: storesMask,
	File:    writesMask,
}

// storesMask finds a mask that is given to a program or a service as a value, as in git remote
// set-url.
func storesMask(call *rule.Call, u *tool.Use) rule.Finding {
	values := append(slices.Clip(u.Args), u.Stdin)
	service := call.Call.Operation
	if service != nil && !service.OnlyLooks() && call.Call.Files == nil {
		values = append(values, word.Literal(call.Call.Arguments))
	}
	for _, value := range values {
		if mask, isValue := secret.MaskIn(value.Text); isValue {
			return rule.Finding{Matched: mayStore(u), Detail: "It passes " + mask + " as a value."}
		}
	}
	return rule.Finding{}
}

// mayStore leaves out messages, and what a command writes to a file, which is judged by that file.
func mayStore(u *tool.Use) bool {
	isMessage := u.Is("git gh glab") && slices.ContainsFunc(u.Args, func(w word.Word) bool {
		return word.Listed("commit pr mr issue grep log", w.Text)
	})
	writes := func(e effect.Effect) bool { return e.Kind.Writes() }
	onlyPrints := u.Tool.Is(tool.WritesNothing) || u.Is("echo printf sed awk")
	return !onlyPrints && !u.Wraps && !isMessage && !slices.ContainsFunc(u.Effects().Files, writes)
}

// writesMask finds a mask in a write to a file that holds a secret, or as a value in any file but
// prose.
func writesMask(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
	if e.Kind == effect.Delete || e.Kind == effect.Move || e.Kind == effect.Permissions {
		return rule.Finding{}
	}
	text := writtenText(call, e)
	mask, isValue := secret.MaskIn(text)
	if mask == "" {
		return rule.Finding{}
	}
	data, _ := call.Places.Facts.ReadFile(t.Path)
	old := string(userfile.UTF8(data))
	_, held := secret.Known{}.Learn(t.Path, old).Mask(old)
	isProse := word.Listed(".md .txt .log .rst", path.Ext(t.Path))
	// In prose, a mask stands for a secret that was there only if the text around it was there too.
	before, _, _ := strings.Cut(text, mask)
	lead := before[strings.LastIndexByte(before, '\n')+1:]
	replacesText := len(strings.TrimSpace(lead)) > 3 && strings.Contains(old, lead)
	overwrites := e.Kind != effect.Append && (replacesText || held != nil)
	isSetting := isValue && !isProse
	isLost := overwrites || isSetting
	isQuoted := strings.Contains(old, mask) && held == nil
	detail := "It puts " + mask + " into " + call.Places.ShowFor(e.Command, t.Path) + "."
	return rule.Finding{Matched: isLost && !isQuoted, Detail: detail}
}

// writtenText returns what may get into a file: a tool's new text, or else all that the call spells
// out.
func writtenText(call *rule.Call, e effect.Effect) string {
	operation, _ := call.OperationOf(e.Command)
	text := operation.Content
	for _, edit := range operation.Changes() {
		text += "\n" + edit.New
	}
	if content, _ := call.Content(e.Command, e.File); text == "" && content.Known() {
		text = content.Text
	}
	if text == "" {
		return call.Call.Source + call.Call.Arguments
	}
	return text
}
