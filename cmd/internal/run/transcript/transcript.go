// Package transcript streams Claude Code's transcripts.
package transcript

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
)

// A line over this size is skipped. It is an attachment, never a tool call or a usage report.
const maxLine = 8 << 20

// Root returns the folder that holds all transcripts.
func Root() string { return filepath.Join(scope.ConfigDir(scope.OS{}), "projects") }

// Find returns the transcripts at or below paths.
func Find(paths ...string) ([]string, error) {
	var files []string
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil {
			return nil, err
		} else if !info.IsDir() {
			files = append(files, root)
			continue
		}
		err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".jsonl" {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// eachLine visits the well-formed lines that hold a needle, until visit returns
// false. A line's strings share the read buffer, so visit must clone what it keeps.
func eachLine(path string, needles []string, visit func(line gjson.Result) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 64<<10)
	var long []byte
	for err == nil {
		var line []byte
		line, err = reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			for long = append(long[:0], line...); errors.Is(err, bufio.ErrBufferFull); {
				if line, err = reader.ReadSlice('\n'); len(long) <= maxLine {
					long = append(long, line...)
				}
			}
			line = long
		}
		isHeld := func(needle string) bool { return bytes.Contains(line, []byte(needle)) }
		if len(line) > maxLine || !slices.ContainsFunc(needles, isHeld) {
			continue
		}
		text := unsafe.String(unsafe.SliceData(line), len(line))
		if text = strings.TrimPrefix(text, "\uFEFF"); gjson.Valid(text) && !visit(gjson.Parse(text)) {
			return nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// ToolCalls visits each tool call in a transcript, as the event that a PreToolUse hook would get.
// Some releases keep a subagent's calls in progress records.
func ToolCalls(path string, visit func(*hookkit.Event)) error {
	const modeKey = `"permissionMode"`
	mode := `"default"`
	if session, _, isSubagent := strings.Cut(filepath.ToSlash(path), "/subagents/"); isSubagent {
		latest := lastLine(session+".jsonl", modeKey, time.Time{})
		mode = cmp.Or(latest.Get("permissionMode").Raw, mode)
	}
	return eachLine(path, []string{`"tool_use"`, modeKey}, func(line gjson.Result) bool {
		answer := line
		switch line.Get("type").Str {
		case "assistant":
		case "progress":
			answer = line.Get("data.message")
		default:
			mode = cmp.Or(strings.Clone(line.Get("permissionMode").Raw), mode)
			return true
		}
		for _, block := range answer.Get(`message.content.#(type=="tool_use")#`).Array() {
			member := func(name string, value gjson.Result) string {
				return `,"` + name + `":` + cmp.Or(value.Raw, "null")
			}
			event, err := hookkit.Parse(`{"hook_event_name":"PreToolUse"` +
				`,"permission_mode":` + mode +
				member("cwd", line.Get("cwd")) + member("tool_name", block.Get("name")) +
				member("tool_use_id", block.Get("id")) + member("tool_input", block.Get("input")) + "}")
			if err == nil {
				visit(event)
			}
		}
		return true
	})
}
