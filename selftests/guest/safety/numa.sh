#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Pages that are in memory, but not in the page tables.
# guest: timeout=400 kernel=first --server
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

test_a_string_is_read_from_pages_that_the_balancer_has_hidden() {
	trace -c 'balanced hidden' -o seen -e '
	probe syscall.getsid { if (pid() == target()) println(user_string(ulong_arg(1))) }'
	expect strings "$(sort seen | uniq -c | xargs)" "$(<out) written once"
}

test_a_hidden_huge_page_is_read_and_has_its_node() {
	trace -c 'taskset -c 5 balanced huge' -e '
	probe syscall.getsid {
		if (pid() != target()) next
		at = ulong_arg(1)
		printf("%s %c %d\n", user_string(at), user_char(at + 8), addr_to_node(at))
	}'
	expect_out 'written once o 1'
}

test_a_page_is_read_while_it_moves_to_another_node() {
	trace -c 'balanced moved' -e '
	global at
	probe syscall.getsid { if (pid() == target()) at = ulong_arg(1) }
	probe kernel.function("folio_migrate_flags") {
		if (pid() == target() && at) { println(user_string(at)); at = 0 }
	}'
	expect_out 'written once'
}

# After 6.12 a CPU stays in the address space's CPU mask for a while, so this never happens.
test_memory_is_not_read_once_the_cpu_has_left_the_address_space() {
	local outside admitted

	trace -c 'taskset -c 0 sh -c "yes | head -c 1000000 >/dev/null"' -e '
	global outside, admitted
	probe kernel.function("'"$(kernel_function load_new_mm_cr3 switch_ldt)"'") {
		mm = @cast(task_current(), "task_struct")->mm
		cpus = @choose_defined(&@cast(mm, "mm_struct")->cpu_bitmap,
				       &@cast(mm, "mm_struct")->flexible_array)
		if (!mm || kernel_long(cpus) >> cpu() & 1) next
		outside++
		try { admitted += !!user_char(@cast(mm, "mm_struct")->arg_start) } catch {}
	}
	probe end { println(outside, " ", admitted) }'
	read -r outside admitted <out
	kernel_is_after 6.12 || expect_that "$outside > 0" "switches"
	expect "reads that were admitted" "$admitted" 0
}

run_cases
