#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `make install` and `make uninstall`, from clones that are gone afterwards.
# shellcheck source=selftests/long/install/guest.sh
. "$(dirname "$0")/guest.sh"

export GIT_CONFIG_GLOBAL=/run/gitconfig
git config --global safe.directory '*'

# Sets $make. The files are dated back, so that each version's tool is built once.
clone() {
	git clone -q -c advice.detachedHead=false --branch "$1" "file://$BUILD/origin" source
	find source -type f -exec touch -d 2000-01-01 {} +
	make=(make -C source BUILD="/tmp/build-$1" CC='ccache cc')
}

install_version() {
	clone "$1"
	succeed "${make[@]}" install
	rm -r source
}

install_what_does_not_compile() {
	clone "$NEW"
	echo '#error a slip' >>source/module/compat/features.c
	refuse "${make[@]}" install
	expect_in err 'error: #error a slip' 'nothing was changed'
}

test_failed_build_installs_nothing() {
	install_what_does_not_compile
	expect_nothing_left
}

test_dkms_builds_and_a_profile_runs() {
	install_version "$OLD"
	expect_dkms "$OLD" "$release"
	expect_profile "$OLD"
}

test_failed_upgrade_keeps_the_old_version() {
	install_what_does_not_compile
	expect_dkms "$OLD" "$release"
	succeed sonde --version
	expect_in out "^sonde $OLD"
}

test_upgrade_replaces_an_idle_module() {
	install_version "$NEW"
	expect_dkms "$NEW" "$release"
	expect "loaded" "$(loaded_version)" "$NEW"
	expect "sources" "$(echo /usr/src/sonde*)" "/usr/src/sonde-$NEW"
	expect_exact_count
}

test_installing_again_builds_again() {
	clone "$NEW"
	echo 'MODULE_INFO(changed, "yes");' >>source/module/main.c
	succeed "${make[@]}" install
	expect_dkms "$NEW" "$release"
	expect "the change" "$(modinfo -F changed sonde)" yes
}

test_package_does_not_install_over_it() {
	refuse dpkg -i "$debs/sonde_${NEW}_amd64.deb"
	expect_in err 'first run /usr/local/libexec/sonde/uninstall'
}

test_removal_waits_for_sessions() {
	expect_removal_to_wait /usr/local/libexec/sonde/uninstall
	expect_dkms "$NEW" "$release"
}

test_uninstall_leaves_nothing() {
	clone "$NEW"
	succeed "${make[@]}" install-links LINKS=stap
	succeed "${make[@]}" uninstall
	expect_nothing_left
}

run_cases
