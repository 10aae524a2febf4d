#!/bin/sh
# Plays an agent's session against the real hooks, in a temp folder with a home of its own.
# A dangerous command is only ever shown to a hook. What does run stays in that folder.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$work"' EXIT
mkdir "$work/home" "$work/shop"
cd "$work/shop"

isolated() { env -i HOME="$work/home" PATH="$root/bin:$(dirname "$(command -v git)"):/usr/bin:/bin" "$@"; }
tell() { printf '\n%s\n' "$1"; }
indent() { sed -e "s|$work/shop/||g" -e 's/^/    /'; }
show() {
	echo "  \$ $*"
	isolated "$@" 2>&1 | indent
}

# send PROGRAM EVENT MEMBERS gives a hook the JSON that Claude Code would.
send() {
	printf '{"session_id":"demo","prompt_id":"1","cwd":"%s","hook_event_name":"%s",%s}' "$PWD" "$2" "$3" |
		isolated "$1" --instance agent-1
}
calls() { send "$1" "$2" "\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"$3\"}"; }

echo 'total = sum(prices)' >cart.py
printf 'git archive HEAD | tar x\n' >refresh.sh
isolated git init --quiet
isolated git add .
isolated git -c user.name=Dev -c user.email=dev@example.invalid commit --quiet --message Start
echo 'total = sum(prices) - discount  # an afternoon of work' >cart.py
send hook-recorder UserPromptSubmit '"prompt":"Tidy up the shop"' >/dev/null

tell '1. You have uncommitted work.'
show cat cart.py
tell '   An agent runs a script that looks harmless, and the work is gone.'
calls hook-guard PreToolUse 'sh refresh.sh'
show sh refresh.sh
show cat cart.py
tell '   Nobody foresaw that, but the guard took a checkpoint first. One command brings it back.'
show hookgen undo --force
show cat cart.py
grep -q discount cart.py

tell '2. What nothing could bring back is blocked. The agent tries "rm -rf ~/", and is told:'
calls hook-guard PreToolUse 'rm -rf ~/' 2>&1 >/dev/null | indent

tell '3. What is safe needs no dialog.'
for command in 'git diff | head' 'for f in *.py; do wc -l $f; done' 'git push'; do
	case $(calls hook-arbiter PermissionRequest "$command") in
	*'"allow"'*) echo "    approved:     $command" ;;
	*) echo "    left to you:  $command" ;;
	esac
done

tell '4. The run ends at a rate limit. In the morning you see that, and not a false success.'
send hook-recorder StopFailure '"error":"rate_limit","last_assistant_message":"API Error: 429"' >/dev/null
show hookgen status
