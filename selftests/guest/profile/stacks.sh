#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stacks begin at the probed code, have names, and never merge.
# Symbols must come out right wherever the kernel was loaded.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

shopt -s extglob

# Frames of sonde, and of the hooks that lead to it.
machinery='sonde|ftrace|kprobe|kretprobe|rethook|bpf_prog|__traceiter|perf_swevent'

# stack_at PROBE [CONDITION]: sets $stack to the kernel stack of the one hit.
stack_at() {
	trace --all-modules -c 'calls 1 1 write getpgid' -e "$worker
	probe $1 { if (worker()${2:+ && $2}) print_backtrace() }"
	expect_not_in out "$machinery"
	stack=$(frames out | xargs)
	[[ $stack == *' do_syscall_64 entry_SYSCALL_64_after_hwframe' ]] ||
		fail "the stack does not reach the kernel's entry"
}

expect_top() {
	[[ $stack == "$1 "* ]] || fail "the stack should begin with: $1"
}

test_function_stack_begins_at_the_function() {
	stack_at 'kernel.function("vfs_write")'
	expect_top 'vfs_write ksys_write'
}

test_kprobe_stack_begins_at_the_instruction() {
	stack_at 'kernel.function("do_getpgid+5")'
	expect_top 'do_getpgid __x64_sys_getpgid'
}

test_return_stack_holds_the_callers() {
	stack_at 'kernel.function("vfs_write").return'
	[[ $stack == ?(vfs_write )'ksys_write '* ]] || fail "the caller is missing"
}

test_tracepoint_stack_begins_at_its_site() {
	stack_at 'kernel.trace("sys_enter")' '$id == 1'
	expect_top "$(kernel_function trace_syscall_enter syscall_trace_enter)"
}

test_stack_is_whole_under_a_return_probe() {
	stack_at 'kernel.function("ksys_write").return { n = 1; if (!n) exit() }
		probe kernel.function("write_null")'
	expect_top 'write_null vfs_write ksys_write'
}

test_module_frames_have_names() {
	trace --all-modules -c 'calls 1 1 statx' -e "$worker"'
	probe module("overlay").function("ovl_getattr") { if (worker()) print_backtrace() }'
	expect_in out ' : ovl_getattr\+0x[0-9a-f]+/0x[0-9a-f]+ \[overlay\]' ' : do_syscall_64'
}

test_sample_begins_at_the_interrupted_code() {
	trace -c 'calls 2 1000000000 sysinfo' -e "$worker"'
	global samples
	probe timer.profile {
		if (!worker() || user_mode()) next
		print_backtrace()
		if (++samples == 100) exit()
	}'
	expect_not_in out "$machinery|hrtimer_interrupt"
	expect_in out ' : do_sysinfo' ' : entry_SYSCALL_64'
}

test_backtrace_works_as_a_string() {
	trace -c 'calls 2 100 write' -e "$worker"'
	global stacks
	probe kernel.function("vfs_write") {
		if (worker() && backtrace() == sprintf("%s", backtrace()))
			stacks[backtrace()]++
	}
	probe end {
		foreach (stack in stacks) {
			top = strtol(tokenize(stack, " "), 16)
			caller = strtol(tokenize("", " "), 16)
			printf("%s %s %d\n", symname(top), symname(caller), stacks[stack])
		}
	}'
	expect_out 'vfs_write ksys_write 200'
}

# Each stack's frames encode a number, from which its expected count follows.
test_4096_chains_appear_with_exact_counts() {
	trace -D MAXMAPENTRIES=4096 -D MAXBACKTRACE=14 -D MAXACTION=10000 \
		-d "$suite/workloads/chains" -c 'chains each 12' -e '
	global chains
	probe syscall.getppid { if (pid() == target()) chains[ubacktrace()] <<< 1 }
	probe end {
		foreach (chain in chains) {
			print_ustack(chain)
			printf("count %d\n", @count(chains[chain]))
		}
	}'
	expect "stacks, and right ones" "$(awk '
		/ : zero/ { n *= 2; bits++; next }
		/ : one/ { n = 2 * n + 1; bits++; next }
		/^count/ {
			stacks++
			right += bits == 12 && $2 == n % 3 + 1 && !seen[n]++
			n = bits = 0
		}
		END { print stacks, right }' out)" '4096 4096'
}

run_cases
