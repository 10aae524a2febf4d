// Package effect holds the types in which a tool's description says what a command does.
//
// The guard and the rescue use every effect that is known. The arbiter, and
// whoever else relies on nothing more happening, first asks whether the list is complete.
package effect

import "example.com/hookkit/rules/internal/word"

// A List is what one command does by itself. The commands that it runs have lists of their own.
type List struct {
	Files []Effect
	Harms []Harm
	// Shown is text that it prints, and Sent is text that it sends over the network.
	Shown, Sent []word.Word
	// CutsShown means that it prints only the start of that text.
	CutsShown bool
	// Requests are the HTTP requests that it makes.
	Requests []Request
	// Reveals is what it prints that is best kept out of the transcript.
	Reveals Disclosure
	// Input is what it does with its standard input.
	Input Kind
	// Repository is a folder in the git repository whose index, branches or checkout it changes.
	Repository word.Word
	// Server is the other machine whose data it changes, if it is a database's client.
	Server string
	// Incomplete says why it may do more than this. It is nil when the list is complete.
	Incomplete error
	// Work is set when all that an incomplete list leaves out is this kind of everyday work.
	Work Work
}

// A Work is a kind of everyday work whose effects cannot be listed, and which the arbiter's work mode approves.
type Work uint8

// The kinds of work.
const (
	NoWork Work = iota
	// Check tests, builds, lints or formats the project in the command's directory, and so runs the project's code.
	Check
	// Launch only starts the command or the task that it is given, in the project's environment.
	Launch
	// LocalGit changes the list's Repository, and loses nothing that was in it.
	LocalGit
)

// A Disclosure is output that is, or may hold, a secret.
type Disclosure uint8

// The disclosures.
const (
	Environment Disclosure = iota + 1 // all variables
	Secret                            // a token, a password, or a document with one
)

// A Harm is a loss of something that is not a file, named by the rule against it.
type Harm struct {
	Rule string
	// Detail is a sentence about this case.
	Detail string
}

// A Request is one HTTP request.
type Request struct {
	// Method is in upper case, and empty when it is not known.
	Method    string
	URL, Body word.Word
	// Forge means that a forge's client sends it, to the forge that the user has logged in to.
	Forge bool
	// Loopback means that the URL is certain to name this machine. A proxy or a redirect may lead elsewhere.
	Loopback bool
}

// A Kind is what happens to a file.
type Kind uint8

// The kinds, from the least to the most that can be lost. Every kind from Touch on changes the file.
const (
	None        Kind = iota
	Look             // its name and attributes are read
	Measure          // it is read, and a count or a checksum is shown
	Load             // it is read for the program's own use
	Print            // its content is shown
	Copy             // its content goes to another file or machine
	Touch            // its times change, or it is made empty where there was none
	MakeDir          // it is made as a folder, with those above it
	Create           // it is made, and nothing is lost
	Append           // it grows
	Edit             // it changes in place
	Permissions      // its mode or owner changes
	Overwrite        // it is opened, emptied and written
	Replace          // another file is copied or moved over it
	Empty            // it is overwritten with nothing
	Wipe             // its content is destroyed, which is the command's purpose
	Move             // it leaves its place
	Delete           // it is removed
)

// Writes reports whether the kind changes the file.
func (k Kind) Writes() bool { return k >= Touch }

// An Effect is one thing that a command does to one argument.
type Effect struct {
	Kind    Kind
	Command *word.Command
	File    word.Word
	Option  string // the option that names the file, if one does
	Reach   Reach
	// Recursive means that it reaches all that lies below a folder. Walk narrows that for a read.
	Recursive bool
	Walk      *Walk
	// Other is where a Copy or a Move goes, and where a file that arrives comes from.
	Other   word.Word
	Arrival Arrival
}

// A Reach is how an effect's File leads to the files that are affected.
type Reach uint8

// The reaches.
const (
	Named   Reach = iota
	Mirror        // everything in it that Other lacks
	IntoDir       // the file of Other's name in it, if it is a directory
)

// An Arrival is how Other gets to an effect's File.
type Arrival uint8

// The arrivals.
const (
	Copied Arrival = iota
	Moved
	Unpacked // from an archive, over any file of the same name
	HardLinked
	Symlinked
)

// A Walk is how a recursive read goes through a folder.
type Walk struct {
	FollowsLinks, SkipsHidden, ObeysIgnore bool
	Skips                                  func(name string, isDir bool) bool
	// Tracked limits it to the files that git tracks and Pathspecs select. Untracked adds those that are not ignored.
	Tracked, Untracked bool
	Pathspecs          []word.Word
}
