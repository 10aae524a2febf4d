package doctor

import "testing"

func TestAMatcherMustCoverBothShells(t *testing.T) {
	for matcher, want := range map[string]Level{
		"": OK, "*": OK, "Bash|PowerShell": OK, "Bash,PowerShell": OK,
		"Bash": Warning, "BashOutput": Failure, "Bash(": Failure,
	} {
		var exam Exam
		exam.checkMatchers([]string{matcher})
		got := OK
		for _, finding := range exam.findings {
			got = finding.Level
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", matcher, got, want)
		}
	}
}
