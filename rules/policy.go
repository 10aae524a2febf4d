package rules

import (
	"errors"
	"io/fs"
	"path"
	"syscall"
	"time"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/starter"
)

// Options says whose calls a policy will judge.
type Options struct {
	// ProjectDir is where the agent started; by default, the current directory.
	ProjectDir string
	// PolicyFile is laid over the user's and the project's policies.
	PolicyFile string
	// Role fences the agent's writes.
	Role string
	// Instance is the agent's name, which {instance} stands for in a role.
	Instance string
	// Unattended makes "ask" block, and keeps the agent to its own worktree.
	Unattended bool
	// StateDir is a folder that the agent may not change.
	StateDir string
	// Clients says how each coding agent's hooks can be switched off. Claude Code's settings are protected without it.
	Clients []scope.Protection
	// Trusted reports whether a person has accepted the project's policy.
	// Without it, that policy can only tighten.
	Trusted func(ProjectPolicy) bool

	// Sessions tells whose the uncommitted changes are. Without it, none is the agent's own.
	Sessions Sessions

	// SkipUserPolicy and SkipProjectPolicy leave out a layer. The organisation's cannot be left out.
	SkipUserPolicy, SkipProjectPolicy bool
}

// Sessions knows the agents on this machine. Its paths are real, and worktree is a checkout's root.
type Sessions interface {
	// Others names the live agents in a worktree, beside the one whose call is judged.
	Others(worktree string) []string
	// OwnsChanges reports whether all that is uncommitted in some files is this agent's doing.
	OwnsChanges(worktree string, files []string) bool
}

// A ProjectPolicy is a project's policy file, as it was read.
type ProjectPolicy struct {
	Path    string
	Content []byte
	// Repository is the same for all worktrees of one repository.
	Repository string
}

// A Policy is the built-in rules under a project's layers of policy.
type Policy struct {
	options  Options
	machine  func() machine.Facts
	places   *place.Map
	stack    policy.Stack
	settings policy.Settings
	own      []ownRule
	project  ProjectPolicy
}

// Load returns the policy for a project. It always returns one that works: see [Policy.Err].
func Load(options Options) *Policy { return loadOn(machine.Local, options) }

func loadOn(facts func() machine.Facts, options Options) *Policy {
	p := &Policy{options: options, machine: facts, stack: policy.Stack{Role: options.Role, Instance: options.Instance}}
	p.places = place.NewMap(facts(), absolute(options.ProjectDir))
	p.addOrganisationLayer()
	if !options.SkipUserPolicy {
		p.addLayer(p.userPolicyPath(), false)
	}
	if !options.SkipProjectPolicy && p.places.Project != "" {
		p.addProjectLayer()
	}
	if options.PolicyFile != "" {
		p.addLayer(absolute(options.PolicyFile), true)
	}
	if len(p.stack.Layers) > 0 {
		p.stack.CheckIDs(builtInIDs())
	}
	p.settings = p.stack.Settings()
	p.addOwnRules()
	return p
}

func (p *Policy) userPolicyPath() string {
	base := machine.GetPath(p.places.Facts, "XDG_CONFIG_HOME")
	if !path.IsAbs(base) {
		base = p.places.Home + "/.config"
	}
	return base + "/hookkit/policy.toml"
}

func (p *Policy) projectPolicyPath() string { return p.places.Project + "/.claude/hookkit.toml" }

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (p *Policy) addLayer(file string, required bool) (content []byte, added bool) {
	content, err := p.places.Facts.ReadFile(file)
	if !required && isAbsent(err) {
		return nil, false
	}
	var layer policy.Layer
	if cause := new(fs.PathError); errors.As(err, &cause) {
		layer.File = policy.Unreadable(machine.Native(file), cause.Err.Error())
	} else {
		layer.File = policy.Parse(machine.Native(file), content)
	}
	p.stack.Layers = append(p.stack.Layers, layer)
	return content, true
}

func (p *Policy) addProjectLayer() {
	content, added := p.addLayer(p.projectPolicyPath(), false)
	if !added {
		return
	}
	p.project = ProjectPolicy{Path: machine.Native(p.projectPolicyPath()), Content: content}
	layer := &p.stack.Layers[len(p.stack.Layers)-1]
	layer.Untrusted = !layer.MayLoosen() || p.options.Trusted == nil || !p.options.Trusted(p.ProjectPolicy())
}

// Project returns the project's root, or "" when the agent started in the root
// directory, in home or above it.
func (p *Policy) Project() string { return machine.Native(p.places.Project) }

// ProjectPolicy returns the project's own policy file. Its Path is empty when there is none.
func (p *Policy) ProjectPolicy() ProjectPolicy {
	file := p.project
	file.Repository = p.Project()
	if repo := gitrepo.Find(p.places.Facts, p.places.Project); repo != nil && repo.Root == p.places.Project {
		file.Repository = machine.Native(repo.CommonDir())
	}
	return file
}

// Starter returns the text of a first policy for the project, from what its repository holds.
func (p *Policy) Starter() []byte { return starter.Policy(p.machine(), p.places.Project) }

// Err returns the mistakes in the policy files, each with its file and line.
// With any, only the built-in rules and the entries that tighten them apply,
// and the arbiter decides nothing.
func (p *Policy) Err() error {
	var errs []error
	for _, problem := range p.stack.Problems() {
		errs = append(errs, problem)
	}
	return errors.Join(errs...)
}

// Retention returns how many bytes of rescues and checkpoints are kept, and for how long.
func (p *Policy) Retention() (bytes int64, age time.Duration) {
	return p.settings.Retention.Bytes, p.settings.Retention.Age
}

// RoleErr says why the role is unknown or cannot be used, if so. The guard then blocks all writes.
func (p *Policy) RoleErr() error {
	if p.settings.RoleProblem == "" {
		return nil
	}
	return errors.New(p.settings.RoleProblem)
}
