package patch

import (
	"fmt"
	"strings"
	"testing"
)

func envelope(body string) string { return "*** Begin Patch\n" + body + "\n*** End Patch\n" }

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		envelope("*** Add File: a\n+x\n*** Delete File: /b c\n" +
			"*** Update File: d\n*** Move to: e\n-1\n+2"): "A a;D /b c;U d e;",
		"\uFEFF*** Begin Patch\r\n*** Delete File: a\r\n*** End Patch\r\n":                              "D a;",
		"\n  *** Begin Patch \n\t*** Delete File:a  \n  *** Add File: b\n *** End Patch":                "D a;A b;",
		"<<'EOF'\n" + envelope(`*** Delete File: C:\a`) + "EOF\n":                                       `D C:\a;`,
		envelope("*** Delete File: a") + envelope("*** Delete File: b"):                                 "D a;D b;",
		envelope("*** Add File: a\n+*** Delete File: b\n+*** End Patch"):                                "A a;",
		envelope("*** Update File: a\n@@\n *** Delete File: b\n *** End Patch\n-x\n*** Delete File: c"): "U a;D c;",
		envelope("*** Update File: a\n@@\n-x\n\n*** End of File"):                                       "U a;",
		envelope("*** Add File: a\nno sign\n*** Delete File: b"):                                        "A a;D b;?",
		envelope("*** Environment ID: box\n*** Delete File: b"):                                         "D b;?",
		envelope("*** Delete File: a\n*** Move to: b"):                                                  "D a;?",
		envelope("*** Delete File:"):                                                                    "?",
		"--- a/x\n+++ b/x\n":                                                                            "?",
	} {
		sections, err := Parse(text)
		got := ""
		for _, s := range sections {
			got += strings.TrimSpace(fmt.Sprintf("%c %s %s", " AUD"[s.Action], s.Path, s.MoveTo)) + ";"
		}
		if err != nil {
			got += "?"
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestApply(t *testing.T) {
	for hunks, want := range map[string]string{
		"-x\n+y":                    "a\ny\n  b\nx\n",
		"@@ b\n-x\n+y":              "a\nx\n  b\ny\n",
		"@@\n-x\n*** End of File":   "a\nx\n  b\n",
		"@@\n-b\n+c":                "a\nx\nc\nx\n",
		"@@\n-x\n+1\n\n@@\n-x\n+2":  "a\n1\n  b\n2\n",
		"@@\n+z":                    "a\nx\n  b\nx\nz\n",
		"@@\n-missing":              "",
		"@@ missing\n-x":            "",
		"@@\n-b\n+c\n@@\n-a\n+late": "",
	} {
		sections, _ := Parse(envelope("*** Update File: f\n" + hunks))
		if got, ok := Apply("a\r\nx\r\n  b\r\nx", sections[0].Hunks); got != want || ok != (want != "") {
			t.Errorf("%q gives %q, %v, want %q", hunks, got, ok, want)
		}
	}
}

// FuzzParse also checks that no text hides a section that follows it.
func FuzzParse(f *testing.F) {
	f.Add(envelope("*** Update File: a\n*** Move to: b\n@@ x\n-y\n+z\n\n*** End of File\n*** Add File: c\n+d"),
		"x\ny\n")
	f.Fuzz(func(t *testing.T, text, file string) {
		sections, _ := Parse(text + "\n*** Delete File: last")
		if last := sections[len(sections)-1]; last.Action != Delete || last.Path != "last" {
			t.Errorf("the last section is %+v", last)
		}
		for _, section := range sections {
			Apply(file, section.Hunks)
		}
	})
}
