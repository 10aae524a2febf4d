#!/bin/sh
# Plays an agent's session against the real hooks, in a temp folder with a home of its own.
# A dangerous command is only ever shown to a hook. What does run stays in that folder.
# The programs come from bin/, or from the folder given as the argument.
set -eu
programs=$(cd "${1:-$(dirname "$0")/../bin}" && pwd)
work=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$work"' EXIT
mkdir "$work/home" "$work/shop"
cd "$work/shop"

isolated() { env -i HOME="$work/home" PATH="$programs:$(dirname "$(command -v git)"):/usr/bin:/bin" "$@"; }
tell() { printf '\n%s\n' "$1"; }
indent() { sed -e "s|$work/shop/||g" -e "s|$work/||g" -e 's/^./    &/'; }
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
# agent COMMAND runs a harmless one between the two hooks, and shows what the second tells the person.
agent() {
	calls hook-guard PreToolUse "$1"
	show sh -c "$1" | sed 's/sh -c //'
	notice=$(calls hook-recorder PostToolUse "$1" | sed 's/.*"systemMessage":"\(.*\)"}$/\1/')
	[ -z "$notice" ] || printf '%b\n' "$notice" | indent
}

printf 'total = sum(prices)\nprint(total)\n' >cart.py
printf 'git archive HEAD cart.py | tar x\n' >refresh.sh
isolated git init --quiet --initial-branch main
isolated git add .
isolated git -c user.name=Dev -c user.email=dev@example.invalid commit --quiet --message Start
printf 'total = sum(prices)\ntotal -= discount\nprint(total)\n' >cart.py
send hook-recorder UserPromptSubmit '"prompt":"Tidy up the shop"' >/dev/null

tell '1. You have uncommitted work.'
show cat cart.py
tell '   An agent runs a script that looks harmless. You and the agent are told at once what it destroyed.'
agent 'sh refresh.sh'
tell '   The agent works on in that file. One command takes back the one call, and keeps what came later.'
agent "echo 'send(receipt)' >> cart.py"
show hookgen undo
show cat cart.py
grep -q discount cart.py
grep -q receipt cart.py

tell '2. What cannot be undone is blocked. The agent tries "rm -rf ~/", and is told:'
calls hook-guard PreToolUse 'rm -rf ~/' 2>&1 >/dev/null | indent

tell '3. What only reads is approved for you, with no permission dialog.'
for command in 'git diff | head' 'for f in *.py; do wc -l $f; done' 'git push'; do
	case $(calls hook-arbiter PermissionRequest "$command") in
	*'"allow"'*) echo "    approved:     $command" ;;
	*) echo "    left to you:  $command" ;;
	esac
done

tell '4. In the night the agent adds a test, and then runs into a rate limit.'
agent 'touch test_cart.py' >/dev/null
send hook-recorder StopFailure '"error":"rate_limit","last_assistant_message":"API Error: 429"' >/dev/null
echo '   The morning report says that it did not finish, what it changed, and how to undo that.'
show hookgen report --since 12h
