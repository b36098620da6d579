#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Arrays hold as many rows as declared, and lose nothing while they are read.
# guest: timeout=300 kernel=first --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

test_overflow_names_the_array_and_the_setting() {
	local update

	for update in '= 1' '<<< 1'; do
		try sonde stap -c 'calls 2 50000 write' -e "$worker
		global sizes[1000]
		probe kernel.function(\"vfs_write\") { if (worker()) sizes[\$count] $update }
		probe error { foreach (size in sizes) rows++; println(rows) }"
		expect_status 1
		expect_in err 'sizes' MAXMAPENTRIES
		expect_out 1000
	done
}

test_wrapping_array_keeps_the_newest_rows() {
	trace -c 'calls 1 100000 write' -e "$worker"'
	global sizes%[1000], kept
	probe kernel.function("vfs_write") { if (worker()) sizes[$count] = 1 }
	probe end {
		foreach (size in sizes) kept <<< size
		printf("%d %d %d\n", @count(kept), @min(kept), @max(kept))
	}'
	expect_out '1000 99001 100000'
}

# The writes fill the array, the seeks empty it but for 10 rows, and the reads
# fill it to the brim again with new keys.
test_deleted_rows_make_room_again() {
	trace -D MAXBACKTRACE=2 -D MAXACTION=100000 \
		-c 'calls 1 200000 write lseek read' -e "$worker"'
	global live[200000]
	probe kernel.function("vfs_write") { if (worker()) live[$count] = backtrace() }
	probe syscall.lseek { if (worker() && $offset > 10) delete live[$offset] }
	probe kernel.function("vfs_read") {
		if (worker() && $count > 10) live[-$count] = backtrace()
	}
	probe end {
		foreach (object in live)
			if (object > 0) old++; else new++
		printf("%d %d\n", old, new)
		print_stack(live[10])
	}'
	expect "old and new rows" "$(head -n 1 out)" '10 199990'
	expect "a kept stack" "$(frames out | xargs)" 'vfs_write ksys_write'
}

test_print_then_delete_loses_nothing() {
	trace -c 'calls 4 250000 getppid' -e "$worker"'
	global stats, counters, scalar
	probe kernel.function("__do_sys_getppid") {
		if (!worker()) next
		stats[tid()] <<< 1
		counters[execname()]++
		scalar++
	}
	probe timer.ms(10), end {
		foreach (t in stats) printf("stats %d\n", @count(stats[t]))
		delete stats
		foreach (name in counters) printf("counters %d\n", counters[name])
		delete counters
		printf("scalar %d\n", scalar)
		delete scalar
	}'
	expect "sums of the intervals" "$(awk '{ n[$1] += $2 }
		END { print n["stats"], n["counters"], n["scalar"] }' out)" \
		'1000000 1000000 1000000'
	expect_that "$(grep -c counters out) > 10" "intervals with hits"
}

# A lost update would hand the same ticket out twice, and lower the sum.
test_read_then_write_of_a_global_is_atomic() {
	local hits sum

	try sonde stap -D MAXSKIPPED=40000 -c 'calls 2 20000 getppid' -e "$worker"'
	global ticket, tickets
	probe kernel.function("__do_sys_getppid") {
		if (!worker()) next
		mine = ticket + 1
		tickets <<< mine
		ticket = mine
	}
	probe end { printf("%d %d\n", @count(tickets), @sum(tickets)) }'
	expect_status 0
	read -r hits sum <out
	expect "handled and skipped" $((hits + $(lost skipped))) 40000
	expect "sum of the tickets" "$sum" $((hits * (hits + 1) / 2))
}

test_histogram_merges_the_cpus() {
	trace -c 'calls 2 512 write' -e "$worker"'
	global sizes
	probe kernel.function("vfs_write") { if (worker()) sizes <<< $count - 1 }
	probe end { print(@hist_log(sizes)) }'
	expect "buckets" "$(awk '$1 ~ /^[0-9]+$/ && $NF { print $1 ":" $NF }' out | xargs)" \
		'0:1 1:1 2:2 4:4 8:8 16:16 32:32 64:64 128:128 256:256 512:512'
}

run_cases
