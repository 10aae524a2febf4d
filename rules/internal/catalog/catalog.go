// Package catalog lists the families of programs that Hookkit knows.
//
// Each package below it holds the descriptions of some families, the rules that their dangers name,
// and the Go that only they need. Package tool explains a description. To find a program:
//
//	grep -rnw rsync rules/internal/catalog
package catalog

import (
	"example.com/hookkit/rules/internal/catalog/checks"
	"example.com/hookkit/rules/internal/catalog/cloud"
	"example.com/hookkit/rules/internal/catalog/code"
	"example.com/hookkit/rules/internal/catalog/database"
	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/catalog/git"
	"example.com/hookkit/rules/internal/catalog/network"
	"example.com/hookkit/rules/internal/catalog/project"
	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/catalog/shell"
	"example.com/hookkit/rules/internal/catalog/system"
	"example.com/hookkit/rules/internal/catalog/text"
	"example.com/hookkit/rules/internal/catalog/windows"
	"example.com/hookkit/rules/internal/tool"
)

// All has the commonest programs first, since it is searched in order.
var All = tool.Catalog{
	Families: []*tool.Family{
		&shell.Builtins, &git.Family, &text.Printers, &text.Searches, &files.Files, &code.Filters,
		&shell.Wrappers, &code.Interpreters, &project.Node, &project.Managers, &checks.Compilers,
		&network.HTTP, &network.Remote, &network.Forges, &cloud.Containers, &system.Processes, &system.Machine,
		&files.Archives, &database.Clients, &project.Frameworks, &cloud.Kubernetes, &cloud.Clouds,
		&cloud.Infrastructure, &project.Runners, &project.Tasks, &system.Disks, &shell.Hookkit,
		&cloud.Hosts, &project.Scaffolders, &system.Phones, &system.Credentials, &shell.Agents,
		&windows.Programs, &checks.Python, &checks.JavaScript, &checks.JVM, &checks.Others,
		&files.Patches, &windows.FileCmdlets, &windows.Cmdlets, &windows.DotNet,
	},
	Builtins: &windows.Builtins,
	Guess:    guess,
	RunFile:  windows.RunFile,
}

func guess(u *tool.Use) {
	service.ReportRequests(u)
	cloud.GuessDeletion(u)
}
