// Package version holds the version that all four programs report.
package version

import "runtime/debug"

// Version is stamped in by the Makefile. Without that it is the module's, as go install notes it.
var Version string

func init() {
	if Version != "" {
		return
	}
	Version = "dev"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "(devel)" {
		Version = build.Main.Version
	}
}
