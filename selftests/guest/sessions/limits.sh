#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Module parameters set defaults and ceilings, and -D changes one session's limits.
# guest: timeout=300 kernel=last --kaslr
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# fill N ARG...: stores N rows in an array of the default size.
fill() {
	try sonde stap "${@:2}" -e "global rows
	probe begin { for (i = 0; i < $1; i++) rows[i] = i; println(rows[$1 - 1]); exit() }"
}

# loop PROBE N ARG...: runs about N statements.
loop() {
	try sonde stap "${@:3}" -e "
	probe $1 { for (i = 0; i < $2 / 10; i++) { n++; n++; n++; n++; n++; n++; n++; n++; n++ }
		println(n); exit() }"
}

expect_limit() {
	expect_status 1
	expect_in err "$1"
}

longest_string='probe begin { s = "x"; for (i = 0; i < 13; i++) s .= s; println(strlen(s)); exit() }'

# depth ARG...: sets $depth to the frames that a deep user stack is cut to.
depth() {
	trace "$@" -c 'chains each 40' -e '
	probe syscall.getppid { if (pid() == target()) { print_ubacktrace(); exit() } }'
	depth=$(grep -c '^ 0x' out)
}

test_array_with_no_size_has_65536_rows_unless_told() {
	local name values=

	for name in maxmapentries maxstringlen maxaction maxbacktrace; do
		values+=" $(<"/sys/module/sonde/parameters/$name")"
	done
	expect "defaults" "$values" ' 0 512 0 20'
	fill 65536
	expect_clean
	fill 65537
	expect_limit MAXMAPENTRIES
	fill 2049 -D MAXMAPENTRIES=2048
	expect_limit MAXMAPENTRIES
}

test_maxaction_is_ten_times_as_much_in_begin() {
	loop 'timer.ms(1)' 700 -D MAXACTION=1000
	expect_clean
	loop 'timer.ms(1)' 1300 -D MAXACTION=1000
	expect_limit MAXACTION
	loop begin 7000 -D MAXACTION=1000
	expect_clean
	loop begin 13000 -D MAXACTION=1000
	expect_limit MAXACTION
}

test_parameters_set_the_defaults() {
	reload maxmapentries=10 maxstringlen=64 maxaction=100 maxbacktrace=5
	fill 10
	expect_clean
	fill 11
	expect_limit MAXMAPENTRIES
	loop 'timer.ms(1)' 200
	expect_limit MAXACTION
	try sonde stap -e "$longest_string"
	expect_out 63
	expect "strings cut" "$(lost cut)" 1
	depth
	expect "frames" "$depth" 5
}

test_session_overrides_the_defaults() {
	reload maxmapentries=10 maxstringlen=64 maxaction=100 maxbacktrace=5
	fill 500 -D MAXMAPENTRIES=500 -D MAXACTION=1000
	expect_clean
	try sonde stap -D MAXSTRINGLEN=4096 -e "$longest_string"
	expect_out 4095
	expect "strings cut" "$(lost cut)" 1
	depth -D MAXTRACE=33
	expect "frames" "$depth" 33
}

test_ring_size_follows_buffer_kb_and_s() {
	local script='probe syscall.getsid { println(1) } probe begin { exit() }' small

	reload buffer_kb=64
	try sonde stap -v -e "$script"
	small=$(estimated_bytes)
	try sonde stap -v -s 1 -e "$script"
	expect_that "$(estimated_bytes) - $small >= 2 * (1024 - 64) * 1024" "two rings of 1 MiB"
	mv err with_s
	reload buffer_kb=1024
	try sonde stap -v -e "$script"
	expect "the memory estimate" "$(grep total err)" "$(grep total with_s)"
}

test_max_sessions_refuses_one_more() {
	reload max_sessions=1
	start only -e 'probe begin { println("ready") }'
	fill 1
	expect_limit max_sessions
	finish only INT
	fill 1
	expect_clean
}

test_max_memory_mb_refuses_a_larger_session() {
	reload max_memory_mb=4
	fill 1
	expect_clean
	fill 1 -D MAXMAPENTRIES=500000
	expect_limit max_memory_mb
}

run_cases
