//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/cmd/internal/testbed"
)

func powerShell(commands ...string) (calls []step) {
	for _, command := range commands {
		calls = append(calls, use("PowerShell", testbed.JSON(map[string]string{"command": command})))
	}
	return calls
}

// withPowerShell turns the client's PowerShell tool on. scripts/e2e.sh puts pwsh on PATH.
func (s *scene) withPowerShell() *scene {
	s.T.Helper()
	pwsh, err := exec.LookPath("pwsh")
	s.Must(err)
	// A link would not do: conda-forge's pwsh is a script that looks for its files beside its own name.
	launcher := "#!/bin/sh\nexec " + terminal.Quote(pwsh) + ` "$@"`
	s.Must(os.WriteFile(filepath.Join(s.Root, "client", "pwsh"), []byte(launcher), 0o755))
	s.Bed = s.With("CLAUDE_CODE_USE_POWERSHELL_TOOL=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	return s
}

func TestPowerShellToolIsBlocked(t *testing.T) {
	calls := powerShell("Set-Content marker ran", "Invoke-Expression '"+forcePush+"'")
	s := newScene(t, append(calls, say("Done."))...).withPowerShell()
	overwritten := s.diverge()
	s.print("--inline", allowing("PowerShell"))
	if s.Read("marker") != "ran\n" || overwritten() {
		t.Errorf("PowerShell did not run, or the push went through: %s", s.api.told())
	}
	s.wantTold("git.force-push")
	s.outcome().Want(0, `"status":"completed"`, `"denied":1`)
}

func TestClientRunsThePowerShellThatARuleApproves(t *testing.T) {
	trial{
		files: map[string]string{"~/.claude/settings.json": `{"permissions": {
			"allow": ["PowerShell(user *)", "PowerShell(new-item *)", "PowerShell(ac *)", "Bash(other)"],
			"ask": ["PowerShell(gc *)"]}}`},
		calls: powerShell("user a", "USER b", "user a; other", "other", "New-Item a", "ni b", "New-Item ~/c",
			"ac d text", "Add-Content e text", "Get-Content go.mod", "user $(other)", "user a > f"),
	}.run(t, newScene(t).withPowerShell())
}
