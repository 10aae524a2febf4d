package whoami

import "testing"

func TestTranscriptNamesItsSessionAndProject(t *testing.T) {
	file := transcriptFile{path: "projects/-home-dev-caf--v2/s1.jsonl"}
	if file.sessionID() != "s1" || !file.isOf("/home/dev/café.v2") || file.isOf("/home/dev") {
		t.Errorf("%s is misread", file.path)
	}
}
