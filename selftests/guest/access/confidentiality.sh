#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Under lockdown=confidentiality, scripts cannot read or probe the kernel.
# A lockdown cannot be lifted, so no other test can share the guest.
# guest: timeout=120 alone
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

lock_down() {
	mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
	grep -q "\[$1\]" /sys/kernel/security/lockdown || echo "$1" >/sys/kernel/security/lockdown
}

# expect_forbidden SCRIPT WHAT
expect_forbidden() {
	try sonde stap -T 1 -e "$1"
	expect_status 1
	expect_out
	expect_in err "lockdown \(confidentiality\) forbids $2"
}

# This one comes first.
test_integrity_alone_forbids_nothing() {
	lock_down integrity
	trace -c 'calls 2 100 getsid' -e "$worker"'
	global hits
	probe kernel.function("__x64_sys_getsid") { hits += worker() && task_pid(task_current()) == pid() }
	probe end { println(hits) }'
	expect_out 200
}

test_kernel_probes_are_refused() {
	local point

	lock_down confidentiality
	for point in 'function("vfs_read")' 'function("vfs_rea?")' 'function("vfs_read").return' \
		'function("do_getpgid+5")' 'trace("sched_switch")'; do
		expect_forbidden "probe kernel.$point { println(1) }" 'probes in the kernel'
	done
}

test_recordings_are_refused() {
	lock_down confidentiality
	try sonde stap --recorder=/,2,0 -e 'probe begin { tracing_off() }'
	expect_status 1
	expect_in err "forbids ftrace's recordings"
}

test_kernel_reads_stacks_and_addresses_are_refused() {
	local value

	lock_down confidentiality
	for value in 'kernel_long(1)' 'kernel_string(1)' 'task_current()' 'symname(-1) == ""'; do
		expect_forbidden "probe begin { println($value) }" "the kernel's memory"
	done
	expect_forbidden 'probe syscall.read { print_backtrace() }' 'kernel stacks'
	expect_forbidden 'probe timer.profile { println(addr()) }' 'the registers'
	expect_forbidden 'probe timer.profile { println(register("rsp")) }' 'the registers'
}

test_system_calls_and_user_programs_are_still_traced() {
	lock_down confidentiality
	trace -c 'chains each 2' -e '
	global calls, leaves
	probe syscall.getppid { calls += pid() == target() }
	probe process.function("leaf") { leaves += ubacktrace() != "" }
	probe end { println(calls, " ", leaves) }'
	expect_out '7 7'
}

run_cases
