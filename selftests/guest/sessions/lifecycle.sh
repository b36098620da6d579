#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Sessions do not affect each other, and leave nothing behind however they end.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

counter='global hits
probe begin { println("ready") }
probe kernel.function("__x64_sys_getsid"), syscall.getsid {
	if (execname() == "calls") hits++
}
probe end { println(hits) }'

test_sessions_count_side_by_side() {
	start first -e "$counter"
	calls 2 100 getsid
	start second -e "$counter"
	calls 2 1000 getsid
	finish first INT
	expect_clean
	expect_out 4400
	calls 2 10000 getsid
	finish second INT
	expect_clean
	expect_out 44000
}

test_error_in_one_session_spares_the_other() {
	start good -e "$counter"
	start bad -e 'probe begin { println("ready") }
	probe kernel.function("__x64_sys_getsid") { error("planted") }'
	calls 2 100 getsid
	finish bad
	expect_status 1
	calls 2 100 getsid
	finish good INT
	expect_clean
	expect_out 800
}

test_signals_run_the_end_probes() {
	local signal

	for signal in INT TERM HUP; do
		start "$signal" -e 'probe begin { println("ready") } probe end { println("end") }'
		finish "$signal" "$signal"
		expect_clean
		expect_out end
	done
}

test_killed_tool_leaves_nothing_behind() {
	local before

	before=$(hooks)
	start victim -e '
	global hits
	probe begin { println("ready") }
	probe kernel.function("vfs_*"), kernel.function("vfs_write").return,
	      kernel.function("do_getpgid+5"), kernel.trace("sched_switch"),
	      syscall.*, timer.profile, timer.ms(1) { hits <<< 1 }'
	[[ $(hooks) != "$before" ]] || fail "the probes do not show"
	! rmmod sonde || fail "rmmod removed a module in use"

	calls 2 1000000000 write getpgid &
	finish victim KILL
	expect "hooks" "$(hooks)" "$before"
	# A hook that was left would now call into freed memory.
	unload
	calls 2 1000 write getpgid
}

test_device_is_for_root_alone() {
	expect "/dev/sonde" "$(stat -c '%F %a %U' /dev/sonde)" 'character special file 600 root'
}

test_device_needs_cap_sys_admin() {
	local drop=(setpriv --bounding-set -sys_admin --inh-caps -sys_admin)

	try "${drop[@]}" sh -c ': </dev/sonde'
	expect_in err 'Operation not permitted'
	try "${drop[@]}" sonde stap -e 'probe begin { println("ran"); exit() }'
	expect_status 1
	expect_out
	expect_in err 'root|CAP_SYS_ADMIN'
}

test_tool_loads_the_module() {
	unload
	trace -e 'probe begin { println("ran"); exit() }'
	expect_out ran
}

test_error_gets_a_caret_and_loads_nothing() {
	unload
	printf '%s\n' 'probe kernel.trace("sched_switch") {' '  println($prev->state)' '}' >top.stp
	try sonde stap top.stp
	expect_status 1
	expect_in err '^top\.stp:2:[0-9]+: error: .*state' '^ +\^~*$' '^hint: .*__state'
	[[ ! -d /sys/module/sonde ]] || fail "the module was loaded"
}

run_cases
