#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The life of the packages sonde and sonde-dkms, and of kernels that come and go.
# shellcheck source=selftests/long/install/guest.sh
. "$(dirname "$0")/guest.sh"

install_version() {
	succeed dpkg -i "$debs/sonde_$1_amd64.deb" "$debs/sonde-dkms_$1_all.deb"
}

# run_hooks FOLDER RELEASE: as Debian's kernel packages do.
run_hooks() {
	succeed run-parts --report --exit-on-error --arg="$2" "/etc/kernel/$1"
}

remove_kernel() {
	run_hooks prerm.d "$1"
	rm -r "/lib/modules/$1"
}

# altered_kernel RELEASE FILE LINE: real headers, with one more line in a file.
altered_kernel() {
	cp -as "$HEADERS/$NEWER/build/" headers
	cp --remove-destination "$HEADERS/$NEWER/build/$2" "headers/$2"
	echo "$3" >>"headers/$2"
	add_kernel "$1" "$PWD/headers"
}

test_dkms_builds_and_a_profile_runs() {
	install_version "$OLD"
	expect_dkms "$OLD" "$release"
	expect_profile "$OLD"
	try sonde doctor
	expect_in out "sonde $OLD is installed for this kernel"
}

test_upgrade_leaves_sessions_running() {
	lift_guard
	succeed sonde start named -e "$writes"
	start unnamed -e "$writes"
	write_times 400
	install_version "$NEW"
	expect_in err "module $OLD stays loaded, and its sessions go on"
	expect_dkms "$NEW" "$release"
	expect "loaded" "$(loaded_version)" "$OLD"
	write_times 100
	finish unnamed INT
	expect_out 500
	succeed sonde stop named
	expect_out ready 500
}

test_new_module_follows_the_old() {
	rmmod sonde
	expect_profile "$NEW"
	expect_exact_count
}

test_new_kernel_gets_a_module() {
	add_kernel "$NEWER"
	run_hooks header_postinst.d "$NEWER"
	run_hooks postinst.d "$NEWER"
	expect_dkms "$NEW" "$release" "$NEWER"
	remove_kernel "$NEWER"
	expect_dkms "$NEW" "$release"
}

test_unsupported_kernel_is_skipped() {
	altered_kernel 6.12.0-cfi .config CONFIG_CFI_CLANG=y
	run_hooks postinst.d 6.12.0-cfi
	expect_in err 'skipping Linux 6.12.0-cfi, because .*control-flow integrity'
	remove_kernel 6.12.0-cfi
}

test_kernel_that_breaks_the_build_is_skipped() {
	altered_kernel 9.0.0 include/generated/autoconf.h '#error all has changed'
	run_hooks header_postinst.d 9.0.0
	expect_in err 'skipping Linux 9.0.0, because the module does not compile' \
		'error: #error all has changed'
	remove_kernel 9.0.0
	expect_dkms "$NEW" "$release"
}

test_removal_waits_for_sessions() {
	expect_removal_to_wait dpkg --remove sonde-dkms sonde
	expect_dkms "$NEW" "$release"
}

test_purge_leaves_nothing() {
	succeed /usr/libexec/sonde/links add stap
	succeed stap -e 'probe oneshot { println(6 * 7) }'
	expect_out 42
	succeed dpkg --remove sonde-dkms sonde
	run_hooks postinst.d "$release"
	succeed dpkg --purge sonde-dkms sonde
	expect_nothing_left
}

run_cases
