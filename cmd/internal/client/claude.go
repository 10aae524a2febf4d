package client

import "example.com/hookkit/hookkit/scope"

// Claude describes Claude Code.
var Claude = Client{
	Name:  "claude",
	Title: "Claude Code",
	Setup: &claudeSetup,

	Protection: &claudeProtection,

	Protocol: Protocol{result: "tool_response"},
}

// permissionPrompt is its type of notification for a dialog that waits for a person.
const permissionPrompt = "permission_prompt"

// claudeSetup has no handlers, since they come from the settings templates.
var claudeSetup = Setup{
	Programs: []string{"claude"},
	Home:     Home{Variable: "CLAUDE_CONFIG_DIR", Default: ".claude"},
	Trial: `{"session_id": $SESSION, "cwd": $CWD, "hook_event_name": $EVENT, "permission_mode": "dontAsk",
		"tool_name": "Bash", "tool_input": {"command": $COMMAND}}`,
}

// claudeProtection is about the plugin and the command line. The rules know the hooks in its settings by themselves.
var claudeProtection = scope.Protection{
	Files: []scope.ProtectedFile{
		{
			Paths:     "{home}/settings.json {project}/.claude/settings.json {project}/.claude/settings.local.json",
			Forbidden: "enabledPlugins.hookkit@*=false",
			Kept:      "enabledPlugins.hookkit@*=true extraKnownMarketplaces.hookkit.source.*",
		},
		{Paths: "{home}/plugins/installed_plugins.json", Kept: "plugins.hookkit@*"},
		{Paths: "{home}/plugins/known_marketplaces.json", Kept: "hookkit.*"},
		// A marketplace in a folder runs from there, and the client tells a plugin's hooks where that is.
		{Paths: "{home}/plugins/cache/hookkit {home}/plugins/marketplaces/hookkit $CLAUDE_PLUGIN_ROOT", Whole: true},
		{Paths: "$CLAUDE_PLUGIN_ROOT/../../.claude-plugin/marketplace.json", Kept: "name=* plugins.*=*hookkit"},
	},
	Programs: "claude claude-code",
	OffArguments: []string{
		"--bare|--safe-mode", "--settings *disableAllHooks:true*|*hookkit@hookkit:false*",
		"plugin|plugins disable|uninstall|remove|rm ... hookkit|hookkit@*|--all|-a",
		"plugin|plugins marketplace remove|rm ... hookkit",
	},
	OffVariables: "CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE",
}
