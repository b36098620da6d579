#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A tool and a module of different versions work together, or say which to upgrade.
# guest: timeout=180 kernel=last
# shellcheck source=selftests/guest/setup/fixture.bash
. "$(dirname "$0")/fixture.bash"

older=${version//[0-9]/0} newer=${version//[0-9]/9}
novelty=(stap -e 'probe begin { println(randint(1)); exit() }')

for tool in older newer ancient future; do
	cp "$BUILD/releases/$tool/sonde" "$home/$tool"
done

test_older_tool_works() {
	install_afresh
	try older "${novelty[@]}"
	expect_clean
	expect_out 0
	try older doctor
	expect_status 0
	expect_check ok versions "module \($version\) is newer than the tool \($older\)"
}

test_newer_tool_works_until_a_script_needs_more() {
	install_afresh
	expect_session newer
	try newer "${novelty[@]}"
	expect_refusal 'unknown opcode' "module \($version\) is older than this tool \($newer\)" \
		"^hint: upgrade the module to $newer"
	try newer doctor
	expect_status 0
	expect_check warn versions 'older than the tool' "upgrade the module to $newer"
}

test_another_abi_names_the_one_to_upgrade() {
	install_afresh
	try ancient "${hello[@]}"
	expect_refusal "this tool \($older\) is too old for the loaded module \($version\)" \
		"^hint: upgrade the tool to $version"
	try future "${hello[@]}"
	expect_refusal "module \($version\) is too old for this tool \($newer\)" \
		"^hint: upgrade the module to $newer"
	try future doctor
	expect_status 1
	expect_check FAIL versions 'too old' 'upgrade the module'
}

test_upgraded_module_waits_for_the_sessions_of_the_loaded_one() {
	install_afresh
	start old -e 'probe begin { println("ready") } probe end { println("alive") }'
	sed -i "s/version=$version/version=$newer/" "$module"
	try newer "${novelty[@]}"
	expect_refusal "^hint: module $newer is installed already; running sessions keep"
	doctor 0
	expect_check warn loaded "module $version is loaded, but $newer is installed" 'rmmod sonde'
	finish old INT
	expect_out alive
	try newer "${novelty[@]}"
	expect_refusal "^hint: module $newer is installed already; run 'rmmod sonde'"
}

run_cases
