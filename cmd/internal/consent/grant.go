package consent

import (
	"errors"
	"os"
	"time"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
)

const grantVersion = 1

// A Grant is a spell of auto mode: for one instance, or else for every agent in the project.
type Grant struct {
	Version  int       `json:"version"`
	Project  string    `json:"project"`
	Instance string    `json:"instance,omitempty"`
	Until    time.Time `json:"until"`
}

func (g Grant) subject() string {
	if g.Instance != "" {
		return "instance " + g.Instance
	}
	return "project " + g.Project
}

func (g Grant) path(dir state.Dir) string { return dir.Path("grants", fileKey(g.subject())+".json") }

func readGrant(path string) (Grant, error) { return versioned.Read[Grant](path, grantVersion) }

// Save stores the grant, replacing an earlier one for the same subject.
func (g *Grant) Save(dir state.Dir) error {
	g.Version, g.Until = grantVersion, g.Until.UTC()
	return versioned.Write(g.path(dir), grantVersion, g)
}

// GrantedUntil returns when the grants for an agent end, or the zero time.
func GrantedUntil(dir state.Dir, project, instance string) (until time.Time) {
	for _, wanted := range []Grant{{Project: project}, {Instance: instance}} {
		if g, err := readGrant(wanted.path(dir)); err == nil && g.subject() == wanted.subject() && g.Until.After(until) && g.Until.After(time.Now()) {
			until = g.Until
		}
	}
	return until
}

// Revoke removes the grants that ends selects, and returns those that were in force.
func Revoke(dir state.Dir, ends func(Grant) bool) (ended []Grant, err error) {
	entries, _ := os.ReadDir(dir.Path("grants"))
	for _, entry := range entries {
		path := dir.Path("grants", entry.Name())
		if g, unreadable := readGrant(path); errors.As(unreadable, new(versioned.NewerError)) {
			err = errors.Join(err, unreadable)
		} else if unreadable == nil && ends(g) {
			if err = errors.Join(err, os.Remove(path)); g.Until.After(time.Now()) {
				ended = append(ended, g)
			}
		}
	}
	return ended, err
}
