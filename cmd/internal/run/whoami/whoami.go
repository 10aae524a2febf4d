// Package whoami finds the Claude Code session that started this process.
package whoami

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/scope"
)

// A Caller is the Claude Code session that started this process.
type Caller struct {
	SessionID  string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	PID        int    `json:"pid,omitempty"`
	// Resolution is how it was found: environment, process, start_time or most_recent.
	Resolution string `json:"resolution"`
}

// Find tries the sure ways first, and then guesses.
func Find(dir state.Dir) (Caller, bool) {
	all := transcripts()
	caller, client := identify(dir)
	if caller.SessionID != "" {
		i := slices.IndexFunc(all, func(t transcriptFile) bool {
			return t.sessionID() == caller.SessionID
		})
		if i >= 0 {
			caller.Transcript = all[i].path
		}
		return caller, true
	}
	cwd, _ := os.Getwd()
	project := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), cwd)
	// Transcripts of this project, when there are any, are better guesses than the others.
	own := slices.DeleteFunc(slices.Clone(all), func(t transcriptFile) bool {
		return !t.isOf(project)
	})
	for _, candidates := range [][]transcriptFile{own, all} {
		if nearest, ok := nearestStart(candidates, client.StartTime()); ok {
			return Caller{nearest.sessionID(), nearest.path, client.PID, "start_time"}, true
		}
	}
	if all = append(own, all...); len(all) > 0 {
		return Caller{all[0].sessionID(), all[0].path, client.PID, "most_recent"}, true
	}
	return Caller{}, false
}

// identify finds the client's process, and its session where that is certain.
// An MCP server's variables are stale after /clear, and its CLAUDE_PID, if
// any, is that of an outer client; so the nearest client above it decides.
func identify(dir state.Dir) (Caller, proc.ID) {
	fromEnv := Caller{os.Getenv("CLAUDE_CODE_SESSION_ID"), "", session.ClientPID(), "environment"}
	sessionOf := func(process proc.ID) string {
		return session.ReadClientFile(scope.ConfigDir(scope.OS{}), process).SessionID
	}
	client := proc.Identify(fromEnv.PID)
	for _, ancestor := range proc.Ancestors(os.Getppid()) {
		if ancestor.PID == fromEnv.PID && fromEnv.SessionID != "" {
			return fromEnv, client
		}
		if sessionOf(ancestor.ID) != "" || isClient(ancestor) {
			client = ancestor.ID
			break
		}
	}
	isNamed := fromEnv.SessionID != "" && fromEnv.PID == client.PID
	if client.PID == 0 || isNamed {
		return fromEnv, client
	}
	id := sessionOf(client)
	states, _ := session.All(dir)
	for _, run := range states {
		if run.Client == client {
			id = cmp.Or(id, run.Outcome.SessionID)
		}
	}
	if id == "" {
		return fromEnv, client
	}
	return Caller{SessionID: id, PID: client.PID, Resolution: "process"}, client
}

// isClient allows for macOS, which names a process after the file that a link leads to. The native
// install's file is named after its version.
func isClient(process proc.Info) bool {
	_, err := handlers.ParseClientVersion(process.Name)
	return err == nil || strings.HasPrefix(process.Name, "claude")
}

type transcriptFile struct {
	path     string
	modified time.Time
}

func (t transcriptFile) sessionID() string {
	return strings.TrimSuffix(filepath.Base(t.path), ".jsonl")
}

// isOf follows the client, which names a project's folder by its path with dashes for all but
// letters and digits.
func (t transcriptFile) isOf(dir string) bool {
	return filepath.Base(filepath.Dir(t.path)) == strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r < 0x80 && unicode.IsLetter(r) {
			return r
		}
		return '-'
	}, dir)
}

// transcripts returns the sessions' transcripts, the most recently active first.
func transcripts() []transcriptFile {
	var files []transcriptFile
	projects, _ := os.ReadDir(transcript.Root())
	for _, project := range projects {
		dir := filepath.Join(transcript.Root(), project.Name())
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			info, err := entry.Info()
			if err == nil && info.Mode().IsRegular() && filepath.Ext(entry.Name()) == ".jsonl" {
				files = append(files, transcriptFile{filepath.Join(dir, entry.Name()), info.ModTime()})
			}
		}
	}
	slices.SortFunc(files, func(a, b transcriptFile) int { return b.modified.Compare(a.modified) })
	return files
}

func nearestStart(files []transcriptFile, start time.Time) (nearest transcriptFile, found bool) {
	const window = 120 * time.Second
	least := window
	for _, file := range files {
		if start.IsZero() || file.modified.Before(start.Add(-window)) {
			break
		}
		if distance := transcript.Began(file.path).Sub(start).Abs(); distance <= least {
			nearest, least, found = file, distance, true
		}
	}
	return nearest, found
}
