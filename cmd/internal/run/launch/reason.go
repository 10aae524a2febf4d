package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/hookkit/userfile"
)

func cutShort(o outcome.Outcome, status outcome.Status, reason outcome.Reason, message string) outcome.Outcome {
	o.Status, o.Reason, o.Message = status, reason, message
	return o
}

// timedOut keeps in the message what the run was waiting for.
func (s *supervisor) timedOut(view session.View, reason outcome.Reason, message string) outcome.Outcome {
	switch view.Status {
	case outcome.Waiting:
		message += " It was waiting for an answer to: " + view.Message
	case outcome.NotStarted:
		message += " No hook fired. " + s.record.obstacle
	}
	return cutShort(view.Outcome, outcome.Timeout, reason, strings.TrimSpace(message))
}

// limitReached tells which of the client's own limits, if any, made it exit 1 with no Stop. No hook says so.
func limitReached(argv []string, transcriptPath string, since time.Time) (outcome.Reason, string) {
	turns, budget := flagValue(argv, "--max-turns"), flagValue(argv, "--max-budget-usd")
	dollars, _ := strconv.ParseFloat(budget, 64)
	cost, counted := transcript.Cost(transcriptPath)
	spent := counted && budget != "" && cost >= dollars
	// Where no transcript tells, the only limit that was set is the likely cause.
	onlyTurns, onlyBudget := turns != "" && budget == "", budget != "" && turns == ""
	switch {
	case transcript.ReachedMaxTurns(transcriptPath, since), !counted && onlyTurns:
		return outcome.MaxTurns, "The client reached its --max-turns."
	case spent, !counted && onlyBudget:
		return outcome.MaxBudget, "The client spent its --max-budget-usd."
	}
	return "", ""
}

func flagValue(argv []string, flag string) (value string) {
	if end := slices.Index(argv, "--"); end >= 0 {
		argv = argv[:end]
	}
	for i, word := range argv {
		if attached, found := strings.CutPrefix(word, flag+"="); found {
			value = attached
		} else if word == flag && i+1 < len(argv) {
			value = argv[i+1]
		}
	}
	return value
}

// trustNote says why an interactive client will not start by itself in a folder, or is empty.
func trustNote(dir string) string {
	home, _ := os.UserHomeDir()
	config, _ := userfile.Read(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"), 64<<20)
	physical, _ := filepath.EvalSymlinks(dir)
	for folder, project := range gjson.GetBytes(config, "projects").Map() {
		if below, err := filepath.Rel(folder, physical); err == nil && filepath.IsLocal(below) &&
			project.Get("hasTrustDialogAccepted").Bool() {
			return ""
		}
	}
	return fmt.Sprintf("Claude Code does not trust %s yet, so its folder-trust dialog is probably in the way. "+
		"Start claude there once and accept it, or use -p.", dir)
}
