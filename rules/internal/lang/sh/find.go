package sh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A Find is a parsed find command.
type Find struct {
	Roots     []Word
	Primaries []Primary
	// FollowsLinks is set by -L, -H and -follow.
	FollowsLinks bool
}

// A Primary is one test, action or operator of a find expression.
type Primary struct {
	Name string
	Args []Word
	// Batch means that an -exec ends in +, and so gets many files at once.
	Batch bool
}

const findTakesOne = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -regextype -type -xtype -maxdepth -mindepth
	-mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin -used -newer -anewer -cnewer -size -perm -user -group -uid -gid -links -inum -samefile
	-fstype -context -printf -fprint -fprint0 -fls -files0-from -flags`

// ParseFind reads find's arguments.
func ParseFind(words []Word) Find {
	var f Find
	for ; len(words) > 0 && word.Listed("-H -L -P -E -X -x -s -d -O1 -O2 -O3 --", words[0].Text); words = words[1:] {
		f.FollowsLinks = f.FollowsLinks || words[0].Text == "-L" || words[0].Text == "-H"
	}
	for ; len(words) > 0 && !strings.HasPrefix(words[0].Text, "-") && !word.Listed("( ! )", words[0].Text); words = words[1:] {
		f.Roots = append(f.Roots, words[0])
	}
	if f.Roots == nil {
		f.Roots = []Word{word.Literal(".")}
	}
	for len(words) > 0 {
		primary := Primary{Name: words[0].Text}
		words = words[1:]
		taken, skipped := 0, 0
		switch {
		case primary.Runs():
			for taken < len(words) && !endsExec(words, taken) {
				taken++
			}
			skipped, primary.Batch = 1, taken < len(words) && words[taken].Text == "+"
		case primary.Name == "-fprintf":
			taken = 2
		case word.Listed(findTakesOne, primary.Name) || strings.HasPrefix(primary.Name, "-newer"):
			taken = 1
		}
		primary.Args, words = words[:min(taken, len(words))], words[min(taken+skipped, len(words)):]
		f.Primaries = append(f.Primaries, primary)
		f.FollowsLinks = f.FollowsLinks || primary.Name == "-follow"
	}
	return f
}

func endsExec(words []Word, i int) bool {
	return words[i].Text == ";" || words[i].Text == "+" && i > 0 && words[i-1].Text == "{}"
}

// Runs reports whether the primary runs a command.
func (p Primary) Runs() bool { return word.Listed("-exec -execdir -ok -okdir", p.Name) }

// Has reports whether the expression holds one of the primaries in a space-separated list.
func (f Find) Has(names string) bool {
	return slices.ContainsFunc(f.Primaries, func(p Primary) bool { return word.Listed(names, p.Name) })
}

func (a *analyzer) find(sc scope, st *state, cmd *Command) {
	found := word.Unknown(word.Hole{Kind: word.Output, Source: "{}", From: []*Command{cmd}, NonEmpty: true})
	for _, primary := range ParseFind(cmd.Args).Primaries {
		if !primary.Runs() {
			continue
		}
		inner := st
		found.Splits = primary.Batch
		if strings.HasSuffix(primary.Name, "dir") {
			inner = st.in(word.Derived("the folder of {}").NonEmpty())
		}
		a.feed(sc, inner, primary.Args, []Word{found}, "{}")
	}
}
