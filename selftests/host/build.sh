#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A build that cannot work names the real cause, in make and in DKMS's call of kbuild.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

top=$PWD
headers=$(realpath "${XDG_CACHE_HOME:-$HOME/.cache}/sonde/kernels/$(scripts/fetch-kernel 6.1)/build")
unset MAKEFLAGS MAKELEVEL

build() {
	try make -C "$top" BUILD="$PWD/build" "$@"
}

# kbuild HEADERS [VARIABLE=VALUE]...: as dkms.conf has it.
kbuild() {
	cp -Rsf "$top"/{Kbuild,module,uapi} .
	try make -C "$1" M="$PWD" "${@:2}" modules
}

# compiler LINE: ./cc runs this line of shell, and then the real one.
compiler() {
	printf '#!/bin/sh\n%s\nexec gcc-12 "$@"\n' "$1" >cc
	chmod +x cc
}

# The build stops at the cause, so that no later output hides it.
expect_cause() {
	expect_status 2
	expect_in err "$@"
	expect_not_in out '^  CC '
}

test_missing_compiler() {
	build tool CC=gcc-99
	expect_cause '^sonde: the compiler gcc-99 is not installed'
	kbuild "$headers" CC=gcc-99
	expect_cause '^sonde: the compiler gcc-99 is not installed'
}

test_broken_compiler() {
	compiler 'echo "as: cannot execute" >&2; exit 1'
	build tool CC="$PWD/cc"
	expect_cause '^sonde: the compiler .*/cc is broken: as: cannot execute'
	build module KDIR="$headers" CC="$PWD/cc"
	expect_cause '^sonde: the compiler .*/cc is broken: as: cannot execute'
	kbuild "$headers" CC=true
	expect_cause '^sonde: the compiler true is broken: it gives no object file'
}

test_compiler_that_does_not_suit_the_kernel() {
	compiler 'case "$*" in *-mcmodel=kernel*) set -- -mplanted "$@"; esac'
	kbuild "$headers" CC="$PWD/cc"
	expect_cause '^sonde: the compiler .* does not suit .*-mplanted' \
		'^sonde: use the compiler that built the kernel: .*gcc-12'
}

test_missing_libraries_are_named_together() {
	mkdir include
	echo '#error absent' | tee include/libkmod.h >include/zlib.h
	build tool CPPFLAGS="-I$PWD/include"
	expect_cause '^sonde: install libkmod-dev zlib1g-dev$'
}

test_no_headers() {
	build module KVER=9.9.9
	expect_cause 'no headers for Linux 9.9.9; install linux-headers-9.9.9'
	build module KDIR="$PWD"
	expect_cause "no headers for Linux .* in $PWD;"
	expect "lines on stderr" "$(wc -l <err)" 1
}

test_incomplete_headers() {
	mkdir headers
	cp -Rs "$headers"/{.config,.kernelvariables,Makefile,arch,include} headers
	ln -s "$headers"/{scripts,tools} headers
	kbuild headers
	expect_cause '^sonde: the headers of Linux .* lack Module.symvers'
	rm headers/include/generated/bounds.h sonde_features.h -f
	kbuild headers
	expect_cause '^sonde: the headers of Linux .* are incomplete: generated/bounds.h'
}

run_cases
