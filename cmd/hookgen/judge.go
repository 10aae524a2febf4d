package main

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"runtime"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

// A judge gives verdicts under one set of options, for any project. It is for one goroutine.
type judge struct {
	dir      state.Dir
	options  rules.Options
	arbiter  rules.ArbiterOptions
	policies map[string]*rules.Policy
	// known remembers calls by their keys, since many recur.
	known map[uint64]replayed
}

func newJudge(c *cli.Context, options rules.Options) (*judge, error) {
	options.SkipRescue = true
	j := judge{dir: stateDir(c), options: options, arbiter: arbiterOptions(c)}.fresh()
	return j, usage(j.policy("").Err())
}

// fresh returns a judge with the same options that shares nothing.
func (j judge) fresh() *judge {
	j.policies, j.known = map[string]*rules.Policy{}, map[uint64]replayed{}
	return &j
}

func (j *judge) policy(project string) *rules.Policy {
	if j.policies[project] == nil {
		j.options.ProjectDir = project
		j.policies[project] = consent.Load(j.dir, j.options).Frozen()
	}
	return j.policies[project]
}

// replayed is what the guard and the arbiter make of one call.
type replayed struct {
	Verdict  rules.Action `json:"verdict"`
	Rule     string       `json:"rule,omitempty"`
	Approved bool         `json:"approved"`
	// asks means that the client would, in its default mode if the call's own shows no dialogs.
	asks bool
	part string // of the call, which the rule is about
}

func (a replayed) String() string {
	if a.Approved {
		return "approved"
	}
	return strings.TrimSpace(string(a.Verdict) + " " + a.Rule)
}

func (j *judge) replay(call *pastCall) replayed {
	if known, isKnown := j.known[call.key]; isKnown {
		return known
	}
	policy := j.policy(call.project)
	verdict, err := policy.Guard(call.event)
	result := replayed{Verdict: verdict.Action, Rule: verdict.Rule, part: verdict.Part}
	if err != nil {
		result = replayed{Verdict: rules.Block, Rule: "over the limits"}
	} else if verdict.Action != rules.Block {
		decision, asks := policy.Forecast(call.event, j.arbiter)
		result.asks, result.Approved = asks, asks && decision.Allow
	}
	j.known[call.key] = result
	return result
}

// A pastCall is one in a transcript, with a verdict from each judge.
type pastCall struct {
	// project is where its session started.
	file, project string
	event         *hookkit.Event
	// key is equal for the calls that must get the same verdict.
	key      uint64
	verdicts []replayed
}

// eachPastCall visits each tool call once and in order, in the transcripts under paths or else in
// all of Claude Code's. Copies of the judges work on every core.
func eachPastCall(paths []string, judges []*judge, line *progress, visit func(*pastCall)) (files int, err error) {
	const batchSize = 1024
	found, err := transcript.Find(paths...)
	if len(paths) == 0 {
		paths = []string{transcript.Root()}
		if found, err = transcript.Find(paths...); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	if err != nil {
		return 0, usage(err)
	}
	benches := make([][]*judge, runtime.GOMAXPROCS(0))
	for i := range benches {
		for _, j := range judges {
			benches[i] = append(benches[i], j.fresh())
		}
	}
	var batch []*pastCall
	flush := func() {
		judgeAll(batch, benches)
		for _, call := range batch {
			visit(call)
		}
		batch = nil
	}
	seen, seed := map[uint64]bool{}, maphash.MakeSeed()
	for i, file := range found {
		line.show(fmt.Sprintf("transcript %d of %d, %d calls", i+1, len(found), len(seen)))
		project := ""
		err := transcript.ToolCalls(file, func(event *hookkit.Event) {
			// A resumed session repeats its earlier calls, and a progress record a subagent's.
			tool := event.Tool
			id := maphash.Comparable(seed, [2]string{tool.UseID, tool.Input})
			if tool.UseID != "" && seen[id] {
				return
			}
			if seen[id], project = true, cmp.Or(project, event.CWD); tool.Source() != "" {
				tool.Input = ""
			}
			tool.UseID, tool.Description = "", ""
			key := maphash.Comparable(seed, tool) ^
				maphash.Comparable(seed, [3]string{project, event.CWD, event.PermissionMode})
			if batch = append(batch, &pastCall{file: file, project: project, event: event, key: key}); len(batch) == batchSize {
				flush()
			}
		})
		if err != nil {
			return 0, usage(err)
		}
	}
	flush()
	if where := strings.Join(paths, " or "); len(found) == 0 {
		warn("there are no transcripts in " + where + ". Claude Code writes one for each " +
			"session; name a .jsonl file or a folder, or set CLAUDE_CONFIG_DIR")
	} else if len(seen) == 0 {
		warn("there are no tool calls in " + where + ". Only Claude Code's JSON Lines are read")
	}
	return len(found), nil
}

// judgeAll gives equal calls to the same bench of judges, which remembers them.
func judgeAll(calls []*pastCall, benches [][]*judge) {
	var working sync.WaitGroup
	for i, bench := range benches {
		working.Go(func() {
			for _, call := range calls {
				for _, j := range bench {
					if call.key%uint64(len(benches)) == uint64(i) {
						call.verdicts = append(call.verdicts, j.replay(call))
					}
				}
			}
		})
	}
	working.Wait()
}
