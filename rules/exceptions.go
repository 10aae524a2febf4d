package rules

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/match"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/word"
)

// An Exception is a policy's standing leave for a command, or for a call of a named tool.
type Exception struct {
	// Rule is an id, a pack, or a pattern for ids.
	Rule string `json:"rule"`
	// For is the pattern of what may pass.
	For    string `json:"for"`
	Reason string `json:"reason,omitempty"`
	// Source is the policy file and the line.
	Source string `json:"source"`
}

func describeException(e *policy.Exception) Exception {
	return Exception{Rule: e.Rule, For: e.String(), Reason: e.Reason, Source: fmt.Sprintf("%s:%d", e.Path, e.Line)}
}

// String returns the exception in one line, without its source.
func (e Exception) String() string {
	if e.Reason == "" {
		return e.Rule + " is lifted for " + e.For
	}
	return e.Rule + " is lifted for " + e.For + " (" + e.Reason + ")"
}

// exceptionsTo returns those in force for a rule.
func (p *Policy) exceptionsTo(id string) (list []Exception) {
	for i := range p.settings.Exceptions {
		if e := &p.settings.Exceptions[i]; e.Covers(id) && !p.stack.Refuses(e, id) {
			list = append(list, describeException(e))
		}
	}
	return list
}

// isExceptedEntry reports whether a deny entry would stop a command that an exception lets through.
// The ids are the rules that the entry stands for.
func (p *Policy) isExceptedEntry(entry string, ids []string) bool {
	denied := strings.Fields(strings.TrimSuffix(strings.TrimPrefix(entry, "Bash("), ":*)"))
	return slices.ContainsFunc(p.settings.Exceptions, func(e policy.Exception) bool {
		isRefused := slices.ContainsFunc(ids, func(id string) bool { return p.stack.Refuses(&e, id) })
		return !isRefused && !slices.ContainsFunc(denied, func(w string) bool { return !e.Mentions(w) })
	})
}

// isExcepted reports whether an exception lifts a rule for a command, and notes which.
func (j *judgement) isExcepted(id string, cmd *word.Command, file word.Word) bool {
	for i := range j.policy.settings.Exceptions {
		e := &j.policy.settings.Exceptions[i]
		if !e.Covers(id) || j.policy.stack.Refuses(e, id) {
			continue
		}
		if match.CallExactly(&e.Pattern, j.tool.Name, j.tool.Input) || j.sparesCommand(e, cmd, file) {
			if used := describeException(e); !slices.Contains(j.excepted, used) {
				j.excepted = append(j.excepted, used)
			}
			j.losses.Everywhere = true
			return true
		}
	}
	return false
}

func (j *judgement) sparesCommand(e *policy.Exception, cmd *word.Command, file word.Word) bool {
	return j.isOwnFile(e, cmd, file) && match.CommandExactly(&e.Pattern, j.call.Script, cmd)
}

// isOwnFile is false for a file that an exception's words do not mean: one that is
// redirected to, or that they name from a folder to which the call has left the project.
func (j *judgement) isOwnFile(e *policy.Exception, cmd *word.Command, file word.Word) bool {
	if file.Text == "" || cmd.Origin != nil || cmd.Remote != nil {
		return true
	}
	if slices.ContainsFunc(cmd.Redirects, func(r word.Redirect) bool { return r.File.Equal(file) }) {
		return strings.Contains(e.Command, cmd.Source) // as in a string for sh -c
	}
	if strings.HasPrefix(file.Text, "/") {
		return true
	}
	return cmd.Dir.Known() && j.call.Places.Checkout(cmd.Dir.Text) != ""
}

// noteDeleter keeps the commands that delete in the project, of which an exception may spare only some.
func (j *judgement) noteDeleter(e effect.Effect, file string) {
	deletes := e.Kind == effect.Delete || e.Kind == effect.Wipe
	if deletes && len(j.policy.settings.Exceptions) > 0 && j.call.Places.Checkout(file) != "" {
		j.deleters = slices.Compact(append(j.deleters, e.Command))
	}
}

// Warnings returns the entries of the policy files that are valid but do nothing, each with its file and line.
func (p *Policy) Warnings() []string {
	warnings := p.overruled()
	for _, layer := range p.stack.Layers {
		for _, own := range layer.Rules {
			if own.Action == string(Off) && !p.stack.TurnsOn(own.ID) {
				warnings = append(warnings, fmt.Sprintf(
					`%s:%d: rule %s has action = "off", which exempts nothing from other rules; `+
						"to let %s through, write a [[guard.except]] with the rule to lift",
					layer.Path, own.Line, own.ID, own.String()))
			}
		}
	}
	return warnings
}

// DenyEntries returns the permissions.deny entries that back up the process
// rules, less those of a rule that the policy does not let block.
func (p *Policy) DenyEntries() []string {
	var entries []string
	add := func(entry string, ids ...string) {
		isWeakened := slices.ContainsFunc(ids, func(id string) bool { return p.action(&rule.Text{ID: id}) != Block })
		if !isWeakened && !p.isExceptedEntry(entry, ids) {
			entries = append(entries, entry)
		}
	}
	add("Bash(pkill:*)", "process.kill-by-name")
	add("Bash(killall:*)", "process.kill-by-name")
	add("Bash(kill -9:*)", "process.kill-all", "process.kill-by-lookup", "process.kill-agent")
	return entries
}

// meetsDenyEntry follows the client, whose deny rules see through some wrappers but not into nested scripts.
func (p *Policy) meetsDenyEntry(commands []*word.Command) bool {
	entries := p.DenyEntries()
	return slices.ContainsFunc(commands, func(cmd *word.Command) bool {
		for outer := cmd.Parent; outer != nil; outer = outer.Parent {
			if !outer.Is("sudo env command timeout nice nohup setsid exec xargs function") {
				return false
			}
		}
		entry := "Bash(" + cmd.Name + ":*)"
		if cmd.Name == "kill" && len(cmd.Args) > 0 {
			entry = "Bash(kill " + cmd.Args[0].Text + ":*)"
		}
		return slices.Contains(entries, entry)
	})
}
