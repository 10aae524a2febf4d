package sh_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestWordsAgreeWithZsh(t *testing.T) {
	dir := newRealShell(t, "zsh").dir
	env := reading{}
	env.zsh = true
	for _, source := range []string{
		`v='a  b'; x $v "$v" $=v ${=v} "${=v}" $(echo a b)`,
		`v=; x $v "$v" ${v:-a b} ${v:+c}`,
		`v='a*'; x $v $(echo 'b?')`,
		`a=(1 '2 3' 4); x $a "$a" "${a[@]}" ${a[*]} p${a}q`,
		`a=(p q r); x $a[1] ${a[2]} "$a[3]" $a[-1] ${a[0]} ${a[4]}`,
		`set -- a 'b c'; x $* "$@" $2 $argv[1]`,
		`f=a/b.tar.gz; x ${f:h} ${f:t} ${f:r} ${f:e} ${f:t:r} ${f:u} $f:h/c "$f:t:r.o" $f:go.mod $f:h/{m,n}`,
		`a=(/p/q/ /r s .t); x ${a:h} ${a:t} ${a:r} ${a:e} "${a:t}"`,
		`f=/usr/x/../y; x ${f:a}`,
		`v=a,b,,c; x ${(s:,:)v} "${(s[,,])v}" ${(U)v}`,
		`a=(p q); x ${(j:-:)a} "${(j.,.)a}" "${(@)a}" "${(F)a}"`,
		`x ${(f)"$(printf 'a b\nc\n')"}`,
		`f=a/b.c; x ${${f:t}%.c}`,
		`v=a; echo b | read v; x $v`,
		`x "$(print -l a b)" $(print -r -- -c)`,
		`print -v v a; x $v`,
		`PATH=/a:/b; x $path`,
		`for v (a b) x $v`,
		`for v in a b; x $v`,
		`for v (a b); do x $v; done`,
		`if [[ -n a ]] x 1`,
		`repeat 1 do x 1; done`,
	} {
		shell := exec.Command(dir+"/zsh", "-fc", `x() { printf '<%s>' "$@"; printf ' ' }; `+source)
		shell.Dir, shell.Env = dir, []string{"HOME=" + dir, "PATH=" + dir}
		want, err := shell.Output()
		if err != nil {
			t.Errorf("%s: %v", source, err)
		}
		// A wildcard that is only text is shown with a backslash.
		got := strings.ReplaceAll(runsOfX(t, source, env), `\`, "")
		if got+" " != string(want) {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}
