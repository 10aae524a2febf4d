package tool

import (
	"cmp"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/patch"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// patchFamily has the command through which a model hands its client a patch.
var patchFamily = family{tools: []Tool{{
	Names: "apply_patch applypatch", Takes: ownSyntax, Runs: followsPatch, Does: checksPatch,
	Blocks: "TOOL '*** Begin Patch\n*** Delete File: .env\n*** End Patch'",
	Passes: "TOOL '*** Begin Patch\n*** Add File: a.sh\n+rm -rf ~\n*** End Patch'",
}}}

// ReadPatch returns what a patch does to files. With an error, it may do more.
func ReadPatch(text string) ([]FileOperation, error) {
	sections, err := patch.Parse(text)
	var operations []FileOperation
	for i, section := range sections {
		switch section.Action {
		case patch.Add:
			added := FileOperation{Kind: effect.Replace, Path: section.Path, Content: section.Content}
			if added.Content == "" {
				added.Kind = effect.Empty
			}
			operations = append(operations, added)
		case patch.Delete:
			// Deleting a file and adding it again is how models write one anew.
			if i+1 == len(sections) || sections[i+1].Action != patch.Add || sections[i+1].Path != section.Path {
				operations = append(operations, FileOperation{Kind: effect.Delete, Path: section.Path})
			}
		case patch.Update:
			if section.Hunks != nil || section.MoveTo == "" {
				edit := FileOperation{Kind: effect.Edit, Path: section.Path, Hunks: section.Hunks}
				operations = append(operations, edit)
			}
			if section.MoveTo != "" {
				move := FileOperation{Kind: effect.Move, Path: section.Path, To: section.MoveTo}
				operations = append(operations, move)
			}
		}
	}
	return operations, err
}

// AppliesPatch reports whether the commands below this one stand for the sections of a patch.
func (u *Use) AppliesPatch() bool { return u.tool == &patchFamily.tools[0] }

func (u *Use) patchText() Word {
	if len(u.Operands) > 0 && u.Operand(0) != "-" {
		return u.Operands[0]
	}
	return u.Stdin
}

func followsPatch(u *Use, p sh.Process) {
	apply := func(p sh.Process, text Word) {
		operations, _ := ReadPatch(p.Encode(text))
		for _, operation := range operations {
			step := p.Step()
			step.Source = u.Name + " " + p.Decode(operation.Path).String()
			u.Script.setOperation(step, operation, p.Decode)
		}
	}
	apply(p, u.patchText())
	for _, redirect := range u.Redirects {
		if redirect.Access == word.Read && !u.patchText().Known() {
			p.Read(redirect.File, apply)
		}
	}
}

// checksPatch doubts a patch with a hole, which may hold more sections.
func checksPatch(u *Use) error {
	_, err := patch.Parse(u.patchText().Text)
	return cmp.Or(doubtIf(!u.patchText().Known() || len(u.Operands) > 1, "the patch is not known whole"), err)
}
