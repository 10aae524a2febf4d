package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/userfile"
)

// checkSite examines a client other than Claude Code.
func (e *Exam) checkSite(site install.Site) {
	reinstall := "run hookgen install --client " + site.Client.Name
	guarded := false
	for _, name := range []string{"user", "project"} {
		file, err := site.File(name)
		if err != nil {
			continue
		}
		fix := reinstall + " --scope " + name
		for _, entry := range e.readEntries(site, file, fix) {
			guarded = guarded || guardsShell(site.Client.Setup, entry)
			e.checkHandler(file.Path, entry.Event, entry.Handler, fix+"; that repairs the paths")
		}
	}
	if !guarded {
		message := "no file that " + site.Client.Title + " would load has it block shell calls"
		e.report(Failure, handlers.Guard, message, reinstall)
	}
}

// readEntries reports what keeps a file's hooks from running, and returns them.
func (e *Exam) readEntries(site install.Site, file scope.File, reinstall string) []install.Entry {
	data, err := userfile.Read(file.Path, handlers.MaxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err = cmp.Or(err, site.Check(file.Path, data)); err != nil {
		e.report(Failure, "settings", err.Error(), "mend it there; until then no hook in that file runs")
		return nil
	}
	root, _ := jsonedit.Parse(data)
	entries, intact := site.Entries(root), true
	if site.Client.Setup.Form == client.Script {
		entries, intact = site.PluginEntries(data)
	}
	if len(entries) == 0 {
		return nil
	}
	if !intact {
		e.report(Failure, "settings",
			fmt.Sprintf("%s was modified, or is from another release", file.Path), reinstall)
	}
	for _, obstacle := range site.Obstacles(file, data) {
		level := Failure
		if obstacle.Harmless {
			level = Warning
		}
		e.report(level, obstacle.Check, obstacle.Message, obstacle.Fix)
	}
	return entries
}

func guardsShell(setup *client.Setup, entry install.Entry) bool {
	matches, _ := regexp.MatchString(entry.Matcher, setup.ShellTool)
	isGuard := entry.Handler.Program() == handlers.Guard && entry.Event == setup.GuardEvent
	return isGuard && (matches || entry.Matcher == "*")
}
