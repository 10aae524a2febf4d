package outside

import (
	"slices"

	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	actingVerbs = service.DeletingVerbs + ` deploy publish create add set unset put update modify
		edit replace apply patch rename upload import restore start stop restart reload reboot scale
		resize enable disable attach detach install upgrade migrate promote rollback send up down`
	// localNouns name what a service's client keeps on this machine.
	localNouns = `config configure configurations auth login logout components extension plugins
		dev local`
)

// programs has the lines, as [tool.Danger.Lines] over all of a program's words, with which it acts
// outside. A [tool.Hosted] program needs only those that its verbs do not give away.
var programs = []struct {
	names, kind string
	lines       []string
}{
	{`npm pnpm bun yarn lerna changeset cargo uv poetry pdm hatch flit rye maturin deno jsr vsce
		ovsx`, publish, []string{"publish", "npm publish", "workspace * npm publish"}},
	{"npm pnpm", change, []string{"unpublish|deprecate", "dist-tag|owner add|rm"}},
	{"cargo gem", change, []string{"yank"}},
	{"twine", publish, []string{"upload"}},
	{"python python3", publish, []string{"... twine upload"}},
	{"gem nuget helm oras", publish, []string{"push"}},
	{"docker podman buildah docker-compose", publish, []string{
		"push", "image|compose|manifest push", "--push",
	}},
	{"dotnet dart flutter pod mix", publish, []string{
		"nuget|trunk push", "pub publish", "hex.publish",
	}},
	{"mvn mvnw", publish, []string{"... deploy|deploy:*|release:perform"}},
	{"gradle gradlew sbt", publish, []string{
		"... publish|*:publish|publishPlugins|publishSigned|*publish*Repository|*ToSonatype",
	}},
	{"goreleaser", publish, []string{"release", "."}},
	{"semantic-release release-it", publish, []string{"."}},
	{"gh glab", publish, []string{"release create|upload"}},
	{"gh glab", change, []string{
		"pr|mr merge|close", "issue close|delete", "release delete|edit", "workflow run",
		"repo create|delete|edit|rename|archive", "secret|variable set|delete",
	}},
	{"kubectl oc k", deploy, []string{"apply|create|replace", "rollout restart|undo", "set image"}},
	{"kubectl oc k", change, []string{"delete|scale|patch|edit|label|annotate|drain|cordon|set"}},
	{"helm helmfile", deploy, []string{"install|upgrade|rollback|apply|sync"}},
	{"terraform tofu terragrunt", deploy, []string{"apply", "run-all apply"}},
	{"pulumi railway azd", deploy, []string{"up"}},
	{"helm terraform tofu terragrunt pulumi cdk", change, []string{"uninstall|destroy"}},
	{"cdk aws-cdk cdktf sam serverless sls sst azd kamal firebase netlify wrangler", deploy,
		[]string{"deploy", "pages|versions deploy"}},
	{"vercel vc", deploy, []string{"--prod", ". !--version|-v"}},
	{"ansible-playbook", deploy, []string{"!--check|-C|--syntax-check|--list-tasks|--list-hosts"}},
	{"mkdocs", deploy, []string{"gh-deploy"}},
	{"supabase", change, []string{"db push !--local"}},
	{"aws", change, []string{"s3 cp|sync|mv * s3://*", "s3 mb"}},
	{"gsutil gcloud", change, []string{"... cp|rsync|mv * gs://*", "rm"}},
}

func listedKind(u *tool.Use) string {
	fits := func(line string) bool { return u.Fits(line, u.Words()) }
	for _, program := range programs {
		if word.Listed(program.names, u.Name) && slices.ContainsFunc(program.lines, fits) {
			return program.kind
		}
	}
	return ""
}
