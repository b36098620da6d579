#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Beside CPU 7, which is isolated, and where a FIFO poller lets nothing else run.
# guest: timeout=400 kernel=first --server
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

poller=$(</run/server/poller)

# sampled POINT COUNT [ARG]...: lists the CPUs, once COUNT have had ten samples.
sampled() {
	trace "${@:3}" -e '
	global samples, done
	probe '"$1"' { if (++samples[cpu()] == 10 && ++done == '"$2"') exit() }
	probe end { foreach (cpu+ in samples) printf("%d", cpu) }'
}

preemptions() {
	awk '/^nonvoluntary/ { print $2 }' "/proc/$poller/status"
}

test_a_sampler_leaves_the_isolated_cpu_alone() {
	local before

	before=$(preemptions)
	sampled 'timer.profile' 7
	expect_out 0123456
	sampled 'perf.sw.cpu_clock.sample(4000000)' 7
	expect_out 0123456
	# Such a kernel preempts it of its own accord.
	[[ -d /sys/kernel/debug/sched/fair_server ]] ||
		expect "preemptions of the poller" "$(preemptions)" "$before"
}

test_it_is_sampled_if_the_target_runs_there() {
	sampled 'timer.profile' 8 -x "$poller"
	expect_out 01234567
}

test_it_is_sampled_from_when_the_target_may_run_there() {
	local target

	sleep 1000 &
	target=$!
	start late -x $target -e '
	probe begin { println("ready") }
	probe timer.profile { if (cpu() == 7) { println(execname()); exit() } }'
	taskset -cp 6-7 $target >/dev/null
	finish late
	expect_clean
	expect_out poller
}

test_named_cpus_are_sampled_and_no_others() {
	sampled 'timer.profile' 3 -D SAMPLE_CPUS=1-2,7
	expect_out 127
	try sonde dtrace -q -x samplecpus=7 -n 'profile-97 { printf("%d %s", cpu, execname); exit(0); }'
	expect_clean
	expect_out '7 poller'
	try sonde stap -D SAMPLE_CPUS=8 -e 'probe timer.profile { exit() }'
	expect_status 1
	expect_in err "a list of this host's"
}

# Ftrace waits for a worker on each CPU, and the optimizer of kprobes for each task.
test_function_probes_and_kprobes_come_off_again() {
	trace -c 'calls 2 100 getpgid' -e "$worker"'
	global entries, returns, inside
	probe kernel.function("do_getpgid") { entries += worker() }
	probe kernel.function("do_getpgid").return { returns += worker() }
	probe kernel.function("do_getpgid+5") { inside += worker() }
	probe end { println(entries, " ", returns, " ", inside) }'
	expect_out '200 200 200'
	await has_no_hooks
	await has_no_boosted_thread
}

# It waits for this task too, which is runnable and never gets the CPU.
test_a_starved_task_does_not_hold_the_end_up() {
	local starved

	(while :; do :; done) &
	starved=$!
	taskset -cp 7 $starved >/dev/null
	try sonde stap -T 1 -e 'probe kernel.function("do_getpgid") { next }'
	taskset -cp 0-6 $starved >/dev/null
	expect_clean
	await has_no_boosted_thread
}

# Ftrace also waits for each CPU to resize a buffer.
test_a_recording_starts_and_ends() {
	try sonde trace record -b 200 -p function -l __x64_sys_getsid -o r.dat calls 1 100 getsid
	expect_status 0
	try sonde trace report -i r.dat
	expect calls "$(grep -c __x64_sys_getsid out)" 100
	has_no_boosted_thread
}

has_no_boosted_thread() {
	[[ $(ps -e -o cls=) != *DLN* ]]
}

test_the_module_is_unloaded_and_loaded() {
	reload
}

run_cases
