#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The overload guard ends the costliest session, and no other.
# Time in this guest is counted in instructions, so shares of it are exact.
# guest: timeout=300 kernel=last --slow-icount
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

load_subjects subject

counter='global hits probe begin { println("ready") } probe end { println(hits > 0) }'
in_subject='module("subject").function("subject_work+5")'

# busy PERCENT: a script that takes this much of the CPU.
busy() {
	echo 'probe begin { println("ready") }
	probe timer.ms(10) {
		for (end = ktime_get_ns() + '"$1"'00000; ktime_get_ns() < end;) ;
	}'
}

# expect_overload PROBE
expect_overload() {
	expect_status 1
	expect_in err "error: the overload guard ended the session: .* for $1\$" STP_NO_OVERLOAD
}

# expect_share WHICH PERCENT: in the message, to within five points.
expect_share() {
	local told

	told=$(sed -n "s/.* $1 \([0-9]*\)%.*/\1/p" err)
	expect_that "$told >= $2 - 5 && $told <= $2 + 5" "the share of '$1'"
}

# The handlers of these two do next to nothing. It is the hooks that cost.
test_hot_kprobe_is_ended() {
	unload
	start s -e "$counter probe timer.ms(5), $in_subject, syscall.getsid { hits++ }"
	drive subject calls 1000000000 &
	finish s
	expect_overload 'module\("subject"\).function\("subject_work\+0x5"\)'
	expect "the parameter" "$(</sys/module/sonde/parameters/overload_percent)" 50
}

test_hot_uprobe_is_ended() {
	reload overload_percent=50
	try sonde stap -c 'chains each 30' -e 'global hits
	probe process.function("zero"), process.function("main") { hits++ }'
	expect_overload 'process.*function\("zero"\)'
}

test_unprivileged_user_is_ended_though_root_costs_more() {
	reload overload_percent=50 group=3000
	chmod 666 /dev/sonde
	start root -D MAXACTION=1000000 -e "$(busy 40)"
	try setpriv --reuid 2001 --regid 3000 --clear-groups \
		sonde stap -D MAXACTION=1000000 -e "$(busy 20)"
	expect_overload 'timer.ms\(10\)'
	finish root INT
	expect_clean
}

test_four_lighter_sessions_lose_their_costliest() {
	local name

	reload overload_percent=50
	start a -D MAXACTION=1000000 -e "$(busy 12)"
	start b -D MAXACTION=1000000 -e "$(busy 24)"
	start c -D MAXACTION=1000000 -e "$(busy 8)"
	sleep 2.5
	kill -0 "${pid[b]}"
	start d -D MAXACTION=1000000 -e "$(busy 15)"
	finish b
	expect_overload 'timer.ms\(10\)'
	expect_share 'this session' 24
	sleep 2.5
	for name in a c d; do
		finish $name INT
		expect_clean
	done
}

test_share_is_settable_while_a_session_runs() {
	reload overload_percent=50
	start s -D MAXACTION=1000000 -e "$(busy 20)"
	sleep 2.5
	kill -0 "${pid[s]}"
	echo 10 >/sys/module/sonde/parameters/overload_percent
	finish s
	expect_overload 'timer.ms\(10\)'
	expect_share 'tracing took' 20
}

test_bad_share_is_refused() {
	local value

	for value in 0 101 half; do
		! echo $value 2>/dev/null >/sys/module/sonde/parameters/overload_percent ||
			fail "$value was taken"
	done
	try sonde stap -D STP_OVERLOAD_THRESHOLD=1 -e 'probe begin { exit() }'
	expect_status 1
	expect_in err overload_percent
}

test_unguarded_session_runs_on_and_costs_no_other_its_life() {
	reload overload_percent=50
	start light -D MAXACTION=1000000 -e "$(busy 2)"
	trace -T 3 -DSTP_NO_OVERLOAD -D MAXACTION=1000000 -e "$(busy 60)"
	finish light INT
	expect_clean
}

# The long runs must outweigh the calls between them, which the debug kernel
# makes far slower than it makes a loop.
test_rare_long_handler_among_quick_ones_is_found() {
	local period=$((SLOWDOWN > 1 ? 2 : 100))

	reload overload_percent=50
	try sonde stap -D MAXACTION=1000000000 -c 'calls 1 1000000000 statx' -e '
	global hits
	probe syscall.statx {
		if (++hits % '$period' == 0) for (i = 0; i < 250000; i++) ;
	}'
	expect_overload 'syscall.statx'
}

# reports PERCENT: how many a timer that is always due gets through in 4 s.
reports() {
	reload overload_percent="$1"
	trace -T 4 -D MAXACTION=1000000 -e 'global rows, reports
	probe begin { for (i = 0; i < 1000; i++) rows[i] <<< i }
	probe timer.ms(1) { foreach (k in rows-) sum += k; reports += sum > 0 }
	probe end { println(reports) }'
	cat out
}

# It may run ahead by one second's share, so it gets 5 times 20% in 4 s.
test_worker_keeps_to_the_share_and_is_not_ended() {
	local all share

	all=$(reports 100)
	share=$(reports 20)
	expect_that "100 * $share >= 20 * $all && 100 * $share <= 33 * $all" "reports"
}

# Each of these timers would take a whole budget, and all are due at once.
test_timers_of_one_interrupt_share_a_budget() {
	local first second third

	try sonde stap -T 1 -D MAXACTION=1000000000 -D MAXERRORS=10 -e '
	global a, b, c
	probe timer.ns(100000001) { if (!a) while (1) a++ }
	probe timer.ns(100000002) { if (!b) while (1) b++ }
	probe timer.ns(100000003) { if (!c) while (1) c++ }
	probe end { println(a, " ", b, " ", c) }'
	read -r first second third <out
	expect_that "$first > 100000 && $second + $third < $first" "turns of the loops"
}

test_hook_that_runs_no_handler_counts() {
	reload overload_percent=2
	try sonde stap -c 'calls 1 1000000000 getppid' -e '
	probe syscall.reboot, syscall.reboot.return { println(1) }'
	expect_overload 'syscall.reboot.*'
}

# The share is low, since the polling takes its own part of the one CPU.
test_stopped_tool_does_not_keep_the_hooks() {
	reload overload_percent=10
	start s -e "$counter probe $in_subject { hits++ }"
	kill -STOP "${pid[s]}"
	drive subject calls 1000000000 &
	await has_no_hooks
	finish s CONT
	expect_overload '.*subject_work.*'
}

run_cases
