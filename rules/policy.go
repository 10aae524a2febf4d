package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/guard/self"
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

	// SkipRescue leaves [Verdict.Rescue] empty, which spares a run of git. It is for a caller that
	// saves all of [Verdict.Changes], or nothing.
	SkipRescue bool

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
	// located keeps Hookkit's own files by the call's folder, in a frozen policy.
	located map[string]rule.OwnFiles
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

// ScratchFolders returns those outside the project in which anything may be deleted, with ~ for
// home. To be portable, it leaves out what this machine's variables name.
func (p *Policy) ScratchFolders(portable bool) []string {
	places := p.places.From(p.machine(), p.places.Dir)
	places.Writable = p.settings.Writable
	return places.ScratchFolders(portable)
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

// Retention returns how many bytes of rescues and checkpoints are kept, for how long, and for how
// long the last copy of some content.
func (p *Policy) Retention() (bytes int64, age, lastCopyAge time.Duration) {
	r := p.settings.Retention
	return r.Bytes, r.Age, r.LastCopyAge()
}

// RoleErr says why the role is unknown or cannot be used, if so. The guard then blocks all writes.
func (p *Policy) RoleErr() error {
	if p.settings.RoleProblem == "" {
		return nil
	}
	return errors.New(p.settings.RoleProblem)
}

// ownFiles returns what the self pack protects, each by the path that names it and the one that it leads to.
func (p *Policy) ownFiles(places *place.Map) rule.OwnFiles {
	if own, isKnown := p.located[places.Dir]; isKnown {
		return own
	}
	facts := machine.Remembering(places.Facts)
	locating := *places
	locating.Facts = facts
	own := rule.OwnFiles{Clients: self.Locate(&locating, p.options.Clients)}
	add := func(list *[]string, name string) {
		if name = machine.Inner(name); path.IsAbs(name) {
			named := path.Join(machine.RealPath(facts, path.Dir(name)), path.Base(name))
			*list = append(*list, named, machine.RealPath(facts, named))
		}
	}
	add(&own.Hookkit, organisationPath())
	add(&own.Hookkit, p.userPolicyPath())
	add(&own.Hookkit, p.projectPolicyPath())
	add(&own.Hookkit, p.options.StateDir)
	if p.options.PolicyFile != "" {
		add(&own.Hookkit, absolute(p.options.PolicyFile))
	}
	if program, err := os.Executable(); err == nil {
		suffix := ""
		if strings.HasSuffix(program, ".exe") {
			suffix = ".exe"
		}
		for _, name := range []string{"hook-guard", "hook-arbiter", "hook-recorder", "hookgen"} {
			own.Hookkit = append(own.Hookkit, path.Join(path.Dir(machine.Inner(program)), name+suffix))
		}
		// The client names the folder of the plugin that it started this program from.
		root, _ := facts.LookupEnv("CLAUDE_PLUGIN_ROOT")
		if root != "" && machine.Within(machine.RealPath(facts, machine.Inner(root)), machine.Inner(program)) {
			add(&own.Hookkit, root)
		}
	}
	for _, file := range scope.Files(facts, p.places.Project) {
		add(&own.Settings, file.Path)
	}
	if p.located != nil {
		p.located[places.Dir] = own
	}
	return own
}

// An Addition is one more entry for a policy file.
type Addition struct {
	// Rule is an entry for arbiter.allow or, with a Command, the id of the guard's rule to lift for that command.
	Rule, Command string
	// Readable is an entry for arbiter.readable, in the place of a Rule.
	Readable string
}

// Apply returns a policy file's content with the addition. Comments, line endings and a byte order mark stay.
// The path only names the file in errors.
func (a Addition) Apply(path string, content []byte) ([]byte, error) {
	if a.Readable != "" {
		return policy.AddToArbiter(path, content, "readable", a.Readable)
	} else if a.Command == "" {
		return policy.AddToArbiter(path, content, "allow", a.Rule)
	}
	return policy.AddException(path, content, a.Rule, a.Command)
}

// With returns the policy as it would be with an addition in force.
func (p *Policy) With(a Addition) (*Policy, error) {
	const name = "the addition"
	content, err := a.Apply(name, nil)
	if err != nil {
		return nil, err
	}
	with := *p
	with.stack.Layers = append(slices.Clip(p.stack.Layers), policy.Layer{File: policy.Parse(name, content)})
	with.settings = with.stack.Settings()
	return &with, nil
}

// Withheld describes each way in which the project's policy would loosen the guard or the arbiter if it were trusted.
func (p *Policy) Withheld() []string {
	i := slices.IndexFunc(p.stack.Layers, func(layer policy.Layer) bool { return layer.Untrusted && layer.MayLoosen() })
	if i < 0 {
		return nil
	}
	trusting := *p
	trusting.stack.Layers = slices.Clone(p.stack.Layers)
	trusting.stack.Layers[i].Untrusted = false
	file, then := p.stack.Layers[i].File, trusting.stack.Settings()

	var changes []string
	add := func(applies bool, change string) {
		if applies {
			changes = append(changes, change)
		}
	}
	for _, r := range p.rules() {
		now, trusted := string(p.action(r)), string(trusting.action(r))
		if policy.Strictness(trusted) < policy.Strictness(now) {
			add(true, fmt.Sprintf("rule %s: %s becomes %s", r.ID, now, trusted))
		}
	}
	for i := range file.Exceptions {
		add(true, "exception: "+describeException(&file.Exceptions[i]).String())
	}
	addList := func(key string, items []string, meaning string) {
		add(len(items) > 0 && !p.stack.Locks(key), meaning+": "+strings.Join(items, ", "))
	}
	addList(policy.KeyWritable, file.Writable, "writable, where deletes are free")
	addList(policy.KeyReadable, file.Readable, "readable, where reads need no dialog")
	addList(policy.KeyAllow, file.Allow, "allow, which is approved without a dialog")
	add(p.settings.BlockUncommitted && !then.BlockUncommitted, "uncommitted: block becomes rescue")
	kept, less := p.settings.Retention, then.Retention
	add(less.Bytes < kept.Bytes, fmt.Sprintf("rescue_size: %d bytes become %d", kept.Bytes, less.Bytes))
	add(less.Age < kept.Age, fmt.Sprintf("rescue_age: %v becomes %v", kept.Age, less.Age))
	mode := p.settings.ArbiterMode()
	add(mode != then.ArbiterMode(), "arbiter mode: "+mode+" becomes "+then.ArbiterMode())
	for _, role := range file.Roles {
		add(!p.stack.LocksRole(role.Name), fmt.Sprintf("role %s may write: %q", role.Name, role.Write))
		for _, entry := range role.Actions {
			add(true, fmt.Sprintf("role %s: rule %s becomes %s", role.Name, entry.Pattern, entry.Action))
		}
	}
	return changes
}
