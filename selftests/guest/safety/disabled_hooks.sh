#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A probe that the kernel would not fire is refused, or reported if that comes later.
# The last case shuts ftrace down for good, so no other test can share the guest.
# guest: timeout=300 alone
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

load_subjects subject

switch=/sys/kernel/debug/kprobes/enabled
patch=/sys/kernel/livepatch/subject_patch
entry='module("subject").function("subject_work")'
inside='module("subject").function("subject_work+5")'
missing='^WARNING: an unknown number of hits is missing: '

# counting PROBE...: a script that prints the hits of each.
counting() {
	local i counts=''

	echo 'global n probe begin { println("ready") }'
	for ((i = 1; i <= $#; i++)); do
		echo "probe ${!i} { n[$i]++ }"
		counts+="${counts:+, \" \", }n[$i]"
	done
	echo "probe end { println($counts) }"
}

# expect_refused PROBE REASON
expect_refused() {
	try sonde stap -c 'touch started' -e "$(counting "$1")"
	expect_status 1
	expect_in err "$2"
	[[ ! -e started ]] || fail "the command was started"
}

# expect_silenced CAUSE PROBES
expect_silenced() {
	expect_status 0
	expect_in err "$missing$1"
	expect "warnings" "$(grep -c ^WARNING err)" 1
	expect "probes that are named" "$(grep -c '^  module("subject")' err)" "$2"
}

test_probes_that_need_kprobes_are_refused_while_those_are_off() {
	trap 'echo 1 >$switch' EXIT
	echo 0 >$switch
	expect_refused "$entry.return" "switched off; write 1 to $switch"
	expect_refused process.end 'switched off'
	trace -c "sh -c 'echo 7 >/sys/module/subject/parameters/calls'" -e "$(counting "$entry")"
	expect_out ready 7
	try sonde doctor
	expect_in out '^warn +kprobes +kprobes are switched off' "write 1 to $switch"
	has_no_hooks || fail "hooks are left: $(hooks)"
}

# No tool looks at the session while they are off.
test_kprobes_that_were_off_for_a_while_are_reported() {
	start off -e "$(counting "$entry" "$inside" "$entry.return")"
	drive subject calls 10
	kill -STOP "${pid[off]}"
	echo 0 >$switch
	drive subject calls 100
	echo 1 >$switch
	kill -CONT "${pid[off]}"
	start later -e "$(counting "$entry.return")"
	echo 1 >$switch
	drive subject calls 1000
	finish later INT
	expect_clean
	expect_out 1000
	finish off INT
	expect_out '1110 1010 1010'
	expect_silenced 'kprobes were switched off' 2
}

test_named_session_shows_that_kprobes_are_off() {
	trap 'echo 1 >$switch; sonde stop --all --discard' EXIT
	sonde start quiet -e "$(counting "$entry.return")"
	echo 0 >$switch
	try sonde status
	expect_in out 'quiet .*silenced=1'
	try sonde status quiet
	expect_in out 'subject_work"\).return \(silenced\)'
}

is_patched() {
	[[ $(<$patch/transition) == 0 ]]
}

test_kprobe_in_a_live_patched_function_is_reported_or_refused() {
	load_subjects subject_twin
	start before -e "$(counting "$entry" "$inside" "$entry.return" "${inside/subject/subject_twin}")"
	drive subject calls 10
	load_subjects subject_patch
	await is_patched
	drive subject calls 100
	drive subject_twin calls 5
	expect_refused "$inside" 'a live patch has replaced that function'
	echo 0 >$patch/enabled
	await test ! -e $patch
	finish before INT
	expect_out '110 10 110 5'
	expect_silenced 'a live patch replaced' 1
	expect_not_in err subject_twin

	trace -c "sh -c 'echo 7 >/sys/module/subject/parameters/calls'" -e "$(counting "$inside")"
	expect_out ready 7
}

# The session's memory is then filled, so that a hook which used it would crash.
test_hooks_that_ftrace_cannot_remove_stay_harmless() {
	start s -e "$(counting "$entry" 'module("subject").function("repeat").return')"
	drive subject calls 10
	insmod "$BUILD/$(uname -r)/subjects/ftrace_killer.ko" \
		address="0x$(sed -n 's/ T ftrace_kill$//p' /proc/kallsyms)"
	finish s INT
	expect_out '10 1'
	expect_silenced 'ftrace shut itself down' 2
	dmesg >log
	expect_in log 'sonde: ftrace cannot remove a hook'
	! rmmod sonde 2>/dev/null || fail "the module was unloaded under its hooks"

	head -c 20M /dev/zero | tr '\0' '\377' >filler
	drive subject calls 1000
	expect_refused "$entry" 'ftrace has shut itself down'
	expect_refused "$entry.return" 'ftrace has shut itself down'
	trace -c "sh -c 'echo 7 >/sys/module/subject/parameters/calls'" \
		-e "$(counting 'kernel.trace("subject_event")')"
	expect_out ready 7
}

run_cases
