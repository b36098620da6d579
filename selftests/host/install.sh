#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The checks of `make install` that need no guest; see also selftests/long/install.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

top=$PWD
unset MAKEFLAGS MAKELEVEL

# into_root GOAL [SETTING]...
into_root() {
	mkdir -p root
	try make -C "$top" BUILD="$BUILD" DESTDIR="$PWD/root" "$@"
}

install_it() {
	into_root install "$@"
	expect_clean
}

files() {
	find root -mindepth 1 -printf '%P\n' | sort
}

test_uninstall_leaves_what_was_there() {
	local before

	mkdir -p root/usr/local/{bin,share/man} root/etc/kernel
	: >root/usr/local/bin/other
	before=$(files)
	install_it
	install_it
	files >installed
	expect_in installed bin/sonde$ man8/sonde.8$ completions/sonde$ postinst.d/sonde$ \
		'^usr/src/sonde-.*/dkms.conf$' examples/profile.stp$
	diff -r root/usr/local/share/sonde/library "$top/tools/library"
	diff -r root/usr/local/share/sonde/ready "$top/tools/ready"
	into_root uninstall
	expect_clean
	expect "left" "$(files)" "$before"
}

test_files_of_an_older_version_go() {
	install_it
	mkdir root/usr/src/sonde-0.0.1
	: >root/usr/src/sonde-0.0.1/Kbuild
	printf '/usr/src/sonde-0.0.1/%s\n' '' Kbuild >>root/var/lib/sonde/manifest
	install_it
	[[ ! -e root/usr/src/sonde-0.0.1 ]]
}

test_foreign_files_and_other_prefixes_are_refused() {
	mkdir -p root/usr/bin
	echo packaged >root/usr/bin/sonde
	into_root install PREFIX=/usr
	expect_in err "usr/bin/sonde is not from 'make install'"
	expect "files" "$(files | xargs)" "usr usr/bin usr/bin/sonde"
	into_root install PREFIX=opt
	expect_in err 'PREFIX must be an absolute path'
	install_it
	into_root install PREFIX=/opt/sonde
	expect_in err 'installed under another PREFIX'
	[[ ! -e root/opt ]]
}

test_tool_finds_its_library_and_ready_scripts() {
	local script=(root/opt/sonde/bin/sonde stap -p2 -e 'probe begin { println(errno_str(2)) }')

	install_it PREFIX=/opt/sonde
	try "${script[@]}"
	expect_clean
	root/opt/sonde/bin/sonde run triage --source | cmp - "$top/tools/ready/triage.stp"
	rm -r root/opt/sonde/share/sonde/library
	try "${script[@]}"
	expect_status 1
	expect_in err root/opt/sonde/share/sonde/library
}

test_links_are_opt_in_and_spare_real_tools() {
	install_it
	[[ ! -e root/usr/bin ]]
	: >root/usr/local/bin/dtrace
	into_root install-links
	expect_status 2
	expect_in err 'not linking dtrace, because there is .*/usr/local/bin/dtrace'
	expect "links" "$(find root/usr/bin -type l -printf '%f %l')" "stap /usr/local/bin/sonde"

	rm root/usr/local/bin/dtrace
	into_root install-links
	expect_clean
	ln -sf /opt/systemtap/stap root/usr/bin/stap
	into_root uninstall
	expect_clean
	expect "left" "$(find root ! -type d)" root/usr/bin/stap
}

# check_kernel RELEASE SED-SCRIPT REASON: on a real configuration, altered.
check_kernel() {
	mkdir -p include/generated
	echo "#define UTS_RELEASE \"$1\"" >include/generated/utsrelease.h
	sed "$2" "${XDG_CACHE_HOME:-$HOME/.cache}/sonde/kernels/${KERNELS%% *}/build/.config" >.config
	try "$top/packaging/check-kernel" .
	expect_out "$3"
	expect_status $((${#3} > 0))
}

test_unsupported_kernels_have_a_reason() {
	try "$top/packaging/check-kernel" .
	expect_out "its headers are not installed in ."
	check_kernel 6.1.0-9-amd64 '' ''
	check_kernel 7.0-rc1+ '' ''
	check_kernel 6.0.19 '' 'it is older than Linux 6.1'
	check_kernel 5.15.0 '' 'it is older than Linux 6.1'
	check_kernel 6.12 /CONFIG_X86_64=/d 'it is not for x86-64'
	check_kernel 6.12 '/_[KU]PROBES=/d' 'it is built without CONFIG_KPROBES CONFIG_UPROBES'
	check_kernel 6.12 1iCONFIG_CFI_CLANG=y 'it is built with control-flow integrity (CFI)'
}

test_systemd_accepts_the_unit() {
	install_it PREFIX=/usr
	sed "s|=/usr/bin/|=$PWD/root/usr/bin/|" root/usr/lib/systemd/system/sonde@.service \
		>sonde@.service
	try systemd-analyze verify --man=no "$PWD/sonde@name.service"
	expect_clean
}

run_cases
