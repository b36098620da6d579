#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The command line takes stap's flags.
# guest: timeout=300 kernel=last --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

test_command_is_traced_from_its_exec_to_its_exit() {
	trace -c /bin/true -e '
	probe kernel.trace("sched_process_exec") {
		if (pid() == target()) println("exec ", execname())
	}
	probe syscall.exit_group { if (pid() == target()) println("exit") }
	probe end { println("end") }'
	expect_out 'exec true' exit end
}

test_missing_command_is_an_error() {
	try sonde stap -c /no/such/program -e 'probe end { println("end") }'
	expect_that "$status != 0" "exit status"
	expect_in err /no/such/program
}

test_x_sets_the_target() {
	trace -x $$ -e 'probe begin { println(target()); exit() }'
	expect_out $$
}

test_T_ends_the_session() {
	trace -T 1 -e 'global t
	probe begin { t = gettimeofday_ms() }
	probe end { println(gettimeofday_ms() - t) }'
	expect_that "$(<out) >= 990" "milliseconds"
}

test_o_takes_the_output() {
	trace -o file -e 'probe begin { println("begin"); exit() } probe end { println("end") }'
	expect_out
	expect "the file" "$(<file)" $'begin\nend'
}

test_output_that_cannot_be_written_is_an_error() {
	try sonde stap -o /dev/full -e 'probe begin { println("lost"); exit() }'
	expect_status 1
	expect_in err 'No space left'
}

test_flags_and_arguments_mix_around_the_script() {
	cat >args.stp <<-'EOF'
		global n = 1, s = "old"
		probe begin { printf("%d %s %d %s %d\n", n, s, $1, @2, $#); exit() }
	EOF
	trace -G n=-7 args.stp 42 -G s=new 'two words'
	expect_out '-7 new 42 two words 2'
}

test_script_comes_from_stdin() {
	trace - word <<<'probe begin { println(@1); exit() }'
	expect_out word
}

test_run_knows_the_language_by_name_or_first_line() {
	echo 'probe begin { println(@1); exit() }' >named.stp
	try sonde run named.stp one
	expect_out one
	{ echo '#!/usr/bin/stap' && cat named.stp; } >unnamed
	try sonde run unnamed two
	expect_out two
}

test_link_named_stap_takes_its_flags() {
	ln -s "$BUILD/sonde" stap
	try ./stap -e 'probe begin { println("ran"); exit() }'
	expect_out ran
}

test_unknown_flag_limit_or_global_is_refused() {
	local words

	for words in --no-such-flag '-D MAXACTION=lots' '-G no_such_global=1' '-s big'; do
		# shellcheck disable=SC2086
		try sonde stap $words -e 'probe begin { println("ran"); exit() }'
		expect_that "$status != 0" "exit status with $words"
		expect_out
		words=${words##* }
		expect_in err "${words%=*}"
	done
}

test_v_shows_the_estimate_array_by_array() {
	try sonde stap -v -e 'global small[10], large[10000]
	probe begin { small[1] = 1; large[1] = 1; println(small[1] + large[1]); exit() }'
	expect_out 2
	expect_in err small large
	expect_that "$(estimated_bytes) > 10000 * 16" "the total"
}

test_l_lists_probe_points() {
	trace -l 'kernel.function("__x64_sys_get?id")'
	expect_in out '^kernel\.function\("__x64_sys_getsid' '^kernel\.function\("__x64_sys_getuid'
	expect_not_in out getpgid
	try sonde list 'syscall.getp*'
	expect_in out '^syscall\.getppid' '^syscall\.getpgid'
}

test_L_lists_variables_with_their_types() {
	trace -L 'kernel.function("vfs_write")'
	expect_in out '\$file:struct file ?\*' '\$count:size_t'
	trace -L 'kernel.trace("sched_switch")'
	expect_in out '\$prev:struct task_struct ?\*'
}

test_L_lists_a_system_calls_own_arguments_only() {
	trace -L syscall.write
	expect variables "$(grep -o '\$[a-z_]*' out | xargs)" '$fd $buf $count'
}

# A few events are named otherwise, and two are for the trampolines of uprobes.
test_every_system_call_of_the_kernel_has_a_name() {
	local events=(/sys/kernel/tracing/events/syscalls/sys_enter_*)

	expect_that "${#events[@]} > 300" "the kernel's system calls"
	trace -l 'syscall.*'
	expect "calls without a name" "$(printf '%s\n' "${events[@]/*\/sys_enter_/syscall.}" |
		grep -vxFf out | grep -vE '\.(new[fl]?stat|newuname|u(ret)?probe)$' | xargs)" ''
}

run_cases
