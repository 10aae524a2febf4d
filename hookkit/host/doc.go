// Package host holds the one way in which Hookkit runs git, reads processes, spells a path and
// locks a file.
//
// Its packages are exported only because Go has no other way to share them between rules and
// cmd. They are not part of the public API, and any release may change them.
package host
