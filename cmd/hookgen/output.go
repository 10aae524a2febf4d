package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/terminal"
)

// printJSON prints each value on a line of its own.
func printJSON[T any](values ...T) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	// JSON allows some characters unescaped that a terminal obeys.
	var safe strings.Builder
	for _, r := range lines.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := os.Stdout.WriteString(safe.String())
	return err
}

// say prints a line that may hold anyone's text.
func say(line string) { fmt.Println(terminal.Safe(line)) }

// example formats the example that ends a subcommand's help.
func example(about string, commands ...string) string {
	return about + "\n\nExample:\n  " + strings.Join(commands, "\n  ")
}

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask", DisableDefaultText: true}
}

// agrees reports whether a person agrees, here or with --yes.
func agrees(c *cli.Context, question string) (bool, error) {
	if c.Bool("yes") {
		return true, nil
	}
	if !terminal.Is(os.Stdin) {
		return false, usage(errors.New("there is no terminal to ask on, so nothing was changed; pass --yes"))
	}
	fmt.Fprint(os.Stderr, question+" [y/N] ")
	reply, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	reply = strings.ToLower(strings.TrimSpace(reply))
	return reply == "y" || reply == "yes", nil
}

// confirm returns nil when a person agrees.
func confirm(c *cli.Context, question string) error {
	if agreed, err := agrees(c, question); agreed || err != nil {
		return err
	}
	warn("nothing was changed")
	return exitCode(exitCheckFailed)
}
