package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/history/suggest"
	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules"
)

func suggestCommand() *cli.Command {
	return &cli.Command{
		Name:      "suggest",
		Usage:     "suggest rules for the permission dialogs that recur",
		ArgsUsage: "[TRANSCRIPT...] [FILE.toml]",
		Description: example(
			"It lists the narrowest rules that would have saved the most dialogs. --write\n"+
				"adds those that you choose to FILE.toml, to --policy, or else to the project's\n"+
				"policy.",
			"hookgen suggest --since 7d",
			"hookgen suggest --replay --write",
		),
		Flags: []cli.Flag{
			textFlag("since", "only history after `TIME`, or within a duration such as 12h or 7d"),
			switchFlag("replay", "also read each TRANSCRIPT, or with none all of Claude Code's"),
			switchFlag("write", "ask about each suggestion, and add the chosen ones to a policy file"),
			&cli.StringSliceFlag{Name: "only", Usage: "keep only the suggestion with this `RULE`; may be repeated"},
			yesFlag(), policyFlag(), stateDirFlag(), jsonFlag(),
		},
		Action: runSuggest,
	}
}

func runSuggest(c *cli.Context) error {
	target, transcripts := pathFlag(c, "policy"), c.Args().Slice()
	isTarget := func(arg string) bool { return !c.Bool("replay") || strings.HasSuffix(arg, ".toml") }
	if i := slices.IndexFunc(transcripts, isTarget); i >= 0 && c.Bool("write") {
		target = transcripts[i]
		transcripts = slices.Delete(transcripts, i, i+1)
	}
	if len(transcripts) > 0 && !c.Bool("replay") {
		return usage(fmt.Errorf("%q is read only with --replay", transcripts[0]))
	}
	suggestions, err := findSuggestions(c, transcripts)
	if err != nil {
		return err
	}
	if only := c.StringSlice("only"); len(only) > 0 {
		isLeftOut := func(s suggest.Suggestion) bool { return !slices.Contains(only, s.Rule) }
		suggestions = slices.DeleteFunc(suggestions, isLeftOut)
		if len(suggestions) == 0 {
			return usage(errors.New("--only names no rule that is suggested"))
		}
	}
	if err := printSuggestions(c, suggestions); err != nil || !c.Bool("write") {
		return err
	}
	return writeSuggestions(c, target, suggestions)
}

// pastCalls counts equal calls, so that each is judged once.
type pastCalls map[pastCallKey]suggest.Call

type pastCallKey struct{ dir, tool, subject string }

func (p pastCalls) add(call suggest.Call) {
	key := pastCallKey{call.Event.CWD, call.Event.Tool.Name, hookenv.Subject(call.Event.Tool)}
	call.Count += p[key].Count
	p[key] = call
}

func findSuggestions(c *cli.Context, transcripts []string) ([]suggest.Suggestion, error) {
	since, err := sinceFlag(c)
	if err != nil {
		return nil, err
	}
	options := ruleOptions(c)
	if _, err := os.Stat(options.PolicyFile); err != nil && c.Bool("write") {
		options.PolicyFile = "" // it is about to be made
	}
	j, err := newJudge(c, options)
	if err != nil {
		return nil, err
	}
	line := startProgress("reading the history")
	defer line.end()
	isWanted := func(l store.Label) bool {
		isLetThrough := l.Kind == journal.Allow && l.Rule != ""
		return isLetThrough || l.Kind == journal.Abstain
	}
	records, _, err := store.Newest(stateDir(c), store.Query{Since: since, Wants: isWanted}, warn)
	if err != nil {
		return nil, err
	}
	dialogs, letThrough, replayed := pastCalls{}, pastCalls{}, pastCalls{}
	for _, r := range records {
		call := suggest.Call{Event: suggest.Event(r), Policy: j.policy(r.CWD), Count: r.Count}
		if r.Kind == journal.Abstain {
			dialogs.add(call)
		} else {
			letThrough.add(call)
		}
	}
	if c.Bool("replay") {
		_, err = eachPastCall(transcripts, []*judge{j}, line, func(call *pastCall) {
			if verdict := call.verdicts[0]; verdict.asks && !verdict.Approved {
				replayed.add(suggest.Call{Event: call.event, Policy: j.policy(call.project), Count: 1})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	for key, call := range replayed {
		if call.Count > dialogs[key].Count { // the history holds some of the same calls
			dialogs[key] = call
		}
	}
	progress := func(done int) { line.show(fmt.Sprintf("dialog %d of %d", done, len(dialogs))) }
	calls := func(p pastCalls) []suggest.Call { return slices.Collect(maps.Values(p)) }
	return suggest.From(calls(dialogs), calls(letThrough), progress), nil
}

func printSuggestions(c *cli.Context, suggestions []suggest.Suggestion) error {
	if len(suggestions) == 0 {
		warn("nothing to suggest")
		return nil
	}
	if c.Bool("json") {
		return printJSON(suggestions...)
	}
	rows := [][]string{{"SAVES", "SUGGESTION"}}
	for _, s := range suggestions {
		rows = append(rows, []string{strconv.Itoa(s.Count), describeSuggestion(s)})
	}
	return terminal.Table(os.Stdout, rows)
}

func describeSuggestion(s suggest.Suggestion) string {
	switch s.Kind {
	case suggest.Except:
		return "an exception to " + s.Rule + " for " + s.Command
	case suggest.Readable:
		return "readable " + s.Rule
	case suggest.Mode:
		return "work mode: [arbiter] " + s.Rule
	default:
		return "allow " + s.Rule
	}
}

// writeSuggestions adds the chosen ones to a policy file, by default the project's.
func writeSuggestions(c *cli.Context, target string, suggestions []suggest.Suggestion) error {
	var chosen []rules.Addition
	for _, s := range suggestions {
		if s.Kind == suggest.Mode {
			continue
		}
		if agreed, err := agrees(c, "Add "+terminal.Safe(describeSuggestion(s))+"?"); err != nil {
			return err
		} else if agreed {
			chosen = append(chosen, s.Addition())
		}
	}
	if len(chosen) == 0 {
		warn("nothing was changed")
		return nil
	}
	policy := consent.Load(stateDir(c), rules.Options{})
	project := policy.ProjectPolicy()
	project.Path = filepath.Join(policy.Project(), ".claude", "hookkit.toml")
	if target == "" {
		if policy.Project() == "" {
			return usage(errors.New("this is no project; name the policy file to write"))
		}
		target = project.Path
	}
	before, after, err := amendPolicy(target, chosen)
	if err != nil {
		return usage(err)
	}
	warn(fmt.Sprintf("added %d to %s", len(chosen), target))
	if absolute, _ := filepath.Abs(target); absolute != project.Path {
		return nil
	}
	// The person has agreed to the additions, and not to anything else that awaits trust.
	if len(policy.Withheld()) > 0 || string(before) != string(project.Content) {
		warn("this policy is not trusted, so they apply only after hookgen trust")
		return nil
	}
	project.Content = after
	return consent.Trust(stateDir(c), project)
}

// amendPolicy writes all the additions or none.
func amendPolicy(path string, additions []rules.Addition) (before, after []byte, err error) {
	const largestPolicy = 1 << 20
	if before, err = userfile.Read(path, largestPolicy); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	after = before
	for _, addition := range additions {
		if after, err = addition.Apply(path, after); err != nil {
			return nil, nil, err
		}
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return before, after, atomicfile.WriteDurable(path, after, mode)
}
