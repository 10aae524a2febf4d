// Package find reads the expression language of find, in GNU's, BSD's and bfs's
// dialects, and works out which files an expression selects.
package find

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A Command is a parsed find command.
type Command struct {
	Roots     []word.Word
	Primaries []Primary
	// FollowsLinks is set by -L, -H and -follow.
	FollowsLinks bool
}

// A Primary is one test, action or operator of a find expression.
type Primary struct {
	Name string
	Args []word.Word
	// Batch means that an -exec ends in +, and so gets many files at once.
	Batch bool
}

const takesOne = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -regextype -type
	-xtype -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin -used -anewer -cnewer -mnewer
	-Bnewer -size -perm -user -group -uid -gid -links -inum -samefile -fstype -context -printf -fprint -fprint0 -fls
	-files0-from -flags -since -msince -asince -csince -Bsince -limit -xattrname -D -S`

// Parse reads find's arguments. As in bfs, which the Bash tool runs for find, options and paths may stand anywhere.
func Parse(words []word.Word) *Command {
	f := &Command{}
	for len(words) > 0 {
		first := words[0]
		primary := Primary{Name: first.Text}
		words = words[1:]
		taken, skipped := 0, 0
		switch letters, isDashed := strings.CutPrefix(first.Text, "-"); {
		case !isDashed && !word.Listed("( ! ) ,", first.Text):
			f.Roots = append(f.Roots, first)
			continue
		case strings.Trim(letters, "HLPEXxsdf") == "" || word.Listed("- O1 O2 O3", letters):
			// The value of BSD's -f is a path, and is read as one next.
			f.FollowsLinks = f.FollowsLinks || strings.ContainsAny(letters, "HL")
			continue
		case primary.Runs():
			for taken < len(words) && !endsExec(words, taken) {
				taken++
			}
			skipped, primary.Batch = 1, taken < len(words) && words[taken].Text == "+"
		case primary.Name == "-rm":
			primary.Name = "-delete"
		case primary.Name == "-fprintf":
			taken = 2
		case word.Listed(takesOne, primary.Name), strings.HasPrefix(primary.Name, "-newer"):
			taken = 1
		case primary.Name == "-depth" && len(words) > 0 && words[0].Numeric():
			primary.Name, taken = "-depth=", 1 // BSD's test, not the option
		}
		primary.Args, words = words[:min(taken, len(words))], words[min(taken+skipped, len(words)):]
		f.Primaries = append(f.Primaries, primary)
		f.FollowsLinks = f.FollowsLinks || primary.Name == "-follow"
	}
	if f.Roots == nil {
		f.Roots = []word.Word{word.Literal(".")}
	}
	return f
}

func endsExec(words []word.Word, i int) bool {
	return words[i].Text == ";" || words[i].Text == "+" && i > 0 && words[i-1].Text == "{}"
}

// Runs reports whether the primary runs a command.
func (p Primary) Runs() bool { return word.Listed("-exec -execdir -ok -okdir", p.Name) }

// Has reports whether the expression holds one of the primaries in a space-separated list.
func (f *Command) Has(names string) bool {
	return slices.ContainsFunc(f.Primaries, func(p Primary) bool { return word.Listed(names, p.Name) })
}
