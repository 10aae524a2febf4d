package snippet

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/word"
)

// calls lists, for one language, the functions that matter.
type calls struct {
	shell, deleteTree, deleteFile string
	// needs are texts without any of which a name as common as run or exec is something else.
	needs []string
}

func callsOf(language Language) calls {
	return [...]calls{
		Python: {
			"system popen run run_always call check_call check_output Popen getoutput getstatusoutput",
			"rmtree", "os.remove os.unlink", []string{"subprocess", "import nox", "from nox"},
		},
		JavaScript: {
			"exec execSync spawn spawnSync execFile execFileSync execa",
			"rmSync rm rmdirSync rmdir removeSync emptyDirSync rimraf rimrafSync",
			"unlinkSync unlink",
			[]string{"child_process"},
		},
		Ruby: {
			"system exec sh spawn popen popen3 capture2 capture2e capture3",
			"rm_rf rm_r remove_dir remove_entry remove_entry_secure rmtree", "File.delete rm_f",
			nil,
		},
		Perl: {"system exec", "rmtree remove_tree", "unlink", nil},
		PHP:  {"system exec shell_exec passthru popen proc_open", "", "unlink", nil},
	}[language]
}

// libraryCall reads the name at a position as a function that the program does not define.
func (r *reader) libraryCall(i int) {
	called, qualified := r.tokens[i].value, r.tokens[i].value
	needsBrackets := r.language != Ruby && r.language != Perl
	if next := r.at(i + 1); needsBrackets && !next.is("(") && next.kind != text && called != "use" {
		return
	}
	if r.at(i - 1).is(".") {
		qualified = r.at(i-2).value + "." + called
	}
	if r.usesSDK {
		r.serviceCall(i)
	}
	if r.databaseCall(i) || r.request(i) {
		return
	}
	r.position = i + 1
	switch known := r.known; {
	case called == backticks, word.Listed(known.shell, called) && (r.canRun || word.Listed("system popen", called)):
		r.runs(r.arguments())
	case word.Listed(known.deleteTree, called):
		r.add(Step{Effect: effect.Delete, Recursive: true}, r.arguments())
	case word.Listed(known.deleteFile, qualified), r.language == JavaScript && word.Listed(known.deleteFile, called):
		r.add(Step{Effect: effect.Delete}, r.arguments())
	case called == "unlink" && r.language == Python:
		r.add(Step{Effect: effect.Delete}, []value{r.receiverOf(i)})
	case word.Listed("open writeFileSync writeFile appendFileSync file_put_contents", called),
		qualified == "File.write":
		r.opens(called)
	case called == "write_text", called == "write_bytes":
		r.add(Step{Effect: effect.Append}, []value{r.receiverOf(i)})
	case word.Listed("print puts log", called), qualified == "stdout.write":
		r.prints(r.arguments())
		r.printsVariables(i + 1)
	case called == "chdir":
		r.add(Step{Action: ChangesDir}, r.arguments())
	case called == "call_command":
		r.runs(append([]value{str("django-admin")}, r.arguments()...))
	case called == "add_argument":
		r.declaresSwitch(r.arguments())
	case called == "exec", called == "eval":
		r.evaluates()
	}
}

func (r *reader) note(step Step) {
	step.Line, step.Words = r.line, slices.Clone(step.Words)
	r.steps = append(r.steps, step)
}

// add notes a step on the paths in a call's first argument.
func (r *reader) add(step Step, args []value) {
	if len(args) > 0 && len(args[0].words) > 0 {
		step.Words = args[0].words
		r.note(step)
	}
}

// opens notes the write that a call makes.
func (r *reader) opens(function string) {
	args := r.arguments()
	if function != "open" || len(args) > 1 && strings.Trim(args[1].text(), "wax+bt") == "" {
		r.add(Step{Effect: effect.Append}, args)
	}
}

func (r *reader) prints(args []value) {
	switch {
	case len(args) == 0 || args[0].readFrom == "":
	case args[0].readFrom == standardInput:
		r.note(Step{Action: PrintsInput})
	default:
		r.add(Step{Effect: effect.Print}, []value{str(args[0].readFrom)})
	}
}

// printsVariables notes each argument that is an environment variable, whole: not a test of it, nor a part.
func (r *reader) printsVariables(start int) {
	lookups := []string{"os environ", "os environ get", "os getenv", "process env", "ENV", "ENV fetch"}
	isBracketed, end := r.at(start).is("("), start+longestExpression
	if isBracketed {
		end = min(end, r.within(start).to)
	}
	var words []string
	for i := start; i <= end; i++ {
		t := r.at(i)
		isLast := i == end || t.kind == nothing || !isBracketed && t.is(";\n")
		if r.work++; !isLast && !t.is(",+") {
			if !t.is(".[]()\n") {
				words = append(words, t.value)
			}
			continue
		}
		// After a default, as in getenv("KEY", "")[:4], the expression may go on.
		goesOn := !isLast && r.at(i+2).is(")") && i+3 < end && !r.at(i+3).is(",+);\n")
		if last := len(words) - 1; last > 0 && !goesOn && slices.Contains(lookups, strings.Join(words[:last], " ")) {
			r.note(Step{Action: PrintsVariable, Words: words[last:]})
		}
		if words = nil; isLast {
			return
		}
	}
}

func (r *reader) runs(args []value) {
	step := Step{Action: Launches}
	for _, arg := range args {
		if arg.keyword == "cwd" {
			step.Dir = arg.text()
		} else if arg.keyword == "" && (len(step.Words) == 0 || !slices.Equal(arg.words, []string{Unknown})) {
			step.Words = append(step.Words, arg.words...)
		}
	}
	switch {
	case len(step.Words) == 0 || strings.HasPrefix(step.Words[0], Unknown):
		return
	case len(step.Words) == 1 || strings.Contains(step.Words[0], " "):
		step.Action, step.Words = RunsShell, step.Words[:1]
	}
	r.note(step)
}

// evaluates notes a call that runs a download or stdin as code.
func (r *reader) evaluates() {
	const lookahead = 16
	for i := 0; i < lookahead && !r.peek(i).is(";\n"); i++ {
		switch t := r.peek(i); {
		case t.kind == name && word.Listed("urlopen requests fetch", t.value):
			r.note(Step{Action: RunsDownload})
			return
		case t.kind == name && word.Listed("stdin STDIN", t.value):
			r.note(Step{Action: RunsInput})
			return
		}
	}
}

// commandLine returns the list in which a language keeps the program's arguments.
func (r *reader) commandLine() value {
	var leading []string
	switch {
	case r.language == JavaScript && r.file != "":
		leading = []string{"node", r.file}
	case r.language != Ruby && r.language != Perl:
		leading = []string{r.ownPath().text()}
	}
	return value{words: slices.Concat(leading, r.args), isList: true, fromArguments: true}
}

func (r *reader) ownPath() value {
	if r.file == "" {
		return str(Unknown)
	}
	return str(r.file)
}

// isGiven reports whether an argument names a function, as a subcommand does.
func (r *reader) isGiven(function string) bool {
	return slices.ContainsFunc(r.args, func(arg string) bool { return strings.ReplaceAll(arg, "-", "_") == function })
}

// isAbsent reports whether a word is neither among the arguments nor the default for one.
func (r *reader) isAbsent(wanted string) bool {
	if !r.argsAreKnown || slices.ContainsFunc(r.args, func(arg string) bool { return strings.Contains(arg, wanted) }) {
		return false
	}
	if r.defaults == nil {
		r.defaults = map[string]bool{}
		for i, t := range r.tokens {
			before := r.at(i - 1)
			isFallback := before.is("=") || before.spells("||") || before.spells("??") || before.isName("or else")
			if t.kind == text && isFallback {
				r.defaults[t.value] = true
			}
		}
	}
	return !r.defaults[wanted]
}

// declaresSwitch notes an option of Python's argparse that is off unless it is given.
func (r *reader) declaresSwitch(args []value) {
	if action, _ := keyword(args, "action"); action.text() != "store_true" || !r.argsAreKnown {
		return
	}
	var attribute string
	for _, arg := range args {
		spelled := arg.text()
		isLong := strings.HasPrefix(spelled, "--")
		turnsOn := func(given string) bool {
			if isLong {
				return len(given) > 2 && strings.HasPrefix(spelled, given)
			}
			return strings.LastIndex(given, "-") == 0 && strings.Contains(given, spelled[1:])
		}
		if arg.keyword == "" && strings.HasPrefix(spelled, "-") && slices.ContainsFunc(r.args, turnsOn) {
			return
		} else if arg.keyword == "" && isLong {
			attribute = strings.ReplaceAll(spelled[2:], "-", "_")
		}
	}
	r.switchedOff = append(r.switchedOff, attribute)
}

// branch returns the end of an `if` that asks for an argument which the program did not get.
func (r *reader) branch(i int) int {
	head, body := r.block(i)
	start, isFalse := head.from, false
	for j := head.from; j <= head.to && head.to > 0; j = r.after(j) {
		switch t := r.at(j); {
		case t.spells("||"), t.spells("or"):
			return 0
		case t.spells("&&"), t.spells("and"), j == head.to:
			isFalse, start = isFalse || r.isFalse(span{start, j}), j+1
		}
	}
	if !isFalse {
		return 0
	}
	return body.to
}

func (r *reader) isFalse(test span) bool {
	first, last := r.at(test.from), r.at(test.to-1)
	asksArguments := func(from, to int) bool { return r.evaluate(span{from, to}).fromArguments }
	switch beforeLast := r.at(test.to - 2); {
	case last.kind == text && (beforeLast.spells("==") || beforeLast.spells("eq")):
		return asksArguments(test.from, test.to-2) && r.isAbsent(last.value)
	case first.kind == text && r.at(test.from+1).spells("in"):
		return asksArguments(test.from+2, test.to) && r.isAbsent(first.value)
	case beforeLast.kind == text && r.at(test.to-4).spells("includes"):
		return asksArguments(test.from, test.to-5) && r.isAbsent(beforeLast.value)
	case test.to-test.from == 3 && beforeLast.is("."):
		return slices.Contains(r.switchedOff, last.value) && asksArguments(test.from, test.from+1)
	}
	return false
}

// label returns the end of a `case` for an argument which the program did not get.
func (r *reader) label(i int) int {
	followsLabel := r.at(i-1).is(":") || r.at(i-1).is("\n") && r.at(i-2).is(":") && r.language != Python
	isPlain := r.at(i+1).kind == text && r.at(i+2).is(":") && !followsLabel
	switch {
	case !r.switchesOnArguments || !isPlain || !r.isAbsent(r.at(i+1).value):
		return 0
	case r.language == Python:
		return r.indentedEnd(i)
	}
	for i++; i < len(r.tokens) && !r.tokens[i].is("}") && !r.tokens[i].isName("case default"); i = r.after(i) {
		r.work++
	}
	return i
}

// request notes the HTTP request that the call at a position makes, and reports whether it is one.
func (r *reader) request(i int) bool {
	called, method := r.tokens[i].value, ""
	if called == "new" || called == "start" {
		called = r.at(i - 2).value
	}
	switch called {
	case "delete", "Delete", "post":
		if r.at(i+1).is(".") || !r.at(i-1).is(".") || r.at(i-2).isName("app router server") {
			return false
		}
		method = called
	case "request", "Request", "fetch", "axios", "got":
	case "HTTP", "HTTPConnection", "HTTPSConnection", "Client", "AsyncClient", "create":
		r.position = i + 1
		if args := r.arguments(); len(args) > 0 && strings.HasPrefix(called, "HTTP") {
			r.server = "https://" + args[0].text()
		} else if base, ok := keyword(args, "base_url baseURL"); ok {
			r.server = base.text()
		}
		return false
	default:
		return false
	}
	r.position = i + 1
	args := r.arguments()
	if named, ok := keyword(args, "method"); ok {
		method = named.text()
	} else if len(args) > 1 && word.Listed("DELETE POST", strings.ToUpper(args[0].text())) {
		method, args = args[0].text(), args[1:]
	}
	address, isNamed := keyword(args, "url")
	if !isNamed && len(args) > 0 && args[0].keyword == "" {
		address = args[0]
	}
	url := address.text()
	if strings.HasPrefix(url, "/") && r.server != "" {
		url = strings.TrimSuffix(r.server, "/") + url
	}
	isClient := called != method || r.at(i-2).isName("requests httpx axios got Delete")
	isAddress := strings.HasPrefix(url, "http") || isClient && !strings.HasPrefix(url, "/")
	if method == "" || !isAddress {
		return false
	}
	r.note(Step{Action: Requests, Words: []string{strings.ToUpper(method), url, r.mutation(i)}})
	return true
}

// mutation returns the body for a GraphQL mutation that stands among the arguments of the call at a position.
func (r *reader) mutation(i int) string {
	arguments, body := r.within(i+1), ""
	for j := arguments.from; j < min(arguments.to, i+longestExpression); j++ {
		switch query := strings.TrimSpace(r.evaluate(span{j, arguments.to}).text()); {
		case strings.HasPrefix(query, "mutation"):
			encoded, _ := json.Marshal(map[string]string{"query": query})
			return string(encoded)
		case strings.HasPrefix(query, "{"):
			body = cmp.Or(body, query)
		}
	}
	return body
}

// sdks are patterns for the libraries through which a program manages a service's resources.
const sdks = `boto3 botocore aioboto3 *aws-sdk* aws google @google-cloud/* google/cloud* googleapi*
	azure @azure/* kubernetes @kubernetes/* github *octokit* gitlab @gitbeaker/* huggingface_hub
	@huggingface/hub *pinecone* *qdrant* *elasticsearch *opensearch* *supabase* firebase* minio
	digitalocean pydo hcloud cloudflare`

// importsSDK reports whether a program uses one of them, and not with an emulator.
func (r *reader) importsSDK(code string) bool {
	for _, emulator := range []string{"localhost", "127.0.0.1", "localstack", "moto ", "mock_aws"} {
		if strings.Contains(code, emulator) {
			return false
		}
	}
	for i, t := range r.tokens {
		before := r.at(i - 1)
		if before.is("(") {
			before = r.at(i - 2)
		}
		isImported := before.isName("import from require use __import__") || t.isName("boto3 Aws")
		if isImported && word.MatchAny(sdks, strings.ToLower(t.value)) {
			return true
		}
	}
	return false
}

// serviceCall notes a call of an SDK that deletes, by its name and what it is called on, as in
// bucket_delete.
func (r *reader) serviceCall(i int) {
	called := strings.TrimPrefix(strings.TrimSuffix(r.tokens[i].value, "Command"), "begin_")
	if !word.MatchAny("delete* terminate* destroy* empty*bucket", strings.ToLower(called)) {
		return
	}
	chain := r.chainBefore(i)
	for len(chain) > 0 && word.Listed("all objects object_versions", chain[len(chain)-1].name) {
		chain = chain[:len(chain)-1]
	}
	if len(chain) > 0 && word.Listed("delete terminate destroy", called) {
		receiver := strings.TrimPrefix(chain[len(chain)-1].name, "get_")
		// On one resource, an argument or a filter picks a part. On a list of them, it picks one.
		r.position = i + 1
		narrows := func(arg value) bool { return arg.keyword != "force" }
		picksPart := slices.ContainsFunc(r.arguments(), narrows)
		if r.isNarrowedAfter(i) || picksPart && !strings.HasSuffix(receiver, "s") {
			return
		}
		called = receiver + "_" + called
	}
	r.note(Step{Action: Deletes, Words: []string{called}})
}
