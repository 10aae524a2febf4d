#!/bin/sh
# Starts the program of this name that was built for this machine. It runs on every tool call, so it asks the shell
# and the kernel first, and starts uname only where they do not tell.
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac

if [ -r /proc/sys/kernel/arch ]; then
	read -r machine </proc/sys/kernel/arch
	machine="Linux $machine"
else
	case ${MACHTYPE-} in
	arm64-apple-*) machine='Darwin arm64' ;;
	x86_64-*-linux*) machine='Linux x86_64' ;;
	aarch64-*-linux*) machine='Linux aarch64' ;;
	*) machine=$(command -p uname -sm) ;;
	esac
fi

name=${self##*/}
case $machine in
'Linux x86_64') program=linux_amd64/$name ;;
'Linux aarch64') program=linux_arm64/$name ;;
'Darwin x86_64') program=darwin_amd64/$name ;;
'Darwin arm64') program=darwin_arm64/$name ;;
MINGW* | MSYS* | CYGWIN*) program=$name.exe ;;
*) program=unknown/$name ;;
esac
[ -x "${self%/*}/$program" ] && exec "${self%/*}/$program" "$@"

# Not 2, which from a Stop hook would keep the agent going.
echo "The Hookkit plugin in ${self%/*} has no $name for $machine." >&2
exit 1
