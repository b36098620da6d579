#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Probes in user programs count exactly, see true values, and do not disturb the program.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

probed=$suite/workloads/probed

runs() {
	[[ /proc/$1/exe -ef $2 ]] && grep -q libc "/proc/$1/maps"
}

# waiting COMMAND...: starts a `probed wait`, which release lets go on.
waiting() {
	mkfifo gate
	exec {gate}<>gate
	"$@" <gate &
	waiter=$!
	await grep -q '^0 0x0 ' "/proc/$waiter/syscall"
}

release() {
	echo >&"$gate"
	wait "$waiter"
}

test_entries_returns_libraries_and_marks_are_counted_on_each_cpu() {
	trace -c 'probed count 1000' -e '
	global n
	probe process("probed").function("work*") { n["entry", cpu()] <<< long_arg(1) }
	probe process.function("work").return { n["return", cpu()] <<< returnval() - $n }
	probe process.library("libc").function("getppid") { n["library", cpu()] <<< 1 }
	probe process.provider("probed").mark("tick") { n[$$name, cpu()] <<< $arg1 }
	probe process.mark("is-guarded") { n[$$provider, cpu()] <<< 1 }
	probe end {
		foreach ([what+, c] in n) if (c)
			printf("%s %d %d %d\n", what, @count(n[what, 0]), @count(n[what, 1]),
			       @sum(n[what, 0]) + @sum(n[what, 1]))
	}'
	expect_out 'entry 1000 1000 1001000' 'library 1000 1000 2000' \
		'probed 1000 1000 2000' 'return 1000 1000 1001000' 'tick 1000 1000 1001000'
}

test_probe_knows_its_names_and_registers() {
	trace -c 'probed nest 0' -e '
	probe process.function("nest").call, process.function("nest").return {
		printf("%s %s %s %d\n", pp(), ppfunc(), probefunc(), is_return())
	}
	probe process.function("main") { printf("%d %d\n", register("edi"), int_arg(1)) }'
	expect_out '3 3' "process(\"$probed\").function(\"nest\") nest nest 0" \
		"process(\"$probed\").function(\"nest\").return nest nest 1"
}

test_values_are_right_however_the_program_was_built() {
	local program

	for program in probed probed-O0 probed-clang; do
		trace -c "$program values" -e '
		probe process.function("scalars").{call,return} {
			printdln(" ", $a, $b, $c, $d, user_string($text), $e, $seventh, $eighth,
				 @defined($real), @choose_defined($return, 0))
		}
		probe process.function("structs") {
			printdln(" ", $mixed->first, $mixed->second, $large->words[1], $large->last,
				 $item->low, $item->high, $item->grid[1][2], $item->next->id,
				 user_string($item->next->name))
		}
		probe process.function("structs").return { printdln(" ", $large->last, $return->last) }
		probe process.function("transparent") { println($after) }
		probe process.function("cloned") { printdln(" ", @choose_defined($fixed, 42), $kept) }
		probe process.mark("forms") {
			printdln(" ", $arg1, $arg2, $arg3, $arg4, $arg5, $arg6,
				 user_string(@cast($arg7, "item")->name),
				 @cast($arg7, "struct item", @1)->id)
		}' "$probed"
		expect_out '-1 65535 -3 1099511627776 head 4000000000 -77 88 0 0' \
			'-1 65535 -3 1099511627776 head 4000000000 -77 88 0 -7' \
			'11 -12 22 24 5 -9 6 -2 tail' '24 13' 31 '42 9' \
			'-8 4000000000 -5 -33 -40 -2 tail -2'
	done
}

test_cxx_is_probed_by_either_name_and_its_returns_with_a_warning() {
	try sonde stap -c shapes -e '
	probe process.function("shapes::box::grow") { printdln(" ", ppfunc(), $this->sides, $by) }
	probe process.function("shapes::box::grow(shapes::label, int)") { println($with->id) }
	probe process.function("_ZN6shapes3box4nameEi").return { printdln(" ", $id, $return->id) }'
	expect_status 0
	expect_out 'shapes::box::grow 4 1' '20 24' 'shapes::box::grow 4 3' 24
	expect_in err 'warning: .* dies if it throws an exception'
}

test_target_is_counted_and_a_bystander_is_not() {
	local script='global n
	probe begin { println("ready") }
	probe end { printdln(" ", n[0], n[1], n[2]) }'

	waiting probed wait 100
	start family -x "$waiter" -e "$script"'
	probe process("probed").function("work") { n[0]++ }
	probe process.library("libc").function("getppid") { n[1]++ }
	probe process('"$waiter"').mark("is__guarded") { n[2]++ }'
	start all -e "$script"'
	probe process("probed").function("work") { n[0]++ }
	probe process("probed").library("libc.so.6").function("getppid") { n[1]++ }
	probe process("probed").mark("is__guarded") { n[2]++ }'
	probed count 7
	probed-O0 count 1000
	release
	finish family INT
	expect_clean
	expect_out '200 200 200'
	finish all INT
	expect_clean
	expect_out '214 214 214'
}

test_pid_finds_a_deleted_program_in_another_mount_namespace() {
	mkdir inside
	waiting unshare -m sh -c "mount -t tmpfs none inside && cp $probed inside && exec inside/probed wait 50"
	rm "/proc/$waiter/root$PWD/inside/probed"
	start pid -e 'global n
	probe begin { println("ready") }
	probe process($1).function("work") { n += $n }
	probe end { println(n) }' "$waiter"
	release
	finish pid INT
	expect_clean
	expect_out 2550
}

# A child begins at its fork, and ends and begins again at its exec.
test_begin_and_end_follow_forks_and_execs() {
	trace -c 'probed family 5' -e '
	global n
	probe process.begin { n[0]++ }
	probe process.end { n[1]++ }
	probe process("probed").begin { n[2]++ }
	probe process("probed").end { n[3]++ }
	probe process("probed-O0").{begin,end} { n[4]++ }
	probe process.function("nest") { n[5]++ }
	probe end { printdln(" ", n[0], n[1], n[2], n[3], n[4], n[5]) }'
	expect_out '11 11 11 11 0 5'
}

test_returns_nested_too_deep_are_counted_as_skipped() {
	try sonde stap -c 'probed nest 99' -e '
	global n
	probe process.function("nest").return { n++ }
	probe end { println(n) }'
	expect_status 0
	expect_out 64
	expect skipped "$(lost skipped)" 36
	expect_in err 'only 64 returns'
}

test_page_faults_are_counted_by_a_software_event() {
	trace -c 'probed faults 1000' -e '
	global inside, n
	probe process.function("touch") { inside = $count }
	probe process.function("touch").return { inside = 0 }
	probe perf.sw.page_faults.sample(1) { if (inside && pid() == target()) n[0]++ }
	probe perf.type(1).config(5).sample(1) { if (inside && pid() == target()) n[1]++ }
	probe end { printdln(" ", n[0], n[1]) }'
	expect_out '1000 1000'
}

test_clock_event_fires_by_frequency() {
	trace -c 'calls 1 1000000000 getppid' -e '
	global n
	probe perf.sw.cpu_clock.hz(100) { if (++n == 10) exit() }
	probe end { println(n >= 10) }'
	expect_out 1
}

test_missing_hardware_counter_is_refused_with_the_reason() {
	try sonde stap -e 'probe perf.hw.instructions { exit() }'
	expect_status 1
	expect_in err '1:7: error: perf.hw.instructions: .*(counter|hardware)'
}

test_path_in_an_untouched_page_is_read_or_is_a_fault() {
	local point

	for point in 'syscall.openat { if (pid() == target()) show($filename, $flags) }' \
		'process.library("libc").function("open") { show(pointer_arg(1), int_arg(2)) }'; do
		try sonde stap -c 'probed untouched' -e '
		function show(path, flags) { if (flags == 0400) printf("[%s]\n", user_string(path)) }
		probe '"$point"
		if ((status)); then
			expect_out
			expect_in err 'read fault at user address'
		else
			expect_out '[/dev/null]'
		fi
	done
}

test_harmful_return_probes_are_refused() {
	try sonde stap -c jumps -e 'probe process.function("_start").return { }'
	expect_status 1
	expect_in err 'cannot probe _start: it is the entry point'
	try sonde stap -c 'shfmt --version' -e 'probe process.function("main.main").return { }'
	expect_status 1
	expect_in err 'Go moves its stacks'
}

test_wildcard_return_probes_leave_the_target_unharmed() {
	try sonde stap -c jumps -e '
	global n
	probe process.function("*").return,
	      process.library("libc").function("*jmp").return,
	      process.library("libc").function("*context").return,
	      process.library("libc").function("*fork").return { n[ppfunc()]++ }
	probe end { printdln(" ", n["main"], n["coroutine"], n["makecontext"]) }'
	expect_status 0
	expect_out switched unharmed '1 1 1'
	expect_in err 'left out: _start' 'returns twice'
}

# How many bytes of a running `many`'s code are int3.
breakpoints() {
	local start end

	IFS='- ' read -r start end _ < <(grep -m 1 'r-xp.*/many' "/proc/$1/maps")
	dd if="/proc/$1/mem" bs=4096 skip=$((0x$start / 4096)) \
		count=$(((0x$end - 0x$start) / 4096)) status=none | tr -cd '\314' | wc -c
}

has_breakpoints() {
	(($(breakpoints "$1") > $2))
}

test_1500_user_functions_are_each_counted() {
	trace -c 'many 3' -e '
	global n[2000], rows
	probe process.function("step_*") { n[addr()]++ }
	probe end { foreach (count = [at] in n) rows += count == 3; println(rows) }'
	expect_out 1500
}

test_interrupt_among_1500_user_probes_leaves_no_breakpoint() {
	local busy before tool

	many 0 &
	busy=$!
	await runs $busy "$suite/workloads/many"
	before=$(breakpoints $busy)
	env --default-signal sonde stap -x $busy -e 'global n probe process.function("step_*") { n++ }' >out 2>err &
	tool=$!
	await has_breakpoints $busy "$before"
	kill -INT $tool
	wait $tool || expect "exit status" $? 130
	expect "breakpoints" "$(breakpoints $busy)" "$before"
	expect "users of the module" "$(</sys/module/sonde/refcnt)" 0
	kill -0 $busy
}

traced_functions() {
	wc -l </sys/kernel/tracing/enabled_functions
}

test_2000_kernel_functions_are_attached_and_leave_nothing_behind() {
	local script='global n
	probe begin { println("ready") }
	probe kernel.{function("tcp_*"), function("inet*"), function("ip_*"), function("udp*"),
		      function("acpi_*"), function("netlink_*"),
		      function("pci_*"), function("blk_*"), function("pcie*")},
	      kernel.function("__do_sys_getppid") {
		if (execname() == "calls" && ppfunc() == "__do_sys_getppid") n++
	}
	probe end { println(n) }' tool

	start wide -e "$script"
	expect_that "$(traced_functions) >= 2000" "functions with a probe"
	calls 2 100 getppid
	finish wide INT
	expect_status 0
	expect_out 200

	env --default-signal sonde stap -e "$script" >out 2>err &
	tool=$!
	await grep -q . /sys/kernel/tracing/enabled_functions
	kill -INT $tool
	wait $tool || expect "exit status" $? 130
	expect "functions with a probe" "$(traced_functions)" 0
	expect "kprobes" "$(wc -l </sys/kernel/debug/kprobes/list)" 0
	expect "users of the module" "$(</sys/module/sonde/refcnt)" 0
}

run_cases
