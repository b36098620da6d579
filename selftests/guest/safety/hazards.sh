#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What is unsafe to probe or to read is refused, and all the rest is survived.
# The tests of device memory map some through /dev/mem.
# guest: timeout=400 --append iomem=relaxed
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# expect_unsafe POINT REASON
expect_unsafe() {
	try sonde stap -c 'touch started' -e "probe $1 { println(1) }"
	expect_status 1
	expect_in err "unsafe to probe: .*$2"
	[[ ! -e started ]] || fail "the command was started"
}

test_unsafe_functions_are_refused_with_the_reason() {
	local patcher

	patcher=$(kernel_function smp_text_poke_batch_finish text_poke_bp_batch)
	expect_unsafe "kernel.function(\"$patcher+5\")" 'half patched'
	expect_unsafe 'kernel.function("ftrace_caller")' 'fire itself'
	expect_unsafe 'kernel.function("__switch_to_asm")' 'no trap'
	expect_unsafe 'kernel.function("start_secondary")' 'not fully set up'
	expect_unsafe 'kernel.function("cr4_update_irqsoff")' 'not fully set up'
	expect_unsafe 'kernel.function("strnlen")' 'handlers call it'
	expect_unsafe 'kernel.function("do_idle").return' 'does not return'
	expect_in err '^<input>:1:7: error: kernel.function\("do_idle"\).return'
}

test_wildcard_leaves_unsafe_functions_out_and_lists_them() {
	try sonde stap -v -c 'calls 2 100 getsid' -e "$worker"'
	global hits
	probe kernel.function("do_idl[e]").return, kernel.function("__x64_sys_getsi[d]").return {
		hits += worker()
	}
	probe end { println(hits) }'
	expect_status 0
	expect_out 200
	expect_in err '^left out kernel.function\("do_idle"\).return: it does not return' \
		'^WARNING: 1 of 3 probes were left out'
}

test_every_function_at_once_is_survived() {
	local traced left

	start all -v -D MAXSKIPPED=1000000000 -e '
	global hits, getsids, seconds
	probe begin { println("ready") }
	probe kernel.function("*"), module("*").function("*") { hits <<< 1 }
	probe kernel.function("__x64_sys_getsid") { getsids += execname() == "calls" }
	probe end { println(@count(hits) > 100000, " ", getsids) }'
	timeout 5 sh -c 'while :; do ls /proc/self/ | cat; done' >/dev/null &
	calls 2 1000 getsid statx
	wait $! || true
	traced=$(wc -l </sys/kernel/tracing/enabled_functions)
	finish all INT
	expect_status 0
	expect_out '1 2000'
	left=$(grep -c '^left out .*: ' err)
	expect_that "$traced > 15000" "functions traced"
	expect_in err "^WARNING: $left of [0-9]+ probes were left out" \
		'^left out kernel.function\("memcpy_orig"\): it has no ftrace site'
}

hpet=0xfed00000
video=0xa0000

test_device_memory_in_the_kernel_is_not_read() {
	local mapped

	echo 1 >/proc/sys/kernel/kptr_restrict
	mapped=$(sed -n "s/-.*phys=0x0*${hpet#0x} ioremap.*//p" /proc/vmallocinfo | head -n 1)
	trace -e '
	function readable(address) {
		try { kernel_int(address) } catch { return 0 }
		return 1
	}
	probe oneshot {
		# The direct map starts on a gigabyte, and the guest has no more.
		direct = task_current() & -(1 << 30)
		println(readable(direct + 0x1000000), readable(direct + '$video'), readable('"$mapped"'))
	}'
	expect_out 100
}

test_device_memory_in_a_process_is_not_read() {
	trace -c "device_memory $hpet $video" -e '
	probe syscall.getsid {
		if (pid() != target()) next
		try { println(user_int_error(u_register("rdi"))) } catch { println("refused") }
	}'
	expect_out 1 2 refused refused
}

run_cases
