#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A kernel in lockdown refuses an unsigned module, and the tool says so.
# Under lockdown the module cannot be loaded again, so no other test can share the guest.
# guest: timeout=120 kernel=last alone
# shellcheck source=selftests/guest/setup/fixture.bash
. "$(dirname "$0")/fixture.bash"

security=/sys/kernel/security

# expect_locked_out LEVEL
expect_locked_out() {
	install_afresh
	mountpoint -q $security || mount -t securityfs none $security
	echo "$1" >$security/lockdown
	try sonde "${hello[@]}"
	expect_refusal "lockdown \($1\) requires a signed module" '^hint: .*deb-module' \
		'mokutil --import' '^hint: or boot without lockdown'
	doctor 1
	expect_check FAIL signature "lockdown \($1\)" SIGN_KEY
}

test_integrity() {
	expect_locked_out integrity
	expect_check ok lockdown integrity
}

test_confidentiality() {
	expect_locked_out confidentiality
	expect_check warn lockdown 'only system calls and user programs' lockdown=integrity
}

test_without_securityfs_the_kernels_log_tells() {
	umount $security
	try sonde "${hello[@]}"
	expect_refusal 'lockdown requires a signed module'
}

run_cases
