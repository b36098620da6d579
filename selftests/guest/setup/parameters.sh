#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A bad parameter fails the load with a message. sessions/limits.sh has the good ones.
# guest: timeout=180 kernel=last
# shellcheck source=selftests/guest/setup/fixture.bash
. "$(dirname "$0")/fixture.bash"

# expect_bad NAME VALUE...
expect_bad() {
	local value

	for value in "${@:2}"; do
		! insmod "$module" "$1=$value" 2>/dev/null || fail "$1=$value was taken"
		[[ $(dmesg --read-clear) == *"sonde: "*"$1"* ]] || fail "no message for $1=$value"
	done
	[[ ! -e /dev/sonde ]] || fail "the device was left behind"
}

test_every_parameter_refuses_what_is_no_number() {
	local name names value log

	install_afresh
	mapfile -t names < <(modinfo -F parm "$module" | cut -d: -f1)
	expect_that "${#names[@]} >= 8" "parameters"
	# The kernel goes through them all, and names each that it refuses.
	for value in 8k -1 4294967296; do
		! insmod "$module" "${names[@]/%/=$value}" 2>/dev/null || fail "$value was taken"
		log=$(dmesg --read-clear)
		for name in "${names[@]}"; do
			[[ $log == *"$value' invalid for parameter \`$name'"* ]] ||
				fail "no message for $name=$value"
		done
	done
}

test_values_just_out_of_range_are_refused() {
	install_afresh
	expect_bad maxmapentries $((2 ** 26 + 1))
	expect_bad maxstringlen 15 65537
	expect_bad maxaction $((2 ** 30 + 1))
	expect_bad maxbacktrace 0 1025
	expect_bad buffer_kb 2 100 $((2 ** 21))
	expect_bad max_sessions 0 4097
	expect_bad member_memory_mb 0 $((2 ** 20 + 1))
	expect_bad overload_percent 0 101
}

test_values_at_the_ends_of_their_ranges_work() {
	local script='probe begin { s = "x"; for (i = 0; i < 17; i++) s .= s; println(strlen(s)); exit() }'

	install_afresh
	insmod "$module" maxmapentries=1 maxstringlen=16 maxbacktrace=1 buffer_kb=4 \
		max_sessions=1 max_memory_mb=1
	try sonde stap -e "$script"
	expect_out 15
	expect "cut strings" "$(lost 'cut short')" 1
	rmmod sonde
	insmod "$module" maxmapentries=$((2 ** 26)) maxstringlen=65536 maxbacktrace=1024 \
		maxaction=$((2 ** 30)) max_sessions=4096 max_memory_mb=4294967295
	try sonde stap -e "$script"
	expect_out 65535
	expect "cut strings" "$(lost 'cut short')" 1
}

test_max_memory_mb_is_a_twentieth_of_ram() {
	local kb

	install_afresh
	insmod "$module"
	read -r _ kb _ </proc/meminfo
	expect "max_memory_mb" "$(</sys/module/sonde/parameters/max_memory_mb)" \
		$(((kb + 20479) / 20480))
}

test_max_memory_mb_is_for_all_sessions_together() {
	install_afresh
	insmod "$module" buffer_kb=2048 max_memory_mb=$((3 * $(nproc)))
	start first -e 'probe begin { println("ready") }'
	try sonde "${hello[@]}"
	expect_refusal max_memory_mb
	finish first INT
	expect_session sonde
}

run_cases
