#!/bin/sh
# Starts one worker for each line of a task file, each in its own git worktree, and exits with the worst status.
# Watch them with hookgen status --watch, and end them with hookgen stop --all.
#
#   VERIFY='make test' scripts/fleet.sh tasks.txt
set -eu
[ $# -eq 1 ] || { echo "usage: $0 TASK-FILE" >&2; exit 64; }
tasks=$1 root=$(git rev-parse --show-toplevel) started=$(date +%s)
set --
while IFS= read -r task || [ -n "$task" ]; do
	case $task in *[![:space:]]*) ;; *) continue ;; esac # a blank line may hold spaces or a carriage return
	name=w$(($# + 1)) && set -- "$@" "$name"
	[ -d "$root-$name" ] || git worktree add --quiet -b "agents/$name" "$root-$name"
	(cd "$root-$name" && exec hookgen run --instance "$name" --template unattended --sandbox --auto-yes 8h \
		--timeout 8h --retries 5 --verify "${VERIFY:-true}" --verify-retries 2 -- claude -p -- "$task") </dev/null &
done <"$tasks"
[ $# -gt 0 ] || { echo "$0: $tasks holds no task" >&2; exit 64; }
hookgen wait --since "$started" --timeout 9h "$@"
