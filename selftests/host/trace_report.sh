#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sonde trace report: against trace-cmd, and with files that are not well.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

report() {
	try "$BUILD/sonde-trace" report "$@"
}

to_7() {
	trace-cmd convert -i "$1" -o "$2" "${@:3}" &>said
}

# agree ARG...
agree() {
	trace-cmd report "$@" >theirs
	report "$@"
	expect_status 0
	diff -au theirs out || fail "not as trace-cmd with: $*"
}

# refused REGEX ARG...
refused() {
	report "${@:2}"
	expect_status 1
	expect_in err "$1" '^hint: '
}

# poke FILE OFFSET BYTES
poke() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

offset_of() {
	grep -abom1 -- "$2" "$1" | sed -n '1s/:.*//p'
}

medley() {
	cat <<-'EOF'
		task 7 two\x20words
		task 8 caf\xc3\xa9
		lost 0 2
		1000 0 7 sched_waking comm=cat pid=8 target_cpu=1 flags=0x09 preempt=1
		1500 0 7 sched_wakeup comm=cat pid=8 target_cpu=1
		2000 0 7 sched_wakeup comm=cat pid=8 target_cpu=1
		5000 1 0 sched_switch prev_comm=swapper/1 next_comm=cat next_pid=8
		5100 1 8 kernel_stack caller=schedule,vfs_read,0x12
		5500 0 7 function
		6000 1 8 print buf=hello\x0a
		lost 1 17
		7499 1 8 irq_handler_entry irq=11 name=eth0
		lost 0 -1
		7500 0 -1 function ip=vfs_read parent_ip=ksys_read
		9000 0 7 funcgraph_entry func=vfs_read
		9100 0 7 funcgraph_entry func=kfree depth=1
		9150 1 8 print buf=a\x0a\x09b\x0a\x0a
		9200 0 7 funcgraph_exit func=kfree depth=1 calltime=9100 rettime=9200
		9300 0 7 funcgraph_entry func=0x12 depth=1
		1243867 0 7 funcgraph_exit func=0x12 depth=1 calltime=9300 rettime=1243867
		1250000 1 8 sched_wakeup_new comm=rt pid=9 prio=5
		1999998500 1 8 sched_switch prev_comm=cat prev_pid=8 next_comm=rt next_pid=9 next_prio=5
		9000009300 0 7 funcgraph_exit func=vfs_read calltime=9000 rettime=9000009300
	EOF
}

test_every_flag_prints_as_trace_cmd_does() {
	local flags

	medley | "$BUILD/tracegen" >trace.dat
	to_7 trace.dat 7.dat
	for flags in '' -l -t -R -w '-l -t -R -w' '--cpu 1' '--cpu 0-1' '--cpu 0:1' \
		'-F sched' '-F irq:irq>=10 -F print' '-F sched_switch:next_pid==9'; do
		# shellcheck disable=SC2086
		agree $flags
		# shellcheck disable=SC2086
		agree $flags -i 7.dat
	done
	agree --events
	report --events 7.dat
	cmp theirs out
	report -w
	expect_in out 'cat:8 \[120\] Latency: 3.000 usecs' '^CPU:1 \[17 EVENTS DROPPED\]' \
		'# 1234.567 us \|    12\(\);' ' 1.999999: sched_switch'
}

test_instances_clocks_and_many_pages_print_as_trace_cmd_does() {
	{
		medley
		printf '%s\n' 'buffer a' '1000 0 7 print buf=tie' 'lost 1 3' \
			'8000 1 9 print buf=gap' 'buffer longer' '1000 0 7 print buf=last'
	} | "$BUILD/tracegen" >trace.dat
	to_7 trace.dat 7.dat
	agree
	agree 7.dat
	report --cpu 1 -F print
	expect "prints on CPU 1" "$(grep -c 'print:' out)" 3
	{ echo clock counter && medley; } | "$BUILD/tracegen" >trace.dat
	to_7 trace.dat 7.dat
	agree
	agree 7.dat
	"$BUILD/tracegen" 20000 5 >trace.dat
	to_7 trace.dat 7.dat
	to_7 trace.dat plain.dat --compression none
	agree -w
	agree 7.dat
	agree plain.dat
	expect lines "$(wc -l <out)" 20001
}

# trace-cmd 3.1 gives the first call the duration of the other CPU's.
test_a_call_is_not_ended_by_another_cpus_idle_task() {
	printf '%s\n' '1 0 0 funcgraph_entry func=kfree' \
		'2 1 0 funcgraph_exit func=kfree rettime=77' | "$BUILD/tracegen" >trace.dat
	report
	expect_in out '\[000\].* {13}\|  kfree\(\) \{' '\[001\].*0.077 us +\|  \}'
}

test_control_characters_are_spelt_out() {
	printf '%s\n' 'task 7 \x1b[2J' 'buffer \x07' \
		'1 0 7 print buf=a\x0d\x7f\xc2\x9b\x9b\xe0\x80\x9b\xe2\x82\xac' |
		"$BUILD/tracegen" >trace.dat
	report
	expect_clean
	expect_in out '^\\x07: +\\x1b\[2J-7 ' 'a\\x0d\\x7f\\xc2\\x9b\\x9b\\xe0\\x80\\x9b€$'
	poke trace.dat "$(offset_of trace.dat 'irq=%d')" '\033'
	report --events
	expect_in out '"\\x1brq=%d'
}

test_errors_in_the_command_are_named() {
	medley | "$BUILD/tracegen" >trace.dat
	refused 'does not support -v' -v
	refused 'does not support --profile' --profile
	refused "takes CPUs, not '3-1'" --cpu 3-1
	refused "takes CPUs, not '1,'" --cpu 1,
	refused 'cannot be merged' -i trace.dat other.dat
	refused "cannot filter by 'nosuch'" -F nosuch
	refused "cannot filter by 'sched:pid=='" -F sched:pid==
	refused 'no such field' -F 'sched_switch: nxt_pid == 8'
	report --cpu 5
	expect_in err 'has no CPU 5'
	report -F print
	expect_in err 'lost events that are not shown: 3'
}

test_what_is_no_trace_is_named_with_its_hint() {
	"$BUILD/tracegen" 100 1 >good
	refused 'cannot open trace.dat: No such file'
	refused 'is a folder' .
	: >empty
	refused 'empty is empty' empty
	mkfifo fifo
	refused 'not a regular file' fifo
	refused 'is not a trace.dat' "$BUILD/tracegen"
	gzip -k good
	refused 'gunzip' good.gz
	tail -c 4096 good >trace.dat.cpu0
	refused 'sonde trace restore' trace.dat.cpu0
	poke good 10 9
	refused 'version is neither 6 nor 7' good
}

test_a_latency_tracers_text_is_printed() {
	"$BUILD/tracegen" </dev/null >pages
	{
		head -c "$(offset_of pages 'options  ')" pages
		printf 'latency  \0# tracer: wakeup\n'
		seq 3000
	} >trace.dat
	agree
	refused "latency tracer's text" -F sched
}

# The reader opens such a file anew after each 2 MB.
test_a_long_compressed_file_reads_whole() {
	"$BUILD/tracegen" 150000 3 >six.dat
	to_7 six.dat trace.dat --compression zstd
	agree
	try "$BUILD/sonde-trace" latency
	diff <("$BUILD/sonde-trace" latency six.dat) out || fail "a second pass differs"
}

test_a_truncated_file_gives_what_it_has() {
	"$BUILD/tracegen" 1000 2 >whole
	report whole
	mv out all
	head -c -5000 whole >trace.dat
	report
	expect_status 1
	expect_in err 'trace.dat is truncated'
	expect "CPU 0" "$(grep -F '[000]' out)" "$(grep -F '[000]' all)"
	grep -F '[001]' out >some
	expect_that "$(wc -l <some) > 300" "events of CPU 1"
	expect "CPU 1" "$(<some)" "$(grep -F '[001]' all | sed -n "1,$(wc -l <some)p")"
}

# expect_start_of FILE: out has its CPUs 0 and 1 whole, and at least half of CPU 3.
expect_start_of() {
	expect_status 1
	expect_in err 'trace.dat is truncated:'
	grep -v '\[003\]' "$1" | cmp - <(grep -v '\[003\]' out)
	grep '\[003\]' out >some
	expect_that "$(wc -l <some) * 2 > $(grep -c '\[003\]' "$1")" "events of CPU 3"
	grep -m "$(wc -l <some)" '\[003\]' "$1" | cmp - some
}

test_version_7_without_its_end_gives_what_it_has() {
	local cpu kind

	# CPU 2 has no events, which only the statistics tell.
	for cpu in 0 1 3; do
		printf 'statistics CPU:\\x20%d\\x0aread\\x20events:\\x209000\n' $cpu
		seq 9000 | awk -v cpu=$cpu '{ print $1 * 1000 + cpu, cpu, 7, "print buf=" $1 }'
	done | "$BUILD/tracegen" >6.dat
	"$BUILD/sonde-trace" report 6.dat >all
	for kind in zstd none; do
		to_7 6.dat 7.dat --compression $kind
		head -c $(($(stat -c %s 7.dat) * 99 / 100)) 7.dat >trace.dat
		report
		expect_start_of all
		head -c -200 7.dat >trace.dat
		report
		cmp all out
		head -c -1 7.dat >trace.dat
		report
		cmp all out
	done
}

test_a_file_may_be_larger_than_the_address_space() {
	local limit

	"$BUILD/tracegen" 100 2 >trace.dat
	"$BUILD/sonde-trace" report >all
	truncate -s 1G trace.dat
	prlimit --as=$((100 << 20)) "$BUILD/sonde-trace" report | cmp - all
	for limit in 4 5 6 7; do
		try prlimit --nofile=$limit "$BUILD/sonde-trace" report
		((status == 0)) || expect_in err 'Too many open files|Error 24'
		expect_not_in err damaged
	done
	for ((limit = 4; limit < 24; limit++)); do
		try prlimit --as=$((limit << 20)) "$BUILD/sonde-trace" report
		cat err >>all_said
	done
	expect_in all_said 'cannot read trace.dat: Cannot allocate memory' 'ulimit -v'
	expect_not_in all_said damaged
}

test_uptime_is_shown_in_seconds() {
	printf '%s\n' 'clock uptime' '12345 0 7 print buf=a' | "$BUILD/tracegen" >trace.dat
	report
	expect_in out ' 123.450000: print'
}

test_damage_that_the_libraries_meet_is_reported() {
	"$BUILD/tracegen" 1000 2 >whole
	cp whole trace.dat
	poke trace.dat $(($(stat -c %s whole) - 2 * 4096 + 10)) '\x7f'
	refused 'some events of CPU 1 cannot be read'
	to_7 whole 7.dat
	poke 7.dat $((4096 + 12)) '\0\0\0\0'
	refused 'is damaged' 7.dat
	# The format now divides by a field that is 0.
	echo '1 0 1 sched_waking' | "$BUILD/tracegen" >trace.dat
	poke trace.dat "$(grep -abo 'REC->prio, REC->t' trace.dat | sed -n '$s/:.*//p')" '1/REC->pid,REC->pid       '
	refused 'makes no sense'
}

# Far more than one buffer of output, and then a format that divides by zero.
test_a_crash_in_the_libraries_loses_no_earlier_event() {
	{
		seq 3000 | sed 's/.*/& 0 7 print buf=&/'
		echo '4000 0 1 sched_waking'
	} | "$BUILD/tracegen" >trace.dat
	"$BUILD/sonde-trace" report >all
	poke trace.dat "$(grep -abo 'REC->prio, REC->t' trace.dat | sed -n '$s/:.*//p')" '1/REC->pid,REC->pid       '
	refused 'makes no sense'
	head -n -1 all | cmp - out
	echo earlier >old.json
	try "$BUILD/sonde-trace" view -o old.json
	expect_status 1
	expect_in err 'makes no sense'
	expect 'the earlier file' "$(<old.json)" earlier
	expect 'temporary files' "$(find . -name '.sonde*')" ''
}

# The file is read by a child process, which must not show in how the command ends.
test_a_signal_ends_the_command_and_its_child() {
	local signal pid child

	"$BUILD/tracegen" 20000 2 >trace.dat
	mkfifo pipe
	for signal in INT TERM KILL PIPE; do
		env --default-signal "$BUILD/sonde-trace" report >pipe 2>err &
		pid=$!
		exec 3<pipe
		read -r -u 3
		child=$(pgrep -P $pid)
		if [[ $signal == PIPE ]]; then
			exec 3<&-
		else
			kill -s $signal $pid
		fi
		status=0
		wait $pid 2>/dev/null || status=$?
		expect "$signal's status" "$status" $((128 + $(kill -l $signal)))
		expect "$signal's messages" "$(<err)" ''
		# The pipe stays full, so a child that outlived its parent would not end.
		timeout 20 sh -c "while grep -qs '^State:.[^Z]' /proc/$child/status; do sleep 0.1; done"
		exec 3<&-
	done
}

test_no_cut_or_flipped_byte_crashes_it() {
	local file size at

	"$BUILD/tracegen" 200 2 >6.dat
	to_7 6.dat 7.dat
	for file in 6.dat 7.dat; do
		size=$(stat -c %s $file)
		for ((at = 1; at < size; at += 1 + at / 8)); do
			head -c $at $file >trace.dat
			refused 'truncated'
			cp $file trace.dat
			poke trace.dat $at '\xf7'
			report -w
			((status == 0)) || { expect_status 1 && expect_in err '^hint: '; }
		done
	done
}

run_cases
