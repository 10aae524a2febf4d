package changes

import (
	"context"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/hookkit/userfile"
)

// What counting lines may cost.
const (
	mostCounted   = 300
	mostTextBytes = 1 << 20
	mostKeptBytes = 16 << 20
)

// Lines counts the lines of a file's diff.
type Lines struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// keepTexts remembers the uncommitted files, so that only the run's own lines are counted in them.
func (b *Baseline) keepTexts(ctx context.Context) {
	uncommitted := b.tree.Of(snapshot.Stored)
	ignored, room := b.ignored(ctx, b.tree, uncommitted.Paths()), int64(mostKeptBytes)
	b.texts = map[string]string{}
	for _, e := range uncommitted {
		if ignored[e.Path] || e.Size > room {
			continue
		}
		if text, ok := b.textNow(e); ok {
			b.texts[e.Path], room = text, room-e.Size
		}
	}
}

func isText(content string) bool { return !strings.Contains(content, "\x00") }

func (b *Baseline) textNow(e snapshot.Entry) (string, bool) {
	if !isFile(e) || e.IsLink() {
		return "", !isFile(e)
	}
	data, err := userfile.Read(b.path(e.Path), mostTextBytes)
	return string(data), err == nil && isText(string(data))
}

func (b *Baseline) textBefore(ctx context.Context, e snapshot.Entry) (string, bool) {
	if e.Kind != snapshot.InGit {
		text, isKept := b.texts[e.Path]
		return text, isKept || !isFile(e)
	}
	dir := b.path(e.From.Path)
	size, err := strconv.Atoi(strings.Join(ask(ctx, dir, "cat-file", "-s", string(e.ID)), ""))
	if err != nil || size > mostTextBytes {
		return "", false
	}
	text, err := snapshot.Git(ctx, dir, "", "cat-file", "blob", string(e.ID))
	return text, err == nil && isText(text)
}

func (b *Baseline) countLines(ctx context.Context, before, after snapshot.Entry) *Lines {
	old, hasOld := b.textBefore(ctx, before)
	current, hasCurrent := b.textNow(after)
	if !hasOld || !hasCurrent {
		return nil
	}
	// Git's copy may have other line endings than the checkout.
	unix := func(text string) []byte { return []byte(strings.ReplaceAll(text, "\r\n", "\n")) }
	_, hunks, _ := strings.Cut(string(diff.Diff("a", unix(old), "b", unix(current))), "\n@@")
	return &Lines{Added: strings.Count(hunks, "\n+"), Removed: strings.Count(hunks, "\n-")}
}
