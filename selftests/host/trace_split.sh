#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# split and restore, whose files trace-cmd must read as it reads the original.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

PATH=$BUILD:$PATH

events() {
	local file

	for file; do
		trace-cmd report -t "$file" | sed 1d
	done
}

# Event N of 1000 is at 5 s and N ms, and on CPU 1 if N is a multiple of 4.
steady() {
	seq 0 999 | awk '{ printf "%.0f %d 7 print buf=n%d\\x0a\n",
		5e9 + $1 * 1e6, $1 % 4 == 0, $1 }' | tracegen >trace.dat
}

# expect_part ARGUMENTS NUMBER...: the events of steady that split keeps.
expect_part() {
	# shellcheck disable=SC2086
	try sonde trace split $1
	expect_clean
	expect "split $1" "$(events trace.dat.1 | sed 's/.* n//' | xargs)" "$(xargs <<<"${*:2}")"
}

# refuses PATTERN ARGUMENT...
refuses() {
	try sonde trace "${@:2}"
	expect_status 1
	expect_in err "$1"
}

# Takes trace.dat apart, as a killed recorder would have left it.
interrupt() {
	local cpu=0 offset size

	events trace.dat >whole
	while read -r offset size; do
		dd if=trace.dat of=trace.dat.cpu$((cpu++)) bs=4096 status=none \
			skip=$((offset / 4096)) count=$((size / 4096))
	done < <(trace-cmd dump --flyrecord trace.dat | awk '/size of cpu/ { print $1, $2 }')
	mv trace.dat trace.dat.head
}

test_parts_add_up_to_the_whole() {
	local file

	tracegen 5000 4 >6.dat
	trace-cmd convert --compression zstd -i 6.dat -o 7.dat >log 2>&1
	events 6.dat >whole
	for file in 6.dat 7.dat; do
		try sonde trace split -i $file -r -e 2000
		expect_clean
		expect parts "$(echo $file.*)" "$file.0001 $file.0002 $file.0003"
		expect "events of a part" "$(events $file.0002 | wc -l)" 2000
		events $file.* | cmp - whole
	done
	sonde trace split -i 7.dat -o page -r -p 3
	events page.* | sort | cmp - <(sort whole)
	trace-cmd dump --flyrecord page.0002 >out
	expect "CPUs with 3 pages" "$(grep -c ' 12288[[:space:]].*size of cpu' out)" 4
}

test_gaps_long_events_and_losses_survive() {
	tracegen >trace.dat <<-EOF
		1000 0 7 print buf=first\x0a
		134218727 0 7 print buf=longest-plain-gap\x0a
		268436455 0 7 print buf=shortest-extended-gap\x0a
		lost 0 42
		268436456 0 7 print buf=$(printf %02030d 1)\x0a
		268436457 0 7 print buf=$(printf %02030d 2)\x0a
		lost 0 -1
		9000000000000 0 7 print buf=$(printf %093d 3)\x0a
		9900000000001 0 7 print buf=$(printf %097d 4)\x0a
	EOF
	sonde trace split
	events trace.dat.1 >out
	expect_in out '42 EVENTS DROPPED' '\[EVENTS DROPPED' '9900\.000000001'
	events trace.dat | cmp - out
}

test_each_limit_cuts_where_it_says() {
	steady
	expect_part '5.010 5.013' 10 11 12 13
	expect_part '5.010000001 5.012999999' 11 12
	expect_part '5.998' 998 999
	expect_part '0.0 5.001000' 0 1
	expect_part '-m 3' 0 1 2
	expect_part '-u 2600 5.0995' 100 101 102
	expect_part '-s 1 4.003' 0 1 2
	expect_part '-e 2 5.5' 500 501
	expect_part '-c -e 3' 0 1 2 3 4 8
	expect_part '-C 1 -e 3' 0 4 8
	sonde trace split -o part -r -m 300
	expect "events of each part" "$(for p in part.*; do events "$p" | wc -l; done | xargs)" \
		'300 300 300 100'
}

test_a_time_that_report_rounded_finds_its_event() {
	printf '%s 0 7 print buf=n%s\\x0a\n' 5000000499 1 5000000500 2 5000001499 3 5000001500 4 |
		tracegen >trace.dat
	expect "events shown at that time" "$(trace-cmd report | grep -c 5.000001:)" 2
	expect_part '5.000001 5.000001' 2 3
}

test_errors_are_refused() {
	steady
	refuses 'only one of' split -e 1 -s 1
	refuses "'5s' is not a time" split 5s
	refuses 'before the start' split 6 5
	refuses 'none of the events' split 7
	refuses 'has no CPU 2' split -C 2
	refuses 'cannot write beside missing/t' split -o missing/t
	refuses 'no recording to trace.dat was interrupted' restore
	refuses "not a file of one CPU's pages" restore -i trace.dat trace.dat
	refuses 'does not support -k' restore -c -k symbols
	expect files "$(echo trace*)" trace.dat
	mkdir trace.dat.1
	refuses 'trace.dat.1 is not a regular file' split
	printf 'clock counter\n5 0 7 print buf=a\n' | tracegen >counted.dat
	refuses 'does not count seconds' split -i counted.dat -m 1
}

# ticking CLOCK TICKS [LINE]: event N of 10 is at N times so many ticks.
ticking() {
	local n

	{
		printf '%s\n' "clock $1" "${3-}"
		for n in {1..10}; do echo "$((n * $2)) 0 7 print buf=n$n"; done
	} | tracegen >trace.dat
}

test_times_and_lengths_follow_the_clock() {
	ticking uptime 100
	expect_part '-s 3' 1 2 3
	expect_part '4 5.5' 4 5
	ticking boot 1000000000
	expect_part '2000000000 3000000000' 2 3
	expect_part '2.0 3.0' 2 3
	ticking x86-tsc 3000000 'statistics clock\x20cycles\x20per\x20second:\x203000000000'
	expect_part '6000000 9000000' 2 3
	expect_part '-m 4 0.002' 2 3 4 5
	mv trace.dat.1 trace.dat
	expect_part '-m 2' 2 3
}

test_no_part_of_an_earlier_run_passes_for_this_ones() {
	steady
	sonde trace split -r -e 250
	sonde trace split -r -e 500
	expect parts "$(echo trace.dat.????)" 'trace.dat.0001 trace.dat.0002'
}

test_restore_mends_a_torn_page_and_a_ring() {
	steady
	interrupt
	head -c 1000 trace.dat.cpu0 >>trace.dat.cpu1
	{ tail -c 8192 trace.dat.cpu0 && head -c -8192 trace.dat.cpu0; } >ring
	mv ring trace.dat.cpu0
	echo earlier >trace.dat
	try sonde trace restore trace.dat
	expect_status 0
	expect_in err 'trace.dat.cpu1 ends in a torn page of 1000 bytes'
	events trace.dat >out
	expect_in out '^CPU:0 \[EVENTS DROPPED\]'
	grep -v DROPPED out | cmp - whole
	expect files "$(echo trace*)" 'trace.dat trace.dat.old'
	expect "the earlier file" "$(<trace.dat.old)" earlier
}

test_restore_takes_a_head_and_the_files_of_cpus() {
	tracegen 3000 12 >trace.dat
	interrupt
	trace-cmd convert -i trace.dat.head -o 7.dat >log 2>&1
	rm trace.dat.head
	try sonde trace restore -i 7.dat -o new.dat trace.dat.cpu*
	expect_clean
	events new.dat | cmp - whole
	refuses 'both of CPU 1' restore -i 7.dat trace.dat.cpu1 trace.dat.cpu1
}

run_cases
