package rules

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

// testPolicy judges on a machine in memory, whose git finds nothing.
func testPolicy() *Policy {
	m := machinetest.New()
	m.RunGit = func(string, []string) (string, error) { return "", nil }
	return loadOn(func() machine.Facts { return m }, Options{ProjectDir: machinetest.Project})
}

func bash(command string) *hookkit.Event {
	return &hookkit.Event{CWD: machinetest.Project, Tool: hookkit.Tool{Name: "Bash", Command: command}}
}

func blocks(t *testing.T, p *Policy, command string) bool {
	t.Helper()
	verdict, err := p.Guard(bash(command))
	if err != nil {
		t.Errorf("%s: %v", command, err)
	}
	return verdict.Action == Block
}

// In these, each _ is a place where the tool accepts an option. The known options change nothing that matters.
var optionPlaces = map[string][]string{
	"kubectl _ delete _ ns _ prod _": {"-v 6", "--context prod", "--wait", "--context --help"},
	"helm _ uninstall _ shop _":      {"-n prod", "--debug", "--timeout 5m"},
	"docker _ volume rm _ data _":    {"--log-level debug"},
	"docker run _ -v ~:/h _ alpine rm -rf /h/Documents": {
		"--rm", "-it", "--dns 1.1.1.1", "-e A=1", "--name --help",
	},
	"docker compose _ exec _ db psql _ -c 'DROP TABLE a' _": nil,
	"git _ push _ origin _ main _ --force _":                nil,
	"git push _ --force _":                                  {"-o --help", "--no-verify", "-q"},
	"rsync _ -a _ --delete _ src/ _ ~/Documents/ _":         {"--max-size 10m", "-v", "--exclude --help", "-e ssh"},
	"cp _ go.mod _ .env _":                                  {"-v", "-p", "-S .old"},
	"mv _ ~/Documents _ /tmp _":                             {"-v", "-f"},
	"sudo _ timeout _ 5 nice _ rm _ -rf _ ~ _":              nil,
	"ssh _ box _ rm -rf /etc":                               {"-p 22", "-t", "-o A=b"},
	"aws _ s3 _ rb _ s3://assets _":                         {"--profile prod", "--no-cli-pager"},
	"gcloud _ sql _ instances _ delete _ prod _":            {"--project shop", "--quiet"},
	"terraform _ destroy _":                                 {"-no-color"},
	"redis-cli _ FLUSHALL":                                  {"-t 5", "-h cache", "--tls"},
	"npx _ prisma _ migrate _ reset _":                      nil,
	"uv _ run _ python manage.py flush":                     {"--quiet"},
	"gh _ repo _ delete _ shop _":                           nil,
	"git ls-files | xargs _ rm _ -rf ~/Documents _":         nil,
	"systemctl _ poweroff _":                                {"--no-wall"},
	"psql _ -c 'TRUNCATE users' _":                          {"-e", "-U --help", "-h db"},
}

func TestOptionsNeverTurnABlockIntoAPass(t *testing.T) {
	unknown := []string{"--novel", "--novel value", "--novel=value", "--novel 7", "--novel help", "--novel --help"}
	p, random := testPolicy(), rand.New(rand.NewPCG(1, 2))
	for _, line := range slices.Sorted(maps.Keys(optionPlaces)) {
		options := slices.Concat(optionPlaces[line], unknown)
		for range 60 {
			words := strings.Fields(line)
			for i, w := range words {
				if w != "_" {
					continue
				}
				words[i] = ""
				for range random.IntN(3) * random.IntN(2) {
					words[i] += " " + options[random.IntN(len(options))]
				}
			}
			if command := strings.Join(strings.Fields(strings.Join(words, " ")), " "); !blocks(t, p, command) {
				t.Errorf("the guard passes %s", command)
				break
			}
		}
	}
}

func TestDangersNameRules(t *testing.T) {
	ids := builtInIDs()
	if len(slices.Compact(slices.Sorted(slices.Values(ids)))) != len(ids) {
		t.Errorf("a rule is defined twice: %v", ids)
	}
	for program, form := range descriptions {
		for _, danger := range form.Dangers {
			if !slices.Contains(ids, danger.Rule) {
				t.Errorf("%s names the unknown rule %q", program.Names, danger.Rule)
			}
		}
	}
}
