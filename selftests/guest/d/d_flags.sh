#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# dtrace's flags, statuses and losses, and D in named sessions. See also host/dtrace.sh.
# guest: timeout=300 kernel=first
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"
# shellcheck source=selftests/guest/d/dtrace.bash
. "${0%/*}/dtrace.bash"

seeks='syscall::lseek:entry /execname == "calls"/'

sonde_ok() {
	try sonde "$@"
	expect_clean
}

launch() {
	trap 'end_jobs; sonde stop --all --discard 2>/dev/null' EXIT
	try sonde start "$@"
	expect_status 0
}

test_inputs_make_one_program_and_each_reports_its_matches() {
	echo 'END { printf("%d", n) }' >end.d
	try sonde dtrace -n 'BEGIN { n = 0 }' -s end.d -c 'calls 1 10 getsid' \
		-f 'syscall::getsid /pid == $target/ { n++ }' -m 'syscall:vmlinux/0/{}' \
		-P 'dtrace /0/ {}' -b 64k
	expect_status 0
	expect_in out '^CPU +ID +FUNCTION:NAME$' ':END 20$'
	sed -E 's/[0-9]{2,}/N/' err >told
	diff - told <<-'END'
		dtrace: description 'BEGIN ' matched 1 probe
		dtrace: script 'end.d' matched 1 probe
		dtrace: description 'syscall::getsid ' matched 2 probes
		dtrace: description 'syscall:vmlinux' matched N probes
		dtrace: description 'dtrace ' matched 3 probes
		dtrace: pid N has exited
	END
}

test_arguments_stand_anywhere_and_exit_gives_the_status() {
	try sonde dtrace one -qn 'BEGIN { printf("%s %s %d %d", $$0, $$1, $2, $3); exit(7) }' \
		2 -Z -- -3
	expect_status 7
	expect "stderr" "$(<err)" ''
	printf 'dtrace one 2 -3\n' | cmp - out
}

test_errors_and_the_command_s_status_end_nothing() {
	sonde_ok dtrace -qn 'END { printf("end") }' -c false
	expect_out end
	try sonde dtrace -qn "$seeks { x = 1 / (arg1 - arg1) } $seeks { @ = count() }" \
		-c 'calls 1 200 lseek'
	expect_status 0
	expect "hits" "$(squeezed out)" 200
	expect_in err error
}

test_stdin_with_a_quiet_pragma_is_added_to_a_file() {
	echo before >'log%d'
	sonde_ok dtrace -o 'log%d' --for 100ms -s <<-'END'
		#pragma D option quiet
		BEGIN { printf("begin\n"); @["key"] = sum(5); }
	END
	expect_out
	expect "the file" "$(squeezed 'log%d')" 'before,begin,key 5'
}

test_preprocessor_takes_its_flags_and_w_allows_commands() {
	mkdir headers
	echo '#define THREE 3' >headers/three.h
	cat >main.d <<-'END'
		#include <three.h>
		#ifndef GONE
		BEGIN { system("echo %d >ran", THREE + FOUR); exit(0); }
		#endif
	END
	sonde_ok dtrace -Cqws main.d -I headers -DFOUR=4 -D GONE -U GONE
	await test -s ran
	expect "the sum" "$(<ran)" 7
}

test_flow_is_indented() {
	try sonde dtrace -F -c 'calls 1 1 getsid' -n 'syscall::getsid: /pid == $target/'
	expect_status 0
	expect_in out '^CPU FUNCTION' '=> getsid' '<= getsid'
}

test_script_runs_by_its_first_line() {
	local line

	ln -s "$BUILD/sonde" dtrace
	for line in "$PWD/dtrace -qs" "$PWD/dtrace -Z -q -s" "$BUILD/sonde dtrace -qs" \
		'/usr/bin/env dtrace'; do
		printf '#!%s\n%s\n%s\n' "$line" '#pragma D option quiet' \
			'BEGIN { printf("%s %s", $$0, $$1); exit(0); }' >script
		chmod +x script
		PATH=$PWD:$PATH try ./script word
		expect_clean
		expect_out './script word'
	done
}

test_run_takes_the_flags_of_the_first_line() {
	printf '%s\n' '#!/usr/sbin/dtrace -qs' \
		'syscall::getsid:entry /pid == $target/ { @[$$1] = count(); }' >counts
	sonde_ok run counts word -c 'calls 2 100 getsid'
	expect "the table" "$(squeezed out)" 'word 200'
}

test_session_ends_with_the_process_of_p() {
	local target

	mkfifo gate
	sh -c 'read -r _ <gate; exec calls 1 30 getsid' &
	target=$!
	background -p $target -n 'syscall::getsid:entry /pid == $target/ { @ = count() }'
	echo >gate
	await_tool
	expect_status 0
	expect "calls" "$(squeezed out)" 30
	expect_in err "^dtrace: pid $target has exited$"
}

test_ctrl_c_gives_a_newline_then_end_then_the_aggregations() {
	env --default-signal sonde dtrace -qn "BEGIN { printf(\"ready\") } $seeks { @ = count() }
		END { printf(\"end\") }" >out 2>err &
	tool=$!
	await grep -qs ready out
	calls 1 5 lseek
	kill -INT $tool
	await_tool
	expect_clean
	expect "the start" "$(head -n 2 out | paste -sd ,)" ready,end
	expect "all" "$(squeezed out)" ready,end,5
}

test_drops_are_reported_as_they_come_and_add_up() {
	background -x maxmapentries=16 -b 4k -n "$seeks { @[arg1] = count() }" \
		-n "$seeks { seen[arg1] = 1 }" -n "$seeks { printf(\"line\") }"
	kill -STOP "$tool"
	calls 1 1000 lseek
	kill -CONT "$tool"
	await grep -q 'variable drops' err
	calls 1 500 lseek
	kill -INT "$tool"
	await_tool
	expect_status 0
	expect "records" $(($(grep -c 'lseek:entry line' out) + $(dropped drop))) 1500
	expect "updates" $(($(awk 'NF == 2 && $1 ~ /^[0-9]+$/ { n += $2 } END { print n }' out) +
		$(dropped 'aggregation drop'))) 1500
	expect "values" "$(dropped 'dynamic variable drop')" $((1500 - 2 * 16))
	expect "hints" "$(grep -o '^hint.* -x [a-z]*size' err | sed 's/.* //' | xargs)" \
		'bufsize aggsize dynvarsize'
	expect_not_in err 'WARNING|-D'
}

test_estimate_and_refusal_name_d_s_hint() {
	try sonde dtrace -x maxmapentries=60000000 -n "$seeks { @[execname] = count() }"
	expect_status 1
	expect_in err 'this session needs' 'hint: lower -x aggsize'
	expect_not_in err 'matched|MAX'
	try sonde dtrace -vb 1m -n 'BEGIN { exit(0) }'
	expect_status 0
	expect_in err 'output buffers .*\(10[0-9]{5} a CPU\)' '^Hits: '
}

test_kretactive_counts_from_a_flag_or_a_pragma() {
	local clauses='BEGIN { exit(0) } fbt::vfs_read:return { }' usual flag

	try sonde dtrace -vn "$clauses"
	usual=$(grep '^  probes ' err)
	try sonde dtrace -vn "$clauses" -x kretactive=4096
	flag=$(grep '^  probes ' err)
	[[ $flag != "$usual" ]] || fail "the flag changed nothing"
	try sonde dtrace -vs <<<$'#pragma D option kretactive=4096\n'"$clauses"
	expect "the memory estimate" "$(grep '^  probes ' err)" "$flag"
}

test_named_session_shows_and_stops() {
	echo "$seeks { @calls[execname] = count(); @most = max(arg1); last = arg1; }
		END { printf(\"end\"); exit(3); }" >seeks.d
	launch seeks seeks.d -q --for 1h
	rm seeks.d
	calls 1 40 lseek
	sonde_ok show seeks
	expect "all" "$(squeezed out)" 'calls 40,40,last=40'
	calls 1 2 lseek
	sonde_ok show seeks last @calls
	expect "two" "$(squeezed out)" 'last=2,calls 42'
	try sonde stop seeks
	expect_status 3
	expect "the end" "$(squeezed out)" 'end,calls 42,40'
}

test_attached_tool_gets_whole_tables() {
	launch tables -n "$seeks { @[arg1] = count() }" -qn 'syscall::getsid:entry /execname == "calls"/ {
		printa("%d %@d\n", @); printf("done\n"); trunc(@) }'
	calls 1 1000 lseek
	calls 1 1 getsid
	try sh -c 'exec sonde attach tables >/dev/full'
	expect_status 1
	env --default-signal sonde attach tables >out 2>err &
	tool=$!
	await grep -qs 'done' out
	kill -INT $tool
	await_tool
	expect_clean
	{ seq -f '%g 1' 1000 && echo 'done'; } | cmp - out
	calls 1 1 lseek
	sonde_ok stop tables
	expect "the rest" "$(squeezed out)" '1 1'
}

run_cases
