#!/bin/sh
# Writes the shell completions below a prefix, where each shell looks for them.
set -eu
hookgen=$(dirname "$0")/../bin/hookgen
for entry in bash:bash-completion/completions/hookgen zsh:zsh/site-functions/_hookgen \
	fish:fish/vendor_completions.d/hookgen.fish; do
	file=$1/share/${entry#*:}
	mkdir -p "$(dirname "$file")"
	"$hookgen" completion "${entry%%:*}" >"$file"
done
