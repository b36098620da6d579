#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sonde doctor finds what was broken, and a session gives the same cause.
# guest: timeout=180 kernel=last
# shellcheck source=selftests/guest/setup/fixture.bash
. "$(dirname "$0")/fixture.bash"

tree=/var/lib/dkms/sonde/$version

# DKMS has the sources, and has built nothing.
leave_to_dkms() {
	install_afresh
	rm "$module"
	mkdir -p "$tree/source"
}

test_ready_made_module_needs_no_headers_and_stays_unloaded() {
	install_afresh
	doctor 0
	expect_not_in out '^(warn|FAIL)'
	expect_check ok module "version $version, .*/updates/sonde.ko"
	expect_check n/a headers 'not needed'
	expect_check n/a compiler 'not needed'
	expect_check n/a DKMS 'not needed'
	expect_in out '^You can trace\.$'
	[[ ! -d /sys/module/sonde ]] || fail "doctor loaded the module"
	expect_session sonde
	doctor 0
	expect_check ok loaded "version $version"
}

test_missing_headers_are_the_cause_of_a_missing_module() {
	leave_to_dkms
	doctor 1
	expect_check FAIL headers 'not installed' "linux-headers-${release/+/.}"
	expect_check FAIL DKMS 'not installed' "dkms install sonde/$version -k"
	expect_check FAIL module 'there is no sonde module'
	try sonde "${hello[@]}"
	expect_refusal 'there is no sonde module' 'headers .* are not installed' \
		'^hint: install the package linux-headers-'
}

test_broken_compiler_and_failed_build_are_quoted() {
	leave_to_dkms
	mkdir -p "$modules/build"/{include/generated,scripts/mod} "$tree/build" bin
	touch "$modules/build"/{Makefile,Module.symvers,.kernelvariables} \
		"$modules/build"/{include/generated/autoconf.h,scripts/mod/modpost}
	printf '#\nCONFIG_CC_VERSION_TEXT="gcc-99 (Debian) 99.1"\n' >"$modules/build/.config"
	printf '%s\n' "DKMS make.log for sonde-$version for kernel $release (x86_64)" \
		'  CC [M]  a.o' 'b.c:1:2: error: planted' 'make: *** Error 1' >"$tree/build/make.log"
	doctor 1
	expect_check ok headers "/build$"
	expect_check FAIL compiler 'gcc-99.* is not installed' 'package gcc-99'
	expect_check FAIL DKMS 'failed to build .*: b.c:1:2: error: planted$' make.log

	printf '#!/bin/sh\necho "cc1: no such luck" >&2; exit 1\n' >bin/gcc-99
	chmod +x bin/gcc-99
	echo 'sonde: our own reason' >>"$tree/build/make.log"
	rm "$modules/build/Module.symvers"
	doctor 1 env PATH="$PWD/bin:$PATH"
	expect_check FAIL headers 'lack .*Module.symvers'
	expect_check FAIL compiler 'cc1: no such luck'
	expect_check FAIL DKMS ': our own reason$'
}

test_what_only_the_next_build_needs_is_a_warning() {
	install_afresh
	mkdir -p "$tree"/{source,build,"$release/x86_64/module"}
	ln -s "$version/$release/x86_64" "${tree%/*}/kernel-$release-x86_64"
	doctor 0
	expect_check warn headers 'not installed'
	expect_check ok DKMS 'is installed'
	printf '%s\n' "DKMS make.log for sonde-$version for kernel 9.9.9 (x86_64)" \
		'a.c:1:1: error: planted' >"$tree/build/make.log"
	doctor 0
	expect_check warn DKMS 'for Linux 9.9.9: a.c' 'dkms install .* -k 9.9.9'
}

test_kernel_without_its_parts() {
	install_afresh
	sed '/^CONFIG_UPROBES=/d; $a CONFIG_CFI_CLANG=y' "/boot/config-$release" >config
	sysctl -q kernel.kptr_restrict=2
	try unshare --mount sh -c "mount -t tmpfs none /sys/kernel
		mount --bind config /boot/config-$release
		[ ! -e /proc/config.gz ] || mount --bind config /proc/config.gz
		sonde doctor"
	sysctl -q kernel.kptr_restrict=0
	expect_status 1
	expect_check FAIL kernel 'needs CONFIG_UPROBES=y CONFIG_CFI_CLANG=n,'
	expect_check warn BTF 'no BTF' CONFIG_DEBUG_INFO_BTF
	expect_check warn tracefs 'not mounted' 'mount -t tracefs'
	expect_check warn kallsyms 'hides addresses' kptr_restrict
}

test_damaged_module_is_named() {
	install_afresh
	truncate -s 1000 "$module"
	doctor 1
	expect_check FAIL module 'is damaged'
	try sonde "${hello[@]}"
	expect_refusal 'sonde.ko is damaged'
}

test_bad_option_shows_the_modules_own_message() {
	install_afresh
	set_options maxaction=7 buffer_kb=100
	try sonde "${hello[@]}"
	expect_refusal 'buffer_kb is 100, and must be a power of two' '^hint: .*/etc/modprobe.d'
	doctor 1
	expect_check FAIL options 'must be a power of two' /etc/modprobe.d
	set_options overload_percent=101
	try sonde "${hello[@]}"
	expect_refusal 'overload_percent must be from 1 to 100'
	# The module beside a tool takes its options from there too.
	set_options maxaction=lots
	try "$BUILD/sonde" "${hello[@]}"
	expect_refusal "lots' invalid for parameter .maxaction"
}

test_misspelt_option_is_not_ignored_in_silence() {
	install_afresh
	set_options max-sessions=3 max_memory=64
	try sonde "${hello[@]}"
	expect_out ran
	expect_in err "warning: the module has no parameter 'max_memory'"
	doctor 0
	expect_check warn options "no parameter 'max_memory'"
}

test_install_line_in_modprobe_d_is_named() {
	install_afresh
	echo 'install sonde /bin/true' >/etc/modprobe.d/sonde.conf
	try sonde "${hello[@]}"
	expect_refusal "modprobe.d runs '/bin/true'"
}

run_cases
