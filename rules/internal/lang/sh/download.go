package sh

import (
	"path"

	"example.com/hookkit/rules/internal/word"
)

// The options of curl and wget that take a value.
const (
	CurlOptions = `-o|--output= -O|--remote-name --output-dir= -H|--header= -d|--data= --data-binary= --data-raw= --data-urlencode= --json=
		-F|--form= -T|--upload-file= -X|--request= -u|--user= -A|--user-agent= -e|--referer= -b|--cookie= -c|--cookie-jar= -w|--write-out=
		-m|--max-time= --connect-timeout= --retry= -x|--proxy= -K|--config= -E|--cert= --key= --cacert= --proto= -D|--dump-header= -r|--range= --url=`
	WgetOptions = `-O|--output-document= -P|--directory-prefix= -o|--output-file= --header= --post-file= --body-file= --post-data= -U|--user-agent=
		-T|--timeout= -t|--tries= --method=`
)

// Downloads returns the files that a curl or wget command saves.
func Downloads(cmd *Command) []Word {
	var files []Word
	var args word.Args
	namedByURL := false
	if cmd.Name == "curl" {
		args = cmd.Parse(CurlOptions)
		files, namedByURL = args.Values("-o"), args.Has("-O")
	} else {
		args = cmd.Parse(WgetOptions)
		files, namedByURL = args.Values("-O"), !args.Has("-O", "--spider")
	}
	for _, url := range args.Operands {
		if namedByURL && url.Known() {
			name := word.Literal(path.Base(url.Text))
			if dir, ok := args.Last("-P", "--output-dir"); ok {
				name = word.Join("/", dir, name)
			}
			files = append(files, name)
		}
	}
	if len(files) == 1 && files[0].Text == "-" {
		return nil
	}
	return files
}
