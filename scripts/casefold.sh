#!/bin/sh
# Runs the main tests of the guard, the arbiter and undo on a file system that ignores case and
# Unicode form, as macOS's does. Arguments go to go test, as in -run=Undo.
set -eu
cd "$(dirname "$0")/.."
casefold=${HOOKKIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hookkit}/casefold
go build -C cmd/internal/acceptance/testdata/casefold -o "$casefold" .
GOTMPDIR=${TMPDIR:-/tmp} exec go test -count=1 -exec "unshare --mount --map-root-user '$casefold'" \
	-run 'StoredName|Spelling|RuleExamples|SelfProtection|Roles|Discard|UsersRules|Readable|Undo' \
	-skip 'FirstTree/..' "$@" ./cmd/internal/acceptance
