package readonly

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

var textForms = []form{
	{names: "cat", options: "-A|--show-all -b -e -E -n|--number -s -t -T -u -v", operands: shown},
	{names: "head tail", options: "-n|--lines= -c|--bytes= -q|--quiet -v -z -f --follow=? -F -r", numeric: true, operands: shown},
	{names: "tac rev zcat bzcat xzcat zstdcat", operands: shown},
	{names: "less more", options: "-N -R -S -F -X", operands: shown, check: checkPager},
	{names: "bat batcat", options: "-p|--plain -n|--number -A -P --style= --color= -l|--language= -r|--line-range= --paging=", operands: shown},
	{names: "nl", options: "-b= -n= -w= -s= -v= -i=", operands: shown},
	{names: "cut", options: "-b|--bytes= -c|--characters= -d|--delimiter= -f|--fields= -s -z --complement --output-delimiter=", patterns: "-d", operands: shown},
	{names: "paste", options: "-d|--delimiters= -s|--serial", operands: shown},
	{names: "join", options: "-t= -1= -2= -j= -a=? -v= -e= -o= -i --header", operands: shown},
	{names: "comm", options: "-1 -2 -3 -i --total", operands: shown},
	{names: "column", options: "-t|--table -s|--separator= -c= -o|--output-separator= -N= -x -e", operands: shown},
	{names: "fold fmt", options: "-w|--width= -s -b -u", numeric: true, operands: shown},
	{names: "expand unexpand", options: "-t= -a", numeric: true, operands: shown},
	{names: "pr", options: "-t -w= -l= -m -T", numeric: true, operands: shown},
	{
		names: "sort", operands: shown,
		options: `-b -c --check=? -C -d -f|--ignore-case -g -h|--human-numeric-sort -i -M -n|--numeric-sort -R -r|--reverse -s|--stable -u|--unique
			-V|--version-sort -z -m -k|--key= -t|--field-separator=`,
	},
	// A second operand is where these two write.
	{names: "uniq", options: "-c|--count -d|--repeated -D -i -u|--unique -z -f= -s= -w=", operands: shown, most: 1, check: checkOptionsFirst},
	{names: "xxd", options: "-l= -s= -c= -g= -p|-ps -b -u -i -a -e", singleDash: true, operands: shown, most: 1, check: checkOptionsFirst},
	{names: "shuf", options: "-n= -i= -r", operands: shown},
	{names: "od", options: "-A= -t= -N= -j= -w=? -a -b -c -d -o -x -v", operands: shown},
	{names: "hexdump", options: "-C -c -b -d -x -v -n= -s= -e=", operands: shown},
	{names: "strings", options: "-a -n= -t= -e=", numeric: true, operands: shown, check: checkNoResponseFile},
	{names: "base64 base32", options: "-d|--decode -D -w|--wrap=", operands: shown, most: 1},
	{names: "iconv", options: "-f= -t= -c -l", operands: shown},
	{names: "numfmt", options: "--to= --from= --field= --suffix= --format= --padding= --header=?", operands: words},
	{names: "tee", options: "-a", operands: words, check: checkTee},

	{names: "wc", options: "-l|--lines -w|--words -c|--bytes -m|--chars -L|--max-line-length", operands: measured},
	{names: "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum md5 shasum", options: "-b -t -q -a= --tag", operands: measured},
	{names: "file", options: "-b|--brief -i -I --mime --mime-type --mime-encoding -L -h -k -z", operands: measured},
	{names: "cmp", options: "-s|--silent -l -b -n=", operands: shown},
	{
		names: "diff", operands: shown, check: checkDiff,
		options: `-u -c -U= -C= --unified=? --context=? -q|--brief -r|--recursive -N|--new-file -a -b -B -w -i -p -s -t -y|--side-by-side -W|--width=
			--suppress-common-lines --color=? -x|--exclude= -I= --strip-trailing-cr --label= --ignore-all-space --ignore-blank-lines
			--ignore-space-change --ignore-case --report-identical-files`,
	},

	{
		names: "ls", operands: listed,
		options: `-1 -a|--all -A|--almost-all -b|--escape -B|--ignore-backups -c -C -d|--directory -F --classify=? -f -g -G|--no-group -h|--human-readable -i|--inode
			-k -l -m -n|--numeric-uid-gid -N|--literal -o -p -q -Q|--quote-name -r|--reverse -R|--recursive -s|--size -S -t -u -U -v -x -X -Z -@ -e -O --color=? --sort=
			--time= --time-style= --full-time --group-directories-first -I=? --ignore= --hide= --block-size= --si --author --file-type --format= --width=
			--indicator-style= --quoting-style=`,
	},
	{
		names: "tree", operands: listed, check: checkTree,
		options: "-a -d -f -F -i -h -s -p -u -g -D -C -n -t -r -J -L= -I= -P= --dirsfirst --noreport --prune --gitignore --du --filelimit= --charset=",
	},
	{names: "stat", options: "-c|--format= --printf= -f -L -t -x", operands: listed},
	{names: "du", options: "-a|--all -c|--total -h|--human-readable -s|--summarize -k -m -b -x -d|--max-depth= -t= --exclude= --apparent-size --inodes --time=?", operands: listed},
	{names: "realpath readlink", options: "-f -e -m -n -s --relative-to=", dirs: "--relative-to", operands: listed},
	{names: "cloc tokei scc", options: "--exclude-dir= --by-file --quiet", operands: listed},

	{
		names: "tar", needs: "-t", files: "-f", operands: words, check: checkLocalArchive,
		options: "-t|--list -f|--file= -v|--verbose -z|--gzip -j -J --zstd --wildcards --exclude=",
	},
	// Unzip takes options only before the archive, so the listing option must come first.
	{names: "unzip", options: "-l -v -t -q -Z -1", needs: "-l -v -t -Z", operands: listed, check: checkUnzip},
	{names: "zipinfo", options: "-1 -h -l -t", operands: listed},
	// The last mode wins, so -d after -l or -t writes.
	{names: "gzip gunzip xz bzip2 zstd", options: "-l|--list -t|--test -v", needs: "-l -t", operands: shown},
	{names: "gzip gunzip xz bzip2 zstd", options: "-c|--stdout -d|--decompress -v", needs: "-c", operands: shown},
	{names: "7z jar", verbs: "l, tf, tvf", operands: listed, check: checkNoResponseFile},

	{
		names: "sed gsed", options: "-n|--quiet|--silent -E|-r|--regexp-extended -e|--expression= -s|--separate -u|--unbuffered -z|--null-data --posix --sandbox", script: "-e", operands: shown,
		check: checkProgram,
	},
	{names: "awk gawk mawk nawk", options: "-F= -v=", patterns: "-F", script: "-", operands: shown, check: checkProgram},
	{
		names: "jq", script: "-", files: "--slurpfile --rawfile", operands: shown, check: checkProgram,
		options: `-r|--raw-output -j|--join-output -c|--compact-output -e|--exit-status -n|--null-input -s|--slurp -R|--raw-input -S|--sort-keys -C|--color-output
			-M|--monochrome-output -a|--ascii-output --raw-output0 --unbuffered --tab --indent= --arg== --argjson== --slurpfile== --rawfile== --stream --seq`,
	},
	{
		// Either of its first operands may be the expression.
		names: "yq", operands: shown, check: checkEachQuery,
		options: "-r|--unwrapScalar -e|--exit-status -n|--null-input -P|--prettyPrint -C|--colors -M|--no-colors -N|--no-doc -o|--output-format= -p|--input-format= -I|--indent= -y -c",
	},
}

// checkProgram reads the program of sed, awk or jq, which is given by -e or as the first operand.
func checkProgram(c *Checker, cmd *word.Command, args word.Args) error {
	parts := args.Operands[:min(1, len(args.Operands))]
	if args.Has("-e") && cmd.Name != "jq" {
		// To BSD sed, an operand before -e is the program.
		if err := checkOptionsFirst(c, cmd, args); err != nil {
			return err
		}
		parts = args.Values("-e")
	}
	code := word.Join("\n", parts...)
	if code.Wild() && cmd.Name != "jq" || slices.ContainsFunc(code.Holes, func(hole *word.Hole) bool { return hole.Kind != word.Number }) {
		return errors.New("the program of " + cmd.Name + " is unknown")
	}
	text := strings.ReplaceAll(code.Text, word.HoleMark, "1")
	switch {
	case cmd.Name == "jq":
		return checkQuery(text)
	case strings.HasSuffix(cmd.Name, "sed"):
		return checkSed(text)
	}
	return checkAwk(text)
}

func checkEachQuery(_ *Checker, _ *word.Command, args word.Args) error {
	isProgramFile := slices.ContainsFunc(args.Operands, func(w word.Word) bool { return strings.HasSuffix(w.Text, ".yq") })
	query := word.Join(" ", args.Operands...).Text
	return cmp.Or(objectIf(isProgramFile, "yq takes its program from a .yq file"), checkQuery(query), checkYq(query))
}

func hasOperand(args word.Args, prefix string) bool {
	return slices.ContainsFunc(args.Operands, func(w word.Word) bool { return strings.HasPrefix(w.Text, prefix) })
}

func objectIf(unsafe bool, reason string) error {
	if unsafe {
		return errors.New(reason)
	}
	return nil
}

func checkPager(_ *Checker, _ *word.Command, args word.Args) error {
	return objectIf(hasOperand(args, "+"), "a + operand is a command for the pager")
}

func checkNoResponseFile(_ *Checker, _ *word.Command, args word.Args) error {
	return objectIf(hasOperand(args, "@"), "an @ operand is a file of options")
}

func checkTee(_ *Checker, _ *word.Command, args word.Args) error {
	return objectIf(slices.ContainsFunc(args.Operands, func(file word.Word) bool { return !word.Listed("/dev/null /dev/stderr", file.Text) }), "tee writes a file")
}

func checkLocalArchive(_ *Checker, cmd *word.Command, args word.Args) error {
	// In the old form, the letters after f are options and not its value.
	_, afterF, _ := strings.Cut(cmd.Args[0].Text, "f")
	return objectIf(strings.Contains(args.Text("-f"), ":") || !strings.HasPrefix(cmd.Args[0].Text, "-") && afterF != "", "the archive could be on another machine, or the options are unclear")
}

func checkUnzip(_ *Checker, cmd *word.Command, args word.Args) error {
	// To unzip, "--" turns the next option off.
	return objectIf(args.DashDash >= 0 || !word.ParseLeading("", cmd.Args).Has("-l", "-v", "-t", "-Z"), "unzip would extract")
}

// checkOptionsFirst is for a tool that reads every word after its first operand as another operand.
func checkOptionsFirst(_ *Checker, cmd *word.Command, args word.Args) error {
	last := cmd.Args[max(0, len(cmd.Args)-len(args.Operands)):]
	inOrder := slices.EqualFunc(last, args.Operands, func(a, b word.Word) bool { return a.Text == b.Text })
	return objectIf(!inOrder, "an option after an operand is a file name to "+cmd.Name+", which then writes")
}

// checkTree objects to a cluster such as -Po, where tree takes the value from the next word and reads on.
func checkTree(_ *Checker, cmd *word.Command, _ word.Args) error {
	return objectIf(slices.ContainsFunc(cmd.Args, func(arg word.Word) bool {
		i := strings.IndexAny(arg.Text, "LIP")
		return i > 0 && arg.Text[0] == '-' && arg.Text[1] != '-' && strings.Trim(arg.Text[i+1:], "0123456789") != ""
	}), "tree reads an attached value as more options")
}

// checkDiff also covers a diff of two folders without -r, which compares the files at their top.
func checkDiff(c *Checker, cmd *word.Command, args word.Args) error {
	return c.paths(cmd, args.Operands, reading{kind: shown, recursive: true, followsLinks: true, skips: func(name string, _ bool) bool {
		return matchesAny(args.Values("-x"), name)
	}})
}
