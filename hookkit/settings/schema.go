package settings

// A shape is what the client accepts for a value. The tables below hold what
// `claude doctor` 2.1.358 rejects; a key that they lack is passed through.
type shape struct {
	kinds    []kind
	oneOf    string // the allowed strings, separated by spaces
	positive bool
	whole    bool
	each     *shape  // of every item or member
	fields   []field // of named members
	required string
}

// A field gives a shape to keys, which are separated by spaces.
type field struct {
	names string
	shape shape
}

func of(kinds ...kind) shape   { return shape{kinds: kinds} }
func oneOf(words string) shape { return shape{kinds: []kind{text}, oneOf: words} }
func listOf(item shape) shape  { return shape{kinds: []kind{array}, each: &item} }
func mapOf(member shape) shape { return shape{kinds: []kind{object}, each: &member} }

func record(required string, fields ...field) shape {
	return shape{kinds: []kind{object}, fields: fields, required: required}
}

func settingsShape() shape {
	strings := listOf(of(text))
	return record("",
		field{`$schema apiKeyHelper proxyAuthHelper awsCredentialExport awsAuthRefresh gcpAuthRefresh
			otelHeadersHelper model advisorModel agent outputStyle language minimumVersion plansDirectory
			autoMemoryDirectory pluginTrustMessage prUrlTemplate`, of(text)},
		field{`respectGitignore includeCoAuthoredBy includeGitInstructions
			enableAllProjectMcpServers disableAllHooks disableAgentView disableRemoteControl
			disableSkillShellExecution allowManagedHooksOnly allowManagedPermissionRulesOnly
			allowManagedMcpServersOnly skipWebFetchPreflight spinnerTipsEnabled
			syntaxHighlightingDisabled terminalTitleFromRename alwaysThinkingEnabled fastMode
			fastModePerSessionOptIn promptSuggestionEnabled awaySummaryEnabled
			showClearContextOnPlanAccept channelsEnabled prefersReducedMotion autoMemoryEnabled
			showThinkingSummaries skipDangerousModePermissionPrompt verbose autoCompactEnabled
			autoScrollEnabled voiceEnabled fileCheckpointingEnabled showTurnDuration
			terminalProgressBarEnabled todoFeatureEnabled useAutoModeDuringPlan`, of(boolean)},
		field{`fallbackModel availableModels enabledMcpjsonServers disabledMcpjsonServers
			allowedHttpHookUrls httpHookAllowedEnvVars companyAnnouncements
			claudeMdExcludes`, strings},
		field{"strictKnownMarketplaces blockedMarketplaces sshConfigs", of(array)},
		field{"env hooks skillOverrides pluginConfigs worktree remote voice autoMode", of(object)},
		field{"modelOverrides", mapOf(of(text))},
		field{"enabledPlugins", mapOf(of(boolean, array))},
		field{"forceLoginOrgUUID", of(text, array)},
		field{"cleanupPeriodDays skillListingMaxDescChars",
			shape{kinds: []kind{number}, positive: true, whole: true}},
		field{"skillListingBudgetFraction feedbackSurveyRate", of(number)},
		field{"defaultShell", oneOf("bash powershell")},
		field{"autoUpdatesChannel", oneOf("latest stable rc")},
		field{"tui", oneOf("default fullscreen")},
		field{"disableAutoMode disableDeepLinkRegistration", oneOf("disable")},
		field{"attribution",
			shape{kinds: []kind{object, boolean}, fields: []field{{"commit pr", of(text)}}}},
		field{"statusLine fileSuggestion", record("type command",
			field{"type", oneOf("command")},
			field{"command", of(text)},
			field{"padding", of(number)},
		)},
		field{"spinnerVerbs",
			record("mode verbs", field{"mode", oneOf("append replace")}, field{"verbs", strings})},
		field{"permissions", record("",
			field{"allow ask deny", of(array)},
			field{"additionalDirectories", strings},
			field{"defaultMode", oneOf("acceptEdits auto bypassPermissions default dontAsk manual plan")},
			field{"disableBypassPermissionsMode disableAutoMode", oneOf("disable")},
		)},
		field{"sandbox", record("",
			field{`enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands
				enableWeakerNestedSandbox`, of(boolean)},
			field{"network filesystem ignoreViolations", of(object)},
			field{"excludedCommands", strings},
		)},
	)
}

const events = `PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification
	UserPromptSubmit UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt
	SubagentStart SubagentStop PreCompact PostCompact PreModelSwitch PostModelSwitch
	PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted Elicitation
	ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged
	FileChanged DirectoryAdded MessageDisplay PreSkillShellCommand`

func groupShape() shape {
	return record("hooks", field{"matcher", of(text)}, field{"hooks", of(array)})
}

func handlerShape(handlerType string) shape {
	required := map[string]string{
		"command": "command", "prompt": "prompt", "agent": "prompt", "http": "url",
		"mcp_tool": "server tool",
	}
	return record("type "+required[handlerType],
		field{"type", oneOf("command prompt agent http mcp_tool")},
		field{"command prompt url server tool model if statusMessage", of(text)},
		field{"args allowedEnvVars", listOf(of(text))},
		field{"once async asyncRewake", of(boolean)},
		field{"timeout", shape{kinds: []kind{number}, positive: true}},
		field{"shell", oneOf("bash powershell")},
		field{"onFailure", oneOf("continue block")},
		field{"headers", mapOf(of(text))},
	)
}
