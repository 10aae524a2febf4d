package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"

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
