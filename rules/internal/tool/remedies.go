package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A remedy says how to build an alternative from a blocked command. Failing that, a rule
// gets its fixed Instead where that fits the command, and else only its advice.
type remedy struct {
	// rules and programs list what it is for; no programs are all. when narrows that as a [Danger]'s line does.
	rules, programs, when string
	// Without run, the alternative is the command less the options in drop, with the
	// first of the words in from replaced by those in to, and with add at its end.
	drop, from, to, add string
	// run is a whole command. TOOL is the program with the options before its
	// verb, FILE the file that is objected to, and ENVFILE the same if it holds NAME=value lines.
	run string
	// advice stands in for the rule's.
	advice string
}

// remedies are tried in order.
var remedies = []remedy{
	{rules: "git.force-push", when: "push -f", drop: "-f", from: "push", to: "push --force-with-lease"},
	{rules: "git.reset-hard", when: "reset *", drop: "--hard", from: "reset", to: "reset --keep"},
	{rules: "git.reset-hard", run: "TOOL stash push", advice: "Stash the changes, which keeps a copy"},
	{rules: "git.reset-merge", run: "TOOL merge --abort"},
	{rules: "git.clean", drop: "-f -q", from: "clean", to: "clean -n"},
	{rules: "git.worktree-remove", drop: "-f"},
	{rules: "git.worktree-in-use", run: "TOOL worktree list"},
	{rules: "git.stash-drop git.foreign-stash", run: "TOOL stash list"},
	{rules: "git.expire-history", programs: "git", run: "TOOL gc"},
	{rules: "git.rewrite-history", when: "filter-repo", run: "TOOL filter-repo --analyze"},
	{rules: "git.branch-delete", drop: "-D -d -f", from: "branch", to: "branch -d"},
	{rules: "git.no-verify", drop: "--no-verify", advice: "Let the hook run, and fix what it reports"},

	{rules: "fs.system", run: "ls -ld FILE"},
	{rules: "fs.outside-project", run: "mktemp -d"},
	{rules: "fs.uncommitted", run: "git status --short --ignored"},
	{rules: "self.files", run: "hookgen rules"},
	{rules: "secrets.print", run: "cut -d= -f1 ENVFILE"},

	{rules: "container.compose-down-volumes", drop: "-v --volumes"},
	{rules: "container.volume-remove", when: "system prune --volumes", drop: "--volumes"},
	{rules: "container.volume-remove", when: "... prune", run: "TOOL image prune -f"},
	{
		rules: "container.volume-remove", when: "volume", run: "TOOL volume ls",
		advice: "Leave volumes to the user. To see what is there",
	},

	{rules: "db.reset", programs: "prisma", when: "migrate reset", drop: "-f --force", from: "reset", to: "deploy"},
	{rules: "db.reset", programs: "alembic", when: "downgrade base", run: "TOOL upgrade head"},
	{rules: "db.reset", programs: "rails rake", run: "TOOL db:migrate"},
	{rules: "db.reset", programs: "supabase", when: "db reset !--linked !--db-url", run: "TOOL migration up"},

	{rules: "cloud.delete-storage", programs: "aws", when: "s3 rm", add: "--dryrun"},
	{rules: "cloud.delete-storage", programs: "rclone", add: "--dry-run"},
	{rules: "cloud.delete-storage", programs: "az", when: "... delete-batch", add: "--dryrun"},
	{
		rules: "cloud.delete-storage", programs: "aws", when: "s3 rb",
		drop: "--force", from: "rb", to: "ls", advice: look,
	},
	{rules: "cloud.delete-storage", programs: "gsutil", from: "rm rb", to: "ls", advice: look},
	{rules: "cloud.sync-delete", programs: "aws", drop: "--delete"},
	{rules: "cloud.sync-delete", programs: "gsutil", drop: "-d"},
	{rules: "cloud.sync-delete", programs: "mc", drop: "--remove"},
	{rules: "cloud.sync-delete", programs: "rclone", from: "sync", to: "copy"},
	{rules: "cloud.delete-instance", programs: "aws", from: "terminate-instances", to: "stop-instances"},
	{
		rules: "cloud.delete-database", programs: "gcloud", when: "sql instances delete",
		from: "delete", to: "describe",
	},

	{
		rules: "iac.destroy", programs: terraforms, drop: "-auto-approve -destroy",
		from: "destroy apply", to: "plan -destroy",
	},
	{rules: "iac.destroy", programs: "pulumi", drop: "-y -f --skip-preview", add: "--preview-only"},
	{rules: "iac.delete-state", programs: terraforms + " pulumi", drop: "-force --force"},

	{
		rules: "k8s.delete-namespace k8s.delete-all", programs: "kubectl oc", add: "--dry-run=client",
		advice: "Name only the resources you mean. To see what would go",
	},
	{rules: "k8s.helm-uninstall", programs: "helm", from: "uninstall delete del un", to: "rollback"},
	{rules: "forge.delete-repository", programs: "gh", from: "delete", to: "archive"},
	{
		rules: "forge.delete-release", programs: "gh", when: "release delete", drop: "--cleanup-tag -y --yes",
		from: "delete", to: "edit", add: "--draft",
	},
}

const (
	terraforms = "terraform tofu terragrunt"
	look       = "Leave it to the user. To see what is there"
)

func (r *remedy) isFor(o Offence, u *Use) bool {
	if !word.Listed(r.rules, o.Rule.ID) || r.programs != "" && !u.Is(r.programs) {
		return false
	}
	return u.fits(r.when, slices.Concat(word.Literal(u.Verb).Fields(" "), u.Operands))
}

// apply returns the program and its arguments, or nil when the command lacks what the remedy needs.
func (r *remedy) apply(o Offence, u *Use) []Word {
	fields := func(text string) []Word { return word.Literal(text).Fields(" ") }
	if r.run != "" {
		return fill(fields(r.run), o, u)
	}
	args := u.without(r.drop)
	if r.from != "" {
		i := slices.IndexFunc(args, func(arg Word) bool { return word.Listed(r.from, arg.Text) })
		if i < 0 {
			return nil
		}
		args = slices.Replace(args, i, i+1, fields(r.to)...)
	}
	return slices.Concat([]Word{u.Program}, args, fields(r.add))
}

func fill(template []Word, o Offence, u *Use) (argv []Word) {
	for _, w := range template {
		switch w.Text {
		case "TOOL":
			argv = append(argv, u.head()...)
		case "FILE", "ENVFILE":
			isOfKind := w.Text == "FILE" || strings.HasPrefix(baseName(o.File).Text, ".env")
			if o.File.Text == "" || !o.File.Known() || !isOfKind {
				return nil
			}
			argv = append(argv, o.File)
		default:
			argv = append(argv, w)
		}
	}
	return argv
}
