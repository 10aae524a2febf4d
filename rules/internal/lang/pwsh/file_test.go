package pwsh_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"example.com/hookkit/rules/internal/catalog"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEachStatementOfAFileHasItsLineInEveryEncoding(t *testing.T) {
	const source = "# x é\nx é\nif (y) {\n  x é\n}\ny |\n  x é\n"
	const want = "2: x é; 3: y; 4: x é; 6: y; 7: x é"
	windows := strings.ReplaceAll(source, "\n", "\r\n")
	for name, saved := range map[string]string{
		"UTF-8": source, "UTF-8 with a BOM": "\ufeff" + windows,
		"UTF-16LE": inUTF16(binary.LittleEndian, windows), "UTF-16BE": inUTF16(binary.BigEndian, windows),
	} {
		facts := machinetest.New().Write(machinetest.Project+"/a.ps1", saved)
		call := tool.Call{Source: `.\a.ps1`, Language: tool.PowerShell, Dir: machinetest.Project}
		script, err := catalog.All.Analyze(call, place.NewMap(facts, machinetest.Project), false)
		if err != nil {
			t.Fatal(err)
		}
		var lines []string
		for _, cmd := range script.Commands[1:] {
			lines = append(lines, fmt.Sprintf("%d: %s", cmd.Line, cmd))
		}
		if got := strings.Join(lines, "; "); got != want {
			t.Errorf("%s runs %s, want %s", name, got, want)
		}
	}
}
