#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Cached unwind rules give exactly the kernel's frames. Two sessions count the
# stacks of the same hits, one with the cache and one without.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

switch=/sys/module/sonde/parameters/fast_unwind
slow=${SLOWDOWN:-1}

# watch PROBES: counts their stacks in tasks named "watched", in both ways. A task
# runs on for a while after its parent has been told of its exit, and so perhaps
# between the ends of the two sessions. That part is left out.
watch() {
	local setting

	for setting in N Y; do
		echo $setting >$switch
		start $setting -D MAXMAPENTRIES=10000 -D MAXBACKTRACE=64 -D MAXSTRINGLEN=2048 \
			-D MAXACTION=1000000 -D REPORT_KB=8192 -e '
		global stacks
		probe begin { println("ready") }
		probe '"$1"' {
			if (execname() == "watched" && !@cast(task_current(), "task_struct")->exit_state)
				stacks[backtrace()] <<< 1
		}
		probe end { foreach (stack in stacks) printf("%d %s\n", @count(stacks[stack]), stack) }'
	done
}

# watched COMMAND...: runs it under that name.
watched() {
	ln -sf "$(type -P "$1")" watched
	./watched "${@:2}"
}

# expect_same HITS STACKS: and at least so many of each.
expect_same() {
	local setting

	for setting in N Y; do
		finish $setting INT
		expect_status 0
		sort out >$setting.stacks
	done
	diff N.stacks Y.stacks | head -n 6 >out
	[[ ! -s out ]] || fail "the stacks differ"
	expect_that "$(awk '{ n += $1 } END { print n + 0 }' Y.stacks) >= $1" hits
	expect_that "$(wc -l <Y.stacks) >= $2" stacks
}

test_functions_and_tracepoints() {
	watch 'kernel.function("kmem_cache_free"), kernel.function("mutex_unlock"),
		kernel.function("vfs_write").return, kernel.function("do_getpgid+5"),
		kernel.trace("kfree"), kernel.trace("sched_switch"), syscall.statx'
	watched calls 2 $((10000 / slow)) statx write getpgid
	watched find /sys/devices /proc/sys >/dev/null
	expect_same $((80000 / slow)) 100
}

# A profile's interrupts come anywhere, and these stacks lead through them.
test_interrupted_code() {
	start sampler -e 'probe begin { println("ready") } probe timer.profile.freq.hz($1) {}' \
		$((1999 / slow / slow))
	watch 'kernel.function("hrtimer_interrupt"), kernel.trace("hrtimer_expire_entry")'
	watched calls 2 $((40000 / slow)) statx sysinfo
	finish sampler INT
	expect_same 1000 100
}

# With both hooks on one return, the kernel's unwinder gives a trampoline's address.
test_return_probes_and_the_graph_tracer() {
	local tracing=/sys/kernel/tracing

	watch 'kernel.function("write_null")'
	start returns -e 'global n probe begin { println("ready") }
		probe kernel.function("vfs_write").return { n++ }'
	echo vfs_write ksys_write >$tracing/set_ftrace_filter
	echo function_graph >$tracing/current_tracer
	watched calls 2 1000 write
	finish returns INT
	watched calls 2 1000 write
	echo nop >$tracing/current_tracer
	: >$tracing/set_ftrace_filter
	watched calls 2 1000 write
	expect_same 6000 1
}

# The twin's code differs, and may be loaded where the subject was.
test_modules_before_and_after_an_unload() {
	local name

	watch 'kernel.function("kernel_param_lock"), kernel.function("smp_call_function_single"),
		kernel.function("_raw_spin_lock")'
	for name in subject subject_twin subject; do
		load_subjects $name
		watched bash -c "cd /sys/module/$name/parameters && echo 4000 >locked && echo 4000 >interrupts"
		rmmod $name
	done
	expect_same 24000 6
}

run_cases
