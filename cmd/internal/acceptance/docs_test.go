package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(testbed.Root("docs", "*.md"))
	texts := map[string]string{}
	for _, path := range append(paths, testbed.Root("README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// TestDocsExamples runs each page's sh blocks in order. CI itself runs the make targets.
func TestDocsExamples(t *testing.T) {
	t.Parallel()
	blocks, makeLines := regexp.MustCompile("(?s)```sh\n(.*?)```"), regexp.MustCompile(`(?m)^make .*$`)
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			bed.Write("~/.claude/projects/p/empty.jsonl", "")
			for _, block := range blocks.FindAllStringSubmatch(text, -1) {
				bed.Run("", "sh", "-ec", makeLines.ReplaceAllString(block[1], "")).Want(0)
			}
		})
	}
}

// TestDocsLinks allows only links that work in an archive, which holds README.md and docs/ and no other page.
func TestDocsLinks(t *testing.T) {
	t.Parallel()
	texts, links := pages(t), regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	for page, text := range texts {
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			inDocs := strings.HasPrefix(target, testbed.Root("docs")+string(filepath.Separator))
			_, err := os.Stat(target)
			switch {
			case err != nil:
				t.Errorf("%s: %v", page, err)
			case !inDocs && target != testbed.Root("README.md"):
				t.Errorf("%s: %s is not in the archive", page, link[1])
			case anchor != "" && !slices.Contains(anchors(texts[target]), anchor):
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

// anchors returns the names that GitHub gives a page's headings.
func anchors(text string) []string {
	var names []string
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(text, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestDocsGoExamplesBuildAndBlock(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	blocked := []string{
		bed.Tool("PreToolUse", "Edit", map[string]string{"file_path": bed.Path("vendor/a.go")}),
		bed.Bash("PreToolUse", "git push -f"),
	}
	page := pages(t)[testbed.Root("docs", "writing-a-hook.md")]
	examples := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(page, -1)
	if len(examples) != len(blocked) {
		t.Fatalf("the page has %d examples, want %d", len(examples), len(blocked))
	}
	for i, example := range examples {
		hook := bed.Path("~/hook")
		build := exec.Command("go", "build", "-trimpath", "-o", hook, bed.Write("~/main.go", example[1]))
		build.Dir, build.Env = testbed.Root(), append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("example %d: %v\n%s", i+1, err, output)
		}
		bed.Run(blocked[i], hook).Want(2)
		bed.Run(bed.Bash("PreToolUse", "ls"), hook).Silent()
	}
}

// The manual promises these names in its prose, beside those of its examples.
var (
	_ = []func(string) hookkit.Reply{hookkit.Ask, hookkit.Allow, hookkit.Reply{}.WithWarning}
	_ = hookkit.Hook{Timeout: time.Second, Rewrite: func(_, out string, code int) (string, int) { return out, code }}
	_ = hookkit.Event{Raw: "{}"}
	_ = rules.Verdict{Rescue: []rules.RescueFile{{Path: "a", Required: true}}, Checkpoints: []string{"/"}}.Unrescued
)

func TestReadmeQuotesTheDemo(t *testing.T) {
	t.Parallel()
	// Dates, ids, comments and spacing are not compared.
	varying := regexp.MustCompile(`[A-Z][a-z]{2} +\d+ \d\d:\d\d|[0-9a-f-]{8,}| # .*`)
	steady := func(text string) string {
		return strings.Join(strings.Fields(varying.ReplaceAllString(text, "")), " ")
	}
	bed := testbed.New(t).With("PATH=" + testbed.Path() + ":/usr/bin:/bin")
	demo := steady(bed.Run("", testbed.Root("scripts", "demo.sh"), testbed.Bin).Want(0).Stdout)
	readme := pages(t)[testbed.Root("README.md")]
	for _, block := range regexp.MustCompile("(?s)```text\n(.*?)```").FindAllStringSubmatch(readme, -1) {
		for line := range strings.Lines(block[1]) {
			if !strings.Contains(demo, steady(line)) {
				t.Errorf("the demo does not print %q", line)
			}
		}
	}
}

func TestEverySubcommandHasAnExample(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	overview := bed.Hookgen("--help").Want(0).Stdout
	commands := regexp.MustCompile(`(?m)^ {5}([a-z-]+)  `).FindAllStringSubmatch(overview, -1)
	if len(commands) < 20 {
		t.Errorf("the help lists %d subcommands", len(commands))
	}
	for _, command := range commands {
		_, examples, _ := strings.Cut(bed.Hookgen(command[1], "--help").Want(0).Stdout, "Example:")
		if !strings.HasPrefix(strings.TrimSpace(examples), "hookgen "+command[1]) {
			t.Errorf("%s has no example", command[1])
		}
	}
	bed.Hookgen("env", "chek").Want(64, `Did you mean "check"`)
	bed.Hookgen().Want(64, "COMMANDS")
}
