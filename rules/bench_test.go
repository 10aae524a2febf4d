package rules

import (
	"strings"
	"testing"
)

// BenchmarkPipeline is for profiles. What a user waits for is the whole process, which make bench times.
func BenchmarkPipeline(b *testing.B) {
	const stages = ` | grep -v '^#' | sed 's/a/b/' | sort | uniq -c | awk '{print $2}' | cut -c1-40 | tr a-z A-Z`
	p, event := testPolicy(), bash("cat README.md"+strings.Repeat(stages, 20))
	for b.Loop() {
		if verdict, err := p.Guard(event); err != nil || verdict.Action != Pass {
			b.Fatal(verdict, err)
		}
	}
}
