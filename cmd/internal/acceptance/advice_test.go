package acceptance

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/rules"
)

// advised returns the verdict on a command, and the alternative in its advice.
func advised(bed *testbed.Bed, policy, command string) (verdict, alternative string) {
	var e struct{ Verdict, Instead string }
	bed.Must(json.Unmarshal([]byte(bed.Hookgen("explain", "--json", "--policy", policy, command).Want(0).Stdout), &e))
	_, alternative, _ = strings.Cut(e.Instead, ": ")
	return e.Verdict, alternative
}

func TestAlternativesPassAndNameNothingForeign(t *testing.T) {
	long(t)
	bed := testbed.New(t)
	allOn := bed.Write(bed.Root+"/all-on.toml", `guard.rules = { "*" = "block" }`)
	// Beside the command's own words there may be options, these verbs, and a few programs that only look.
	const general = `cd && ls cut mktemp hookgen rules stash push list merge gc image prune plan copy deploy archive
		edit rollback describe stop-instances migration up upgrade head db:migrate`
	isOption := regexp.MustCompile(`^-[-a-zA-Z0-9]*(=|=client)?$`).MatchString
	for line := range strings.Lines(bed.Hookgen("rules", "--json").Want(0).Stdout) {
		var r rules.Rule
		bed.Must(json.Unmarshal([]byte(line), &r))
		for _, command := range r.Block {
			_, alternative := advised(bed, allOn, command)
			if alternative == "" {
				continue
			}
			t.Logf("%s → %s", command, alternative)
			if verdict, _ := advised(bed, allOn, alternative); verdict != "pass" {
				t.Errorf("%s: the guard stops its alternative, %s", command, alternative)
			}
			for w := range strings.FieldsSeq(alternative) {
				isGeneral := isOption(w) || slices.Contains(strings.Fields(general), w)
				if !isGeneral && !strings.Contains(command, strings.Trim(w, `'"`)) {
					t.Errorf("%s: %s is foreign to it, in %s", command, w, alternative)
				}
			}
		}
	}
}

func TestAlternativesUseTheCommandsOwnWords(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	none := bed.Write(bed.Root+"/none.toml", "")
	bed.Write("web/it's $new.tsx", "one")
	bed.Git("add", "web")
	bed.Write("web/it's $new.tsx", "two")
	for command, want := range map[string]string{
		`git restore "web/it's \$new.tsx"`:            `git stash push -- 'web/it'\''s $new.tsx'`,
		"cd src && git checkout -- main.go":           "cd src && git stash push -- main.go",
		"git -C src restore '*.go'":                   "git -C src stash push -- '*.go'",
		"git push -uf origin topic":                   "git push --force-with-lease -u origin topic",
		"alembic downgrade base":                      "alembic upgrade head",
		"RAILS_ENV=staging bundle exec rake db:drop":  "RAILS_ENV=staging bundle exec rake db:migrate",
		"ssh box docker compose -f a.yml down -v":     "ssh box docker compose -f a.yml down",
		"ssh box 'cd app && docker compose down -v'":  "",
		"tofu destroy -auto-approve -target=a.b":      "tofu plan -destroy -target=a.b",
		"mysql -e 'DROP TABLE a'":                     "",
		"cat ~/.ssh/id_ed25519":                       "",
		`git push -f "https://a:$PATH@a.invalid" wip`: "git push --force-with-lease",
		"git push origin +topic":                      "git push --force-with-lease origin topic",
	} {
		if verdict, got := advised(bed, none, command); verdict != "block" || got != want {
			t.Errorf("%s: %s with %q, want %q", command, verdict, got, want)
		}
	}
}

func TestExceptionsAreShownAndKeepTheirCheckpoint(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(projectPolicy, "[[guard.except]]\nrule = 'git.*'\ncommand = 'git reset --hard'\n"+
		"reason = 'A scratch clone.'\n[[guard.rule]]\nid = 'team.x'\ncommand = 'dropdb a'\naction = 'off'")
	bed.Guard("git reset --hard").Want(2)
	bed.Hookgen("trust", "--yes").Want(0, "git.* is lifted for git reset --hard")
	bed.Guard("git reset --hard").Silent()
	bed.Hookgen("rules", "git.reset-hard").Want(0, "A scratch clone.", "hookkit.toml:1", "[[guard.except]]")
	bed.Hookgen("explain", "git reset --hard").Want(0, "exception:", "A scratch clone.", "checkpoint:")
}
