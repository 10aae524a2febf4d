package pwsh_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/hookkit/hookkit/host/hosttest"
	"example.com/hookkit/rules/internal/catalog"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// In these, § stands for a piece of script, QUOTED for it as a string, and ¤ for a number that keeps names apart.
// The marker is a function that only notes that it ran, and `nop` does nothing.
var (
	// running places run their piece, or at least may.
	running = []string{
		"nop a; §", "nop\r§", "nop && $(§\n)", "nop $(§\n)", "nop @(§\n)", "nop -a:$(§\n)", "nop a,$(§\n)",
		"$v¤ = $(§\n)", "$v¤ = @{a = $(§\n)}", "nop > $(§\n$null)", "[void]$(§\n)", "1 + @(§\n).Count",
		"'a'.Equals($(§\n))", "(1, 2)[$(§\n0)]", "$true ? $(§\n) : 0", "$null ?? $(§\n)", "-not $(§\n)",
		"& {§\n}", ". {§\n}", "$b¤ = {§\n}; & $b¤", "{§\n}.Invoke()", "$b¤ = {§\n}; $b¤.InvokeReturnAsIs()",
		"$h¤ = @{a = {§\n}}; & $h¤.a", "& { begin {§\n} end {} }", "& { param($p = $(§\n)) }", "& { return $(§\n) }",
		"& { param([ValidateScript({§\n$true})]$p) } 1", "& { param($p) & $p } {§\n}",
		"if (1) {§\n}", "if (0) {}\nelseif (1) {§\n}", "if (0) {} else {§\n}", "if ($(§\n)) {}",
		"foreach ($i in 1) {§\n}", "foreach ($i in $(§\n)) {}", "for ($i¤ = 0; $i¤ -lt 1; $i¤++) {§\n}",
		"while (1) {§\nbreak }", "do {§\n} until (1)", "switch (1) { 1 {§\n} }", "switch (1) { default {§\n} }",
		"switch (1) { {§\n} {} }", "try {§\n} catch {}", "try { throw 1 } catch {§\n}", "try {} finally {§\n}",
		"& { trap {§\ncontinue }; throw 1 }", "function f¤ {§\n}; F¤", "filter f¤ {§\n}; 1 | f¤",
		"function script:g¤ {§\n}; g¤", "$function:h¤ = {§\n}; h¤", "class C¤ { static [void] M() {§\n} }; [C¤]::M()",
		"1 | ForEach-Object {§\n}", "1 | % -Begin {§\n} -Process {}", "1 | ? {§\n}", "1\n| foreach {§\n}",
		"(1).ForEach({§\n})", "(1).Where{§\n}", "1, 2 | Sort-Object {§\n}", "Measure-Command {§\n}",
		"1 | Select-Object @{n = 'a'; e = {§\n}}", "'a' -replace 'a', {§\n}", "Invoke-Command -ScriptBlock {§\n}",
		"Invoke-Expression QUOTED", "QUOTED | iex", "$s¤ = QUOTED; iex -Command $s¤",
		"& ([scriptblock]::Create(QUOTED))", "$ExecutionContext.InvokeCommand.InvokeScript(QUOTED)",
		"nop # a `\n§", "<# a #> §", "nop a#b '#' \"#\"; §", "nop a``\n§", "nop 'a`'; §", "nop \"a\\\"; §",
		"nop ‘a'; §", "nop \"a”; §", "nop @'\n'\n'@\n§", "nop @\"\r\n\"\r\n\"@; §", "nop --% '\n§", "nop ${a'}; §",
	}
	// Only the marker itself goes into these.
	runningMarker = []string{
		`nop "a $(§) b"`, "nop a$(§)", "nop @\"\n'$(§)'\n\"@", "nop (§)", "nop | §", "$v = §", "MARKER", "mar`ker",
		"m'ar'\"ker\"", "& 'marker'", ". “marker”", "& ('mar' + 'ker')", "$v = 'mark'; & \"${v}er\"",
		"& ('{1}{0}' -f 'ker', 'mar')", "& ('mar', 'ker' -join '')", "& ('mxrker' -replace 'x', 'a')",
		"& 'mxrker'.Replace('x', 'a')", "Set-Alias m marker; m", "& (Get-Command marker)", "'marker' | % { & $_ }",
		"foreach ($c in 'nop', 'marker') { & $c }", "& \"m`u{61}rker\"", "§ 2>&1 > $null",
	}
	dataMarker = []string{
		"nop §", "# §", "nop a # b; §", "<#\n§\n#>", "nop '$(§)'", "nop \"`$(§)\"", `nop "; §"`, "nop `; §",
		"nop a `\n§", "nop a `\r\n§", "nop @'\n$(§)\n'@", "nop @\"\n \"@\n§\n\"@", "nop --% ; §", "'§'", "@{§ = 1}",
		"${a; §}", "nop ‘; §’", "$v.§", "switch (1) { § {} }",
	}
	// data places keep any piece from running.
	data = []string{"nop QUOTED", "$v¤ = QUOTED", "Write-Output QUOTED", "QUOTED | nop", "nop @{a = QUOTED}"}
)

// generate returns a script, and whether the marker stands only in data.
func generate(random *rand.Rand) (script string, isData bool) {
	pick := func(places []string) string { return places[random.IntN(len(places))] }
	doubleQuotes := strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’")
	script = "marker"
	for depth := range 1 + random.IntN(4) {
		around := pick(running)
		switch roll := random.IntN(6); {
		case depth == 0 && roll < 2:
			around = pick(runningMarker)
		case depth == 0 && roll == 2:
			around, isData = pick(dataMarker), true
		case roll == 3:
			around, isData = pick(data), true
		}
		quoted := "'" + doubleQuotes.Replace(script) + "'"
		script = strings.NewReplacer("QUOTED", quoted, "§", script, "¤", strconv.Itoa(depth)).Replace(around)
	}
	return script, isData
}

// driver prints a digit for each script: whether it ran the marker.
const driver = `
$shell = [powershell]::Create()
$null = $shell.AddScript('function marker { $global:ran = 1 }; function nop {}').Invoke()
foreach ($script in Get-Content -Raw scripts.json | ConvertFrom-Json) {
	$shell.Runspace.SessionStateProxy.SetVariable('ran', 0)
	$shell.Commands.Clear()
	try { $null = $shell.AddScript($script, $true).Invoke() } catch {}
	[Console]::Write($shell.Runspace.SessionStateProxy.GetVariable('ran'))
}`

func runInPowerShell(t *testing.T, scripts []string) (ran []byte) {
	t.Helper()
	program := hosttest.Program(t, "pwsh")
	dir := t.TempDir()
	list, err := json.Marshal(scripts)
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "scripts.json"), list, 0o600)); err != nil {
		t.Fatal(err)
	}
	// The PATH is for the shell script that starts conda-forge's pwsh. The scripts under test get none.
	shell := exec.Command(program, "-NoProfile", "-NonInteractive", "-Command", "$env:PATH = $HOME"+driver)
	shell.Dir, shell.Stderr = dir, t.Output()
	shell.Env = []string{
		"HOME=" + dir, "TMPDIR=" + dir, "PATH=/usr/bin:/bin", "POWERSHELL_TELEMETRY_OPTOUT=1",
		"POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
	}
	if ran, err = shell.Output(); err != nil || len(ran) != len(scripts) {
		t.Fatalf("pwsh printed %q: %v", ran, err)
	}
	return ran
}

func TestAgreementWithPowerShell(t *testing.T) {
	const count = 1500
	random := rand.New(rand.NewPCG(1, 2))
	scripts, isData := make([]string, count), make([]bool, count)
	for i := range scripts {
		scripts[i], isData[i] = generate(random)
	}
	ran, runs, quiet := runInPowerShell(t, scripts), 0, 0
	for i, source := range scripts {
		call := tool.Call{Source: source, Language: tool.PowerShell, Dir: "/p"}
		script, err := catalog.All.Analyze(call, place.NewMap(machinetest.New(), "/p"), false)
		if err != nil {
			t.Errorf("%q: %v", source, err)
			continue
		}
		reported := slices.ContainsFunc(script.Commands, func(cmd *word.Command) bool { return cmd.Name == "marker" })
		switch {
		case ran[i] == '1' && !reported:
			t.Errorf("PowerShell runs the marker, and the analysis misses it: %q", source)
		case ran[i] == '1':
			runs++
		case isData[i] && reported:
			t.Errorf("the marker is only data, and the analysis reports it: %q", source)
		case isData[i]:
			quiet++
		}
	}
	if runs < count/4 || quiet < count/4 {
		t.Errorf("the generator is lopsided: %d scripts ran the marker, and %d held it as data", runs, quiet)
	}
}
