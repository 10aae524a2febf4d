#!/bin/sh
# Installs the pinned coding agents and the OpenTelemetry Collector's receiver into
# a cache, and runs the tests that need them. Arguments go to the test program,
# as in -test.run=ForcePush.
set -eu
cd "$(dirname "$0")/.."
HOOKKIT_CACHE=${HOOKKIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hookkit}
export HOOKKIT_CACHE

if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
	echo "e2e: Gemini CLI needs Node.js 20 or later on PATH" >&2
	exit 1
fi
for package in @anthropic-ai/claude-code@2.1.358 @anthropic-ai/claude-code@2.1.223 \
	@openai/codex@0.177.3 @google/gemini-cli@0.72.0 @github/copilot@1.0.102 opencode-ai@1.19.5; do
	prefix=$HOOKKIT_CACHE/$(basename "$package" | tr @ -)
	# npm writes this file last, so an install that was cut short is made again.
	if [ ! -f "$prefix/node_modules/.package-lock.json" ]; then
		npm install --prefix "$prefix" --no-package-lock --ignore-scripts --no-audit --no-fund "$package"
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
