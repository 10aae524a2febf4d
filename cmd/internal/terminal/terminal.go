// Package terminal writes text for people. Whatever comes from a command, a
// file or a model passes through [Safe], so it cannot drive the terminal.
package terminal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"
)

// Safe returns text as one line, with its control characters spelled out.
func Safe(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

// SafeLines is Safe for text that keeps its line breaks and tabs.
func SafeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Safe(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// Clip shortens text to limit characters.
func Clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// Table prints rows in aligned columns.
func Table(out io.Writer, rows [][]string) error {
	buffered := bufio.NewWriter(out) // the table writes cell by cell
	table := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Safe(cell)
		}
		if _, err := fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t")); err != nil {
			return err
		}
	}
	return errors.Join(table.Flush(), buffered.Flush())
}

// Is reports whether a file is a terminal.
func Is(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Age writes a duration in its largest unit, such as 3m.
func Age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%dd", d/day)
	case d >= time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%ds", max(0, d)/time.Second)
}

// Quote writes words as a command line that a shell reads back as the same words.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./-_", r)
		}) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// QuoteSafe is Quote on one line that is safe to print. A word with control characters is written as $'…'.
func QuoteSafe(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = Quote(word); Safe(word) == word {
			continue
		}
		escaped := []byte("$'")
		for _, c := range []byte(word) {
			switch {
			case c == '\n':
				escaped = append(escaped, `\n`...)
			case c == '\\' || c == '\'':
				escaped = append(escaped, '\\', c)
			case c < ' ' || c > '~' || c == '!':
				escaped = fmt.Appendf(escaped, `\%03o`, c)
			default:
				escaped = append(escaped, c)
			}
		}
		quoted[i] = string(escaped) + "'"
	}
	return strings.Join(quoted, " ")
}
