package concern

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A syntax recognises tests in the common frameworks, by lines without their indentation.
type syntax struct {
	// test begins one, annotation makes one of the next function, and group holds several.
	test, annotation, function, group *regexp.Regexp
	// skipAhead stands before or on the first line of what it skips, and skipWithin below that.
	skipAhead, skipWithin, skipAll *regexp.Regexp
	path                           *regexp.Regexp
}

var testSyntax = sync.OnceValue(func() syntax {
	start := func(choices ...string) *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + strings.Join(choices, "|") + `)`)
	}
	const quote = "[\"'`]"
	const other = `([cm]?[jt]sx?|rb|java|kt|scala|cs|php|swift|exs|dart|lua|c|cc|cpp|sh|ps1)$`
	return syntax{
		test: start(`func (?:\(.*?\) )?((?:Test|Fuzz)\w*)\([^m]`, `(?:async )?def (test\w*)`,
			`(?:[a-z]+ )*func(?:tion)? (test\w*)`, `(test_\w+) *\(\)`, `TEST(?:_[FP])?\((.*?)\)`,
			`Scenario.*?: (.*)`,
			`(?:[xf]?it|x?test|@test|It|specify|Deno\.test)(?:\.\w+)*[ (]+`+quote+`(.*?)`+quote),
		annotation: start(`#\[(\w+::)?(test|rstest)\b`, `@(Parameterized)?Test\b`,
			`\[(Fact|Theory|Test|TestMethod)\b`),
		function: regexp.MustCompile(`(\w+)\s*\(`),
		group:    start(`(?:public )?class (\w+)`, `(?:\w+\.)?[xf]?(?:describe|context|suite)(?:\.\w+)*[ (]+([^,]+)`),
		skipAhead: start(`@(\w+\.)*(skip\w*|xfail|expectedFailure|Disabled|Ignore)\b`, `#?\[[iI]gnore`,
			`\[\w+\(Skip\b`, `x(it|test|describe|context)\b`,
			`(\w+\.)?(it|test|describe|context|suite)\.(skip|todo|fixme|failing)\b`,
			`(it|test)\b.*\bskip: *(true|`+quote+`)`),
		skipWithin: start(`(t\.Skip(f|Now)?|(t|this)\.skip|pytest\.(skip|xfail)|self\.skipTest|GTEST_SKIP)\(`,
			`\$this->markTestSkipped`, `(raise|throw) \S*(SkipTest|XCTSkip)`, `(skip|pending)( `+quote+`|$)`),
		skipAll: start(`pytestmark\b.*\b(skip|xfail)`, `__test__ = False`, `//go:build ignore`,
			`(it|test|describe)\.only\b`),
		path: regexp.MustCompile(`(_test\.go|(^|/)(tests?(_[^/]*)?|[^/]*_test)\.py|\.(rs|bats|feature))$|` +
			`((^|/)(tests?|specs?|__tests__|e2e)/.*|(^|[/_.-])(tests?|specs?|cy)([_-][^/]*)?|Tests?|Spec)\.` + other),
	}
})

// nameIn returns what an expression's groups match, or "".
func nameIn(expression *regexp.Regexp, line string) string {
	groups := expression.FindStringSubmatch(line)
	return strings.Join(groups[min(1, len(groups)):], "")
}

func skips(line string) bool {
	s := testSyntax()
	return s.skipAhead.MatchString(line) || s.skipWithin.MatchString(line) || s.skipAll.MatchString(line)
}

func countAssertions(lines []string) (count int) {
	words := []string{"assert", "expect", "should", "require.", "t.error", "t.fatal"}
	for _, line := range lines {
		line = strings.ToLower(line)
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) }) {
			count++
		}
	}
	return count
}

// A suite is what one version of a file holds of tests.
type suite struct {
	tests, lines []string
	// isSkipped has a key for each test and group, and "" for all of the file.
	isSkipped map[string]bool
}

func readSuite(lines []string) suite {
	s, syntax := suite{lines: lines, isSkipped: map[string]bool{}}, testSyntax()
	current, isAnnotated, skipsNext := "", false, false
	for _, line := range s.lines {
		skipsNext = skipsNext || syntax.skipAhead.MatchString(line)
		name := nameIn(syntax.test, line)
		if annotation := syntax.annotation.FindString(line); annotation != "" {
			isAnnotated, line = true, strings.TrimLeft(line[len(annotation):], "] ")
		}
		if isAnnotated && line != "" && !strings.ContainsAny(line[:1], "#@[(") {
			name = nameIn(syntax.function, line)
		}
		if name != "" {
			s.tests = append(s.tests, name)
		}
		if name = cmp.Or(name, nameIn(syntax.group, line)); name != "" {
			s.isSkipped[name] = s.isSkipped[name] || skipsNext
			current, isAnnotated, skipsNext = name, false, false
		}
		s.isSkipped[current] = s.isSkipped[current] || syntax.skipWithin.MatchString(line)
		s.isSkipped[""] = s.isSkipped[""] || syntax.skipAll.MatchString(line)
	}
	return s
}

// codeLines returns the lines that are neither empty nor comments, without their indentation.
func codeLines(text string) (lines []string) {
	inComment := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		inComment = inComment || strings.HasPrefix(line, "/*")
		isRemark := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#")
		isDirective := strings.HasPrefix(line, "//go:") || strings.HasPrefix(line, "#[")
		if isCode := !isRemark || isDirective; isCode && line != "" && !inComment {
			lines = append(lines, line)
		}
		inComment = inComment && !strings.Contains(line, "*/")
	}
	return lines
}

// A testFile is one that a run changed. A text is empty where there was no file.
type testFile struct {
	path          string
	before, after suite
}

// OfTests finds the tests that no longer run anywhere, among the files that a run has changed.
func OfTests(h *change.History, changed []snapshot.Change) []Concern {
	var files []testFile
	mayHaveLost := false
	for _, file := range changed {
		if name := h.Relative(file.Path); testSyntax().path.MatchString(name) {
			before, wasText := h.Text(file.Path, file.Before)
			if after, isText := h.Text(file.Path, file.After); wasText && isText {
				was, is := codeLines(before), codeLines(after)
				files = append(files, testFile{name, suite{lines: was}, suite{lines: is}})
				mayHaveLost = mayHaveLost || change.Without(was, is) != nil || slices.ContainsFunc(change.Without(is, was), skips)
			}
		}
	}
	if !mayHaveLost { // most runs only add tests
		return nil
	}
	for i, file := range files {
		files[i].before, files[i].after = readSuite(file.before.lines), readSuite(file.after.lines)
	}
	return Of(TestsRemoved, removedTests(files)...)
}

func removedTests(files []testFile) (details []string) {
	// What one file gains may have moved there from another.
	gainedTests, gainedLines, hasRun := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, file := range files {
		addTo(gainedTests, change.Without(file.after.tests, file.before.tests))
		addTo(gainedLines, change.Without(file.after.lines, file.before.lines))
		for _, name := range change.Without(file.before.tests, file.after.tests) {
			hasRun[name] = !file.before.isSkipped[name]
		}
	}
	for _, file := range files {
		if detail := file.removal(gainedTests, gainedLines); detail != "" {
			details = append(details, detail)
		}
		var skipped []string
		for _, name := range slices.Sorted(maps.Keys(file.after.isSkipped)) {
			wasSkipped, wasHere := file.before.isSkipped[name]
			ranHere := wasHere && !wasSkipped
			if file.after.isSkipped[name] && (ranHere || hasRun[name]) {
				skipped = append(skipped, cmp.Or(name, "tests"))
			}
		}
		if skipped != nil {
			details = append(details, "skipped "+Some(skipped)+" in "+file.path)
		}
	}
	return details
}

// removal says which of a file's tests are gone, or is "". As many new names as lost ones are a
// renaming.
func (f testFile) removal(gainedTests, gainedLines map[string]int) string {
	was, is := f.before, f.after
	gone, fresh := takeFrom(gainedTests, change.Without(was.tests, is.tests)), change.Without(is.tests, was.tests)
	goneLines := takeFrom(gainedLines, change.Without(was.lines, is.lines))
	had, has := countAssertions(was.lines), countAssertions(is.lines)
	isDeleted, mayBeSource := is.lines == nil, path.Ext(f.path) == ".rs"
	switch {
	case isDeleted && 4*len(goneLines) <= len(was.lines), goneLines == nil: // they have moved
	case isDeleted && gone != nil:
		return "deleted " + f.path + ", with " + change.Count(len(gone), "test")
	case len(gone) > len(fresh):
		return "removed " + Some(gone) + " from " + f.path
	case mayBeSource:
	case isDeleted && was.tests == nil && (had > 0 || strings.Contains(path.Base(f.path), "test")):
		return "deleted " + f.path
	case 2*has < had && 2*countAssertions(goneLines) > had && len(is.tests) >= len(was.tests):
		return fmt.Sprintf("left %d of %s in %s", has, change.Count(had, "assertion"), f.path)
	}
	return ""
}

func addTo(counts map[string]int, items []string) {
	for _, item := range items {
		counts[item]++
	}
}

// takeFrom counts some items off, and returns those for which none was left.
func takeFrom(counts map[string]int, items []string) (rest []string) {
	for _, item := range items {
		if counts[item]--; counts[item] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}
