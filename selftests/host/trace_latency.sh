#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sonde trace latency, on recordings whose every wait is known.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

PATH=$BUILD:$PATH

# switch TIME CPU FROM STATE TO: a task is called after its pid.
switch() {
	echo "$1 $2 $3 sched_switch prev_comm=t$3 prev_pid=$3 prev_state=$4 next_comm=t$5 next_pid=$5"
}

# wake TIME CPU PID [EVENT]
wake() {
	echo "$1 $2 1 ${4:-sched_wakeup} comm=t$3 pid=$3"
}

latency() {
	tracegen >trace.dat
	try sonde trace latency "$@"
	tr -s ' ' <out | sed 's/^ //; /^$/d' >words
	mv words out
}

test_percentiles_are_those_of_the_waits() {
	local n

	# Task 7 waits 1 to 100 us, and task 8 once for 50.
	latency -w 1 < <(
		for ((n = 1; n <= 100; n++)); do
			wake $((n * 1000000)) 0 7
			switch $((n * 1001000)) 0 0 0 7
			switch $((n * 1001000 + 500)) 0 7 1 0
		done
		wake 200000000 0 8
		switch 200050000 1 9 0 8
	)
	expect_clean
	expect_out 'From wake-up to running, in microseconds:' \
		'TASK WAKE-UPS MEAN 50% 90% 99% LONGEST' \
		't7:7 100 50.500 50.000 90.000 99.000 100.000' \
		't8:8 1 50.000 50.000 50.000 50.000 50.000' \
		't7:7 waited 100.000 us from 0.100000000, and ran on CPU 0 after:' \
		'100.000 us <idle>:0'
}

test_the_worst_wait_names_what_had_its_cpu() {
	latency -P 7 < <(
		switch 1000 1 0 0 20
		wake 5000 0 7 sched_waking
		wake 6000 0 7
		switch 7000 0 1 0 30
		switch 9000 1 20 0 21
		switch 10000 1 21 1 20
		switch 16000 1 20 0 7
	)
	expect_clean
	expect "the case" "$(tail -n 3 out | paste -sd ,)" \
		't7:7 waited 11.000 us from 0.000005000, and ran on CPU 1 after:,10.000 us t20:20,1.000 us t21:21'
}

test_a_task_that_never_left_or_crossed_a_gap_has_no_wait() {
	latency < <(
		switch 1000 0 0 0 7
		wake 2000 1 7
		switch 3000 0 7 0 8
		switch 9000 0 8 1 7
		wake 10000 0 8
		echo lost 0 5
		switch 50000 0 7 1 8
		wake 60000 0 7
		switch 62000 0 8 1 7
	)
	expect_status 0
	expect_in out '^t7:7 1 2.000 '
	expect_not_in out '^t8:8 [0-9]'
	expect_in err 'events were lost 1 time,'
}

# waits CLOCK TICKS [LINE]: five waits of so many ticks, the first from tick 1000.
waits() {
	local n

	printf '%s\n' "clock $1" "${3-}"
	for ((n = 0; n < 5; n++)); do
		wake $((1000 + n * 10 * $2)) 0 7
		switch $((1000 + (n * 10 + 1) * $2)) 0 0 0 7
		switch $((1000 + (n * 10 + 2) * $2)) 0 7 1 0
	done
}

test_every_clock_gives_microseconds_or_its_own_unit() {
	local row='^t7:7 5( 20000.000){5}$' clock

	for clock in local boot mono_raw; do
		latency < <(waits $clock 20000000)
		expect_in out 'in microseconds:' "$row"
	done
	latency < <(waits uptime 2)
	expect_in out 'in microseconds, by a clock that steps by 10000:' "$row" ' from 10.000000000,'
	latency < <(waits x86-tsc 52600000 'statistics clock\x20cycles\x20per\x20second:\x202630000000')
	expect_in out 'in microseconds:' "$row" 'waited 20000.000 us from 1000,'
	try sonde trace report -w
	expect_in out '^Average wakeup latency: 20000.000 usecs' 'at timestamp: 52601000$'
	latency < <(waits x86-tsc 52600000)
	expect_in out 'in cycles of the clock x86-tsc:' '^t7:7 5( 52600000){5}$' '^52600000 cycles <idle>'
	latency < <(waits counter 3)
	expect_in out 'in ticks of the clock counter:' 'waited 3 ticks from 1000,'
	try sonde trace report -w
	expect_in out 'Latency: 3 ticks$'
}

# Task 7 is woken, runs on CPU 1 where no event shows it, and much later on CPU 0.
unseen_run() {
	wake 100000 0 7
	switch 900000 0 0 0 7
	switch 901000 0 7 1 0
}

# From 1 ms on, task 8 waits 2 us on CPU 1, for more than a page of events.
seen_runs() {
	local time

	for ((time = 1000000; time < 1500000; time += 10000)); do
		wake $time 1 8
		switch $((time + 2000)) 1 0 0 8
		switch $((time + 3000)) 1 8 1 0
	done
}

expect_only_seen_runs() {
	expect_status 0
	expect_in out '^t8:8 50( 2.000){5}$'
	expect_not_in out '^t7:7'
	expect_in err 'events were lost 1 time,'
}

test_a_wait_counts_only_where_every_cpu_has_events() {
	local counted='statistics CPU:\x201\x0aread\x20events:\x20'

	latency < <(echo lost 1 -1 && unseen_run && seen_runs)
	expect_only_seen_runs
	latency < <(switch 1000 1 9 1 0 && echo lost 1 4 && unseen_run && seen_runs)
	expect_only_seen_runs
	try sonde trace report -w
	expect_in out '^Maximum Latency: 2.000 usecs'
	try sonde trace view -o t.json
	expect waits "$(grep -c '"cat":"wait"' t.json)" 50
	# As trace-cmd's -m leaves it: only the statistics tell.
	latency < <(echo "${counted}151" && unseen_run && seen_runs)
	expect_only_seen_runs
	sonde trace split -e 1000
	try sonde trace latency trace.dat.1
	expect_not_in out '^t7:7'
	# A CPU that was only quiet hides nothing.
	latency < <(echo "${counted}150" && unseen_run && seen_runs)
	expect_clean
	expect_in out '^t7:7 1 800.000 '
}

test_a_second_wake_up_shows_that_the_task_ran() {
	latency < <(
		wake 1000 0 7 sched_waking
		wake 2000 0 7
		wake 50000 0 7 sched_waking
		wake 51000 0 7
		switch 53000 0 0 0 7
	)
	expect_in out '^t7:7 1 3.000 '
	try sonde trace view -o t.json
	expect_in t.json '"dur":3.000,"cat":"wait"'
}

test_no_wait_counts_after_a_truncation() {
	{ seen_runs && wake 2000000 0 7 && switch 3000000 0 0 0 7; } | tracegen >whole
	head -c -4096 whole >trace.dat
	try sonde trace latency
	expect_in out '^t8:8 '
	expect_not_in out '^t7:7'
}

test_names_cannot_reach_the_terminal_and_missing_events_are_named() {
	latency < <(
		wake 1000 0 7
		printf '%s\n' '2000 0 0 sched_switch next_comm=a\x1b[2Jb next_pid=7'
	)
	expect_in out '^a\?\[2Jb:7 1 1.000 '
	latency < <(switch 1000 0 0 0 7)
	expect_status 1
	expect_in err 'trace.dat has no wake-up events' 'record with -e sched_switch'
}

run_cases
