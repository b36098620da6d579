#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The least of the guest's fuzzer and of the soak that has a bit of everything.
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_random_calls_and_programs_keep_the_contract() {
	reload group=3000
	"$BUILD/torture/fuzzer" 1 0
}

test_random_sessions_balance_and_leave_nothing() {
	reload group=3000
	"$BUILD/torture/soak" 1 0 0
}

run_cases
