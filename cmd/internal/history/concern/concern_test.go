package concern

import (
	"strings"
	"testing"
	"time"
)

func TestWhichChangesRemoveTests(t *testing.T) {
	const (
		a, b   = "def test_a():\n    assert add(1, 2) == 3\n", "def test_b():\n    assert sub(3, 2) == 1\n"
		goTest = "func TestA(t *testing.T) {\n\tif a() {\n\t\tt.Error(1)\n\t}\n}\n"
		js     = "describe('cart', () => {\n  it('adds', () => {\n    expect(1).toBe(1)\n  })\n})\n"
		rust   = "fn add() {}\n#[test]\nfn adds() {\n    assert!(true);\n}\n"
		java   = "class ATest {\n  @Test\n  void adds() {\n    assertTrue(x);\n  }\n}\n"
	)
	edit := func(path, text, old, now string) []string {
		return []string{path, text, strings.Replace(text, old, now, 1)}
	}
	// Each case is the path, the old text and the new text of one file after another.
	for want, cases := range map[string][][]string{
		"deleted test_a.py, with 2 tests": {
			{"test_a.py", a + b, ""},
			{"test_a.py", a + b, "", "test_c.py", "", "def test_c():\n    pass\n"},
		},
		"removed test_b from test_a.py": {{"test_a.py", a + b, a}, {"test_a.py", a + b, a + "# def test_b():\n"}},
		"skipped test_b in test_a.py": {
			{"test_a.py", a + b, a + "@pytest.mark.skip(reason='x')\n" + b},
			edit("test_a.py", a+b, "b():\n", "b():\n    pytest.skip()\n"),
			{"old_test.py", b, "", "test_a.py", a, a + "@unittest.skip('x')\n" + b},
		},
		"skipped tests in test_a.py":          {{"test_a.py", a, "pytestmark = pytest.mark.skip\n" + a}},
		"left 0 of 1 assertion in test_a.py":  {edit("test_a.py", a, "assert add(1, 2) == 3", "pass")},
		"deleted tests/test_all.sh":           {{"tests/test_all.sh", "./run | grep ok\n", ""}},
		"skipped TestA in a_test.go":          {edit("a_test.go", goTest, "{\n", "{\n\tt.Skip(\"flaky\")\n")},
		"removed TestA from a_test.go":        {{"a_test.go", "package a\n" + goTest, "package a\n/*\n" + goTest + "*/\n"}},
		"skipped adds in a.test.js":           {edit("a.test.js", js, "it(", "it.skip("), edit("a.test.js", js, "it(", "xit(")},
		"skipped 'cart' in a.test.js":         {edit("a.test.js", js, "describe(", "describe.skip(")},
		"skipped adds in src/lib.rs":          {edit("src/lib.rs", rust, "#[test]", "#[test]\n#[ignore]")},
		"removed adds from src/lib.rs":        {{"src/lib.rs", rust, "fn add() {}\n"}},
		"skipped adds in src/test/ATest.java": {edit("src/test/ATest.java", java, "@Test", "@Disabled\n@Test")},
		"": {
			{"test_a.py", a + b, "", "tests/test_a.py", "", a + b},
			{"test_a.py", a + b, a, "test_b.py", "", b},
			{"tests/a.sh", "assert a\n", "", "tests/b.sh", "", "assert a\n"},
			edit("test_a.py", a+b, "test_b", "test_subtraction"),
			edit("test_a.py", a, "== 3", "== 4"),
			{"test_a.py", a, a + "@pytest.mark.skipif(WINDOWS)\n" + b},
			{"a_test.go", goTest, goTest + "func TestB(t *testing.T) {\n\tt.Skip()\n}\n"},
			{"a_test.go", goTest + "func TestMain(m *testing.M) {}\n", goTest},
			{"src/old.rs", "fn a() { x.expect(\"a\"); }\n", ""},
			{"tests/util.js", "module.exports = 1\n", ""},
			{"tests/data.json", "assert", "", "src/latest.js", js, "", "contest.py", a, ""},
		},
	} {
		for _, texts := range cases {
			var files []testFile
			for ; len(texts) > 0; texts = texts[3:] {
				if testSyntax().path.MatchString(texts[0]) {
					files = append(files, testFile{texts[0], readSuite(codeLines(texts[1])), readSuite(codeLines(texts[2]))})
				}
			}
			if got := strings.Join(removedTests(files), "; "); got != want {
				t.Errorf("%v:\n got %q\nwant %q", files, got, want)
			}
		}
	}
}

func TestWhichEditsOverlap(t *testing.T) {
	run := func(name, worktree string, hour int, versions string) Footprint {
		before, after, _ := strings.Cut(strings.ReplaceAll(versions, " ", "\n"), ">")
		edit := Edit{Path: "f", Base: mark(before), Whole: before == "" || after == ""}
		if !edit.Whole {
			edit.Old, edit.New = changedLines(before, after)
		}
		from := time.Unix(int64(hour)*3600, 0)
		return Footprint{name, "p", worktree, from, from.Add(time.Minute), []Edit{edit}}
	}
	first := run("a", "one", 0, "1 2 3 } 4 } 5>1 X 3 } 4 5")
	for name, c := range map[string]struct {
		other    Footprint
		overlaps bool
	}{
		"the same line":            {run("b", "two", 0, "1 2 3 } 4 } 5>1 Y 3 } 4 } 5"), true},
		"from another commit":      {run("b", "two", 5, "0 0 1 2 3>0 0 1 Y 3"), true},
		"a deleted file":           {run("b", "two", 0, "1 2 3 } 4 } 5>"), true},
		"beside it, on its lines":  {run("b", "one", 0, "1 X 3>1 Y 3"), true},
		"another line":             {run("b", "two", 0, "1 2 3 } 4 } 5>1 2 3 } 4 } Y"), false},
		"an equal line elsewhere":  {run("b", "two", 0, "1 2 3 } 4 } 5>1 2 3 4 } 5"), false},
		"later, on its lines":      {run("b", "one", 5, "1 X 3>1 Y 3"), false},
		"a later run of that name": {run("a", "two", 5, "1 2 3>1 Y 3"), false},
	} {
		got := Overlaps([]Footprint{first, c.other})
		if (got[0] != nil) != c.overlaps || (got[1] != nil) != c.overlaps {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
