package client

import "strings"

// A Setup says how hooks are registered with a client, and what can keep them from running. A path in it starts with
// {home}, the client's own folder, or with {project}.
type Setup struct {
	Programs              []string // one of them on PATH shows that the client is installed
	Home                  Home
	UserFile, ProjectFile string
	Form                  Form
	Versioned             bool // the file must say "version": 1
	// These say what the client's JSON reader does.
	ReadsComments, RefusesBOM bool

	// GuardEvent has no matcher, so that the guard alone decides which tools matter.
	GuardEvent     string
	RecorderEvents []string
	// These are the JSON of one handler. $SH, $POWERSHELL and $COMMAND stand for the command as a JSON string: in
	// that shell, or in the system's own.
	GuardHandler, RecorderHandler string
	// Plugin is the whole file of the form Script. $GUARD and $RECORDER stand for a program and its arguments as a
	// JSON array, which is empty for one that is left out. $UNGUARDED is the warning for a guard that is not on PATH.
	Plugin string

	// Trial is a call of ShellTool, in which $SESSION, $CWD, $EVENT and $COMMAND stand for JSON strings.
	Trial, ShellTool string
	// OffSwitches are the settings that turn every hook off. The variables that do so are in the Protection.
	OffSwitches []Switch
	// DisabledHooks lists the commands of single hooks that are switched off.
	DisabledHooks Switch
	FolderTrust   FolderTrust
	HookTrust     HookTrust
}

// Events lists the events that have a handler.
func (s *Setup) Events() []string { return append([]string{s.GuardEvent}, s.RecorderEvents...) }

// A Home is a client's own folder: Below in the folder that Variable names, or else in Default in the user's home.
type Home struct{ Variable, Default, Below string }

// A Form is the shape of the file that holds the hooks.
type Form int

// The forms.
const (
	Grouped Form = iota // {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}
	Flat                // {"hooks": {EVENT: [HANDLER]}}
	Script              // a plugin that is Hookkit's alone
)

// A Switch is set when Key has Value. Key is a dotted path in the last of Files that has it, or without files an
// environment variable.
type Switch struct {
	Files      []string
	Key, Value string
}

// FolderTrust is the record of the folders in which a client runs a project's hooks.
type FolderTrust struct {
	// File holds at Key a list of folders, or an object with a level for each at LevelKey. An empty key is the whole.
	File, Key, LevelKey string
	FileVariable        string // names another file
	// Trusted is the level that trusts a folder, and ParentTrusted the one that trusts the folder above it.
	Trusted, ParentTrusted string
	CoversSubfolders       bool
	CoversUserHooks        bool     // without trust, not even the user's own hooks run
	Waivers                []Switch // each trusts every folder
	Advice                 string
}

// HookTrust is the record of the single hooks that a person has reviewed. File holds at Key a table for each, named
// FILE:EVENT:GROUP:HANDLER, with a hash of the hook. So a hook that moves in its file loses its trust.
type HookTrust struct{ File, Key, Advice string }

// TrialCall returns the payload of a call of ShellTool.
func (s *Setup) TrialCall(session, cwd, event, command string) string {
	return strings.NewReplacer(
		"$SESSION", quote(session), "$CWD", quote(cwd), "$EVENT", quote(event), "$COMMAND", quote(command),
	).Replace(s.Trial)
}
