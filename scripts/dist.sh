#!/bin/sh
# Packs what make dist has built: an archive and an npm package for each platform, the npm package
# that picks among those, and the plugin.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd) version=$2 npm_name=$3
cd "$1"
shift 3
platforms=$* about="Guard, undo and run records for coding agents"
rm -f hookkit_*.tar.gz hookkit_*.zip "$(echo "${npm_name#@}" | tr / -)"-*.tgz

# npm takes only a semantic version, which a commit's name is not.
npm_version=${version#v}
echo "$npm_version" | grep -Eq '^[0-9]+\.[0-9]+\.[0-9]+($|[-+])' || npm_version=0.0.0-g$version

# pack_for_npm NAME MEMBERS packs the folder "package" as npm pack would.
pack_for_npm() {
	printf '{\n  "name": "%s",\n  "version": "%s",\n  "description": "%s",\n  %s\n}\n' \
		"$1" "$npm_version" "$about" "$2" >package/package.json
	tar -czf "$(echo "${1#@}" | tr / -)-$npm_version.tgz" package
	rm -r package
}

export COPYFILE_DISABLE=1 # or macOS's tar adds a file for each one's attributes
dependencies=
set --
for platform in $platforms; do
	os=${platform%/*} cpu=${platform#*/}
	name=hookkit_${version}_${os}_$cpu
	"$source/scripts/completions.sh" "$name"
	cp -R "$source/README.md" "$source/docs" "$name"
	case $os in
	windows) zip -qrX "$name.zip" "$name"; os=win32 ;;
	*) tar -czf "$name.tar.gz" "$name" ;;
	esac

	[ "$cpu" != amd64 ] || cpu=x64
	mkdir package && cp -R "$name/bin" package
	pack_for_npm "$npm_name-$os-$cpu" "\"os\": [\"$os\"], \"cpu\": [\"$cpu\"], \"preferUnplugged\": true"
	dependencies="${dependencies:+$dependencies, }\"$npm_name-$os-$cpu\": \"$npm_version\""

	# The plugin holds one build for Windows, and the one for amd64 runs on both.
	case "$platform $platforms" in
	windows/arm64*windows/amd64*) ;;
	*) set -- "$@" --platform "$platform=$name/bin" ;;
	esac
done

mkdir package && cp "$source/scripts/npm/hookgen.js" "$source/README.md" package
pack_for_npm "$npm_name" "\"bin\": \"hookgen.js\", \"optionalDependencies\": {$dependencies}"

name=hookkit_${version}_plugin
rm -rf "$name"
"$source/bin/hookgen" plugin -o "$name" "$@" >/dev/null
tar -czf "$name.tar.gz" "$name"
for name in plugin $(echo "$platforms" | tr / _); do rm -r "hookkit_${version}_$name"; done

set --
for archive in hookkit_*.zip hookkit_*.tar.gz ./*-"$npm_version".tgz; do
	[ ! -f "$archive" ] || set -- "$@" "${archive#./}"
done
{ sha256sum "$@" 2>/dev/null || shasum -a 256 "$@"; } >SHA256SUMS
