package hookenv

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/host/spelling"
)

// CallKey is the same before and after a tool call. Not every client gives a call an id.
func (f *Flags) CallKey(event *hookkit.Event) string {
	tool := event.Tool
	if f.other != nil || tool.UseID == "" {
		subject := cmp.Or(tool.Command, tool.Path, tool.Input)
		tool.UseID = tool.Name + " " + strconv.FormatUint(xxhash.Sum64String(subject), 36)
	}
	return event.SessionID + "\x00" + tool.UseID
}

// AddedFolders returns the real paths of those that Claude Code's flags and settings let the agent
// work in beside its project, apart from home, the temp folder and what holds them.
func (f *Flags) AddedFolders(event *hookkit.Event) (folders []string) {
	if f.other != nil {
		return nil
	}
	project, args := f.ProjectDir(event), proc.Args(f.Process().PID)
	var named []string
	isValue := false
	for _, arg := range args { // the flag takes all the values that follow it
		isValue = isValue && !strings.HasPrefix(arg, "-")
		if value, isAttached := strings.CutPrefix(arg, "--add-dir="); isAttached || isValue {
			named = append(named, value)
		} else {
			isValue = arg == "--add-dir"
		}
	}
	for _, file := range ClientSettings(args, project) {
		for _, folder := range gjson.GetBytes(file.Data, "permissions.additionalDirectories").Array() {
			named = append(named, folder.Str)
		}
	}
	home, _ := os.UserHomeDir()
	for _, name := range named {
		if below, isInHome := strings.CutPrefix(name, "~"); isInHome {
			name = home + below
		}
		folder := spelling.Real(disk.Absolute(project, name))
		holds := func(other string) bool { return disk.Holds(folder, spelling.Real(other)) }
		info, _ := disk.Lstat(folder)
		isOwn := disk.Holds(spelling.Real(project), folder)
		if info.Mode.IsDir() && !isOwn && !holds(home) && !holds(os.TempDir()) {
			folders = append(folders, folder)
		}
	}
	return folders
}
