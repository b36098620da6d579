#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Scripts beside recordings: their output, tracing_off(), and the flight recorder.
# guest: timeout=300
# shellcheck source=selftests/support/lib.sh disable=SC2016
. "$(dirname "$0")/../../support/lib.sh"

tracing=/sys/kernel/tracing
getsid=(-e syscalls:sys_enter_getsid)

# Each file holds the kernel's symbols, which take seconds to read here.
few_symbols() {
	head -n 400 /proc/kallsyms >symbols
	mount --bind symbols /proc/kallsyms
	trap 'end_jobs; umount /proc/kallsyms' EXIT
}

# The script's lines, from what `show` or a report has printed.
lines() {
	sed -nE 's/.*: (print: +0x[0-9a-f]+s?|(print: +)?sonde_script): ?//p' "$@"
}

has_left_nothing() {
	[[ -z $(ls $tracing/instances) && $(</sys/module/sonde/refcnt) == 0 ]]
}

is_running() {
	sonde status | grep -qi running
}

# expect_caught FILE: held_up has left its rounds in "rounds". The second froze it.
expect_caught() {
	local tid least most said found

	read -r tid least most < <(sed -n 2p rounds)
	trace-cmd report "$1" >events
	said=$(lines events | sed -n "s/^victim:$tid waited \([0-9]*\) us .*/\1/p")
	expect "the script's lines" "$(lines events | wc -l)" 1
	expect_that "$least <= $said && $said <= $most" "the script's figure"
	grep -F '[001]' events | tail -n 2 >last
	expect_in <(head -n 1 last) "sched_switch: +hog:.*==> victim:$tid "
	expect_in <(tail -n 1 last) "victim:$tid waited"
	expect "calls of the victim" "$(grep -c "victim-.*sys_enter_getsid" events)" 1

	try sonde trace latency -w 1 "$1"
	expect_clean
	found=$(sed -n "s/^victim:$tid waited \([0-9]*\)\..* on CPU 1 .*/\1/p" out)
	expect_that "$least <= $found && $found <= $most" "the longest wait"
	expect_in <(grep -A 1 "^victim:$tid waited" out) ' us  hog:'
}

# Both see the same wake-ups, and only the one whose limit is passed may freeze.
test_flight_recorder_keeps_the_moment_and_spares_another_recording() {
	local flags=(-C mono -e sched "${getsid[@]}")

	few_symbols
	try sonde trace start "${flags[@]}" \
		--script "$suite/examples/flight-recorder.stp" --script-arg 600
	expect_clean
	try sonde trace record "${flags[@]}" -o other.dat \
		--script "$suite/examples/flight-recorder.d" --script-arg 60000 \
		held_up 20 800 20
	expect_status 0
	cp out rounds
	expect tracing_on "$(<$tracing/instances/sonde/tracing_on)" 0
	expect "the top level" "$(<$tracing/tracing_on)" 1
	expect "calls in the other recording" \
		"$(trace-cmd report other.dat | grep -c 'victim-.*sys_enter_getsid')" 3
	sonde trace extract
	expect_caught trace.dat
	try sonde trace reset
	expect_clean
	has_left_nothing || fail "reset left something"
}

test_flight_recorder_in_d_ends_record() {
	few_symbols
	sonde trace record -C mono -e sched "${getsid[@]}" \
		--script "$suite/examples/flight-recorder.d" --script-arg 600 2>err &
	await is_running
	held_up 20 800 20 >rounds
	wait $!
	expect_caught trace.dat
}

# The filter names a process that does nothing, so the script fires in others.
test_output_is_whole_and_passes_a_pid_filter() {
	cat >a.stp <<-'EOF'
		global n, sizes, rows
		function show() {
			printf("%5d|%-4x|%#o|%+.3d|%c|%#c|%*s|%.2s\n", 42, 255, 0, 7, 65, 10, -4, "a", "xyz")
			printf("one "); print(2); printf(" line\nand the next\n")
			printf("%0*d\n", 3000, 5)
		}
		probe begin { show() }
		probe syscall.getsid {
			sizes <<< ++n
			printf("call %d", n)
			if (n == 2) {
				print("\n")
				print_backtrace()
				printf("last")
				tracing_off()
				println("too late")
			}
		}
		probe end {
			print(@hist_log(sizes))
			println("the end")
			for (i = 0; i < 900; i++)
				rows[i] = i
			foreach (i in rows)
				printf("%1500d\n", i)
		}
	EOF
	sleep 1000 &
	# An instance inherits this, and would then take no line.
	echo notrace_printk >$tracing/trace_options
	try sonde trace start -P $! "${getsid[@]}" --script a.stp
	echo trace_printk >$tracing/trace_options
	expect_clean
	calls 1 3 getsid
	sonde trace show >shown
	expect_not_in shown sys_enter_getsid
	lines shown >said
	diff - <(head -n 7 said) <<-EOF
		   42|ff  |0|+007|A|\n|a   |xy
		one 2 line
		and the next
		$(printf %02047d 0)
		$(printf %0953d 5)
		call 1
		call 2
	EOF
	expect_in said '^ 0xf[0-9a-f]+ : do_syscall_64\+0x[0-9a-f]+/0x[0-9a-f]+ \[kernel\]$'
	expect_in <(tail -n 1 shown) 'calls-[0-9]+ .*sonde_script: last$'

	# What the recording did not take is kept, as is what only the tool can print.
	try sonde trace reset
	expect_clean
	expect_in out '^too late$' '^call 3value ' '^ +2 \|@@ +2$' '^the end$'
	expect "padded rows" "$(awk 'length == 1500' out | wc -l)" 900
	has_left_nothing || fail "reset left something"
}

test_d_has_no_heading_and_its_target_is_the_command() {
	few_symbols
	cat >a.d <<-'EOF'
		BEGIN { printf("%x %#x %#x %5s|\n", -1, 0, 16, "ab"); }
		syscall::getsid:entry /pid == $target/ { @calls = count(); trace(++n); }
		syscall::getsid:entry /n == 1/ {}
		syscall::getsid:entry /n == 2/ { printf("frozen"); tracing_off(); }
	EOF
	try sonde trace record "${getsid[@]}" --script a.d -F calls 1 2 getsid
	expect_status 0
	expect_in out '^ +2$'
	trace-cmd report >events
	diff - <(lines events | tr -s ' ') <<-EOF
		ffffffff 0 0x10 ab|
		 1
		getsid:entry
		 2
		frozen
	EOF
	expect_in <(tail -n 1 events) frozen
}

# Before 6.10 this tracer has to borrow the top level.
test_function_graph_is_frozen_too() {
	cat >a.d <<-'EOF'
		#pragma D option quiet
		syscall::getsid:return /++n == 2/ { stack(); printf("enough\n"); tracing_off(); }
	EOF
	try sonde trace start -p function_graph -l __x64_sys_getsid --script a.d
	expect_clean
	calls 1 5 getsid
	sonde trace show >shown
	expect calls "$(grep -c '__x64_sys_getsid()' shown)" 2
	expect_in shown ' vmlinux`do_syscall_64\+0x[0-9a-f]+'
	expect_in <(tail -n 1 shown) enough
	sonde trace reset
	expect "the top level" "$(cat $tracing/{current_tracer,tracing_on})" $'nop\n1'
}

# The script runs inside the code that it writes with.
test_probes_in_the_tracing_code_do_no_harm() {
	cat >a.stp <<-'EOF'
		probe kernel.function("__x64_sys_getsid"),
		      kprobe.function("trace_event_buffer_commit"), timer.profile {
			println(ppfunc())
		}
	EOF
	try sonde trace start "${getsid[@]}" --script a.stp
	expect_clean
	calls 2 50 getsid
	sonde trace stop
	sonde trace show >shown
	expect events "$(grep -c 'sys_getsid(' shown)" 100
	expect lines "$(lines shown | grep -c '^__x64_sys_getsid$')" 100
	expect commits "$(lines shown | grep -c '^trace_event_buffer_commit$')" 100
	sonde stop --all 2>err
	sonde trace reset >out 2>err || true
	has_left_nothing || fail "reset left something"
}

test_an_error_starts_nothing() {
	echo 'probe begin { nonesuch() }' >a.stp
	try sonde trace record "${getsid[@]}" --script a.stp touch ran
	expect_status 1
	expect_in err 'a.stp:1:.*nonesuch' 'a.stp did not start'
	echo 'probe begin { error("not now") }' >b.stp
	try sonde trace start "${getsid[@]}" --script b.stp
	expect_status 1
	expect_in err 'not now'
	expect files "$(echo *)" 'a.stp b.stp err out'
	await has_left_nothing

	try sonde stap -e 'probe begin { tracing_off() }'
	expect_status 1
	expect_in err ':1:15: error: tracing_off' 'hint: .*sonde trace record --script'
	try sonde dtrace -n 'BEGIN { tracing_off(); }'
	expect_status 1
	expect_in err ':1:9: error: tracing_off' 'hint: .*sonde trace record --script'
}

test_killed_record_leaves_no_session() {
	few_symbols
	echo 'probe syscall.getsid { println("hit") }' >a.stp
	sonde trace record "${getsid[@]}" --script a.stp &
	await is_running
	kill -KILL $!
	await has_left_nothing
}

run_cases
