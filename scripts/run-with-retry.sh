#!/bin/sh
# Runs one task unattended, and resumes it after a rate limit or a server error.
#
#   VERIFY='make test' scripts/run-with-retry.sh 'Fix the failing test' [more flags for claude]
#
# TRIES (5) is one more than the retries, and PAUSE (60) the first wait in seconds. VERIFY must pass at the end.
set -eu
[ $# -gt 0 ] || { echo "usage: $0 PROMPT [CLAUDE FLAGS...]" >&2; exit 64; }
prompt=$1
shift
exec hookgen run --template unattended --auto-yes 8h --timeout 8h \
	--retries $((${TRIES:-5} - 1)) --retry-delay "${PAUSE:-60}s" \
	--verify "${VERIFY:-true}" --verify-retries 2 -- claude -p "$@" -- "$prompt" </dev/null
