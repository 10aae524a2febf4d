package consent

import (
	"errors"
	"os"
	"time"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/rules"
)

const grantVersion = 1

// A Grant approves all but the exceptions for a time. It is that of one --auto-yes, or for one instance,
// or else for every agent in the project.
type Grant struct {
	Version int    `json:"version"`
	Project string `json:"project"`
	// Repository is the same for all worktrees. A grant that was stored without it covers only its Project.
	Repository string    `json:"repository,omitempty"`
	Instance   string    `json:"instance,omitempty"`
	Until      time.Time `json:"until"`
	// AutoYes is the id of an --auto-yes. Its settings file is what gives it, so this record can only take it away.
	AutoYes string `json:"auto_yes,omitempty"`
	Revoked bool   `json:"revoked,omitempty"`
	// Launcher is the hookgen run that was given the --auto-yes, if any.
	Launcher proc.ID `json:"launcher,omitzero"`
}

// GrantIn returns a grant for a policy's project, with no end set yet.
func GrantIn(policy *rules.Policy) Grant {
	return Grant{Project: policy.Project(), Repository: policy.ProjectPolicy().Repository}
}

func (g Grant) subject() string {
	switch {
	case g.AutoYes != "":
		return "auto-yes " + g.AutoYes
	case g.Instance != "":
		return "instance " + g.Instance
	case g.Repository != "":
		return "repository " + g.Repository
	}
	return "project " + g.Project
}

func (g Grant) path(dir state.Dir) string { return dir.Path("grants", fileKey(g.subject())+".json") }

func readGrant(path string) (Grant, error) { return versioned.Read[Grant](path, grantVersion) }

// stored returns the grant on file for the same subject, or the zero value.
func (g Grant) stored(dir state.Dir) Grant {
	if found, err := readGrant(g.path(dir)); err == nil && found.subject() == g.subject() {
		return found
	}
	return Grant{}
}

// Save stores the grant, replacing an earlier one for the same subject.
func (g *Grant) Save(dir state.Dir) error {
	g.Version, g.Until = grantVersion, g.Until.UTC()
	forOneWorktree := Grant{Project: g.Project}.stored(dir)
	if forOneWorktree.Project != "" && g.AutoYes+g.Instance == "" {
		if err := forOneWorktree.Revoke(dir); err != nil {
			return err
		}
	}
	return versioned.Write(g.path(dir), grantVersion, g)
}

// Revoke ends the grant.
func (g Grant) Revoke(dir state.Dir) error {
	if g.AutoYes == "" {
		return os.Remove(g.path(dir))
	}
	g.Revoked = true
	return g.Save(dir)
}

// GrantedUntil returns when an agent's last grant ends, or the zero time.
// The agent is described by the grant that its own flags give it.
func GrantedUntil(dir state.Dir, agent Grant) time.Time {
	until := agent.Until
	if agent.AutoYes != "" && agent.stored(dir).Revoked {
		until = time.Time{}
	}
	subjects := []Grant{{Repository: agent.Repository}, {Project: agent.Project}, {Instance: agent.Instance}}
	for _, wanted := range subjects {
		if g := wanted.stored(dir); g.Until.After(until) && g.Until.After(time.Now()) {
			until = g.Until
		}
	}
	return until
}

// Grants returns those that have neither expired nor been revoked. One in a newer format is in the error.
func Grants(dir state.Dir) (grants []Grant, err error) {
	entries, _ := os.ReadDir(dir.Path("grants"))
	for _, entry := range entries {
		g, unreadable := readGrant(dir.Path("grants", entry.Name()))
		if errors.As(unreadable, new(versioned.NewerError)) {
			err = errors.Join(err, unreadable)
		} else if unreadable == nil && !g.Revoked && g.Until.After(time.Now()) {
			grants = append(grants, g)
		}
	}
	return grants, err
}
