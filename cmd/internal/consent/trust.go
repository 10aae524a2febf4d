// Package consent stores what a person has agreed to: a project's policy, one
// blocked call, or a grant. The guard keeps agents out of these files.
package consent

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules"
)

// Load returns a policy that believes what a person has trusted, and protects the state folder and the clients' hooks.
func Load(dir state.Dir, options rules.Options) *rules.Policy {
	options.StateDir, options.Clients = string(dir), client.Protections()
	if options.Trusted == nil {
		options.Trusted = func(policy rules.ProjectPolicy) bool { return IsTrusted(dir, policy) }
	}
	return rules.Load(options)
}

const trustMagic, trustVersion = "hookkit-trust ", 1

// A trust record is a header and the policy's own bytes, so that checking one
// is a comparison. Each worktree has one, and any worktree's counts for all.
func trustRecord(policy rules.ProjectPolicy) []byte {
	header := trustMagic + strconv.Itoa(trustVersion) + " " + strconv.Quote(policy.Repository) + "\n"
	return append([]byte(header), policy.Content...)
}

func trustPath(dir state.Dir, policy rules.ProjectPolicy) string {
	return dir.Path("trust", fileKey(policy.Repository), fileKey(policy.Path))
}

// fileKey only spreads names out; the files themselves say what they are for.
func fileKey(name string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	return strconv.FormatUint(hash.Sum64(), 16)
}

// IsTrusted reports whether a person has trusted exactly these bytes in this repository.
func IsTrusted(dir state.Dir, policy rules.ProjectPolicy) bool {
	want, own := trustRecord(policy), trustPath(dir, policy)
	holds := func(path string) bool {
		record, _ := userfile.Read(path, int64(len(want)))
		return bytes.Equal(record, want)
	}
	if holds(own) {
		return true
	}
	others, _ := os.ReadDir(filepath.Dir(own))
	return slices.ContainsFunc(others, func(entry os.DirEntry) bool {
		return holds(filepath.Join(filepath.Dir(own), entry.Name()))
	})
}

// Trust records a person's trust.
func Trust(dir state.Dir, policy rules.ProjectPolicy) error {
	path, found := trustPath(dir, policy), 0
	old, _ := userfile.Read(path, 2<<20)
	_, _ = fmt.Sscanf(string(old), trustMagic+"%d", &found)
	if err := versioned.Check(path, found, trustVersion); err != nil {
		return err
	}
	return atomicfile.WriteDurable(path, trustRecord(policy), 0o600)
}

// Distrust withdraws it for the whole repository.
func Distrust(dir state.Dir, policy rules.ProjectPolicy) error {
	return os.RemoveAll(filepath.Dir(trustPath(dir, policy)))
}
