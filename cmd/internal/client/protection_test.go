package client

import (
	"path"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/hookkit/scope"
)

func TestWhatSetupReliesOnIsProtected(t *testing.T) {
	for _, c := range All() {
		files := []string{c.Setup.UserFile, c.Setup.ProjectFile, c.Setup.FolderTrust.File, c.Setup.HookTrust.File}
		for _, off := range c.Setup.OffSwitches {
			files = append(files, off.Files...)
			forbids := func(file scope.ProtectedFile) bool { return listed(file.Forbidden, off.Key+"="+off.Value) }
			if !slices.ContainsFunc(c.Protection.Files, forbids) {
				t.Errorf("%s: %s is not protected", c.Name, off.Key)
			}
		}
		for _, name := range files {
			covers := func(file scope.ProtectedFile) bool {
				return slices.ContainsFunc(strings.Fields(file.Paths), func(pattern string) bool {
					matches, _ := path.Match(pattern, name)
					return matches
				})
			}
			if name != "" && !slices.ContainsFunc(slices.Concat(c.Protection.Files, Claude.Protection.Files), covers) {
				t.Errorf("%s: %s is not protected", c.Name, name)
			}
		}
	}
}
