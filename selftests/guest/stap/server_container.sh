#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A threaded program in the container, traced from the host.
# guest: timeout=400 kernel=first --server
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

libc=/usr/lib/x86_64-linux-gnu/libc.so.6
init=$(</run/server/container)
# Only the container has these.
cp "$suite"/workloads/{balanced,calls} "/proc/$init/root/srv"

weight() {
	awk '{ n += $NF } END { print n + 0 }'
}

# Newer kernels' balancer only takes note of the mappings in its first round.
has_been_scanned() {
	awk '$1 == "mm->numa_scan_seq" { exit $3 < 2 }' "/proc/$1/sched"
}

test_a_profile_has_whole_stacks_with_names() {
	local stack='^balanced;[_a-z]*clone3?;start_thread;work;outer;middle;inner;compute[; ][^[]*$'
	local program all seconds

	in-container /srv/balanced spin 600000 &
	program=$(await pgrep -x balanced)
	# shellcheck disable=SC2064
	trap "kill $program; end_jobs" EXIT
	await has_been_scanned "$program"
	# A CPU that the host keeps waiting takes fewer samples a second.
	for seconds in 3 12 48; do
		try sonde profile -d $seconds -o p.folded -p "$program"
		expect_clean
		all=$(weight <p.folded)
		((all < 200)) || break
	done
	grep -vE "$stack" p.folded >out || true
	expect_that "all >= 200 && $(weight <out) * 100 <= all" "broken or nameless stacks among $all"
}

test_a_string_of_its_process_is_read() {
	trace -c 'in-container /srv/balanced huge' -e '
	probe syscall.getsid { if (execname() == "balanced") println(user_string(ulong_arg(1))) }'
	expect_out 'written once'
}

test_a_function_of_its_libc_is_probed_and_the_hosts_is_not() {
	trace -c 'sh -c "calls 1 70 getsid; in-container /srv/calls 4 500 getsid"' -e '
	global entries, returns
	probe process("/proc/'"$init/root$libc"'").function("syscall") { entries++ }
	probe process("/proc/'"$init/root$libc"'").function("syscall").return { returns++ }
	probe end { println(entries, " ", returns) }'
	expect_out '2000 2000'
}

test_each_entry_of_a_kernel_function_meets_its_return() {
	trace -c 'in-container /srv/calls 6 1000 getsid' -e '
	global began, took
	probe kernel.function("__x64_sys_getsid") { began[tid()] = gettimeofday_ns() }
	probe kernel.function("__x64_sys_getsid").return {
		if (tid() in began) took <<< gettimeofday_ns() - began[tid()]
		delete began[tid()]
	}
	probe end { println(@count(took)) }'
	expect_out 6000
}

test_a_timers_reports_add_up_to_the_calls_on_all_cpus() {
	trace -c 'in-container /srv/calls 6 20000 getsid' -e '
	global calls
	function report() {
		foreach ([thread, key] in calls) println(@count(calls[thread, key]))
		delete calls
	}
	probe syscall.getsid { calls[tid(), randint(50)] <<< 1 }
	probe timer.ms(100), end { report() }'
	expect calls "$(awk '{ n += $1 } END { print n }' out)" 120000
}

run_cases
