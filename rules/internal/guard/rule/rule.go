// Package rule defines the guard's rules that look at more than a command line, and what they can see.
package rule

import (
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
)

// Text is a rule's id, its words and its examples.
type Text = tool.Rule

// A Rule is one reason to stop a call. It also matches when a tool's description names it as a danger.
type Rule struct {
	Text
	// Command is asked about each reading of a command of Program, or of any when that is empty.
	Program string
	Command func(*Call, *tool.Use) Finding
	// File is asked about each file that a call changes.
	File func(*Call, effect.Effect, place.Target) Finding
	// Read is asked about each file that a call prints or copies, before the name is resolved.
	Read func(*Call, effect.Effect) Finding
}

// A Finding is a rule's answer. The zero value means that it has no objection.
type Finding struct {
	Matched bool
	// Detail is a sentence about this case, such as which files are at risk.
	Detail string
	// File is the argument that it is about. The guard sets it for the findings of File and Read.
	File tool.Word
	// Instead may hold the arguments of a better command for the same program.
	Instead []tool.Word
}

// About returns the finding with its file.
func (f Finding) About(file tool.Word) Finding {
	f.File = file
	return f
}

// When returns a finding with no detail.
func When(matched bool) Finding { return Finding{Matched: matched} }

// Because returns a match.
func Because(detail string) Finding { return Finding{Matched: true, Detail: detail} }
