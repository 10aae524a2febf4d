package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/git"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// A forecast follows a worktree's uncommitted work through the commands that run before a discard.
// What may put work at risk always counts. What saves it counts only if it must have succeeded.
type forecast struct {
	discard invocation
	repo    *gitrepo.Repo
	stakes  stakes
	loses   kinds
	// reach holds the real paths that the discard is limited to, or none.
	reach []string
}

// These subcommands add no uncommitted work to a worktree, beside what [forecast.git] follows.
const tidyVerbs = `add stage commit stash fetch push pull branch tag remote checkout switch reset restore clean
	worktree submodule config`

func (in invocation) afterEarlier(repo *gitrepo.Repo, dir string, s selection, all stakes) stakes {
	f := forecast{discard: in, repo: repo, stakes: all, loses: s.loses}
	f.reach, _ = in.plainPaths(dir, s.pathspecs)
	for _, cmd := range in.call.Earlier(in.Command) {
		if in.call.Spend(10 + len(f.stakes)/16); in.call.Possible(cmd) && cmd.Remote == nil && !in.call.Exhausted() {
			f.follow(invocation{in.call.Use(cmd), in.call})
		}
	}
	return f.stakes
}

func (f *forecast) follow(in invocation) {
	succeeded := slices.Contains(f.discard.Succeeded, in.Command)
	isTidy := in.Name == "git" && word.Listed(tidyVerbs, in.Verb)
	effects := in.Effects()
	for _, e := range effects.Files {
		if isPathspec := isTidy && e.Kind == effect.Edit; e.Kind > effect.MakeDir && !isPathspec {
			f.write(e)
		}
	}
	switch {
	case in.Is("test [ [[") && succeeded:
		f.testsStatus(in)
	case in.Name == "git" && !in.IsInert():
		f.git(in, succeeded)
	}
	isShell := in.Is("function eval cd pushd popd test [ [[") || in.OnlyWraps()
	if effects.Incomplete != nil && !isTidy && !isShell {
		f.doubt()
	}
}

// doubt takes back what was saved, after a command that may write anywhere.
func (f *forecast) doubt() {
	for i, s := range f.stakes {
		f.stakes[i].kinds |= s.saved
	}
}

// write adds a file that the script changes. To go back on its own edit of a named file is no loss,
// but a file that it moves has no other copy.
func (f *forecast) write(e effect.Effect) {
	isMove := e.Arrival == effect.Moved
	for _, target := range f.discard.call.Targets(e) {
		if !strings.HasPrefix(target.Path, "/") {
			f.doubt()
		}
		if target.Remote || !machine.Within(f.repo.Root, target.Path) {
			continue
		}
		f.doubt()
		addsContent := e.Kind < effect.Move && e.Kind != effect.Permissions
		counts := f.reach == nil || isMove
		if addsContent && counts && holds(f.reach, target.Path) {
			f.plan(machine.Relative(f.repo.Root, target.Path))
		}
	}
}

func (f *forecast) plan(name string) {
	found := stake{path: name, kinds: unstaged, exposed: f.loses, planned: true}
	if files, err := f.repo.Files(f.repo.Root, false, ":(literal)"+name); err == nil && len(files) == 0 {
		found.kinds = untracked
	}
	f.stakes = append(f.stakes, found)
}

// holds reports whether a file lies in one of some paths. No paths hold all.
func holds(paths []string, file string) bool {
	return paths == nil || slices.ContainsFunc(paths, func(dir string) bool { return machine.Within(dir, file) })
}

// each visits the stakes that a command's pathspecs may select, and says whether they surely do.
func (f *forecast) each(in invocation, pathspecs []word.Word, visit func(s *stake, surely bool)) {
	repo, dir := in.repo()
	if repo != nil && repo.Root != f.repo.Root {
		return
	}
	paths, arePlain := in.plainPaths(dir, pathspecs)
	if repo == nil {
		paths = nil
	}
	isSure := arePlain && repo != nil && in.Exported("GIT_INDEX_FILE").Text == ""
	for i := range f.stakes {
		if holds(paths, f.repo.Root+"/"+f.stakes[i].path) {
			visit(&f.stakes[i], isSure)
		}
	}
}

func (f *forecast) save(in invocation, pathspecs []word.Word, safe kinds) {
	f.each(in, pathspecs, func(s *stake, surely bool) { s.save(safe.when(surely)) })
}

func (s *stake) save(safe kinds) { s.kinds, s.saved = s.kinds&^safe, s.saved|s.kinds&safe }

func (f *forecast) git(in invocation, succeeded bool) {
	switch {
	case in.Verb == "add", in.Verb == "stage":
		f.add(in, succeeded)
	case in.unstages():
		f.unstage(in)
	case in.popsStash():
		f.pop(in)
	case !succeeded:
	case pushesStash(in) && in.HasOnly("-m -q -u -a -k"):
		pathspecs := in.Operands
		if in.DashDash != 0 && in.Operand(0) == "save" {
			pathspecs = nil // the words are a message
		} else if in.DashDash != 0 {
			pathspecs = in.After(1)
		}
		f.save(in, pathspecs, tracked|unmerged|untracked.when(in.Has("-u -a"))|ignored.when(in.Has("-a")))
	case in.Verb == "commit" && in.HasOnly(plainCommitOptions):
		f.save(in, in.Operands, staged|unmerged|unstaged.when(in.Has("-a") || len(in.Operands) > 0))
	case word.Listed("diff diff-index diff-files", in.Verb):
		f.diff(in)
	}
}

const plainCommitOptions = "-a -m -F -C -n -q -s -S --amend --no-edit --allow-empty " +
	"--no-gpg-sign --author --date --fixup"

func (f *forecast) add(in invocation, succeeded bool) {
	if in.Has("-n") {
		return
	}
	taken := unstaged | unmerged | untracked.when(!in.Has("-u")) | ignored.when(in.Has("-f"))
	selects := len(in.Operands) > 0 || in.Has("-A -u")
	isWhole := succeeded && selects && in.HasOnly("-A -u -f -v")
	f.each(in, in.Operands, func(s *stake, surely bool) {
		s.kinds |= staged.when(s.kinds&taken != 0)
		s.save(taken.when(surely && isWhole))
	})
}

func (in invocation) unstages() bool {
	if in.Verb == "reset" {
		return !in.Has("--hard --soft --merge --keep")
	}
	return git.SparesFiles(in.Use) && word.Listed("rm restore", in.Verb)
}

// unstage leaves what was staged in the file alone, which git may then no longer track.
func (f *forecast) unstage(in invocation) {
	pathspecs := in.Operands
	if in.Verb == "reset" && in.DashDash >= 0 {
		pathspecs = in.After(in.DashDash)
	} else if in.Verb == "reset" && len(pathspecs) > 0 && !in.looksLikePath(pathspecs[0]) {
		pathspecs = in.After(1)
	}
	f.each(in, pathspecs, func(s *stake, _ bool) {
		s.kinds |= (unstaged | untracked).when(s.kinds&staged != 0) | untracked.when(in.Verb == "rm")
	})
}

func (in invocation) popsStash() bool {
	return in.Verb == "stash" && word.Listed("pop branch", in.Operand(0))
}

// pop brings back what the script stashed, or else work of which the stash was the only copy.
func (f *forecast) pop(in invocation) {
	if repo, _ := in.repo(); repo != nil && repo.Root != f.repo.Root {
		return
	}
	if f.doubt(); len(in.Operands) > 1 || !slices.ContainsFunc(in.earlier(), pushesStash) {
		popped := stake{path: "what the stash holds", kinds: tracked | untracked, exposed: f.loses, planned: true}
		f.stakes = append(f.stakes, popped)
	}
}

// diff follows a comparison that fails if it finds a difference.
func (f *forecast) diff(in invocation) {
	if !in.Has("--quiet --exit-code") || !in.HasOnly("--quiet --exit-code --cached --no-ext-diff") {
		return
	}
	pathspecs, compared := in.Operands, unstaged|unmerged
	if in.Operand(0) == "HEAD" && in.DashDash != 0 {
		pathspecs, compared = in.After(1), tracked|unmerged
	}
	if in.Has("--cached") {
		compared = staged | unmerged
	}
	f.save(in, pathspecs, compared)
}

// testsStatus follows `test -z "$(git status --porcelain)"`.
func (f *forecast) testsStatus(in invocation) {
	args := in.Args
	if in.Name == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	if len(args) != 2 || args[0].Text != "-z" {
		return
	}
	hole := args[1].Only()
	if hole == nil || hole.Kind != word.Output {
		return
	}
	status := invocation{in.call.Use(hole.From[0]), in.call}
	isRecent := !slices.ContainsFunc(in.call.Earlier(in.Command)[len(in.call.Earlier(status.Command)):], in.mayWrite)
	if status.Name != "git" || status.Verb != "status" || !status.HasOnly("--porcelain -s -u") || !isRecent {
		return
	}
	mode := status.Text("-u")
	if !status.Has("-u") && status.Global.Has("-c") {
		mode = "no"
	} else if !status.Has("-u") {
		mode = gitrepo.Setting(in.call.Places.Facts, f.repo.Root, "status.showuntrackedfiles")
	}
	f.save(status, status.Operands, tracked|unmerged|untracked.when(mode == "" || word.Listed("all normal", mode)))
}

func (in invocation) mayWrite(cmd *word.Command) bool {
	effects := in.call.Use(cmd).Effects()
	return effects.Incomplete != nil || slices.ContainsFunc(effects.Files, func(e effect.Effect) bool {
		return e.Kind.Writes() && e.File.Text != "/dev/null"
	})
}
