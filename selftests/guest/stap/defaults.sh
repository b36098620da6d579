#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With the default limits, large arrays lose no rows and are printed in full.
# guest: timeout=300 --kaslr
# shellcheck source=selftests/support/lib.sh disable=SC2016
. "$(dirname "$0")/../../support/lib.sh"

count_seeks='
global n
probe syscall.lseek { if (worker()) n[$offset]++ }'

# expect_keys N: out has the keys 1 to N once each, and each was counted once.
expect_keys() {
	awk 'NF { print $1, $2 }' out | sort -n >keys
	seq -f '%.0f 1' "$1" | cmp - keys || fail "$(wc -l <keys) rows, not 1 to $1"
}

test_end_probe_prints_20000_keys() {
	trace -c 'calls 2 10000 lseek' -e "$worker$count_seeks"'
	probe end { foreach (key+ in n) printf("%d %d\n", key, n[key]) }'
	expect_keys 20000
}

test_counting_loop_prints_20000_keys() {
	trace -c 'calls 2 10000 lseek' -e "$worker$count_seeks"'
	probe end { for (key = 1; key in n; key++) printf("%d %d\n", key, n[key]) }'
	expect_keys 20000
}

test_timer_prints_50000_rows_at_once() {
	start s -e "$count_seeks"'
	global seen
	function worker() { return execname() == "calls" && tid() != pid() }
	probe begin { println("ready") }
	probe syscall.exit_group { if (execname() == "calls") seen = 1 }
	probe timer.ms(100) {
		if (!seen) next
		foreach (key in n) printf("%d %d\n", key, n[key])
		exit()
	}'
	calls 2 25000 lseek
	finish s
	expect_clean
	expect_keys 50000
}

test_tick_prints_50000_rows_at_once() {
	try sonde dtrace -c 'sh -c "calls 2 25000 lseek; exec sleep 1000"' -qn '
	int seen;
	syscall::lseek:entry /execname == "calls" && tid != pid/ { @[arg1] = count() }
	syscall::exit_group:entry /execname == "calls"/ { seen = 1 }
	tick-100ms /seen/ { printa("%d %@d\n", @); exit(0) }'
	expect_clean
	expect_keys 50000
}

test_d_keeps_a_user_stack_for_each_of_10000_allocations() {
	try sonde dtrace -c 'calls 1 10000 lseek' -qn '
	syscall::lseek:entry /pid == $target && tid != pid/ { self->size = arg1 }
	syscall::lseek:return /self->size/ {
		stacks[self->size] = ustack();
		sizes[self->size] = self->size;
		@live[ustack()] = count();
		self->size = 0;
	}
	END { printf("%d%k", sizes[10000], stacks[10000]); printa("%k%@d\n", @live) }'
	expect_clean
	expect "stacks through work()" "$(grep -c 'calls`work' out)" 2
	expect "the last size, and the count" "$(grep -c '^10000$' out)" 2
}

test_wrapping_array_with_no_size_keeps_2048_rows() {
	trace -e 'global recent%
	probe begin { for (i = 0; i < 5000; i++) recent[i] = 1; foreach (i in recent) n++; println(n); exit() }'
	expect_out 2048
}

test_array_keyed_by_names_of_probes_has_a_row_for_each() {
	try sonde stap -v -c 'calls 1 3 getsid getpgid getppid' -e "$worker"'
	global n
	probe syscall.getsid, syscall.getpgid, syscall.getppid { if (worker()) n[name] <<< 1 }
	probe end { foreach (call+ in n) println(call, " ", @count(n[call])) }'
	expect_out 'getpgid 3' 'getppid 3' 'getsid 3'
	expect_in err 'array n\[[0-9]{1,2}\]'
}

test_endless_loop_in_begin_is_stopped() {
	try sonde stap -e 'probe begin { while (1) n++ }'
	expect_status 1
	expect_in err 'MAXACTION exceeded'
}

test_arrays_are_smaller_where_memory_is_short() {
	local rows

	reload max_memory_mb=6
	try sonde stap -v -c true -e "$worker$count_seeks"
	expect_status 0
	rows=$(sed -n 's/^ *array n\[\([0-9]*\)\].*/\1/p' err)
	expect_that "$rows >= 20000 && $rows < 65536" "rows"
	expect_that "$(estimated_bytes) <= 9 << 19" "bytes estimated"
}

run_cases
