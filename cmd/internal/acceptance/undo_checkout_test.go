package acceptance

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestAFilteredFileComesBackWhole(t *testing.T) {
	t.Parallel()
	for name, filter := range map[string]struct{ clean, smudge string }{
		"that drops lines":      {"grep -v output", "cat"},
		"that is a script here": {"sh rotate.sh", "sh rotate.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, command := range []string{opaque, "rm lib/study.nb"} {
				s := newSite(t).newRepository("~/repo")
				s.Git("config", "filter.own.clean", filter.clean)
				s.Git("config", "filter.own.smudge", filter.smudge)
				s.Write("rotate.sh", "tr a-z n-za-m\n")
				s.Write(".gitattributes", "*.nb filter=own\n")
				s.Write("lib/study.nb", "code\noutput\n")
				s.commit()
				s.survives(command, "lib/study.nb")
			}
		})
	}
}

func TestConvertedLineEndingsAreNoDifference(t *testing.T) {
	t.Parallel()
	s := newSite(t).newRepository("~/repo")
	s.Write(".gitattributes", "*.bat text eol=crlf\n")
	s.Write("run.bat", "first\r\n")
	s.commit()
	s.survives(opaque, "run.bat")
	s.undo("--path", "run.bat").Want(1, "is the same as what is there now")

	s.Write("run.bat", "second\r\n")
	s.Guard(opaque).Silent()
	s.Write("run.bat", "third\r\n")
	s.commit()
	s.Guard(opaque).Silent()
	s.undo("--path", "run.bat", "--force").Want(0, "1 restored")
	s.wantFile("run.bat", "second\r\n")
}

func TestLineEndingsThatGitDoesNotConvertAreUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t).newRepository("~/repo")
	before := s.picture()
	s.Guard(opaque).Silent()
	s.Write("a.txt", "committed a.txt\r\n")
	s.undo("--to", "start").Want(0, "1 restored")
	s.wantPicture(before)
}

func TestUndoStaysInsideASparseCheckout(t *testing.T) {
	t.Parallel()
	for _, index := range []string{"--sparse-index", "--no-sparse-index"} {
		s := newSite(t).newRepository("~/repo")
		s.Write("far/deep/away.txt", "first")
		s.commit()
		s.Git("branch", "older")
		s.Write("far/deep/away.txt", "second")
		s.commit()
		s.Git("sparse-checkout", "set", "--cone", index, "lib")
		s.Write("lib/b.txt", "edited")
		before := s.picture()
		s.survives(opaque, "lib")

		s.remove("lib")
		s.undo("--path", ".").Want(0, "2 restored")
		s.wantPicture(before)

		s.Git("checkout", "--quiet", "older")
		s.undo("--to", "start").Want(0, ": 0 restored")
		s.wantPicture(before)
	}
}

func TestSharedFoldersKeepTheirModes(t *testing.T) {
	t.Parallel()
	s := newSite(t).newRepository("~/repo")
	for name, mode := range map[string]fs.FileMode{"team": fs.ModeSetgid | 0o775, "drop": fs.ModeSticky | 0o777} {
		s.Must(os.Chmod(filepath.Dir(s.Write(name+"/note", "work")), mode))
	}
	s.survives(opaque, "team", "drop")
}

func TestCleanFilesAreKeptOnceGitHasLostItsObjects(t *testing.T) {
	t.Parallel()
	s := newSite(t).newRepository("~/repo")
	s.Guard(opaque).Silent()
	objects, err := filepath.Glob(s.Path(".git/objects/??"))
	s.Must(err)
	s.remove(objects...)

	before := s.picture()
	s.Guard(opaque).Silent()
	s.remove("a.txt", "lib")
	s.undo().Want(0, "3 restored")
	s.wantPicture(before)
}

func TestForceLeavesAFolderThatTookAFilesPlace(t *testing.T) {
	t.Parallel()
	s := newSite(t).newRepository("~/repo")
	s.Guard(opaque).Silent()
	s.remove("a.txt")
	s.Write("a.txt/new", "work")
	s.undo("--force").Want(1, "is now a folder").Without("--force")
	s.wantFile("a.txt/new", "work")
}
