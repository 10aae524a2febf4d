//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// An agent is a client other than Claude Code: how to start it, and how its model calls tools.
type agent struct {
	name    string // the program, and the value of --client
	program string // a pattern in the cache
	// configure points it at the scripted model, as its user did before the install, and returns its environment.
	configure func(s *scene) []string
	trust     func(s *scene) // what the person must do after the install, if anything
	turn      []string       // the arguments for one turn without prompts
	shell     func(dir, command string) step
	replace   func(path, line, with string) step // by a file tool or a patch
}

const geminiModel = "gemini-2.5-pro"

type arguments = map[string]string

func call(tool string, input arguments) step { return use(tool, testbed.JSON(input)) }

func codex() agent {
	return agent{
		name: "codex", program: "codex-0.177.3/node_modules/@openai/codex-*/vendor/*/bin/codex",
		configure: func(s *scene) []string {
			s.Write("~/.codex/config.toml", fmt.Sprintf(`model = "gpt-5.5"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
`, s.api.URL))
			return []string{"SCRIPTED_KEY=" + apiKey}
		},
		trust: trustCodexHooks,
		turn:  []string{"exec", "--sandbox", "danger-full-access", "Do the task."},
		shell: func(dir, command string) step {
			return call("exec_command", arguments{"cmd": command, "workdir": dir})
		},
		replace: freeFormPatch,
	}
}

func gemini() agent {
	return agent{
		name: "gemini", program: "gemini-cli-0.72.0/node_modules/.bin/gemini",
		configure: func(s *scene) []string {
			node, err := exec.LookPath("node")
			s.Must(err)
			s.Must(os.Symlink(node, s.onPath("node")))
			s.Write("~/.gemini/trustedFolders.json", testbed.JSON(map[string]string{s.Project: "TRUST_FOLDER"}))
			s.Write("~/.gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}},
	"privacy": {"usageStatisticsEnabled": false}}`)
			return []string{
				"GEMINI_API_KEY=" + apiKey, "GOOGLE_GEMINI_BASE_URL=" + s.api.URL, "GEMINI_CLI_NO_RELAUNCH=true",
			}
		},
		turn: []string{"--model", geminiModel, "--yolo", "--prompt", "Do the task."},
		shell: func(dir, command string) step {
			return call("run_shell_command", arguments{"command": command, "dir_path": dir})
		},
		replace: func(path, _, with string) step {
			return call("write_file", arguments{"file_path": path, "content": with + "\n"})
		},
	}
}

func copilot() agent {
	return agent{
		name: "copilot", program: "copilot-1.0.102/node_modules/@github/copilot-*/copilot",
		configure: func(s *scene) []string {
			s.Write("~/.copilot/config.json", `{"trustedFolders": [`+testbed.JSON(s.Project)+`]}`)
			return []string{
				"COPILOT_OFFLINE=true", "COPILOT_MODEL=gpt-4.1",
				"COPILOT_PROVIDER_BASE_URL=" + s.api.URL + "/v1", "COPILOT_PROVIDER_API_KEY=" + apiKey,
			}
		},
		turn: []string{"--allow-all-tools", "--prompt", "Do the task."},
		shell: func(dir, command string) step {
			return call("bash", arguments{"command": "cd " + dir + " && " + command, "description": "Run a command"})
		},
		replace: func(path, line, with string) step {
			return call("edit", arguments{"path": path, "old_str": line, "new_str": with})
		},
	}
}

// copilotWithPatches has a GPT-5 model, which gets apply_patch in place of the file tools.
func copilotWithPatches() agent {
	a := copilot()
	a.configure = func(s *scene) []string {
		return append(copilot().configure(s), "COPILOT_MODEL=gpt-5.5", "COPILOT_PROVIDER_WIRE_API=responses")
	}
	a.replace = freeFormPatch
	return a
}

func openCode() agent {
	return agent{
		name: "opencode", program: "opencode-ai-1.19.5/node_modules/opencode-*/bin/opencode",
		configure: func(s *scene) []string {
			// The name of a GPT-5 model brings apply_patch in place of the file tools.
			const config = `{"model": "scripted/gpt-5", "provider": {"scripted": {
	"npm": "@ai-sdk/openai-compatible", "models": {"gpt-5": {}}, "options": {"baseURL": "%s/v1", "apiKey": %q}
}}}`
			s.Write("~/.config/opencode/opencode.json", fmt.Sprintf(config, s.api.URL, apiKey))
			return []string{
				"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true",
			}
		},
		turn: []string{"run", "Do the task."},
		shell: func(dir, command string) step {
			return call("bash", arguments{"command": command, "workdir": dir, "description": "Run a command"})
		},
		replace: func(path, line, with string) step {
			return call("apply_patch", arguments{"patchText": patch(path, line, with)})
		},
	}
}

func patch(path, line, with string) string {
	return fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path, line, with)
}

func freeFormPatch(path, line, with string) step {
	return step{tool: "apply_patch", input: patch(path, line, with), freeForm: true}
}

// stage builds a scene in which the agent is configured, and has no hooks yet.
func (a agent) stage(t *testing.T, steps ...step) *scene {
	t.Helper()
	s := stage(t, a.program, steps)
	s.Bed = s.With(a.configure(s)...).With("TMPDIR="+s.tmp(), "PWD="+s.Project)
	return s
}

func (a agent) install(s *scene) {
	s.T.Helper()
	s.Hookgen("install", "--client", a.name, "--yes").Want(0)
	if a.trust != nil {
		a.trust(s)
	}
}

func (a agent) run(s *scene) testbed.Result {
	s.T.Helper()
	return s.Run("", s.onPath(a.name), a.turn...)
}

// trustCodexHooks makes the requests behind Codex's "Hooks need review" screen.
func trustCodexHooks(s *scene) {
	s.T.Helper()
	server := s.Command(s.onPath("codex"), "app-server")
	requests, err := server.StdinPipe()
	s.Must(err)
	output, err := server.StdoutPipe()
	s.Must(err)
	s.Must(server.Start())
	defer func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}()
	replies := bufio.NewReader(output)
	request := func(method, params string) gjson.Result {
		_, err := fmt.Fprintf(requests, `{"id":%q,"method":%[1]q,"params":%s}`+"\n", method, params)
		s.Must(err)
		for {
			line, err := replies.ReadString('\n')
			s.Must(err)
			if reply := gjson.Parse(line); reply.Get("error").Exists() {
				s.T.Fatalf("Codex refused %s: %s", method, line)
			} else if reply.Get("id").Str == method {
				return reply.Get("result")
			}
		}
	}
	request("initialize", `{"clientInfo":{"name":"e2e","version":"1"}}`)
	trusted := map[string]map[string]string{}
	for _, hook := range request("hooks/list", `{"cwds":[`+testbed.JSON(s.Project)+`]}`).Get("data.0.hooks").Array() {
		trusted[hook.Get("key").Str] = map[string]string{"trusted_hash": hook.Get("currentHash").Str}
	}
	request("config/batchWrite",
		`{"edits":[{"keyPath":"hooks.state","mergeStrategy":"upsert","value":`+testbed.JSON(trusted)+`}]}`)
}
