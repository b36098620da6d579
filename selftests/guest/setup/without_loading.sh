#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A kernel that wants signatures, and then one that takes no module at all.
# Neither can be undone, so no other test can share the guest.
# guest: timeout=180 kernel=last alone
# shellcheck source=selftests/guest/setup/fixture.bash
. "$(dirname "$0")/fixture.bash"

enforce() {
	install_afresh
	echo 1 >/sys/module/module/parameters/sig_enforce
}

test_loaded_module_outlives_the_demand() {
	install_afresh
	modprobe sonde
	echo 1 >/sys/module/module/parameters/sig_enforce
	doctor 0
	expect_check warn signature unsigned
	expect_session sonde
}

test_unsigned_module_is_to_be_signed_and_its_key_enrolled() {
	local command

	enforce
	ln -s "$headers" "$modules/build"
	doctor 1
	expect_check FAIL signature 'module.sig_enforce requires .* unsigned' sign-file
	try sonde "${hello[@]}"
	expect_refusal 'module.sig_enforce requires a signed module' 'mokutil --import' \
		'^hint: or boot without module.sig_enforce=1'

	command=$(sed -n 's/^hint: sign it: //p' err)
	${command//KEY/$BUILD/releases/key}
	doctor 1
	expect_check FAIL signature "key, 'A stranger', is not enrolled" 'mokutil --import'
	try sonde "${hello[@]}"
	expect_refusal "key, 'A stranger', is not enrolled" '^hint: .*mokutil --import'
}

test_secure_boot_is_named_where_it_is_the_cause() {
	local variables=/sys/firmware/efi/efivars

	enforce
	mount -t tmpfs none /sys/firmware
	mkdir -p $variables
	printf '\6\0\0\0\1' >$variables/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
	doctor 1
	umount /sys/firmware
	expect_check ok 'Secure Boot' 'on$'
	expect_check FAIL signature 'Secure Boot requires' 'turn Secure Boot off'
}

test_disabled_modules_take_a_reboot() {
	install_afresh
	sysctl -q kernel.modules_disabled=1
	doctor 1
	expect_check FAIL loading modules_disabled reboot
	try sonde "${hello[@]}"
	expect_refusal modules_disabled '^hint: only a reboot'
}

run_cases
