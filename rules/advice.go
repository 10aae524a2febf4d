package rules

import (
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// advise adds an alternative to a verdict: the first that can be built from the
// offending command's own words, and that this policy passes.
func (j *judgement) advise(event *hookkit.Event) {
	const mostBytes = 200
	if j.offence.Rule == nil || j.policy.isOwn(j.offence.Rule) {
		return
	}
	for line, advice := range j.call.Alternatives(j.offence) {
		if oneLine(line, mostBytes) != line {
			continue // a message would not show it as it is
		}
		trial := &hookkit.Event{CWD: event.CWD, Tool: hookkit.Tool{Name: "Bash", Command: line}}
		if event.Tool.Name == "PowerShell" {
			if trial.Tool.Name = event.Tool.Name; !suitsPowerShell(line, j.offence.Command) {
				continue
			}
		}
		if judged, err := j.policy.judge(trial, false); err == nil && judged.verdict.Action == Pass {
			j.verdict.Advice = advice + ": " + line
			return
		}
	}
}

// suitsPowerShell reports whether a line that was written for sh means the same in every PowerShell:
// it has only plain words, and starts the offender's own program, since another may not exist there.
func suitsPowerShell(line string, offender *word.Command) bool {
	return strings.HasPrefix(line, offender.Program.Text+" ") && !strings.ContainsAny(line, `&|;$"\~*?@,`)
}

// plainAdvice returns a rule's advice for when no command is built. An own rule's is its author's to word.
func (p *Policy) plainAdvice(r *rule.Text) string {
	if p.isOwn(r) {
		return strings.Trim(r.Advice+": "+r.Instead, ": ")
	}
	return tool.WithoutLeadIn(r.Advice)
}

func (p *Policy) isOwn(r *rule.Text) bool {
	for i := range p.own {
		if r == &p.own[i].Text {
			return true
		}
	}
	return false
}
