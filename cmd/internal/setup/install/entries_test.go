package install

import (
	"reflect"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
)

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	const awkward = `/it's "my" $GUARD $COMMAND [tools]/hook-guard`
	for _, c := range client.All() {
		site := Site{Client: c}
		switch {
		case c == &client.Claude:
		case c.Setup.Form == client.Script:
			script := site.plugin(map[string][]string{handlers.Guard: {awkward, "--role", "a b"}})
			want := []Entry{{Handler: handlers.Handler{Command: awkward, Args: []string{"--role", "a b"}}}}
			if got, intact := site.PluginEntries([]byte(script)); !intact || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v, intact: %v", c.Name, got, intact)
			}
		default:
			for _, path := range []string{awkward, handlers.Guard} {
				node, err := jsonedit.Parse(site.handlerJSON(handlers.Guard, path, " --role 'a b'"))
				entry := Entry{Handler: site.handlerAt(node)}
				if err != nil || entry.Handler.Program() != handlers.Guard || site.userFlags(entry) != " --role 'a b'" {
					t.Errorf("%s: got %v, %v", c.Name, entry.Handler, err)
				}
			}
		}
	}
}

func TestAProjectsPowerShellEntryIsReadBack(t *testing.T) {
	site := Site{Client: &client.Copilot}
	for _, program := range []string{handlers.Guard, handlers.Recorder} {
		source := gjson.GetBytes(site.handlerJSON(program, program, " --role docs"), "powershell").Str
		entry := Entry{Handler: handlers.Handler{Command: source, Shell: "powershell"}}
		if entry.Handler.Program() != program || site.userFlags(entry) != " --role docs" {
			t.Errorf("%s is not recognised", source)
		}
	}
}
