#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Timers fire as often as they are asked to.
# Time in this guest is counted in instructions, so rates are exact.
# guest: timeout=120 kernel=first --icount
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# The timers start a moment apart, so the last tick may fall on either side.
# On the debug kernel that moment is several ticks long.
expect_ticks() {
	local ticks

	ticks=$(awk -v name="$1" '$1 == name { print $2 }' out)
	expect_that "${ticks:-0} >= $2 - SLOWDOWN && ${ticks:-0} <= $2 + SLOWDOWN" "ticks of $1"
}

test_timers_keep_their_rates() {
	trace -e '
	global ticks
	probe timer.s(1) { ticks["s"]++ }
	probe timer.ms(10) { ticks["ms"]++ }
	probe timer.us(2500) { ticks["us"]++ }
	probe timer.ns(50000000) { ticks["ns"]++ }
	probe timer.hz(50) { ticks["hz"]++ }
	probe timer.jiffies(5) { ticks["jiffies"]++ }
	probe timer.profile { ticks["profile"]++ }
	probe timer.s(4) { exit() }
	probe end {
		foreach (name in ticks) printf("%s %d\n", name, ticks[name])
		printf("HZ %d\n", HZ())
	}'
	hz=$(sed -n 's/^HZ //p' out)
	expect_ticks s 4
	expect_ticks ms 400
	expect_ticks us 1600
	expect_ticks ns 80
	expect_ticks hz 200
	expect_ticks jiffies $((4 * hz / 5))
	expect_ticks profile $((4 * hz))
}

test_T_is_in_seconds() {
	trace -T 3 -e '
	global ticks
	probe timer.ms(100) { ticks++ }
	probe end { println("tenths ", ticks) }'
	expect_ticks tenths 30
}

run_cases
