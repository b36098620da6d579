#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording sets ftrace up as asked, and restores all of its state afterwards.
# guest: timeout=300
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"

top=/sys/kernel/tracing
own=$top/instances/sonde

# ok SUBCOMMAND...: it must succeed and say nothing on stderr.
ok() {
	try sonde-trace "$@"
	expect_clean
}

# refused REGEX SUBCOMMAND...
refused() {
	try sonde-trace "${@:2}"
	expect_status 1
	expect_in err "$1"
}

# expect_count FILE REGEX N
expect_count() {
	expect "lines of $1 with /$2/" "$(grep -cE -- "$2" "$1" || true)" "$3"
}

# The settings of a buffer, and the instances under it.
settings() (
	cd "$1" || exit
	echo instances/*
	grep -sH '' tracing_on current_tracer set_event set_*_pid trace_options trace_clock \
		tracing_cpumask set_ftrace_filter set_ftrace_notrace set_graph_function \
		max_graph_depth saved_cmdlines_size events/syscalls/sys_enter_getsid/filter || true
)

# Whatever the case before left, so that a failure does not spread.
begin() {
	[[ ! -e /run/sonde-trace/sonde ]] || ok reset
	before=$(settings $top)
}

expect_untouched() {
	diff <(echo "$before") <(settings $top) || fail "the top level has changed"
	expect "leases" "$(ls -A /run/sonde-trace)" ""
}

is_on() {
	grep -qs . "$1/set_event" && grep -qs 1 "$1/tracing_on"
}

is_recording() {
	is_on "$top/instances/sonde-$recorder" || is_on $top
}

has_no_leases() {
	[[ -z $(ls -A /run/sonde-trace) ]]
}

# record_behind ARG...: in a process group of its own. Sets $recorder.
record_behind() {
	setsid sonde-trace record "$@" >record.out 2>record.err &
	recorder=$!
	await is_recording
}

test_separate_commands_leave_others_alone() {
	local theirs=$top/instances/theirs theirs_before count

	mkdir $theirs
	trap 'rmdir $top/instances/theirs; : >$top/set_event; : >$top/trace' EXIT
	echo irq:irq_handler_entry >$theirs/set_event
	echo sched:sched_process_exec >$top/set_event
	echo kept >$top/trace_marker
	theirs_before=$(settings $theirs)
	begin
	refused 'there is no recording' show
	ok start -e irq_handler_entry -f 'irq>=10'
	refused 'still there' start -e sched
	: >$theirs/trace
	# The console's interrupt is 4, and those of the host's files are above 20.
	echo >/dev/ttyS0
	cat /usr/share/common-licenses/GPL-2 >/dev/null
	ok stat
	expect_in out "^Instance sonde: tracing, for 'sonde trace start'" \
		'irq:irq_handler_entry if irq>=10' '^Instance theirs: tracing$' '^Top level: tracing$'
	ok stop
	ok show
	count=$(grep -cE 'irq=[0-9]{2,} ' out)
	expect_not_in out 'irq=[0-9] '
	expect_in $theirs/trace 'irq=[0-9] '
	try sonde-trace extract
	expect_status 0
	ok report -R
	expect_count out 'irq_handler_entry: +irq=[0-9]{2,} ' "$count"
	ok reset
	ok reset
	expect_untouched
	expect "their settings" "$(settings $theirs)" "$theirs_before"
	expect_in $top/trace 'tracing_mark_write: kept'
}

test_flags_choose_events_tasks_and_cpus() {
	begin
	# Each thread is on a CPU of its own, and the first has the serials 1 to 50.
	try sonde-trace start -e 'syscalls:sys_enter_getp[pg]id' -e 'sys_e*_lseek' -f 'offset > 40' \
		-f 'offset != 45' -M 1 -b 300 -C mono -F -c calls 2 50 getppid getpgid getsid lseek
	expect_status 0
	expect_in err 'filters 1 of the 2 events'
	calls 1 5 getppid
	expect_count $own/trace 'calls-.*\[000\].* sys_getppid' 50
	expect_count $own/trace 'sys_getpgid' 50
	expect_count $own/trace 'sys_lseek\(' 9
	expect_count $own/trace 'sys_lseek ->' 50
	expect_count $own/trace '^[^#]' 159
	expect_in $own/trace_clock '\[mono\]'
	expect_in $own/buffer_size_kb '^30[0-4]$'
	ok reset

	# Without -c, the threads are not followed.
	ok start -e sys_enter_getsid -e sched/sched_process_exec -T -F calls 1 9 getsid
	expect_count $own/trace 'sys_getsid\(' 0
	expect_count $own/trace 'sched_process_exec: ' 1
	expect_count $own/trace '<stack trace>' 1
	ok reset

	ok start -e sys_enter_kill -P $BASHPID
	kill -0 $$ $$ $$
	(kill -0 $$)
	expect_count $own/trace 'sys_kill' 3
	printf 'a\e[2Jb\n' >$own/trace_marker
	ok show
	expect_in out 'a\\x1b\[2Jb$'
	ok reset
	expect_untouched
}

test_buffer_is_paused_kept_and_cleared() {
	begin
	ok start -e sys_enter_getsid calls 1 3 getsid
	ok snapshot -s
	calls 2 5 getsid
	ok stop
	calls 1 100 getsid
	ok restart
	calls 1 1 getsid
	ok show
	expect_count out 'sys_getsid' 11
	ok show -c 1
	expect_count out 'sys_getsid' 5
	ok snapshot
	expect_count out 'sys_getsid' 3
	ok snapshot -r
	expect_count $own/snapshot 'sys_getsid' 0
	ok snapshot -f
	expect_in $own/snapshot 'Snapshot is freed'
	ok clear
	expect_count $own/trace 'sys_getsid' 0
	refused 'no CPU 99' show -c 99
	ok reset
}

test_functions_are_chosen() {
	begin
	ok start -p function -l '__x64_sys_get*id' -l '^ksys_ls[e]ek$' -n '*getpgid' \
		-F -c calls 1 7 lseek getpgid getsid
	expect_count $own/trace 'calls-.*ksys_lseek <-' 7
	expect_count $own/trace 'sys_getsid <-' 7
	expect_not_in $own/trace 'getpgid|vfs_'
	ok reset
	expect_untouched
}

test_top_level_is_borrowed_and_put_back() {
	local graph=(-p function_graph -g __x64_sys_getsid --max-graph-depth 1)

	begin
	echo 3 >$top/max_graph_depth
	refused 'someone else is using' start "${graph[@]}"
	expect "their depth" "$(<$top/max_graph_depth)" 3
	echo 0 >$top/max_graph_depth
	if [[ $(uname -r) == 6.1.* ]]; then
		echo sched:sched_process_exec >$top/set_event
		refused 'top-level buffer, which someone else' start -p function_graph
		: >$top/set_event
		refused "$top/trace," start -p function_graph
		: >$top/trace
	fi
	expect_untouched

	# -l keeps the guest from patching every function.
	ok start "${graph[@]}" -l '*_get*id' -l find_task_by_vpid \
		-e sys_enter_getsid -f 'pid == 1' -C mono -M 1 -F -c calls 1 6 getsid getpgid
	refused 'someone else is using' record -p function_graph true
	try sonde stop --all
	expect_in err 'Stopped 1 recording\.'
	ok show
	expect_count out '__x64_sys_getsid\(\);' 6
	expect_not_in out 'getpgid|find_task'
	ok reset
	expect_untouched
	expect_count $top/trace '^[^#]' 0
}

test_errors_are_refused_and_leave_nothing() {
	begin
	refused "did you mean 'sched_switch'" start -e sched_swich
	refused 'Field not found' record -e irq_handler_entry -f 'irk > 1' true
	refused 'parse_error' start -e irq -f 'irq >> 1'
	refused "'no_such' matches no function" start -p function -l no_such
	refused "no clock 'sundial'" start -e irq -C sundial
	refused 'not a mask of' start -e irq -M 100000000
	refused 'no process 4194303' start -e irq -P 4194303
	refused "cannot run 'no-such'" start -e irq no-such
	refused 'need a tracer' start -l vfs_read
	refused 'must follow' start -f 'irq > 1' -e irq
	refused 'does not support -o' start -e irq -o file
	expect_untouched
}

# guardian_of PID: the other process that has its lease open.
guardian_of() {
	local fd

	for fd in /proc/[0-9]*/fd/*; do
		[[ $fd -ef /run/sonde-trace/sonde-$1 && $fd != /proc/$1/* ]] || continue
		fd=${fd#/proc/}
		echo "${fd%%/*}"
	done
}

test_killed_recorder_leaves_nothing_on() {
	local guardian

	begin
	record_behind -e sys_enter_getsid -p function_graph -l __x64_sys_getsid --max-graph-depth 2
	guardian=$(guardian_of $recorder)
	expect "the guardian's files" "$(find "/proc/$guardian/fd" -type l | wc -l)" 2
	kill -INT "$guardian"
	kill -KILL -- -$recorder
	await has_no_leases
	expect_untouched
	has_no_hooks

	record_behind -e sys_enter_getsid -o second.dat
	guardian=$(guardian_of $recorder)
	kill -KILL "$guardian" $recorder
	wait $recorder || true
	await flock -n "/run/sonde-trace/sonde-$recorder" true
	is_on "$top/instances/sonde-$recorder"
	try sonde-trace stat
	expect_in err "removed 'sonde-$recorder'"
	expect_untouched
}

test_emergency_stop_ends_a_frozen_recorder() {
	begin
	unload
	ok start -e sys_enter_getsid
	record_behind -e sys_enter_getsid
	kill -STOP $recorder
	calls 2 10 getsid
	try sonde stop --all
	expect_status 0
	expect_in err 'Stopped 2 recordings'
	calls 1 5 getsid
	kill -CONT $recorder
	wait $recorder
	ok report
	expect_count out 'calls-.*sys_enter_getsid' 20
	ok show
	expect_count out 'sys_getsid' 20
	ok reset
	expect_untouched
}

test_markers_arrive_and_the_recorder_does_not() {
	begin
	mkdir here
	cd here
	try sonde-trace record -e raw_syscalls:sys_enter -s 1000 sh -c \
		"echo one >$top/trace_marker; calls 1 4 getsid; echo two >$top/trace_marker"
	expect_status 0
	ok report
	expect_count out 'tracing_mark_write: (one|two)$' 2
	expect_count out 'calls-.* NR 124 ' 4
	expect_not_in out '^ *(sonde-trace|<\.\.\.>)-'
	expect_not_in /proc/self/mounts trace_marker
	expect_untouched
}

test_list_names_what_the_kernel_has() {
	ok list -e '^irq_handler'
	expect "events" "$(sort out | xargs)" "irq:irq_handler_entry irq:irq_handler_exit"
	ok list -e irq_handler_entry -F
	expect_in out '^system: irq$' 'field:int irq;'
	expect_not_in out 'print fmt'
	ok list -f '^vfs_read$' -t
	expect_out vfs_read "$(<$top/available_tracers)"
	ok list -o -s -C
	expect_in out '^overwrite$' '^sched$' '\[local\]'
	refused 'no event matches' list -e no_such
}

test_wakeup_tracer_keeps_its_worst_case() {
	begin
	if ! grep -qw wakeup $top/available_tracers; then
		refused CONFIG_SCHED_TRACER start -p wakeup
		expect_untouched
		return
	fi
	ok start -p wakeup_rt -l try_to_wake_up chrt -f 50 sleep 0.1
	ok stop
	ok show
	expect_in out '^# wakeup_rt latency trace' "^# latency: $(<$own/tracing_max_latency) us" \
		'task: .* rt_prio:[1-9]'
	grep -v '^#' out >shown
	try sonde-trace extract
	expect_status 0
	ok report
	expect "events of the file" "$(grep -cFxf shown out)" "$(wc -l <shown)"
	refused 'uses the snapshot itself' snapshot -s
	ok clear
	expect "worst case" "$(<$own/tracing_max_latency)" 0
	ok reset
	expect_untouched
}

run_cases
