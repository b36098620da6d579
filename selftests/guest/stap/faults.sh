#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bad addresses and runaway handlers are script errors, and losses are counted.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# NULL, a non-canonical address, and holes in the kernel's and the user's half.
bad_addresses=(0 0x4000000000000000 0xffffe8f000000000 0x10000)
readers=(kernel_long kernel_string user_long_error user_string)

# read_badly PROBE ARG...: line N of the script makes the Nth bad read, once.
read_badly() {
	local reader address n=0 line

	for reader in "${readers[@]}"; do
		for address in "${bad_addresses[@]}"; do
			n=$((n + 1))
			echo "global done$n probe $1 { if (!done$n++) println($reader($address)) }"
		done
	done >bad.stp
	echo "probe $1 { if (done1 > 1 && done$n > 1) exit() }" >>bad.stp

	try sonde stap -D MAXERRORS=100 bad.stp "${@:2}"
	expect_out
	for ((line = 1; line <= n; line++)); do
		expect_in err "bad\\.stp:$line:"
	done
}

test_bad_reads_from_a_system_call_name_their_lines() {
	read_badly syscall.getsid -c 'calls 1 5 getsid'
}

test_bad_reads_from_a_timer_name_their_lines() {
	read_badly 'timer.ms(10)'
}

test_first_error_ends_the_session() {
	cat >null.stp <<-'EOF'
		probe kernel.function("vfs_write") {
			if (pid() == target())
				println($file->private_data, kernel_long($file->private_data))
		}
	EOF
	try sonde stap null.stp -c 'calls 1 1000000000 write'
	expect_status 1
	expect "errors reported" "$(grep -c 'null\.stp:3:' err)" 1
}

test_endless_loop_in_an_interrupt_is_stopped() {
	try sonde stap -e 'probe timer.profile { while (1) n++ }'
	expect_status 1
	expect_in err MAXACTION
}

# reenter ARG...: each read of the first handler fires the second probe.
reenter() {
	try sonde stap "$@" -c 'calls 2 500 getsid' -e "$worker"'
	global reads, nested
	probe syscall.getsid { if (worker() && kernel_long(task_current()) != -1) reads++ }
	probe kernel.function("copy_from_kernel_nofault") { if (worker()) nested++ }
	probe end { printf("%d %d\n", reads, nested) }'
}

test_hits_inside_a_handler_are_counted_as_skipped() {
	reenter -D MAXSKIPPED=100000
	expect_status 0
	expect_out '1000 0'
	expect "skipped" "$(lost skipped)" 1000
}

test_too_many_skips_end_the_session() {
	reenter
	expect_status 1
	expect_in err MAXSKIPPED
}

is_stopped() {
	[[ $(<"/proc/$1/stat") == *') T '* ]]
}

test_flood_with_the_reader_stopped_is_accounted_for() {
	local dropped

	start flood -D BUFFER_KB=16 -e '
	global attempted
	probe begin { println("ready") }
	probe syscall.getpgid {
		if (execname() == "calls") printf("line %d\n", attempted++)
	}
	probe syscall.getsid { if (execname() == "calls") exit() }
	probe end { printf("attempted %d\n", attempted) }'
	kill -STOP "${pid[flood]}"
	await is_stopped "${pid[flood]}"
	# The last round comes after exit(), and must go unseen.
	calls 1 10000 getpgid getsid getpgid
	finish flood CONT

	expect_status 0
	expect "the end probe's line" "$(tail -n 1 out)" 'attempted 10000'
	dropped=$(lost dropped)
	expect_that "$dropped > 0" "the ring overflowed"
	expect "printed and dropped" $(($(grep -c ^line out) + dropped)) 10000
	expect_in err ' -s |BUFFER_KB'
}

test_output_of_two_cpus_is_complete_and_in_order() {
	trace -s 4 -c 'calls 2 5000 write' -e "$worker"'
	probe kernel.function("vfs_write") {
		if (!worker()) next
		printf("%d ", cpu())
		printf("%d\n", $count)
	}'
	expect "lines, and lines in their place" "$(awk '
		NF == 2 && $2 == $1 * 5000 + ++n[$1] { right++ }
		END { print NR, right }' out)" '10000 10000'
}

test_user_strings_are_whole_at_the_end_of_a_page() {
	trace -o found -c page_ends -e '
	probe syscall.getsid {
		if (pid() != target()) next
		try {
			printf("[%s] [%s]\n", user_string(pointer_arg(1)), user_string_n(pointer_arg(1), 9))
		} catch { println("fault") }
	}'
	expect "strings" "$(wc -l <out)" $((2 * 26 * 27))
	diff out found
}

run_cases
