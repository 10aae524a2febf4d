// Package hookkit turns a function into a Claude Code hook program.
//
// [Main] reads the event from stdin, calls the function and prints its [Reply]
// in the form that the event expects. It promises that:
//
//   - the exit code is 2 only for [Block], or for a failure of a hook that set
//     [Hook.FailClosed]. Claude Code reads 2 as "block", and Go exits 2 on a
//     panic or a bad flag;
//   - unknown fields and unknown events are accepted;
//   - empty or invalid input decides nothing;
//   - input over 16 MiB, or nested over 1,000 deep, is a failure and is not parsed.
//
// docs/writing-a-hook.md shows a whole program, and how to build it against a checkout.
package hookkit
