package effect

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// A tool does one thing to its operands.
type tool struct {
	names   string
	options string
	kind    Kind

	// program lists the options that replace a first operand that is not a
	// file, such as sed's script. "-" means that there is none.
	program   string
	recursive string // the option that makes it descend; "-" if it always does
	editsWith string // the option that makes it edit its operands
	silent    string // options with which it shows no content or changes nothing
	writes    string // options whose value is a file that it overwrites
	fills     string // options whose value is the directory that it writes into, by default the current one
}

const printers = `cat tac nl head tail less more most bat batcat od xxd hexdump hd strings base64 base32 rev cut paste sort uniq fold fmt pr
	column expand diff sdiff colordiff comm join zcat zless iconv view`

var tools = []tool{
	{names: "rm grm unlink", kind: Delete, options: "-r|-R|--recursive -f|--force --interactive=?", recursive: "-r"},
	{names: "rimraf del-cli trash-rm", kind: Delete, recursive: "-", silent: "--dry-run"},
	{names: "shred srm wipe", kind: Empty, options: "-n|--iterations= -s|--size= --random-source= -r", recursive: "-r"},
	{names: "truncate", kind: Empty, options: "-s|--size= -r|--reference="},
	{names: "trash trash-put", kind: Move, recursive: "-"},
	{names: "chown chgrp", kind: Permissions, options: "-R|--recursive --reference= --from=", recursive: "-R", program: "--reference"},
	{names: "setfacl chattr", kind: Permissions, options: "-R|--recursive -m= -x=", recursive: "-R"},
	{names: "touch", kind: Create, options: "-d|--date= -r|--reference= -t="},
	{names: "mkdir mkfifo rmdir", kind: Create, options: "-m|--mode="},
	{names: "sponge", kind: Overwrite},
	{names: "gzip gunzip bzip2 bunzip2 xz unxz zstd", kind: Edit, options: "-c|--stdout -l|--list -t|--test -S= -o=", silent: "-c -l -t", writes: "-o"},
	{names: "dos2unix unix2dos vi vim nvim nano ed ex emacs", kind: Edit, options: "-c= -u= -s"},
	{names: "patch", kind: Edit, options: "-p= -i|--input= -d|--directory= -o|--output= --dry-run", writes: "-o", fills: "-d", silent: "--dry-run"},
	{names: "unzip", kind: used, options: "-d= -x= -P=", fills: "-d", silent: "-l -t -p -v"},
	{names: "sed gsed", kind: Print, options: "-e|--expression= -f|--file= -i|-I|--in-place=? -l=", program: "-e -f", editsWith: "-i"},
	{names: "awk gawk mawk", kind: Print, options: "-F= -v= -f= -e= -i|--include=", program: "-f -e", editsWith: "-i"},
	{names: "perl ruby", kind: used, options: "-e|-E= -i=? -I= -M=? -m=? -r=", program: "-e", editsWith: "-i"},
	{names: "jq", kind: Print, options: "-f|--from-file= --arg== --argjson== --slurpfile== --rawfile== --indent=", program: "-f"},
	{names: "yq", kind: Print, options: "-i|--inplace -o|--output-format= -p|--input-format= -I|--indent=", program: "-", editsWith: "-i"},
	{names: "sd", kind: Edit, options: "-p|--preview -f= -n=", program: "-", silent: "-p"},
	{names: "gofmt goimports gofumpt shfmt", kind: used, options: "-w -r= -i=", editsWith: "-w"},
	{names: "prettier", kind: used, options: "-w|--write --config=", editsWith: "-w"},
	{names: "eslint ruff", kind: used, options: "--fix -c|--config=", editsWith: "--fix"},
	{names: "clang-format", kind: used, options: "-i", editsWith: "-i"},
	{names: "grep egrep fgrep zgrep", kind: Print, options: place.SearchOptions, program: "-e -f", recursive: "-r", silent: "-q -c -l -L"},
	{names: "rg ag ack", kind: Print, options: place.SearchOptions, program: "-e -f", recursive: "-", silent: "-q -c -l --files --files-without-match"},
	{names: "sort iconv", kind: Print, options: "-o|--output= -k= -t= -f=?", writes: "-o"},
	{names: "head tail", kind: Print, options: "-n|--lines= -c|--bytes="},
	{names: "cut", kind: Print, options: "-d|--delimiter= -f|--fields= -c= -b="},
	{names: "diff", kind: Print, options: "-q|--brief -r|--recursive -x|--exclude=", silent: "-q"},
	{names: printers, kind: Print},
	{names: "zip 7z 7za", kind: Copy, options: "-r -x=", recursive: "-r", program: "-"},
	{names: "hookgen", kind: used, options: "-o|--output|--outcome=", writes: "-o"},
	{names: "go gcc g++ cc clang rustc", kind: used, options: "-o=", writes: "-o"},
	{names: "ssh-keygen", kind: used, options: "-f= -t= -b= -C= -N= -P= -R= -F= -m= -E=", writes: "-f", silent: "-y -l -R -F -e -p -c -H -B -L -Y -i"},
}

func (l *list) arguments() {
	switch cmd := l.command; cmd.Name {
	case "":
	case "cp", "mv", "install", "ln":
		l.transfer()
	case "rsync", "scp":
		l.synchronize()
	case "find":
		l.find()
	case "chmod":
		l.chmod()
	case "dd":
		l.dd()
	case "tar", "bsdtar":
		l.tar()
	case "curl", "wget":
		l.download()
	case "git":
		l.git()
	case "aws", "gsutil", "rclone", "gh":
		l.upload()
	case "tee":
		args := cmd.Parse("-a|--append")
		kind := Overwrite
		if args.Has("-a") {
			kind = Append
		}
		l.add(kind, args.Operands...)
	default:
		if i := slices.IndexFunc(tools, func(t tool) bool { return cmd.Is(t.names) }); i >= 0 {
			l.tool(&tools[i])
		}
	}
}

func (l *list) tool(t *tool) {
	args := l.command.Parse(t.options)
	has := func(options string) bool { return options != "" && args.Has(strings.Fields(options)...) }
	if has(t.silent) {
		return
	}
	files := args.Operands
	if len(files) > 0 && files[0].Text == "" && has(t.editsWith) {
		files = files[1:] // BSD's sed -i ''
	}
	if t.program != "" && !has(t.program) {
		files = files[min(1, len(files)):]
	}
	effect := Effect{Kind: t.kind, Recursive: t.recursive == "-" || has(t.recursive)}
	if has(t.editsWith) {
		effect.Kind = Edit
	}
	if t.names == "truncate" && strings.ContainsAny(args.Text("-s"), "+>") {
		effect.Kind = Append
	}
	l.addLike(effect, files...)
	l.add(Overwrite, args.Values(t.writes)...)
	if dir, ok := args.Last(t.fills); ok {
		l.add(Create, dir)
	} else if t.fills != "" && (t.kind == used || len(files) == 0) {
		l.add(Create, word.Literal("."))
	}
}
