package acceptance

import (
	"net"
	"os"
	"runtime"
	"strconv"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

const (
	turnBegins  = "fire SessionStart; fire UserPromptSubmit\n"
	turnEnds    = "\nfire Stop"
	turnLimited = "\nfire StopFailure '\"error\": \"rate_limit\"'"
)

func TestRequireChanges(t *testing.T) {
	needJQ(t)
	for script, code := range map[string]int{
		"touch notes.txt src/main.go; echo x > build/out" + turnEnds:                         23,
		"echo x > .claude/worktrees/w3/a" + turnEnds:                                         23,
		"echo x >> notes.txt" + turnEnds:                                                     0,
		"git -c user.name=a -c user.email=a@b commit -q --allow-empty -m nothing" + turnEnds: 0,
		turnLimited: 2,
	} {
		t.Run(script, func(t *testing.T) {
			bed := testbed.New(t)
			bed.Hookgen("run", "--require-changes", "--instance", "w", "--outcome", "out.json", "--state-dir", "state",
				"--", fakeClient(bed, turnBegins+script)).Want(code)
			bed.Hookgen("outcome", "out.json").Want(code)
			bed.Hookgen("status", "--state-dir", "state", "w").Want(code)
		})
	}
}

func TestRedirectedOutputIsNoWork(t *testing.T) {
	needJQ(t)
	bed := testbed.New(t)
	client := fakeClient(bed, turnBegins+"echo Hello"+turnEnds)
	bed.Run("", "sh", "-c", `hookgen run --require-changes -- "$0" > output.txt`, client).Want(23, "no_work")
}

func TestEnvCleanKeepsFailuresAndSparesCaches(t *testing.T) {
	needJQ(t)
	bed := testbed.New(t)
	bed = bed.With("TMUX_TMPDIR=" + bed.Root)
	run := func(script string) testbed.Result {
		return bed.Hookgen("run", "--env-clean", "--", fakeClient(bed, turnBegins+script))
	}
	// Other tests' listeners may close meanwhile, so the first run's status is not asserted.
	if result := run("mkdir -p ~/.npm/_logs ~/go/pkg" + turnEnds); result.Code != 0 {
		result.Want(20, "listener removed").Without("home entry")
	}
	run("touch ~/left"+turnLimited).Want(2, "rate_limited", "home entry added: left")
	run("touch ~/more"+turnEnds).Want(20, "home entry added: more")
}

func TestEnvCleanSparesOthersListeners(t *testing.T) {
	needJQ(t)
	bed := testbed.New(t)
	bed = bed.With("TMUX_TMPDIR=" + bed.Root)
	listen := func() *net.TCPListener {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		bed.Must(err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener
	}
	// Another agent's process takes over a listener.
	theirs := listen()
	socket, err := theirs.File()
	bed.Must(err)
	holder := bed.Command("sleep", "600")
	holder.ExtraFiles = []*os.File{socket}
	bed.Must(holder.Start())
	other := &agent{bed.With("CLAUDE_PID=" + strconv.Itoa(holder.Process.Pid)), "other", holder}
	t.Cleanup(other.die)
	other.send("SessionStart", `"source":"startup"`).send("UserPromptSubmit")
	bed.Must(socket.Close())
	bed.Must(theirs.Close())

	// The pipes hold the client until that one has closed and a stranger's has opened.
	bed.Run("", "mkfifo", "began", "go-on").Want(0)
	client := fakeClient(bed, turnBegins+"echo > began; cat go-on; touch ~/left"+turnEnds)
	done := make(chan testbed.Result)
	go func() { done <- bed.Hookgen("run", "--env-clean", "--", client) }()
	bed.Read("began")
	other.die()
	strangers := listen()
	bed.Must(os.WriteFile(bed.Path("go-on"), nil, 0o600))
	(<-done).Want(20, "added: left").Without(theirs.Addr().String(), strangers.Addr().String())
}

func TestEnvCleanFindsTheRunsDetachedListener(t *testing.T) {
	needJQ(t)
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does a run adopt its orphans")
	}
	python := hosttest.Program(t, "python3")
	bed := testbed.New(t)
	bed = bed.With("TMUX_TMPDIR=" + bed.Root)
	// The daemon lives until the test removes its folder.
	bed.Write("daemon.py", `import os, socket, time
listener = socket.create_server(("127.0.0.1", 0))
with open("address", "w") as file:
    file.write("127.0.0.1:%d" % listener.getsockname()[1])
if os.fork() == 0:
    os.setsid()
    while os.path.exists("address"):
        time.sleep(0.1)
`)
	client := fakeClient(bed, turnBegins+"env -i "+python+" daemon.py >/dev/null 2>&1"+turnEnds)
	bed.Hookgen("run", "--env-clean", "--", client).Want(20, "listener added: "+bed.Read("address"))
}

func TestPolicyOpensOtherWorktrees(t *testing.T) {
	bed := testbed.New(t)
	const write, commit = "echo x > ../project-worker2/a", "git -C ../project-worker2 commit -am x"
	for text, role := range map[string][]string{
		"[guard]\nwritable = ['~/project-worker2']":      nil,
		"[roles.r]\nwrite = ['{project}-{instance}/**']": {"--role", "r", "--instance", "worker2"},
	} {
		flags := append([]string{"--unattended", "--policy", bed.Write("~/p.toml", text)}, role...)
		bed.Guard(write, flags...).Want(0)
		bed.Guard(commit, flags...).Want(0)
		bed.Guard("echo x > .claude/worktrees/w3/a", flags...).Want(2)
	}
}

func TestInstanceInRoles(t *testing.T) {
	bed := testbed.New(t)
	flags := []string{"--policy", bed.Write("~/p.toml", "[roles.r]\nwrite = ['out/{instance}/**']"), "--role", "r"}
	guard := func(instance, command string) testbed.Result {
		return bed.Guard(command, append([]string{"--instance", instance}, flags...)...)
	}
	guard("w1", "echo x > out/w1/a").Want(0)
	guard("w1", "echo x > out/w2/a").Want(2, "out/w1/**")
	for _, name := range []string{"", "*", "**", "..", ".", "../out", "w?", "{w1,w2}", "w[12]", "w2/"} {
		guard(name, "echo x > out/w2/a").Want(2, "{instance}")
	}
	bed.Hookgen(append([]string{"merge"}, flags...)...).Want(0, "no --instance")
	bed.Hookgen(append([]string{"merge", "--instance", "w1"}, flags...)...).Want(0).Without("{instance}")
}
