#!/bin/sh
# Runs the tests for Windows under Debian's Wine, in a throwaway prefix. Arguments go to go test.
set -eu
cd "$(dirname "$0")/.."
wine=/usr/lib/wine scratch=$(mktemp -d)
in_wine="env -i HOME=$scratch WINEPREFIX=$scratch/prefix WINEDEBUG=-all LANG=C.UTF-8 PATH=/usr/bin:/bin"
trap '$in_wine $wine/wineserver -k || true; $in_wine $wine/wineserver -w; rm -rf "$scratch"' EXIT
$in_wine WINEDLLOVERRIDES='mscoree,mshtml=' $wine/wine64 wineboot --init >/dev/null 2>&1

# Go's runtime takes its random numbers from a library that Wine 8 lacks.
printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/prng.def"
ld -m i386pep --shared -e 0 -o "$scratch/prefix/drive_c/windows/system32/bcryptprimitives.dll" "$scratch/prng.def"

export GOOS=windows GOARCH=amd64 CGO_ENABLED=0
go build -trimpath -tags urfave_cli_no_docs -o "$scratch/prefix/drive_c/my tools/" ./cmd/...
go test -trimpath -count=1 -exec "$in_wine 'HOOKKIT_TEST_BIN=C:\\my tools' $wine/wine64" "$@" ./cmd/internal/windows
