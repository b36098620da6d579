#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Processes that ran before the session, and have since moved their code or lost threads.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"
# shellcheck source=selftests/guest/stap/residents.bash
. "$here/residents.bash"

resident=$suite/workloads/resident
whole='resident;_start;__libc_start_main[^;]*;[^;]*;main'

leaderless() {
	settle resident leaderless "$1"
	await grep -q '^State:.Z' /proc/$server/status
}

test_process_without_its_main_thread_is_probed_and_unwound() {
	leaderless 50
	counter stp -x $server -e 'global n
	probe process.function("serve") { n[0]++ }
	probe process($1).library("libc").function("getppid") { n[1]++ }
	probe process("/proc/'$server'/exe").function("serve") { n[2]++ }
	probe end { printdln(" ", n[0], n[1], n[2]) }' $server
	d_counter d $server libc getppid
	begin_profile -p $server --at "$resident:serve"
	# So that only the tables from before the start can serve.
	kill -STOP $profiler
	release $server
	kill -CONT $profiler
	counted stp '100 100 100'
	counted d '100 getppid'
	end_profile
	expect_stacks 'resident;[^[;]*clone3?;start_thread;worker;loop;serve 100'
}

test_copied_text_has_names_and_whole_stacks() {
	settle resident remap 40
	expect_not_in /proc/$server/maps 'r-xp.*(resident|libc\.so)'
	begin_profile -p $server --at syscall.getppid
	release $server
	end_profile
	expect_stacks "$whole;remap;plain;loop;serve;getppid;entry_SYSCALL[^ ]* 40"
}

test_text_that_is_overwritten_during_the_session_keeps_its_names() {
	try sonde profile -o p.folded --at syscall.getppid -- resident overwrite 40 <<<''
	expect_clean
	expect_stacks "$whole;overwrite;plain;loop;serve;getppid;entry_SYSCALL[^ ]* 40"
}

test_probe_in_copied_text_is_refused_and_one_beside_it_counts() {
	local why

	settle resident overwrite 5
	why="cannot probe serve: process $server runs a copy of that code in anonymous memory"
	try sonde run funccount -p $server "$resident:serve"
	expect_status 1
	expect_in err "$why"
	try sonde run funccount "$resident:serve"
	expect_status 1
	expect_in err "$why"
	try sonde dtrace -p $server -n 'pid$target:resident:serve:entry'
	expect_status 1
	expect_in err "$why"
	counter beside funccount -p $server "$resident:loop"
	release $server
	counted beside '1 loop'
	settle resident remap 5
	try sonde run funccount -p $server libc:getppid
	expect_status 1
	expect_in err 'cannot probe getppid: .* runs a copy'
}

test_begin_fires_once_for_each_process_that_is_there_already() {
	local first

	settle setpriv --reuid 12 --regid 34 --clear-groups "$resident" plain 7
	first=$server
	leaderless 0
	trace -x $first -e '
	probe begin { println("begin") }
	probe process.begin {
		printdln(" ", pid(), tid(), ppid(), uid(), gid(), execname(), cmdline_arg(2),
			 task_pid(task_current()))
	}
	probe timer.ms(1) { exit() }'
	expect_out begin "$first $first $BASHPID 12 34 resident 7 $first"
	trace -e 'global n
	probe process("resident").begin { n["process", pid()]++ }
	probe process.thread.begin { if (pid() == $2) n["thread", pid()]++ }
	probe timer.ms(1) { exit() }
	probe end { printdln(" ", n["process", $1], n["process", $2], n["thread", $2]) }' $first $server
	expect_out '1 1 2'
}

test_orphan_stays_in_the_family() {
	local script='global n
	probe process("resident").function("serve") { n[0]++ }
	probe syscall.getppid {
		if (execname() != "resident") next
		n[1] += targeted_family()
		n[2] += targeted_task(task_current())
	}
	probe end { printdln(" ", n[0], n[1], n[2]) }'

	trace -c 'resident daemon 9' -e "$script" <<<''
	expect_out '9 9 9'
	try sonde dtrace -qc 'resident daemon 9' -n 'syscall::getppid:entry /execname == "resident"/ {
		@[targeted(), targeted_task(curthread)] = count() } END { printa("%d %d %@d", @) }' <<<''
	expect_clean
	expect_out '1 1 9'
	settle resident daemon 9
	counter family -x $server -e "$script"
	resident daemon 100 <<<''
	release $server
	counted family '9 9 0'
}

run_cases
