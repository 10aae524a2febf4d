package hookenv

import (
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/hookkit/userfile"
)

// knownSecrets returns the values in the project's secret files and in secret variables.
// A walk of the project costs more than a hook may, so the paths that it finds are kept for a
// while, or until a call mentions such a file. The top folder is listed every time.
func (f *Flags) knownSecrets(event *hookkit.Event) secret.Known {
	const mostFolders, keptFor = 400, time.Minute
	if event.SessionID == TrialSession {
		return nil
	}
	project := f.ProjectDir(event)
	list := f.Dir().Path("secret-files", digest(project))
	info, err := os.Stat(list)
	subject := Subject(event.Tool)
	mayAddOne := event.Name == hookkit.PostToolUse &&
		(strings.Contains(subject, ".env") || strings.Contains(subject, "secret"))
	if err != nil || time.Since(info.ModTime()).Abs() > keptFor || mayAddOne {
		files := secret.Files(project, mostFolders)
		_ = atomicfile.Write(list, []byte(strings.Join(files, "\n")))
		return secret.Load(files)
	}
	kept, _ := userfile.Read(list, 1<<20)
	files := slices.Concat(secret.Files(project, 1), strings.Split(string(kept), "\n"))
	if event.CWD != project {
		files = append(files, secret.Files(event.CWD, 1)...)
	}
	slices.Sort(files)
	return secret.Load(slices.Compact(files))
}
