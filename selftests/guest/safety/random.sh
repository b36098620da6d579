#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shortest runs of the ioctl fuzzer and of the soak that cover every opcode and probe kind.
# The checks for leaks read the kernel's own figures, which other tests would disturb.
# guest: timeout=600 kernel=last alone
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

test_random_calls_and_programs_keep_the_contract() {
	reload group=3000
	"$BUILD/torture/fuzzer" 1 0
}

test_random_sessions_balance_and_leave_nothing() {
	reload group=3000
	"$BUILD/torture/soak" 1 0 0
}

run_cases
