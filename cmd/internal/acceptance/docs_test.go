package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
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

// TestDocsExamples runs each page's sh blocks in order, and compares its console
// blocks with the real output. CI itself runs the make targets.
func TestDocsExamples(t *testing.T) {
	t.Parallel()
	blocks, makeLines := regexp.MustCompile("(?s)```(sh|console)\n(.*?)```"), regexp.MustCompile(`(?m)^make .*$`)
	code := regexp.MustCompile(`allow-once [0-9a-f]+`)
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			bed.Write("~/.claude/projects/p/empty.jsonl", "")
			for _, block := range blocks.FindAllStringSubmatch(text, -1) {
				if block[1] == "sh" {
					bed.Run("", "sh", "-ec", makeLines.ReplaceAllString(block[2], "")).Want(0)
					continue
				}
				command, want, _ := strings.Cut(strings.TrimPrefix(block[2], "$ "), "\n")
				got := bed.Run("", "sh", "-c", "exec 2>&1; "+command).Stdout
				if code.ReplaceAllString(got, "") != code.ReplaceAllString(want, "") {
					t.Errorf("%s\nprints:\n%s", command, got)
				}
			}
		})
	}
}

func TestDocsLinks(t *testing.T) {
	t.Parallel()
	for path, text := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]+)[)#]`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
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
