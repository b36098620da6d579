#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The memory estimate agrees with the kernel's own figures, on 2 of 128 possible CPUs.
# Under emulation 6.12 ignores empty CPU sockets, so all 128 are filled, and the
# kernel starts only two.
# guest: timeout=300 kernel=first --smp 128 --append maxcpus=2 --memory 512
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

mib=$((1024 * 1024))

# The debug kernel's checkers add shadows, red zones and records to each allocation.
expect_less_than() {
	[[ -e /sys/kernel/debug/kmemleak ]] || expect_that "$taken < $1" "bytes taken"
}

# measure ARG...: sets $taken to the kernel memory that a live session holds.
measure() {
	local before

	expect "CPUs" "$(cat /sys/devices/system/cpu/{possible,online} | xargs)" '0-127 0-1'
	# Fill the kernel's file caches first, without taking a session's memory.
	trace -c kernel_memory -e 'probe syscall.getsid { println(1) }'
	before=$(kernel_memory)
	try sonde stap -v -o /dev/null -c kernel_memory "$@"
	expect_status 0
	taken=$(($(<out) - before))
	echo "taken $taken, estimated $(estimated_bytes)"
	# The tool's own page tables and kernel stack are in the figure too.
	expect_that "$taken > $(estimated_bytes) - $mib" "the memory estimate is within 1 MiB of the truth"
	expect_less_than $(($(estimated_bytes) + mib))
}

test_profile_takes_16_mib_and_half_a_mib_a_cpu() {
	measure "${profile[@]}"
	expect_less_than $((17 * mib))
	expect_that "$(estimated_bytes) <= 17 * $mib" "bytes estimated"
}

test_absent_cpus_cost_nothing() {
	local script='global calls
	probe syscall.* { calls[execname(), name] <<< 1 }
	probe end { println(@count(calls["calls", "getsid"])) }'

	measure -D MAXMAPENTRIES=2048 -e "$script"
	expect_less_than $((4 * mib))
	trace -c 'calls 2 1000 getsid' -e "$script"
	expect_out 2000
}

test_return_probes_are_in_the_estimate() {
	measure -e 'global n probe kernel.function("vfs_get*").return { n++ }'
}

memory_is_below() {
	(($(kernel_memory) < $1))
}

test_memory_comes_back() {
	local before

	before=$(kernel_memory)
	for _ in 1 2 3; do
		trace -c true "${profile[@]}"
	done
	await memory_is_below $((before + 2 * mib))
}

test_default_ceiling_is_a_twentieth_of_ram() {
	local ram_mb ceiling

	ram_mb=$(awk '/^MemTotal/ { print int($2 / 1024) }' /proc/meminfo)
	ceiling=$(</sys/module/sonde/parameters/max_memory_mb)
	expect_that "$ceiling >= $ram_mb / 20 - 1 && $ceiling <= $ram_mb / 20 + 1" max_memory_mb
}

test_session_over_the_ceiling_is_refused_with_its_estimate() {
	try sonde stap "${profile[@]}" -D MAXMAPENTRIES=200000 -c 'touch started'
	expect_status 1
	expect_in err stacks max_memory_mb
	expect_that "$(estimated_bytes) > 200000 * 2 * 40 * 8" "the total"
	[[ ! -e started ]] || fail "the command was started"
}

test_session_larger_than_ram_does_not_wake_the_oom_killer() {
	reload max_memory_mb=100000
	try sonde stap "${profile[@]}" -D MAXMAPENTRIES=1000000 -c true
	expect_status 1
	expect_in err stacks
	expect_that "$(estimated_bytes) > 512 * $mib" "the total"
	expect_in /proc/vmstat '^oom_kill 0$'
}

run_cases
