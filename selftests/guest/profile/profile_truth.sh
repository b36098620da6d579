#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A profile marks callers that were guessed, and does not show preempted threads as blocked.
# guest: timeout=300 --kaslr
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

test_guessed_callers_are_marked_and_the_summary_has_the_hint() {
	try sonde profile --at syscall.getppid -o p.folded -o - -- generated 10
	expect_clean
	expect_in p.folded ';main;enter;\[inexact\];\[unknown\];leaf;.* 10$' ';main;leaf;.* 10$'
	expect_in out '^10 hits \(50.0%\) have callers guessed' 'XX:\+PreserveFramePointer' \
		'^10 hits \(50.0%\) have generated code with no name' '/tmp/perf-PID.map'
	try sonde profile --at syscall.getppid -o p.folded -o - -- generated 10 named
	expect_in p.folded ';main;enter;\[inexact\];compiled;leaf;.* 10$'
	expect_not_in out 'no name'
}

# shellcheck disable=SC2016
test_both_languages_mark_just_the_guessed_frame() {
	local script='probe syscall.getppid { if (pid() == target()) print_ubacktrace() }'

	trace -c 'frames bare' -e "$script"
	expect "in a file" "$(grep -F inexact out | grep -o ' : [a-z_]*')" ' : run_bare'
	trace --format json -c 'generated 1' -e "$script"
	expect "in JSON" "$(grep -o '"function":"[a-z]*"[^}]*"inexact":true' out | cut -d'"' -f4)" enter
	try sonde dtrace -qc 'generated 1' -n 'syscall::getppid:entry /pid == $target/ { ustack() }'
	expect "in D" "$(grep -F inexact out | sed 's/.*`//; s/+0x[0-9a-f]*//')" 'enter (inexact)'
}

# On one CPU, all but one of them wait for it whenever the profile starts.
test_threads_that_only_compute_are_never_blocked() {
	local n

	for n in 1 2 3; do
		taskset -c 1 profiled spin spinner >$n.out &
		await grep -qs ready $n.out
	done
	try sonde profile --off-cpu -d 0.5 -o p.folded
	expect_status 0
	expect_in p.folded '^(ba)?sh;|^timeout;'
	expect_not_in p.folded '^spinner;'
}

run_cases
