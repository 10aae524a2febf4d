package snippet

import (
	"path"
	"strings"
)

// pathFunction evaluates the functions and constants that give a path.
func (r *reader) pathFunction(at int, receiver value, subject string, texts []string) (value, bool) {
	switch function := r.tokens[at].value; function {
	case "homedir", "HOME", "$HOME":
		return str(Home), true
	case "home":
		return str(Home), r.at(at - 2).isName("Path Dir")
	case "getcwd", "cwd", "pwd":
		return str("."), true
	case "mkdtemp", "mkdtempSync", "mktmpdir", "mktemp", "TemporaryDirectory", "NamedTemporaryFile",
		"tempdir", "tempnam":
		return str("/tmp/tmp." + Unknown), true
	case "name":
		return receiver, receiver.text() == "/tmp/tmp."+Unknown
	case "gettempdir", "tmpdir", "sys_get_temp_dir":
		return str("/tmp"), true
	case "__file__", "__filename", "__FILE__", "$0":
		return r.ownPath(), true
	case "__dirname", "__dir__", "__DIR__", "$Bin", "$RealBin":
		return str(parent(r.ownPath().text())), true
	case "url", "filename":
		return r.ownPath(), r.at(at - 2).spells("meta")
	case "dirname", "parent":
		if r.at(at - 2).spells("meta") {
			subject = r.ownPath().text()
		}
		return str(parent(subject)), len(texts) < 2
	case "parents":
		const most = 8
		ancestors := value{isList: true}
		for range most {
			subject = parent(subject)
			ancestors.words = append(ancestors.words, subject)
		}
		return ancestors, true
	case "expanduser", "expand_path", "glob":
		if subject == "~" || strings.HasPrefix(subject, "~/") {
			subject = Home + subject[1:]
		} else if len(texts) == 2 {
			subject = r.joinPath([]string{texts[1], subject}, true)
		}
		return str(subject), function != "glob" || r.at(at-2).isName("glob Dir") || !r.at(at-1).is(".")
	case "expandvars":
		return str(strings.ReplaceAll(subject, "$HOME", Home)), true
	case "joinpath":
		return str(r.joinPath(append([]string{receiver.text()}, texts...), true)), true
	case "join":
		if receiver.isList && len(texts) == 1 {
			return str(r.join(receiver.words, texts[0])), true
		}
		return str(r.joinPath(texts, r.language == Python)), len(texts) > 0 && r.at(at-2).kind != text
	case "Path", "resolve", "absolute", "abspath", "realpath", "normpath", "fileURLToPath":
		if len(texts) == 0 {
			return receiver, true
		}
		return str(r.joinPath(texts, true)), true
	}
	return value{}, false
}

// joinPath joins the parts of a path. With restarts, one that is absolute replaces those before it.
func (r *reader) joinPath(parts []string, restarts bool) string {
	for i := len(parts) - 1; i > 0 && restarts; i-- {
		if strings.HasPrefix(parts[i], "/") || strings.HasPrefix(parts[i], Home) {
			return r.join(parts[i:], "/")
		}
	}
	return r.join(parts, "/")
}

func (r *reader) join(parts []string, separator string) string {
	length := 0
	for _, part := range parts {
		length += len(part) + len(separator)
	}
	if r.work += len(parts); length > longestText {
		return Unknown
	}
	return strings.Join(parts, separator)
}

func parent(file string) string {
	switch base := path.Base(file); {
	case strings.Contains(base, Unknown):
		return Unknown
	case base == Home, base == ".", base == "..":
		return file + "/.."
	}
	return path.Dir(file)
}
