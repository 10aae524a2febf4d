package rules

import (
	"runtime"
	"slices"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/policy"
)

// linkedOrganisationPath is set by the linker for the tests' programs. Nothing at run time can move the file.
var linkedOrganisationPath string

func organisationPath() string {
	switch {
	case linkedOrganisationPath != "":
		return linkedOrganisationPath
	case runtime.GOOS == "darwin":
		return "/Library/Application Support/Hookkit/policy.toml"
	case runtime.GOOS == "windows":
		// Not in ProgramData, where any user may make a folder.
		return machine.Inner(`C:\Program Files\Hookkit\policy.toml`)
	}
	return "/etc/hookkit/policy.toml"
}

func (p *Policy) addOrganisationLayer() {
	// A link that leads nowhere is a broken policy, not an absent one.
	if _, err := p.places.Facts.Lstat(organisationPath()); !isAbsent(err) {
		p.addLayer(organisationPath(), true)
		p.stack.Layers[0].Organisation = true
	}
}

// An Organisation describes the policy that lies under all other layers.
type Organisation struct {
	// Path is empty when there is none.
	Path string
	// Locked names the rules and keys that no later layer can loosen.
	Locked []string
	// LocksArbiterMode means that a grant has no effect.
	LocksArbiterMode bool
}

// Organisation returns what is known of the organisation's policy.
func (p *Policy) Organisation() Organisation {
	file := p.stack.Organisation()
	if file == nil {
		return Organisation{}
	}
	return Organisation{file.Path, slices.Clone(p.stack.Locked()), p.stack.Locks(policy.KeyMode)}
}

// holdToLocks judges the call again by the locked rules alone, and keeps the stricter verdict. The layers
// cannot weaken a locked rule's action, but they can change what it sees, and another block can hide it.
func (j *judgement) holdToLocks(event *hookkit.Event) error {
	p := j.policy
	mayDiffer := j.waived || j.verdict.Action == Block || len(p.settings.Writable) > 0 || p.settings.Role != ""
	if !mayDiffer || len(p.stack.Locked()) == 0 {
		return nil
	}
	floor := *p
	floor.stack, floor.own = p.stack.Floor(), p.own[:len(p.stack.Organisation().Rules)]
	floor.settings = floor.stack.Settings()
	locked, err := floor.judge(event, false)
	if err != nil {
		return err
	}
	if locked.verdict.Action != Block {
		locked.objectToLosses()
	}
	switch v, own := locked.verdict, &j.verdict; {
	case v.Action == Block:
		*own = v
		own.LockedBy = p.stack.Organisation().Path
	case policy.Strictness(string(v.Action)) > policy.Strictness(string(own.Action)):
		own.Action, own.Rule, own.Part, own.Chain = v.Action, v.Rule, v.Part, v.Chain
		own.Reason, own.Advice = v.Reason, v.Advice
	default:
		if j.waived {
			own.withoutCopies = v.withoutCopies
		}
		return nil
	}
	j.call, j.offence = locked.call, locked.offence
	return nil
}

// overruled describes the entries that a lock takes the effect from.
func (p *Policy) overruled() (entries []string) {
	var defaults []policy.Default
	for _, r := range p.rules() {
		defaults = append(defaults, policy.Default{ID: r.ID, Action: ownAction(r)})
	}
	for _, entry := range p.stack.Overruled(defaults) {
		entries = append(entries, entry.Error())
	}
	return entries
}
