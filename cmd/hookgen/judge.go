package main

import (
	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/rules"
)

// A judge gives verdicts under one set of options, for any project.
type judge struct {
	dir      state.Dir
	options  rules.Options
	arbiter  rules.ArbiterOptions
	policies map[string]*rules.Policy
}

func newJudge(c *cli.Context, options rules.Options) (*judge, error) {
	j := &judge{stateDir(c), options, arbiterOptions(c), map[string]*rules.Policy{}}
	return j, usage(j.policy("").Err())
}

func (j *judge) policy(project string) *rules.Policy {
	if j.policies[project] == nil {
		j.options.ProjectDir = project
		j.policies[project] = consent.Load(j.dir, j.options)
	}
	return j.policies[project]
}
