# On Linux the sandbox mounts /dev/null on each missing file that it protects, such as .bashrc, and
# git add --all fails on those. So git ignores them, beside what the user ignores.
if [ -n "${SANDBOX_RUNTIME-}" ] && hookkit_draft=$(mktemp); then
	(
		cd "$hookkit_project" && prefix=$(git rev-parse --show-prefix) || exit
		cat "$(git config --path core.excludesFile || echo "${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore")"
		command find . .claude -maxdepth 1 | while read -r name; do
			[ ! -c "$name" ] || printf '\n/%s' "$prefix${name#./}"
		done
	) >|"$hookkit_draft" 2>/dev/null
	hookkit_ignored=${hookkit_draft%/*}/ignored-$hookkit_session hookkit_next=${GIT_CONFIG_COUNT:-0}
	command mv -f "$hookkit_draft" "$hookkit_ignored"
	export "GIT_CONFIG_KEY_$hookkit_next=core.excludesFile" \
		"GIT_CONFIG_VALUE_$hookkit_next=$hookkit_ignored" GIT_CONFIG_COUNT=$((hookkit_next + 1))
fi
