#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The overload guard sees a hook's true cost. Another session makes the kernel's part
# of it slow by a known time, as other CPUs do by holding its locks.
# Time in this guest is counted in instructions, so shares of it are exact.
# guest: timeout=300 kernel=last --slow-icount
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

load_subjects subject

delay_us=200
hits=2048

# slow_down FUNCTION
slow_down() {
	start brake -DSTP_NO_OVERLOAD -D MAXACTION=1000000 -e '
	probe begin { println("ready") }
	probe kernel.function("'"$1"'") {
		for (end = ktime_get_ns() + '$delay_us'000; ktime_get_ns() < end;) ;
	}'
}

# expect_delays N: the estimate in err is that many delays for each hit.
expect_delays() {
	local ms expected=$(($1 * hits * delay_us / 1000))

	expect_status 0
	expect_out $hits
	ms=$(sed -n 's/^Time in probes and their hooks: about \([0-9]*\).*/\1/p' err)
	expect_that "$ms >= $expected * 3 / 4 && $ms <= $expected * 3 / 2" "the estimate in ms"
}

test_slow_way_to_a_uprobe_is_charged() {
	slow_down uprobe_notify_resume
	try sonde stap -v -c "calls 1 $hits getppid" -e '
	global n
	probe process.library("libc").function("syscall") { if (tid() != pid()) n++ }
	probe end { println(n) }'
	expect_delays 1
	finish brake INT
}

# The pool is used twice for each call, and only the first use can be timed.
test_slow_pool_of_a_return_probe_is_charged() {
	slow_down pre_handler_kretprobe
	try sonde stap -v -c "sh -c 'echo $hits >/sys/module/subject/parameters/calls'" -e '
	global n
	probe module("subject").function("subject_work").return { n++ }
	probe end { println(n) }'
	expect_delays 2
	finish brake INT
}

run_cases
