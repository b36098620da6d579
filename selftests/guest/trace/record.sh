#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record, extract and restore, against workloads of known size and against trace-cmd.
# guest: timeout=300 kernel=first
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

tracing=/sys/kernel/tracing
getsid=(-e syscalls:sys_enter_getsid)

# Under emulation, it takes long to patch every function of the kernel.
graph=(-p function_graph -g __x64_sys_getsid -l __x64_sys_getsid -l pid_vnr)

# Each file holds the kernel's symbols, which take seconds to read here. One
# case reads them all.
few_symbols() {
	[[ -e ../symbols ]] ||
		grep -m 2 -A 1 -E ' (__x64_sys_getsid|pid_vnr)$' /proc/kallsyms | grep -v '^--' >../symbols
	mount --bind ../symbols /proc/kallsyms
	trap 'end_jobs; umount /proc/kallsyms' EXIT
}

# agree FILE: both programs print the same events, which are left in out.
agree() {
	trace-cmd report "$1" >theirs
	try sonde trace report "$1"
	expect_status 0
	diff theirs out >differences || fail "$1 reads differently: $(head differences)"
}

count() {
	grep -cE -- "$1" out || true
}

# The sum of the numbers that stand before WORDS in a file.
sum_before() {
	grep -oE "[0-9]+ $1" "$2" | awk '{ n += $1 } END { print n + 0 }'
}

# The offsets of the workload's lseek() calls, which count from 1.
serials() {
	sed -n 's/.*sys_enter_lseek.* offset: \(0x[0-9a-f]*\), whence: \(0x\)\?0*$/\1/p' out |
		xargs printf '%d\n'
}

# expect_run FIRST LAST: no serial is missing between them, or out of order.
expect_run() {
	serials | cmp - <(seq "$1" "$2") || fail "the calls are not $1 to $2"
}

expect_files() {
	expect files "$(echo "$1"*)" "$*"
}

test_events_filters_stacks_and_functions_read_alike() {
	try sonde trace record "${getsid[@]}" -e syscalls:sys_enter_lseek -f 'offset > 150' -T \
		-p function -l __x64_sys_getpgid -C mono -F -c calls 2 100 getsid getpgid lseek
	expect_clean
	expect_files trace.dat
	agree trace.dat
	expect getsid "$(count ' sys_enter_getsid:')" 200
	expect lseek "$(count ' sys_enter_lseek:')" 50
	expect functions "$(count ' function: +__x64_sys_getpgid')" 200
	expect stacks "$(count ' kernel_stack:')" 250
	expect "events of calls" "$(count '^ +calls-[0-9]+ ')" 700
	trace-cmd dump --options --clock trace.dat >out
	expect_in out '\[mono\]' "^Linux .* $(uname -r | tr + .) " 'CPU: 1' 'read events: [1-9]'
}

test_function_graph_reads_alike() {
	few_symbols
	try sonde trace record "${graph[@]}" -F -c calls 2 50 getsid
	expect_clean
	agree trace.dat
	expect calls "$(count '\|  __x64_sys_getsid\(\) \{')" 100
	expect "inner calls" "$(count '\|    pid_vnr\(\)')" 100
}

test_files_of_trace_cmd_read_alike() {
	few_symbols
	trace-cmd record --file-version 7 --compression zstd -o 7.dat \
		-e syscalls:sys_enter_lseek -f 'offset > 150' -T "${graph[@]}" \
		-F -c calls 2 100 getsid lseek >log 2>&1
	echo nop >$tracing/current_tracer
	echo | tee $tracing/{set_event,set_event_pid,set_ftrace_pid,set_ftrace_filter,set_graph_function} >log
	echo 0 | tee $tracing/{options/{stacktrace,event-fork,function-fork},events/syscalls/sys_enter_lseek/filter} >log
	echo 1 >$tracing/tracing_on
	trace-cmd convert --file-version 6 --compression none -i 7.dat -o 6.dat >log 2>&1
	for file in 6.dat 7.dat; do
		agree $file
		expect calls "$(count '__x64_sys_getsid\(\)')" 200
		expect lseek "$(count ' sys_enter_lseek:')" 50
	done
	head -c -400 7.dat >cut.dat
	try sonde trace report cut.dat
	expect_in err 'cut.dat is truncated:'
	expect_that "$(count '__x64_sys_getsid\(\)') >= 100" "calls in a truncated file"
}

test_recorded_and_lost_make_the_whole() {
	local lost

	few_symbols
	try sonde trace record "${getsid[@]}" -b 8 -s 100000 calls 2 20000 getsid
	expect_status 0
	expect_in err 'CPU 0 lost [0-9]+ events' 'CPU 1 lost' 'hint: .* -b .* -s '
	lost=$(sum_before events: err)
	agree trace.dat
	expect "recorded and lost" $(($(count ' sys_enter_getsid:') + lost)) 40000
	expect_in out 'CPU:0 .*EVENTS DROPPED' 'CPU:1 .*EVENTS DROPPED'
}

test_a_bound_keeps_the_newest_and_the_earlier_file_stays() {
	local first

	few_symbols
	echo earlier >trace.dat
	try sonde trace record -e syscalls:sys_enter_lseek -m 40 -F -c calls 1 5000 lseek
	expect_clean
	expect_files trace.dat trace.dat.old
	expect "the earlier file" "$(<trace.dat.old)" earlier
	agree trace.dat
	expect_in out '^CPU:0 \[EVENTS DROPPED\]'
	first=$(serials | sed -n 1p)
	expect_run "$first" 5000
	# Ten pages, the last in part, of 92 events each.
	expect_that "5001 - first > 9 * 92 && 5001 - first <= 10 * 92" "the events kept"
}

# The workload sleeps five times, and prints for how many microseconds in all.
test_cycles_become_the_microseconds_that_passed() {
	local slept seen

	few_symbols
	try sonde trace record -C x86-tsc -e 'syscalls:sys_*_clock_nanosleep' -F profiled naps 100
	expect_clean
	slept=$(<out)
	agree trace.dat
	try sonde trace view -o t.json
	expect_clean
	seen=$(awk -F '"ts":' '/sys_enter/ { n -= $2 } /sys_exit/ { n += $2 } END { printf "%d", n }' t.json)
	expect_that "$seen >= 495000 && $seen <= $slept * 101 / 100" microseconds
}

test_a_full_disk_keeps_the_start() {
	local last

	few_symbols
	mkdir disk
	mount -t tmpfs -o size=300k none disk
	echo earlier >disk/t
	try sonde trace record -e syscalls:sys_enter_lseek -o disk/t -F -c calls 1 20000 lseek
	expect_status 1
	expect_in err 'No space left' 'sonde trace restore disk/t$'
	try sonde trace restore disk/t
	expect_status 1
	expect "the earlier file" "$(<disk/t)" earlier
	mount -o remount,size=1m disk
	try sonde trace restore disk/t
	expect_clean
	expect_files disk/t disk/t.old
	agree disk/t
	last=$(serials | tail -n 1)
	expect_run 1 "$last"
	expect_that "last > 3000" "the events kept"
	umount disk
}

has_all_calls() {
	[[ -e ended && $(stat -c %s trace.dat.cpu0) == $((11 * 4096)) ]] 2>/dev/null
}

test_a_killed_recorder_is_restored() {
	local recorder

	few_symbols
	sonde trace record -e syscalls:sys_enter_lseek -f 'whence == 0 && comm == "calls"' \
		sh -c 'calls 1 1000 lseek; echo $$ >ended; exec sleep 1000' &
	recorder=$!
	await has_all_calls
	try sonde trace restore
	expect_in err 'still running'
	kill -KILL $recorder
	wait $recorder || true
	kill "$(<ended)" || true
	try sonde trace record "${getsid[@]}" touch ran
	expect_status 1
	expect_in err 'interrupted recording' 'sonde trace restore trace.dat$'
	try sonde trace record "${getsid[@]}" -o missing/t touch ran
	expect_in err 'cannot write missing/t: No such file'
	[[ ! -e ran ]] || fail "the command ran"
	try sonde trace restore
	expect_clean
	expect_files trace.dat
	agree trace.dat
	expect_run 1 1000
	expect "named events" "$(count '^ +calls-')" 1000
}

test_extract_takes_the_buffer_or_its_snapshot() {
	local instance=$tracing/instances/sonde

	few_symbols
	sonde trace start "${getsid[@]}"
	try sonde trace extract -s
	expect_in err 'there is no snapshot'
	[[ ! -e $instance/buffer_subbuf_size_kb ]] || echo 16 >$instance/buffer_subbuf_size_kb
	calls 2 2000 getsid
	echo 1 >$instance/snapshot
	calls 2 1500 getsid
	# The buffer holds events that are no longer enabled, on a CPU that is gone.
	echo >$instance/set_event
	echo 0 >/sys/devices/system/cpu/cpu1/online
	try sonde trace extract
	echo 1 >/sys/devices/system/cpu/cpu1/online
	expect_clean
	try sonde trace extract -s -o snapshot.dat
	expect_clean
	sonde trace reset
	agree trace.dat
	expect "in the buffer" "$(count ' sys_enter_getsid:')" 3000
	agree snapshot.dat
	expect "in the snapshot" "$(count ' sys_enter_getsid:')" 4000
}

run_cases
