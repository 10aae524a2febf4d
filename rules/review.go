package rules

import (
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// leftToTheTeam are the rules that do not apply inside a committed script or task: they
// are about no loss of data, or about one that the checkpoint before the call restores.
const leftToTheTeam = `process.* secrets.* remote-exec.* role.write-fence fs.unknown-target fs.uncommitted
	git.clean git.discard git.reset-* git.no-verify git.branch-delete git.foreign-stash`

func (j *judgement) isLeftToTheTeam(id string, cmd *word.Command) bool {
	isListed := func(pattern string) bool { return word.MatchText(pattern, id) }
	return cmd.Origin != nil && slices.ContainsFunc(strings.Fields(leftToTheTeam), isListed) && j.call.IsReviewed(cmd)
}

// isFarFetched reports whether a reviewed command harms a target only if some program prints nothing.
func (j *judgement) isFarFetched(e effect.Effect, target place.Target) bool {
	isUnset := func(hole *word.Hole) bool { return hole.Kind == word.Unset }
	holes := e.Command.Path(e.File).Holes
	return e.Command.Origin != nil && len(holes) > 0 && target.IfEmpty && !slices.ContainsFunc(holes, isUnset) &&
		j.call.IsReviewed(e.Command)
}

// chain returns the way to a command through scripts and tasks, such as `npm test → package.json:4 (pretest)`.
func chain(places *place.Map, cmd *word.Command) string {
	origin := cmd.Origin
	if origin == nil {
		return ""
	}
	step := places.Show(origin.File) + ":" + strconv.Itoa(cmd.Line)
	if origin.Task != "" {
		step += " (" + origin.Task + ")"
	}
	if origin.Caller.Origin == nil {
		return oneLine(origin.Caller.Source, 80) + " → " + step
	}
	return chain(places, origin.Caller) + " → " + step
}
