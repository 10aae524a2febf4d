package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unicode/utf16"

	"example.com/hookkit/cmd/internal/testbed"
)

const (
	userPolicy    = "~/.config/hookkit/policy.toml"
	projectPolicy = ".claude/hookkit.toml"
)

// wantVerdicts checks that the guard blocks the first commands by a rule, and passes the others.
func wantVerdicts(bed *testbed.Bed, rule string, blocked, passed []string, flags ...string) {
	bed.T.Helper()
	for _, command := range blocked {
		if result := bed.Guard(command, flags...); result.Code != 2 || !strings.Contains(result.Stderr, rule) {
			bed.T.Errorf("%s: want a block by %s, got exit %d: %s", command, rule, result.Code, result.Stderr)
		}
	}
	for _, command := range passed {
		if result := bed.Guard(command, flags...); result.Code != 0 || result.Stdout != "" {
			bed.T.Errorf("%s: want a pass, got %s", command, result.Stdout)
		}
	}
}

func TestActions(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(userPolicy, `[guard]
writable = ["~/Desktop"]
rules = { "k8s.delete-crd" = "block", "k8s.*" = "ask", git.reset-hard = "warn", "process.kill-by-name" = "off" }`)
	bed.Guard("kubectl delete ns a").Want(0, `"permissionDecision":"ask"`)
	bed.Guard("kubectl delete crd a").Want(2)
	bed.Guard("kubectl delete ns a", "--unattended").Want(2)
	bed.Run(strings.Replace(bed.Bash("PreToolUse", "kubectl delete ns a"), "default", "bypassPermissions", 1),
		"hook-guard").Want(2)
	bed.Guard("git reset --hard").Want(0, "systemMessage", "git.reset-hard").Without("permissionDecision")
	bed.Guard("git reset --hard; kubectl delete ns a; git push -f").Want(2, "git.force-push")
	wantVerdicts(bed, "fs.home", []string{"rm -rf ~/Desktop/../Documents"},
		[]string{"pkill node", "rm -rf ~/Desktop/*"})
	bed.Hookgen("log", "--kind", "warn").Want(0, "git.reset-hard")
	bed.Hookgen("merge").Want(0, "kill -9").Without("pkill", "killall")

	later := bed.Write("~/later.toml", `guard.rules = { "git.reset-hard" = "off" }`)
	bed.Guard("git reset --hard", "--policy", later).Silent()
	bed.Guard("git reset --hard", "--policy", later, "--typo").Want(2)
}

func TestOwnRules(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(projectPolicy,
		"[[guard.rule]]\nid = 'team.x'\ncommand = 'npm publish *'\nreason = 'CI does that.'\ninstead = 'npm pack'")
	wantVerdicts(bed, "team.x",
		[]string{
			"npm publish", "sudo /usr/bin/npm publish --tag x", "sh <<EOF\nN=npm; \\$N publish\nEOF",
			"npm --prefix web publish",
		},
		[]string{
			"echo npm publish", "npm publisher", "npm run publish", "npm publish --help", "cat <<EOF\nnpm publish\nEOF",
		})
	bed.Guard("npm publish").Want(2, "CI does that.", "Instead: npm pack")
}

func TestBranches(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(projectPolicy, "[guard]\nprotected_branches = ['release/*']\nnever_push = ['agents/**']")
	bed.Git("checkout", "--quiet", "-b", "release/1")
	wantVerdicts(bed, "git.protected-branch",
		[]string{
			"git push --force-with-lease", "git push --force-with-lease origin HEAD",
			"git push --force-with-lease origin x:refs/heads/release/2", "git push origin :release/1",
			"git push -d origin release/9", "git push --all --force-with-lease",
		},
		[]string{
			"git push", "git push --all", "git push --force-with-lease origin topic",
			"git switch main && git push --force-with-lease",
		})
	bed.Git("checkout", "--quiet", "-b", "agents/a/1")
	wantVerdicts(bed, "git.never-push",
		[]string{
			"git push", "git push -u origin @", "git push origin agents/a/1:topic", "git push origin main:agents/x",
			"git push --all", "git push origin --delete agents/b", "git push origin 'refs/heads/*:refs/heads/*'",
			`git push origin "$(git branch --show-current)"`,
		},
		[]string{
			"git push origin main", "git push --tags", "git push --dry-run",
			"git checkout -b topic && git push -u origin HEAD",
		})
}

func TestUncommittedBlock(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(projectPolicy, "guard.uncommitted = 'block'")
	wantVerdicts(bed, "fs.uncommitted", []string{"rm notes.txt", "rm -r src", "find . -name '*.go' -delete"},
		[]string{"rm -r docs", "rm -rf build /tmp/x"})
}

func TestRoles(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	policy := testbed.Root("docs", "policies", "multi-agent.toml")
	as := func(role string) []string { return []string{"--policy", policy, "--role", role} }
	bed.Must(os.Symlink("../docs", bed.Path("src/docs")))
	wantVerdicts(bed, "role.write-fence",
		[]string{
			"echo x >> README.md", "ls | tee docs/a", "cp src/main.go docs", "mv go.mod src/", "rm names.txt",
			"sed -i s/a/b/ go.mod", "touch src/../a", "echo x > src/docs/guide.md",
			"git -C ../project-worker2 commit -m x", "git restore docs", `echo x > "$OUT"`, "tar xf /tmp/a.tar",
			`python3 -c "open('README.md', 'w')"`, "echo x > ~/.cache/a",
		},
		[]string{
			"echo x > src/a.go", "mkdir -p tests/unit", "cp go.mod src/", "make > /tmp/log 2> /dev/null",
			"git add -A && git commit -m x", "cat README.md",
		},
		as("worker")...)
	wantVerdicts(bed, "role.write-fence", []string{"touch src/a", "git commit -m x"},
		[]string{"git log > /tmp/log", "git branch -a"}, as("reviewer")...)
	wantVerdicts(bed, "git.", []string{"git push", "git branch -D x"}, nil, as("worker")...)
	bed.Guard("echo x >> ../STATE.md", as("planner")...).Silent()
	bed.Guard("touch src/a", as("wroker")...).Want(2, `the nearest is "worker"`)

	for tool, key := range map[string]string{
		"Write": "file_path", "Edit": "file_path", "NotebookEdit": "notebook_path",
	} {
		write := func(path string) string { return bed.Tool("PreToolUse", tool, map[string]string{key: path}) }
		bed.Run(write(bed.Path("docs/a")), "hook-guard", as("worker")...).Want(2)
		bed.Run(write(bed.Path("src/a")), "hook-guard", as("worker")...).Silent()
	}
	moved := bed.Event("PreToolUse", `"cwd":`+testbed.JSON(bed.Path("../project-worker2")),
		`"tool_name":"Bash","tool_input":{"command":"touch src/a"}`)
	bed.With("CLAUDE_PROJECT_DIR="+bed.Project).Run(moved, "hook-guard", as("worker")...).Want(2)
	bed.Hookgen(append([]string{"merge"}, as("worker")...)...).Want(0, `"--role"`, policy)
}

func TestTrust(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const text = "[guard]\nrules = { 'git.reset-hard' = 'off', 'git.no-verify' = 'block' }\n" +
		"writable = ['~/Desktop']\n[roles.w]\nwrite = ['**']\n"
	bed.Write(projectPolicy, text)
	bed.Guard("git commit --no-verify").Want(2)
	bed.Guard("git reset --hard").Want(2)
	bed.Guard("touch a", "--role", "w").Want(2, "hookgen trust")
	bed.Hookgen("trust").
		Want(64, "git.reset-hard: block becomes off", "~/Desktop", "role w", "--yes").Without("no-verify")
	bed.Guard("rm -rf ~/Desktop").Want(2)

	bed.Hookgen("trust", "--yes").Want(0)
	bed.Guard("git reset --hard; rm -rf ~/Desktop").Silent()
	bed.Write("../project-worker2/"+projectPolicy, text)
	bed.With("CLAUDE_PROJECT_DIR=" + bed.Path("../project-worker2")).Guard("git reset --hard").Silent()
	bed.Write("../stranger/"+projectPolicy, text)
	bed.With("CLAUDE_PROJECT_DIR=" + bed.Path("../stranger")).Guard("git reset --hard").Want(2)

	bed.Write(projectPolicy, text+"\n")
	bed.Guard("git reset --hard").Want(2)
	bed.Write(projectPolicy, text)
	bed.Hookgen("trust", "--revoke").Want(0)
	bed.Guard("git reset --hard").Want(2)
}

func TestSelfProtection(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(projectPolicy, "")
	extra := bed.Write("team.toml", "")
	wantVerdicts(bed, "self.",
		[]string{
			"rm -rf .claude", "git rm .claude/hookkit.toml", "echo >> team.toml",
			"cp /bin/true " + filepath.Join(testbed.Bin, "hook-guard"),
			"chmod -x " + filepath.Join(testbed.Bin, "hook-arbiter"), "touch ~/.local/state/hookkit/once/x",
			"cd .claude && tee settings.local.json", `python3 -c "open('.claude/settings.json', 'w').write('{}')"`,
			"bash -c 'hookgen trust -y'", "hookgen merge -o ~/.claude/settings.json",
		},
		[]string{"cp team.toml /tmp/", "hookgen doctor", "hookgen uninstall --dry-run", "echo x > .claude/notes.md"},
		"--policy", extra)

	const installed = `{"model": "a", "hooks": {"PreToolUse": [` +
		`{"matcher": "Bash", "hooks": [{"type": "command", "command": "/b/hook-guard"}]}]}}`
	settings := bed.Write("~/.claude/settings.json", installed)
	for edit, want := range map[[2]string]int{
		{`"a"`, `"b"`}: 0, {`"model"`, `"env": {"A": "1"}, "model"`}: 0, {`"hooks": {`, `"hooks": {"Stop": [],`}: 0,
		{"/b/hook-guard", "true"}: 2, {`"Bash"`, `"None"`}: 2, {`"type"`, `"async": true, "type"`}: 2, {`"a"`, "5"}: 2,
		{`"a",`, `"a",,`}: 2,
		{`"model"`, `"disableAllHooks": true, "model"`}:            2,
		{`"model"`, `"env": {"CLAUDE_CODE_SIMPLE": "1"}, "model"`}: 2,
		{"]}}", `]}, "hooks": {}}`}:                                2,
	} {
		input := map[string]string{"file_path": settings, "old_string": edit[0], "new_string": edit[1]}
		bed.Run(bed.Tool("PreToolUse", "Edit", input), "hook-guard").Want(want)
		input = map[string]string{"file_path": settings, "content": strings.Replace(installed, edit[0], edit[1], 1)}
		bed.Run(bed.Tool("PreToolUse", "Write", input), "hook-guard").Want(want)
	}
}

func TestAllowOnce(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const command = "rm notes.txt; TOKEN=hunter2 git push -f"
	blocked := bed.Guard(command).Want(2)
	code := regexp.MustCompile(`allow-once (\w+)`).FindStringSubmatch(blocked.Stderr)[1]
	bed.Hookgen("allow-once", "00000000").Want(64, "no block")
	bed.Hookgen("allow-once", code).Want(0, "git push -f").Without("hunter2")
	bed.Guard(command + " origin").Want(2)
	bed.Run(strings.Replace(bed.Bash("PreToolUse", command), bed.Project, bed.Path("src"), 1), "hook-guard").Want(2)

	var passed atomic.Int32
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() {
			if bed.Guard(command).Code == 0 {
				passed.Add(1)
			}
		})
	}
	if racers.Wait(); passed.Load() != 1 {
		t.Errorf("%d racing calls passed", passed.Load())
	}
	bed.Must(os.Remove(bed.Path("notes.txt")))
	bed.Hookgen("undo", "--list").Want(0, "rm notes.txt")

	bed.Hookgen("allow-once", code).Want(0)
	call := func(id string) string {
		return strings.Replace(bed.Bash("PreToolUse", command), "{", `{"tool_use_id":"`+id+`",`, 1)
	}
	bed.Run(call("t1"), "hook-guard").Silent()
	bed.Run(call("t1"), "hook-guard", "--instance", "registered-twice").Silent()
	bed.Run(call("t2"), "hook-guard", "--instance", "registered-twice").Want(2)

	bed.Hookgen("allow-once", code).Want(0)
	allowed := bed.State("allowed/" + code + ".json")
	bed.Write(allowed, regexp.MustCompile(`"until":"\d+`).ReplaceAllString(bed.Read(allowed), `"until":"2020`))
	bed.Guard(command).Want(2)

	bed.Guard("cd src && pkill node").Want(2).Without("allow-once")
	bed.Guard("bash -c 'pkill node'").Want(2, "allow-once")
}

func TestBrokenPolicy(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for text, want := range map[string]string{
		"[guadr]": `:1: unknown key "guadr"; the nearest is "guard"`,
		"[guard]\n\nrules = { 'git.forcepush' = 'off' }": `:3: unknown rule "git.forcepush"; ` +
			`the nearest is "git.force-push"`,
		"[guard.rules]\n'git.*' = 'blok'":      `:2: unknown action "blok"; the nearest is "block"`,
		"[guard]\nnever_push = [\n'a',\n'[b']": `:4: never_push: "[b" is not a valid glob`,
		"[guard]\nwritable = '~/a'":            `:2: writable must be a list`,
		"[arbiter]\ndeny_patterns = ['(']":     `:2: deny_patterns: "(" is not a valid pattern`,
		"[arbiter]\nmode = 'auto'":             "hookgen grant",
		"[guard]\n[guard]":                     `:2: "guard" is defined twice`,
		"[roles.a]\nwrite = ['{projct}/**']":   "the only one is {project}",
		"[[guard.rule]]\nid = 'x'":             ":1: a rule needs an id",
		"version = 2":                          "upgrade Hookkit",
		"\n[guard":                             ":2: invalid TOML",
		"#" + strings.Repeat("x", 1<<20):       "over the limit of 1 MiB",
	} {
		bed.Hookgen("merge", "--policy", bed.Write("~/p.toml", text)).Want(64, "p.toml", want)
	}

	bed.Write(userPolicy, "[guard]\ntypo = 1\nrules = { 'git.reset-hard' = 'off', 'git.no-verify' = 'block' }")
	bed.Guard("ls", "--unattended").Want(0, "systemMessage", "policy.toml:2")
	bed.Guard("git reset --hard").Want(2)
	bed.Guard("git commit -n").Want(2)
	if bed.Approves("ls") {
		t.Error("the arbiter decided under a broken policy")
	}
	bed.Write(userPolicy, "[guard]\nwhat is this\nrules = { 'git.no-verify' = 'block' }")
	bed.Guard("ls").Want(0, "systemMessage")
	bed.Guard("git commit -n").Want(2)
	bed.Guard("ls", "--unattended").Want(2, "policy.toml:2")
}

func TestPolicyEncodings(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const text = "\uFEFF# é\r\n[guard]\r\nrules = { 'git.reset-hard' = 'off' }\r\n"
	var little, big []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	for _, content := range []string{text, string(little), string(big)} {
		bed.Write(userPolicy, content)
		bed.Guard("git reset --hard").Silent()
	}
	bed.Write(userPolicy, string(little[2:]))
	bed.Guard("git reset --hard").Want(2, "save the file as UTF-8")
}

func TestPolicyInCI(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	examples, _ := filepath.Glob(testbed.Root("docs", "policies", "*.toml"))
	for _, policy := range examples {
		bed.Hookgen("test", "--policy", policy).Want(0, "0 failed")
	}
	bed.Hookgen("test", "--policy", testbed.Root("docs", "policies", "team.toml")).Want(0, "12 passed")
	bed.Write("p.toml",
		"[[guard.rule]]\nid = 'a.b'\ncommand = 'npm *'\ninstead = 'npm pack'\nexamples.block = ['yarn publish']")
	bed.Hookgen("test", "--policy", "p.toml").
		Want(1, "its alternative: want pass, got block", "want block, got pass: yarn publish")
}

func TestReplay(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	var lines strings.Builder
	for _, command := range []string{
		"ls", "git push -f", "git push -f", "git push -f x", "rm notes.txt", "git commit -n",
	} {
		lines.WriteString(`{"type":"assistant","cwd":` + testbed.JSON(bed.Project) +
			`,"message":{"content":[{"type":"tool_use","id":` +
			testbed.JSON(command) + `,"name":"Bash","input":{"command":` + testbed.JSON(command) +
			"}}]}}\n{\"type\":\"assistant\",\"tool_use\": torn\n")
	}
	bed.Write("~/.claude/projects/p/s.jsonl", lines.String())
	bed.Hookgen("replay", "--json").Want(0, `"calls":5,"blocked":2,"dialogs_saved":0,"rules":{"git.force-push":2}`)
	bed.Hookgen("replay", testbed.Root("fixtures", "transcripts", "transcript.jsonl")).Want(0, "0 blocked")

	bed.Write(projectPolicy, "guard.rules.'git.no-verify' = 'block'")
	bed.Hookgen("replay", "--against", bed.Write("~/old.toml", "")).
		Want(0, "pass -> block git.no-verify: git commit -n", "1 of 5").Without("push")
	if _, err := os.Stat(bed.Path("~/.local")); err == nil {
		t.Error("replay wrote state")
	}
}
