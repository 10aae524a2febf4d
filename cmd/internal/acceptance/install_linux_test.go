package acceptance

import (
	"os"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

// afterMounts returns a way to run programs as root of a private mount namespace, which a script prepares.
func afterMounts(bed *testbed.Bed, script string) func(argv ...string) testbed.Result {
	bed.T.Helper()
	unshare, mount := hosttest.Program(bed.T, "unshare"), hosttest.Program(bed.T, "mount")
	run := func(argv ...string) testbed.Result {
		prefix := []string{"-rm", "sh", "-c", script + ` && exec "$@"`, "sh"}
		return bed.With("MOUNT="+mount).Run("", unshare, append(prefix, argv...)...)
	}
	if run("true").Code != 0 {
		bed.T.Skip("no mount namespace can be made here")
	}
	return run
}

func TestManagedScope(t *testing.T) {
	t.Parallel()
	const managed, hookgen = "~/etc/claude-code/managed-settings.json", "/etc/bin/hookgen"
	bed := testbed.New(t)
	private := copyPrograms(bed, "~/private")
	copyPrograms(bed, "~/etc/bin")
	bed.Run("", "chmod", "-R", "755", bed.Path("~/etc")).Want(0)
	bed.Must(os.Chmod(bed.Path("~/private"), 0o700))
	run := afterMounts(bed, `"$MOUNT" --bind "$HOME/etc" /etc && umask 077`)
	wantModes := func() {
		t.Helper()
		run("stat", "-c", "%a", "/etc/claude-code", bed.Path(managed)).Want(0, "755\n644\n")
	}

	run(private, "install", "--scope", "managed", "--yes").Want(64, "other users cannot run", "/usr/local/bin")
	run(hookgen, "install", "--scope", "managed", "--yes").Want(0, "/etc/claude-code/managed-settings.json")
	wantModes()
	run(hookgen, "doctor").Want(0, "as registered in /etc/claude-code/managed-settings.json")
	for _, closed := range []string{managed, "~/etc/claude-code", "~/etc/bin", "~/etc/bin/hook-guard"} {
		bed.Run("", "chmod", "o-rx", bed.Path(closed)).Want(0)
		run(hookgen, "doctor").Want(1, "other users cannot")
		bed.Run("", "chmod", "o+rx", bed.Path(closed)).Want(0)
	}
	run(hookgen, "uninstall", "--scope", "managed", "--yes").Want(0)
	run("ls", "-A", "/etc").Want(0, "bin").Without("claude-code")

	bed.Must(os.Chmod(bed.Write(managed, ownSettings), 0o600))
	run(hookgen, "install", "--scope", "managed", "--yes").Want(0, "readable by all users")
	wantModes()
	if run(hookgen, "uninstall", "--scope", "managed", "--yes").Want(0); bed.Read(managed) != ownSettings {
		t.Errorf("uninstall left:\n%s", bed.Read(managed))
	}
}

func TestInstallOnOtherMounts(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(userSettings, ownSettings)
	afterMounts(bed, `"$MOUNT" --bind -o ro "$HOME/.claude" "$HOME/.claude"`)("hookgen", "install", "--yes").
		Want(64, "is read-only", "hook-guard")

	apart := afterMounts(bed, `"$MOUNT" --bind "$HOME/.claude" "$HOME/.claude"`) // no rename crosses a mount
	apart("hookgen", "install", "--yes").Want(0)
	if apart("hookgen", "uninstall", "--yes").Want(0); bed.Read(userSettings) != ownSettings {
		t.Errorf("uninstall left:\n%s", bed.Read(userSettings))
	}
	wantNoTemporaryFile(bed, "~/")
}

func TestSudoLeavesNothingInTheCallersHome(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Must(os.MkdirAll(bed.State(""), 0o700))
	if os.Geteuid() != 0 || os.Chown(bed.State(""), 1000, 1000) != nil {
		t.Skip("only root can give a folder away")
	}
	bed.With("SUDO_USER=dev").Hookgen("install", "--yes").Want(64, "sudo -H")
	bed.Run("", "ls", "-A", bed.State("")).Silent()
}

func TestKilledReinstallOrUninstallStaysExact(t *testing.T) {
	long(t)
	const original = `{"hooks": {"Stop": null}, "permissions": {"deny": [ ]}}` // which only the receipt can bring back
	for _, command := range []string{"install", "uninstall"} {
		bed := testbed.New(t)
		crash{
			prepare: func() { bed.Write(userSettings, original); bed.Hookgen("install", "--yes").Want(0) },
			argv:    []string{"hookgen", command, "--yes", "--template=guard-only"},
			check: func() {
				wantNoTemporaryFile(bed, "~/.claude")
				if bed.Hookgen("uninstall", "--yes").Want(0); bed.Read(userSettings) != original {
					t.Errorf("after a killed %s, uninstall left:\n%s", command, bed.Read(userSettings))
				}
				wantNoTemporaryFile(bed, "~/")
			},
		}.everywhere(bed)
	}
}
