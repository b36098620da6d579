#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A hit that interrupts a handler is handled or counted as skipped, and never deadlocks.
# guest: timeout=400 --append iomem=relaxed
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

load_subjects subject

# Only the begin probe has fired before.
is_being_hit() {
	(($(sonde status | awk 'NR == 2 { print $7 }') > 1))
}

keep_cpu0_in_handlers() {
	(drive_on 0 subject calls 1000000000) &
	await is_being_hit
}

# on_top PARAMETER HANDLER: CPU 0 is nearly always in a handler that locks
# "shared", and gets 500 interrupts or NMIs. $handled of them come to their end.
on_top() {
	start s -D MAXACTION=100000 -D MAXSKIPPED=1000000 -e '
	global shared, hits
	probe begin { println("ready") }
	probe module("subject").function("subject_work") {
		if (long_arg(1) == 1) {
			shared = shared + 1
			for (i = 0; i < 3000; i++) shared = shared ^ i
		} else {
			'"$2"'
			hits <<< 1
		}
	}
	probe end { println(@count(hits)) }'
	keep_cpu0_in_handlers
	(drive_on 1 subject "$1" 500)
	kill $!
	finish s INT
	expect_status 0
	handled=$(<out)
}

test_interrupts_wait_for_a_handler_and_are_handled() {
	on_top interrupts 'shared = shared * 3'
	expect_clean
	expect "handled" "$handled" 500
}

test_nmis_inside_a_handler_are_handled() {
	on_top nmis ''
	expect_clean
	expect "handled" "$handled" 500
}

# This is a tenth of a hit's budget. Perf would slow everybody's sampling for it.
test_nmis_have_a_small_budget() {
	start s -D MAXACTION=100000000 -D MAXERRORS=10 -e '
	probe begin { println("ready") }
	probe module("subject").function("subject_work") {
		for (i = 0; i < 30000; i++) ;
		println(long_arg(1))
	}'
	drive_on 1 subject interrupts 1
	drive subject nmis 1
	finish s INT
	expect_out 2
	expect_in err 'more work than one hit may do in an NMI'
}

test_nmis_that_need_the_interrupted_handlers_lock_are_counted() {
	on_top nmis 'shared = shared * 3'
	expect_that "$(lost skipped) > 0" "some NMI came inside a handler"
	expect "handled and skipped" $((handled + $(lost skipped))) 500
}

test_nmis_that_print_inside_a_printer_are_counted() {
	start s -D MAXACTION=100000 -s 4 -e '
	probe begin { println("ready") }
	probe module("subject").trace("subject_event") {
		println($arg1)
		if ($arg1 == 1) for (i = 0; i < 30000; i++) n += ktime_get_ns() * (i % 64 == 0)
	}'
	keep_cpu0_in_handlers
	(drive_on 1 subject nmis 500)
	kill $!
	finish s INT
	expect_that "$(lost dropped) > 0" "some NMI came inside a printer"
	expect "printed and dropped" $(($(grep -c 3 out || true) + $(lost dropped))) 500
}

test_kprobe_inside_a_kprobe_is_counted() {
	start s -e '
	global outer, inner
	probe begin { println("ready") }
	probe module("subject").function("subject_work+5") { outer += kernel_long(task_current()) != -1 }
	probe kernel.function("copy_from_kernel_nofault").return { if (execname() == "none") inner++ }
	probe end { println(outer, " ", inner) }'
	(drive_on 1 subject calls 500)
	finish s INT
	expect_out '500 0'
	expect "skipped" "$(lost 'inside another')" 500
}

test_entry_that_is_missed_with_its_return_is_counted() {
	start s -e '
	global outer, note, inner
	probe begin { println("ready") }
	probe module("subject").function("subject_work+5") { outer += kernel_long(task_current()) != -1 }
	probe kernel.function("copy_from_kernel_nofault") { note[tid()] = execname() == "none" }
	probe kernel.function("copy_from_kernel_nofault").return { inner += note[tid()] }
	probe end { println(outer, " ", inner) }'
	(drive_on 1 subject calls 500)
	finish s INT
	expect_out '500 0'
	expect "skipped" "$(lost 'inside another')" 1000
}

# Two handlers take the arrays in opposite orders, and the sampler takes both.
test_spin_lock_functions_with_a_sampler() {
	local entries returns hits handled

	start s -v -D MAXSKIPPED=1000000000 \
		-G lock="$(</sys/module/subject/parameters/lock_address)" -e '
	global lock = 0, first%, second%, entries, returns, hits
	probe begin { println("ready") }
	probe kernel.function("_raw_spin_*lock*") {
		first[cpu()] = second[cpu()] + 1
		hits++
		entries += ppfunc() == "_raw_spin_lock" && pointer_arg(1) == lock
	}
	probe kernel.function("_raw_spin_*lock*").return {
		second[cpu()] = first[cpu()] + 1
		hits++
		returns += ppfunc() == "_raw_spin_lock" && $arg1 == lock
	}
	probe timer.profile {
		if (backtrace() != ubacktrace()) second[first[0] % 2] = first[1]
		hits++
	}
	probe end { println(entries, " ", returns, " ", hits) }'
	(drive_on 0 subject locked 5000) &
	(drive_on 1 subject locked 5000)
	wait $!
	sh -c 'true & true & wait'
	finish s INT
	expect_status 0
	read -r entries returns hits <out
	read -r _ handled _ < <(grep ^Hits: err)
	expect "hits, with begin and end" $((hits + 2)) "$handled"
	expect_that "$entries <= 10000 && $entries + $(lost 'stayed locked') >= 10000" entries
	expect_that "$returns <= 10000 && $returns + $(lost 'stayed locked') >= 10000" returns
	# The hook that follows processes takes a spin lock, inside its kprobe.
	expect_that "$(lost 'inside another') > 0" "re-entries are counted"
}

run_cases
