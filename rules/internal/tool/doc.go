// Package tool describes programs, each in one place, and tells from those
// descriptions what a call runs and what it does.
//
// A description is a [Tool] in the file of its family. It is static data, so a
// hook pays nothing for it at start-up. What a description does not cover is
// never taken for harmless: it makes the command's effects incomplete.
//
// # The families
//
// To add or change a program, edit family_NAME.go. It holds the family's table, the rules
// that its dangers name, and the functions that its rows point to. Where those functions
// are many, they are in family_NAME_TOPIC.go beside it. To find a program's file:
//
//	grep -nw rsync family_*.go
//
// A new family also goes into the list in tool.go.
//
// # The mechanism
//
// The other files read the descriptions, or serve several families.
//
//   - tool.go explains each field of a description, and finds one by its name.
//   - call.go turns a [Call] into a [Script]. call_files.go reads a client's operations on files,
//     and call_named.go and call_named_source.go a call to a service's tool.
//   - use.go parses one command by its description, into a [Use].
//   - wrapping.go, code.go, task.go and sources.go follow what it runs.
//   - effects.go lists what it does, and targets.go the files that this reaches. requests.go and
//     graphql.go judge its HTTP requests, and resources.go the deletes that only its words give away.
//   - complete.go and variables.go say whether that list is all. work.go says whether the rest is everyday work.
//   - output.go and output_ids.go describe what it prints. sieve.go and transcript.go follow a secret through that.
//   - alternatives.go and remedies.go offer a safer command.
//   - lines.go and shape.go read a command for comparing it with others.
package tool
