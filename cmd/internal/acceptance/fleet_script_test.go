package acceptance

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestTheFleetScriptStartsNoWorkerForABlankLine(t *testing.T) {
	t.Parallel()
	bed, script := testbed.New(t), testbed.Root("scripts", "fleet.sh")
	hookgen := bed.Write("~/fake/hookgen", "#!/bin/sh\n[ \"$1\" = run ] || echo \"$@\"\n")
	bed.Must(os.Chmod(hookgen, 0o755))
	bed = bed.With("PATH=" + filepath.Dir(hookgen) + ":" + testbed.Path())
	bed.Run("", script, bed.Write("~/tasks.txt", "Fix it\r\n\r\n \t\nTest it")).Want(0, "9h w1 w2\n")
	bed.Run("", script, bed.Write("~/tasks.txt", "\r\n")).Want(64, "holds no task")
}
