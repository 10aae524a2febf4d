#!/bin/sh
# Installs the pinned Claude Code clients and the OpenTelemetry Collector's receiver into
# a cache, and runs the tests that need them. Arguments go to the test program,
# as in -test.run=ForcePush.
set -eu
cd "$(dirname "$0")/.."
HOOKKIT_CACHE=${HOOKKIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hookkit}
export HOOKKIT_CACHE

for version in 2.1.358 2.1.223; do
	prefix=$HOOKKIT_CACHE/claude-code-$version
	if ! ls "$prefix"/node_modules/@anthropic-ai/claude-code-*/claude >/dev/null 2>&1; then
		npm install --prefix "$prefix" --no-package-lock --ignore-scripts --no-audit --no-fund "@anthropic-ai/claude-code@$version"
	fi
done

PATH=$PATH:$HOOKKIT_CACHE/powershell/bin
if ! command -v pwsh >/dev/null; then
	echo "e2e: pwsh is neither on PATH nor in $HOOKKIT_CACHE/powershell/bin; install PowerShell 7, as .ci/run does" >&2
	exit 1
fi

# The tests get no network, so whatever they build must be here first.
go mod download
go build -C cmd/internal/e2e/testdata/collector -o "$HOOKKIT_CACHE/otlp-collector" .
set -- -tags e2e -count=1 -timeout 20m ./cmd/internal/e2e -args "$@"
for isolate in 'unshare --net' 'unshare --net --map-root-user'; do
	if $isolate ip link set lo up 2>/dev/null; then
		exec $isolate sh -c 'ip link set lo up && exec go test "$@"' sh "$@"
	fi
done
echo "e2e: no network namespace can be made here; the clients are only pointed at loopback" >&2
exec go test "$@"
