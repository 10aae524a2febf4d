package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
)

const (
	mavenChecks = `clean validate compile test-compile test package verify integration-test spotless:check
		spotless:apply checkstyle:check pmd:check spotbugs:check jacoco:report surefire:test dependency:tree
		dependency:list`
	gradleChecks = `clean build assemble assembleDebug assembleRelease check test test*UnitTest unitTest
		integrationTest jvmTest allTests classes testClasses compile*Java compile*Kotlin compileKotlin* jar bootJar
		shadowJar javadoc lint lintDebug lintRelease spotlessCheck spotlessApply ktlintCheck ktlintFormat detekt
		checkstyleMain checkstyleTest jacocoTestReport tasks projects dependencies`
	sbtChecks = "clean compile Test/compile test testQuick package scalafmt scalafmtAll scalafmtCheck scalafmtCheckAll"
)

// jvmFamily has the builds and linters of Java, Kotlin and Scala.
var jvmFamily = family{tools: []Tool{
	{
		Names: "mvn mvnw", Syntax: getopt.SingleDash, Queries: usual, Work: effect.Check, Does: checksMavenGoals,
		Opaque: "-f|-file= -pl|-projects= -P|-activate-profiles= -T|-threads= -rf|-resume-from= -q -B -o -am -e",
		Beyond: "-s -settings -gs -global-settings -t -toolchains -D -define " +
			"-D*ext.class.path* -Djvm=* -D*executable=* -D*argLine*",
		Allows: askingVersion, Works: "TOOL -q clean test -pl api -Dtest=ShopTest", Exceeds: "TOOL test deploy",
	},
	{
		Names: "gradle gradlew", Queries: usual, Work: effect.Check, Does: checksGradleTasks,
		Opaque: `-p|--project-dir= -x|--exclude-task= --tests= -P= -D= --console= --configuration= --warning-mode=
			--max-workers= -I|--init-script= -t|--continuous -q -i`,
		Beyond: "--scan -Dscan* -I -t -Dorg.gradle.java.home* *-javaagent* *-XX:On*",
		Allows: askingVersion, Works: "TOOL :api:test --tests '*Shop*'", Exceeds: "TOOL build publish",
	},
	{
		Names: "sbt", Work: effect.Check, Does: checksSbtCommands,
		Works: "TOOL 'testOnly *Shop'", Exceeds: "TOOL 'test; publish'",
	},
	{
		Names: "javac kotlinc", Opaque: "-d=", Syntax: getopt.SingleDash, Values: []Value{{"-d", effect.MakeDir}},
		Queries: usual + " -version", Work: effect.Check, Beyond: "-J* -script -e -expression",
		Allows: "TOOL -version", Works: "TOOL -d build src/A.java", Exceeds: "TOOL -d ~/lib src/A.java",
	},
	{
		Names: "ktlint detekt scalafmt", Work: effect.Check, Beyond: "install*",
		Works: "TOOL", Exceeds: checkingElsewhere,
	},
}}

// checksGoals doubts a line that names no goal, or one that matches none of the patterns.
func checksGoals(patterns string, goals []string) error {
	choices := strings.Join(strings.Fields(patterns), "|")
	isOther := func(goal string) bool { return !matchesChoice(choices, goal) }
	mayDoMore := len(goals) == 0 || slices.ContainsFunc(goals, isOther)
	return doubtIf(mayDoMore, "not every goal is a test, a build or a lint")
}

func checksMavenGoals(u *Use) error { return checksGoals(mavenChecks, taskTexts(u.Operands)) }

func checksGradleTasks(u *Use) error {
	tasks := taskTexts(u.Operands)
	for i, name := range tasks {
		tasks[i] = name[strings.LastIndex(name, ":")+1:]
	}
	return checksGoals(gradleChecks, tasks)
}

func checksSbtCommands(u *Use) error {
	commands := taskTexts(u.Operands)
	for i, line := range commands {
		if strings.HasPrefix(line, "testOnly ") && !strings.ContainsAny(line, ";\n") {
			commands[i] = "test"
		}
	}
	return checksGoals(sbtChecks, commands)
}
