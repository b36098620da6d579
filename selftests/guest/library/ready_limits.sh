#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Ready scripts share a small host's memory, and mark text that was truncated.
# guest: timeout=500 --memory 2048
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"

test_six_scripts_fit_in_2_gb_and_a_refusal_names_them() {
	local name

	sonde stop --all --discard 2>/dev/null
	for name in faults crashsnoop triage biolatency swapin; do
		sonde start $name $name -d 1h
	done
	try sonde run opensnoop -c 'cat /etc/passwd'
	expect_status 0
	expect_in out ' cat .* /etc/passwd$'
	try sonde status
	cat out
	expect "sessions" "$(grep -c ' running ' out)" 5
	try sonde stap -s 16 -e 'probe begin { exit() }'
	expect_status 1
	expect_in err '^  '{faults,crashsnoop,triage,biolatency,swapin}' +[0-9.]+ MiB ' 'sonde stop'
	expect_not_in err 'hint:.* -s|starting or ending'
	sonde stop --all --discard 2>/dev/null
}

test_six_scripts_in_d_fit_too() {
	local name

	sonde stop --all --discard 2>/dev/null
	for name in a b c; do
		sonde start $name -qn 'sdt:::page_fault_user { @[execname, ustack(32)] = count(); }'
	done
	sonde start disks "$suite/examples/disk-io.d"
	sonde start calls "$suite/examples/syscall-times.d" -p $$
	try sonde run "$suite/examples/failed-opens.d" -c 'cat /nonesuch'
	expect_status 0
	expect_in out '^cat: errno 2: /nonesuch$'
	expect "sessions" "$(sonde status | grep -c ' running ')" 5
	sonde stop --all --discard 2>/dev/null
}

test_of_two_that_load_at_once_one_is_refused_with_true_figures() {
	local name needs leaves

	sonde stop --all --discard 2>/dev/null
	reload max_memory_mb=60
	for name in a b; do
		sonde start $name -s 16 -e 'probe timer.s(1000) { println(1) }' 2>>err &
	done
	wait
	expect "refusals" "$(grep -c 'this session needs' err)" 1
	read -r needs leaves < <(sed -nE 's/.*needs ([0-9]+)\..* leaves it ([0-9]+)\..*/\1 \2/p' err)
	expect "MiB needed and left" "$needs $leaves" '32 27'
	expect_in err '^  [-ab] +32\.[0-9] MiB '
	sonde stop --all --discard 2>/dev/null
}

test_execsnoop_marks_a_line_that_is_cut() {
	local script

	cat >execsnoop.d <<-'EOF'
		#pragma D option quiet
		#pragma D option strsize=4096
		proc:::exec-success /targeted()/ { printf("%d %S\n", pid, mark_if_cut(curpsinfo->pr_psargs)); }
	EOF
	for script in execsnoop execsnoop.d; do
		try sonde run $script -c "/bin/true $(seq -s ' ' 2000)"
		expect_status 0
		expect_in out ' /bin/true 1 2 3 .* 1000 [0-9 ]*\.\.\.$'
		expect "strings cut" "$(lost 'strings were cut')" 1
	done
}

run_cases
