package word_test

import (
	"testing"

	"example.com/hookkit/rules/internal/word"
)

func TestWindowsPathsHaveOneForm(t *testing.T) {
	cmd := &word.Command{Dir: word.Literal("/d/app"), Backslashes: true}
	for written, want := range map[string]string{
		`C:\Users\dev`: "/c/Users/dev", `c:/Users\dev`: "/c/Users/dev", `C:\`: "/c", `C:`: "/c", `\`: "/d/",
		`\data`:    "/d/data",
		`src\a.go`: "/d/app/src/a.go", `D:src`: "/d/app/src", `E:src`: "/e/src", `.GIT\HEAD`: "/d/app/.git/HEAD",
		`\\?\C:\Users`: "/c/Users", `\\nas\files\a`: "/unc/nas/files/a", `\\?\UNC\nas\files`: "/unc/nas/files",
		`\\localhost\C$\Users`: "/c/Users", `\\.\PhysicalDrive0`: "/dev/disk/PhysicalDrive0", `\\.\C:`: "/dev/disk/C:",
		`NUL`: "/dev/null", `\\.\nul`: "/dev/null", "/c/Users": "/c/Users",
	} {
		if got := cmd.Path(word.Literal(written)).Text; got != want {
			t.Errorf("%s is %s, want %s", written, got, want)
		}
	}
}

func TestShKeepsItsBackslashes(t *testing.T) {
	cmd := &word.Command{Dir: word.Literal("/app")}
	for _, name := range []string{`a\b`, `\`, `\\x`, "a:b", "nul", ".GIT"} {
		if got := cmd.Path(word.Literal(name)).Text; got != "/app/"+name {
			t.Errorf("%s is %s", name, got)
		}
	}
}

func TestNativePath(t *testing.T) {
	for inner, want := range map[string]string{
		"/c": `C:\`, "/c/Users/dev": `C:\Users\dev`, "/mnt/d/a": `D:\a`, "/cygdrive/e/a": `E:\a`,
		"/unc/nas/files/a": `\\nas\files\a`, "/tmp/a": "/tmp/a", "/mnt/data": "/mnt/data", "/mnt": "/mnt",
		"src/a": "src/a",
	} {
		if got := word.NativePath(inner); got != want {
			t.Errorf("%s is %s, want %s", inner, got, want)
		}
	}
}
