package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/answer"
)

func onPromptFlag() cli.Flag {
	return textFlag("on-prompt", "for a request that is not approved: `ACTION` is wait (for hookgen answer) or deny")
}

func promptTimeoutFlag() cli.Flag {
	return textFlag("prompt-timeout", "wait for an answer, and deny the request after a `DURATION`")
}

func promptFlags(c *cli.Context) (answer.Prompting, error) {
	var prompting answer.Prompting
	var modeErr error
	if c.IsSet("on-prompt") {
		modeErr = prompting.SetMode(c.String("on-prompt"))
	}
	timeout, err := durationFlag(c, "prompt-timeout")
	if err == nil && c.IsSet("prompt-timeout") {
		err = prompting.SetTimeout(timeout.String())
	}
	return prompting, usage(cmp.Or(modeErr, err))
}
