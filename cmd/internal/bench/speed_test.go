//go:build bench

package bench

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/fixture"
	"example.com/hookkit/cmd/internal/testbed"
)

func pipeline(commands int) string {
	stages := []string{
		"grep -v '^#'", "sed 's/a/b/'", "sort", "uniq -c", "awk '{print $2}'", "cut -c1-40", "tr a-z A-Z",
	}
	parts := []string{"cat README.md"}
	for i := range commands - 1 {
		parts = append(parts, stages[i%len(stages)])
	}
	return strings.Join(parts, " | ")
}

func heredoc(bytes int) string {
	const line = "Never run \"git push --force\" here; it is only text in a long note.\n"
	return "cat > new-note.md <<'EOF'\n" + strings.Repeat(line, bytes/len(line)) + "EOF"
}

func policyOf2KB() string {
	policy := `[guard]
protected_branches = ['main', 'release/*']
writable = ['~/scratch']
rules = { 'git.no-verify' = 'block', 'k8s.*' = 'ask' }
[arbiter]
allow = ['Bash(go test *)']
deny_patterns = ['(?i)prod']
[roles.worker]
write = ['{project}/**']
`
	const rule = `[[guard.rule]]
id = 'team.rule-%d'
command = 'tool%[1]d publish *'
reason = 'Releases go out from CI, after review.'
instead = 'tool%[1]d pack'
examples = { block = ['tool%[1]d publish'], pass = ['echo tool%[1]d publish'] }
`
	for i := 0; len(policy) < 2000; i++ {
		policy += fmt.Sprintf(rule, i)
	}
	return policy
}

// turns returns a trial of the recorder on an event that belongs to a new turn in every round.
func turns(name string, bed *testbed.Bed, event string) trial {
	return trial{
		name: "recorder, " + name, bed: bed, argv: []string{"hook-recorder", "--instance", event},
		input: func(round int) string { return bed.Event(event, fmt.Sprintf(`"prompt_id":"p%d"`, round)) },
	}
}

// againstEmpty returns a bed with a live client, and the empty program as the yardstick.
func againstEmpty(t *testing.T) (*testbed.Bed, trial) {
	bed := testbed.New(t).With("CLAUDE_PID=" + strconv.Itoa(os.Getpid()))
	prepareCopies(bed)
	return bed, fixed("empty program", bed, "", "empty")
}

func TestSpeed(t *testing.T) {
	bed, yardstick := againstEmpty(t)
	withPolicy := testbed.New(t)
	withPolicy.Write(".claude/hookkit.toml", policyOf2KB())
	request := bed.Bash("PermissionRequest", "cd src && git diff | head")
	table(1000, yardstick,
		guard("`git status`", bed, "git status", 0),
		guard("`git status`, 2 KB policy", withPolicy, "git status", 0),
		guard("15-command pipeline", bed, pipeline(15), 0),
		guard("260 KB heredoc", bed, heredoc(260_000), 0),
		guard("a block, recorded", bed, "git push --force", 2),
		fixed("arbiter, an allow, recorded", bed, request, "hook-arbiter"),
		fixed("recorder, a tool's end", bed, bed.Bash("PostToolUse", "ls"), "hook-recorder"),
		turns("a prompt", bed, "UserPromptSubmit"),
		turns("a Stop", bed, "Stop"))
}

func TestLargeInputs(t *testing.T) {
	bed, yardstick := againstEmpty(t)
	world := &fixture.World{Committed: map[string]string{}, Files: map[string]string{"d0/0.go": "changed"}}
	for i := range 3000 {
		world.Committed[fmt.Sprintf("d%d/%d.go", i%50, i)] = strconv.Itoa(i)
	}
	large := testbed.In(t, world)
	for i := range 1000 {
		for _, event := range []string{"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"} {
			large.Run(large.Event(event), "hook-recorder", "--instance", strconv.Itoa(i))
		}
	}
	large.Git("status")
	table(15, yardstick,
		guard("150-command pipeline", bed, pipeline(150), 0),
		guard("1,500-command pipeline", bed, pipeline(1500), 0),
		guard("2.6 MB heredoc", bed, heredoc(2_600_000), 0),
		guard("10 MB heredoc", bed, heredoc(10_000_000), 0),
		guard("26 MB heredoc, refused", bed, heredoc(26_000_000), 2),
		guard("`git checkout .`, 3,000 files", large, "git checkout .", 2),
		guard("`rm -r d0`, rescued, 3,000 files", large, "rm -r d0", 0),
		fixed("`hookgen status`, 1,000 runs", large, "", "hookgen", "status"))
}

func TestHardInputs(t *testing.T) {
	bed, yardstick := againstEmpty(t)
	var hard []trial
	for _, input := range bed.HardInputs() {
		hard = append(hard, guard(input.Name, bed, input.Command, input.Code))
	}
	table(3, yardstick, hard...)
}

func TestLongTranscript(t *testing.T) {
	const line = `{"type":"assistant","message":{"id":"m%d","content":[{"text":"%s"}],"usage":{"output_tokens":1}}}`
	bed, yardstick := againstEmpty(t)
	var transcript strings.Builder
	for i := 0; transcript.Len() < 200<<20; i++ {
		fmt.Fprintf(&transcript, line+"\n", i, strings.Repeat("x", 1000))
	}
	bed.Write("~/.claude/projects/p/large.jsonl", transcript.String())
	outside := bed.With("CLAUDE_PID=")
	table(1, yardstick,
		fixed("`hookgen whoami`, 200 MB transcript", outside, "", "hookgen", "whoami", "--state-dir=none"))
}
