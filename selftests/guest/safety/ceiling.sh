#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# All sessions together keep interrupts off for 25 million instructions at most.
# A nanosecond in this guest is one instruction.
# guest: timeout=120 kernel=first --icount
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

load_subjects stall

longest=/sys/module/stall/parameters/longest
# The debug kernel's checks are instructions too.
ceiling=$((25000000 * SLOWDOWN))
unlimited=(-D MAXACTION=1000000000 -D MAXERRORS=10)
ready='probe begin { println("ready") }'
hit='probe syscall.getsid { if (execname() != "calls") next;'

expect_below() {
	expect_that "$(<$longest) <= $1" "the longest time with interrupts off"
}

# Each timer's handler loops without end once. All are due together, in one interrupt.
test_timers_of_all_sessions_share_one_ceiling() {
	local name outcomes=0

	for name in a b c d; do
		start $name "${unlimited[@]}" -e "global go, n $ready $hit go = 1 }"'
		probe timer.us(100) { if (go) { go = 0; while (1) n++ } }'
	done
	echo 0 >$longest
	calls 1 1 getsid
	sleep 0.2
	expect_below $ceiling
	for name in a b c d; do
		finish $name INT
		outcomes=$((outcomes + $(grep -c 'more work than one hit' err || true) +
			$(lost 'earlier handlers')))
	done
	expect "faults and skipped hits" $outcomes 4
}

test_sessions_share_one_event_and_a_modest_one_keeps_its_hit() {
	local name

	for name in a b c; do
		start $name "${unlimited[@]}" -e "global n $ready $hit while (1) n++ }"
	done
	start modest "${unlimited[@]}" -e "$ready $hit"'
		for (i = 0; i < 2000; i++) ;
		println(i) }'
	calls 1 1 getsid
	finish modest INT
	expect_clean
	expect_out 2000
	for name in a b c; do
		finish $name INT
		cat err >>all
	done
	expect "sessions that got a whole budget" "$(grep -c 'more work than one hit' all)" 1
	expect "sessions that got the rest" "$(grep -c 'earlier handlers' all)" 2
}

# Each hit uses more than half of a budget, and comes right after the last.
test_long_hits_in_a_row_each_get_a_budget() {
	trace "${unlimited[@]}" -c 'calls 1 5 getsid' -e "global n $hit"'
		for (i = 0; i < 250000; i++) ;
		n++ }
	probe end { println(n) }'
	expect_out 5
}

test_short_handlers_on_one_place_share_the_ceiling() {
	local handler="$hit for (i = 0; i < 400; i++) ; n++ }"

	start s "${unlimited[@]}" -D MAXSKIPPED=2000 -e "global n $ready
	$(for _ in {1..1200}; do echo "$handler"; done)
	probe end { println(n) }"
	echo 0 >$longest
	calls 1 1 getsid
	expect_below $ceiling
	finish s INT
	expect_that "$(lost skipped) > 0" "skipped hits"
	expect "handled and skipped" $(($(<out) + $(lost skipped))) 1200
}

test_long_report_leaves_interrupts_on() {
	start s -D MAXACTION=1000000 -e 'global a[50000], go
	probe begin { for (i = 0; i < 50000; i++) a[i] <<< i; println("ready") }
	probe timer.ms(10) {
		if (!go) next
		foreach (k in a- limit 50000) sum += @sum(a[k])
		println(sum)
		exit()
	}'"$hit go = 1 }"
	echo 0 >$longest
	calls 1 1 getsid
	finish s
	expect_clean
	expect_out $((49999 * 50000 / 2))
	expect_below $((ceiling / 8))
}

# Each level of calls is charged for its work on the way down, and does it on the way up.
test_returns_from_deep_calls_leave_interrupts_on() {
	start s -D MAXNESTING=300 -D MAXACTION=1000000000 -e 'global a, go, sum
	function down(n, task) {
		if (n) down(n - 1, task)
		'"$(for i in {1..400}; do echo "x += kernel_char(task + $i)"; done)"'
		sum += x
	}
	probe begin { a[1] <<< 1; println("ready") }
	probe timer.ms(10) { if (go) foreach (k in a) { down(250, task_current()); exit() } }
	probe end { println(sum != -1) }'"$hit go = 1 }"
	echo 0 >$longest
	calls 1 1 getsid
	finish s
	expect_clean
	expect_below $((ceiling / 8))
}

test_report_knows_the_task_that_its_timer_interrupted() {
	trace -c 'calls 1 1000000000 getppid' -e 'global seen, ticks
	probe timer.ms(10) {
		seen[execname(), pid() == target()]++
		if (++ticks < 50) next
		foreach ([name, ours] in seen- limit 1) println(name, " ", ours)
		exit()
	}'
	expect_out 'calls 1'
}

run_cases
