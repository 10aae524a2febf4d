package secret

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/wordlist"
)

// describe returns where a program takes a secret that no name such as --password gives away. In
// secrets, -p= is an option's value, -p=? an attached one, and -S or < the standard input.
func describe(program string) call {
	switch program {
	case "mysql", "mariadb", "mycli", "mysqladmin", "mariadb-admin", "mysqldump", "mariadb-dump",
		"mysqlimport",
		"mysqlshow", "mysqlcheck", "mysqlpump", "mysqlbinlog", "mysqlsh", "7z", "7za", "7zz", "rar",
		"unrar":
		return call{secrets: "-p=? password=", valueLetters: "DPSehmou"}
	case "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "mongostat",
		"mongotop",
		"mongofiles", "cqlsh", "cypher-shell", "rabbitmqadmin", "twine", "useradd", "usermod":
		return call{secrets: "-p=", valueLetters: "cdefhkoqru"}
	case "sqlcmd", "bcp", "osql", "isql", "tsql", "zip", "unzip", "ipmitool",
		"mosquitto_pub", "mosquitto_sub": //nolint:misspell // the MQTT broker
		return call{secrets: "-P=", valueLetters: "HQSUdhimou"}
	case "redis-cli", "valkey-cli", "keydb-cli", "http", "https", "xh", "xhs":
		return call{secrets: "-a= AUTH= auth= requirepass=", valueLetters: "ADdhinoprstu"}
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami":
		return call{secrets: "-w=", valueLetters: "DHb"}
	case "security":
		return call{secrets: "-p= -w=", valueLetters: "als"}
	case "curl", "smbclient", "rpcclient":
		const secrets = "-u= -U= --user= --proxy-user= --oauth2-bearer= -b="
		return call{secrets: secrets, valueLetters: "ACDEFHKTXYbcdemorwxy"}
	case "keytool", "jarsigner", "openssl":
		const secrets = "-storepass= -keypass= -srcstorepass= -deststorepass= -k= -K="
		return call{secrets: secrets, valueLetters: "acdefginoprsv"}
	case "ssh-keygen":
		return call{secrets: "-N= -P=", valueLetters: "CEFRYbfmst"}
	case "vercel", "vc":
		return call{secrets: "-t=", valueLetters: "S"}
	case "lftp":
		return call{secrets: "-u="}
	case "nmcli":
		return call{secrets: "password="}
	case "gem", "npm", "pnpm", "tailscale":
		return call{secrets: "--key= --otp= --authkey="}
	case "ConvertTo-SecureString":
		return call{secrets: "-String=", hidesOperands: true}
	case "sshpass":
		return call{secrets: "-p=", valueLetters: "Pdf", wraps: true}
	case "sudo", "doas":
		return call{secrets: "-S --stdin", valueLetters: "CDRTUghprtu", wraps: true}
	case "chpasswd", "passwd", "smbpasswd", "kinit":
		return call{secrets: "<"}
	case "login": // the verb of any program
		return call{secrets: "-p=", valueLetters: "u"}
	}
	return call{}
}

// takesSecret reports whether a word starts a command or a statement that may hold a password.
func takesSecret(word string) bool { return describe(word).secrets != "" || word == "IDENTIFIED" }

// describeVerb is describe for the pairs of words with which programs store a secret.
func describeVerb(noun, verb string) call {
	const (
		stores  = "secret secrets env variable variables vars kv keyvault user-secrets"
		setters = "set put add create update import versions --set"
		joined  = "config:set env:set secrets:set vars:set functions:config:set secret:create"
		logins  = `vault/login bao/login cargo/login wandb/login operator/unseal ngrok/authtoken
			bw/unlock snyk/auth openssl/passwd`
	)
	switch {
	case wordlist.Has(stores, noun) && wordlist.Has(setters, verb), wordlist.Has(joined, verb),
		wordlist.Has("vault bao", noun) && verb == "write", noun == "ssm" && verb == "put-parameter":
		return call{secrets: "< -b= --body= --value= --data=", kept: 1, hidesOperands: true}
	case wordlist.Has(logins, noun+"/"+verb), verb == "add-authtoken", noun == "set" &&
		verb == "--secret":
		return call{secrets: "<", hidesOperands: true}
	case noun == "htpasswd" && verb[0] == '-' && strings.Contains(verb, "b"):
		return call{kept: 2 - strings.Count(verb, "n"), valueLetters: "C", hidesOperands: true}
	case wordlist.Has("rabbitmqctl/add_user rabbitmqctl/change_password net/user", noun+"/"+verb):
		return call{kept: 1, hidesOperands: true}
	case noun == "mc" && verb == "alias":
		return call{kept: 4, hidesOperands: true}
	}
	return call{}
}

// A call is a program whose arguments are being read. Text does not tell a program from
// an argument of the same name, so several calls can be open at once.
type call struct {
	secrets, valueLetters string
	wraps                 bool
	// hidesOperands means that they are secrets, after the first few that are kept.
	hidesOperands bool
	kept          int
	// printsFrom is where the arguments of an echo start.
	printsFrom int
	// quote is open in its arguments, so a separator does not end it.
	quote string
}

// program opens a call if the word names a program that takes a secret or prints its arguments.
func (s *scanner) program(word string) {
	const mostCalls = 8
	name := strings.TrimSuffix(word[strings.LastIndexAny(word, "/=[")+1:], ".exe")
	namesHost := wordlist.Has("-h --host --name ssh", s.previous) || strings.Contains(word, "://")
	if namesHost {
		return
	}
	c := cmp.Or(describeVerb(s.previous, word), describe(name))
	switch {
	case name == "echo", name == "printf", name == "yes":
		c.printsFrom = s.at
	case c == (call{}):
		return
	case strings.HasPrefix(c.secrets, "<"):
		s.readsSecret()
	}
	if !slices.Contains(s.calls, c) {
		s.calls = append(s.calls[max(0, len(s.calls)+1-mostCalls):], c)
	}
}

// option hides the secret that a word gives to one of the open calls.
func (s *scanner) option(word string, start int) bool {
	s.calls = slices.DeleteFunc(s.calls, func(c call) bool {
		return c.wraps && word[0] != '-' && !c.awaitsValue(s.previous)
	})
	for i := range slices.Backward(s.calls) {
		if c := &s.calls[i]; s.optionOf(c, word, start) || s.operandOf(c, word, start) {
			return true
		}
	}
	return false
}

// operandOf hides an operand that is a secret, or the value in NAME=value.
func (s *scanner) operandOf(c *call, word string, start int) bool {
	followsLongOption := strings.HasPrefix(s.previous, "--") && !strings.Contains(s.previous, "=")
	switch {
	case !c.hidesOperands, word[0] == '-', s.follows(start, "<"),
		wordlist.Has("production preview development add 2", word):
		return false
	case strings.Contains(strings.TrimRight(word, "="), "="), strings.HasSuffix(word, "=") &&
		quoteAt(s.rest()) != "":
		s.at = start
		s.hideAssigned()
	case followsLongOption, c.awaitsValue(s.previous):
		return false
	case c.kept > 0:
		c.kept--
	default:
		s.at = start - len(c.quote)*strings.Count(s.text[max(0, start-len(c.quote)):start], c.quote)
		c.quote = ""
		s.hide(s.value())
		s.at = max(s.at, start+len(word))
	}
	return true
}

// hideAssigned hides the value of the NAME=value that comes next.
func (s *scanner) hideAssigned() {
	s.at += len(quoteAt(s.rest()))
	if s.at += lengthBefore(s.rest(), "= \n"); s.skipAny("=") {
		s.hide(s.value())
	}
}

func (c *call) awaitsValue(option string) bool {
	return strings.HasPrefix(option, "-") &&
		strings.Contains(c.valueLetters, option[len(option)-1:])
}

func (s *scanner) optionOf(c *call, word string, start int) bool {
	if name, _, _ := strings.Cut(word, "="); s.secretOption(c, name, start+len(name)) {
		return true
	}
	if word[0] != '-' {
		return false
	}
	const longestCluster = 12
	for i := 1; i < min(len(word), longestCluster) && word[i] != '-'; i++ {
		if s.secretOption(c, "-"+word[i:i+1], start+i+1) {
			return true
		}
		if strings.Contains(c.valueLetters, word[i:i+1]) {
			break
		}
	}
	return false
}

// secretOption hides the secret of an option whose name ends at end, if it has one.
func (s *scanner) secretOption(c *call, name string, end int) bool {
	switch {
	case name == "" || !strings.Contains(c.secrets, name):
		return false
	case isPortMapping(s.text[end:]):
		return false // the program's name was that of a container
	case wordlist.Has(c.secrets, name+"="):
		s.at = end
		s.hideArgument()
	case wordlist.Has(c.secrets, name+"=?"):
		s.at = end
		s.hide(s.value())
	case name[0] == '-' && wordlist.Has(c.secrets, name):
		s.readsSecret()
	default:
		return false
	}
	return true
}

func isPortMapping(text string) bool {
	text = strings.TrimPrefix(text, " ")
	value := text[:lengthBefore(text, delimiters)]
	return strings.Contains(value, ":") && strings.Trim(value, "0123456789.:") == ""
}

func (s *scanner) noteQuote(quote string, at int) {
	// Any other quote closes one that the whole call stands in, or is an apostrophe.
	endsOption := len(s.previous) == len("-e") && s.previous[0] == '-' &&
		strings.HasSuffix(s.text[:at], s.previous)
	opens := s.follows(at, " \t=,($") || endsOption
	for i := range s.calls {
		if c := &s.calls[i]; c.quote == quote {
			c.quote = ""
		} else if c.quote == "" && opens {
			c.quote = quote
		}
	}
}

// endCalls takes note of a separator or a pipe.
func (s *scanner) endCalls(at int, isPipe bool) {
	ends := func(c call) bool { return c.quote == "" }
	if isPipe {
		s.input = span{}
		i := slices.IndexFunc(s.calls, func(c call) bool { return ends(c) && c.printsFrom > 0 })
		if i >= 0 {
			s.input = span{start: s.calls[i].printsFrom, end: at}
		}
	}
	if s.calls = slices.DeleteFunc(s.calls, ends); len(s.calls) == 0 {
		s.inputIsSecret = false
	}
}
