#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record -N and listen, with each other and with trace-cmd. What needs no
# recording is in host/trace_listen.sh.
# guest: timeout=300 kernel=first
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# Each recording's header holds the kernel's symbols, which take seconds to read here.
symbols=$(mktemp)
head -n 400 /proc/kallsyms >"$symbols"
few_symbols() {
	mount --bind "$symbols" /proc/kallsyms
	trap 'end_jobs; umount /proc/kallsyms' EXIT
}

recorder=(sonde trace)
lseeks=(-e syscalls:sys_enter_lseek -F -c)

# listen [FLAG]...: these two set $listener and $at.
listen() {
	few_symbols
	sonde trace listen -p 0 "$@" 2>log &
	listener=$!
	await grep -qs listening log
	at=$(sed -n 's/.*listening on //p' log)
}

is_listening() {
	[[ $(ss -Hltn "sport = :$1") ]]
}

listen_as_trace_cmd() {
	few_symbols
	trace-cmd listen -p "$1" >log 2>&1 &
	listener=$!
	await is_listening "$1"
	at=127.0.0.1:$1
}

has_written() {
	(($(grep -c 'wrote trace' log) == $1))
}

# expect_calls COUNT: the one file holds the calls 1 to COUNT, and is removed.
expect_calls() {
	local files=(trace.*)

	expect files "${#files[@]}" 1
	expect_calls_in "${files[0]}" "$1"
}

expect_calls_in() {
	trace-cmd report "$1" >out
	awk -v n="$2" '$4 == "sys_enter_lseek:" { seen[$8]++; all++ }
		END { for (i = 1; i <= n; i++) if (seen[sprintf("0x%08x,", i)] != 1) exit 1
		      exit all != n }' out ||
		fail "the $(grep -c lseek: out) calls are not 1 to $2: $(<log)"
	rm "$1"
}

# hold NAME FLAG...: a recording whose command waits, and then makes $count calls.
hold() {
	mkfifo "$1.go"
	"${recorder[@]}" record -N "$at" "${@:2}" "${lseeks[@]}" \
		sh -c ": >$1.ready; read -r _ <$1.go; exec calls 1 ${count:-100} lseek" 2>"$1.err" &
	pid[$1]=$!
	await test -e "$1.ready"
}

# release NAME: lets it end, and then acts like try.
release() {
	echo >"$1.go"
	status=0
	wait "${pid[$1]}" || status=$?
	mv "$1.err" err
}

# first_rule RULE...: a rule of routing, with the priority 1, that holds for loopback.
first_rule() {
	if [[ $(ip rule) == 0:* ]]; then
		ip rule add pref 2 lookup local
		ip rule del pref 0
	fi
	ip rule add pref 1 "$@"
}

written() {
	sed -n 's/.*the listener wrote //p' err
}

# The UDP one takes more than one burst. Another sender's page must stay out of it.
test_sonde_takes_two_of_its_own_at_once() {
	listen --ports 7101-7104
	count=8000 hold udp -b 4096
	count=500 hold tcp -t
	ip route add local 127.0.0.1 dev lo table 7 src 127.0.0.2
	first_rule ipproto udp dport 7101 lookup 7
	head -c 4096 /dev/zero >/dev/udp/127.0.0.1/7101
	ip rule del pref 1
	release udp
	expect_status 0
	expect_not_in err lost
	expect_calls_in "$(written)" 8000
	expect_in out '^ +calls-[0-9]+ '
	release tcp
	expect_status 0
	expect_calls 500
	expect_in log 'other addresses was refused 1 times'
	expect_not_in log 'error|lost'
}

# Sockets that are connected to the ports 7121 and 7122.
has_two_senders() {
	(($(cat /proc/net/{tcp,udp} | grep -cE ':1BD[12] 01 ') == 2))
}

# The workload waits until trace-cmd's processes that send are up.
test_sonde_takes_recordings_of_trace_cmd() {
	local recorder=(trace-cmd) count=1000

	listen --ports 7121-7122
	hold udp
	await has_two_senders
	release udp
	await has_written 1
	expect version "$(head -c 11 trace.*.dat | tail -c 1)" 6
	expect_calls 1000
	hold tcp -t --file-version 6
	await has_two_senders
	release tcp
	await has_written 2
	expect_calls 1000
	expect_not_in log 'error|warning'
}

test_trace_cmd_takes_recordings_of_sonde() {
	listen_as_trace_cmd 7001
	try sonde trace record -N "$at" "${lseeks[@]}" calls 2 500 lseek
	expect_clean
	expect_calls 1000
	try sonde trace record -N "$at" -t "${lseeks[@]}" calls 1 1000 lseek
	expect_clean
	expect "the command's name" "$(cat trace.*.dat | grep -acE '(^|[^0-9])[0-9]+ calls$')" 1
	expect_calls 1000
}

# trace-cmd has a process for the recorder, which has one for each data port.
test_a_data_port_that_refuses_fails_the_recording() {
	local handler

	listen_as_trace_cmd 7002
	hold udp
	handler=$(pgrep -o -P "$listener")
	pkill -KILL -P "$handler"
	release udp
	expect_status 1
	expect_in err 'cannot reach UDP port [0-9]+ .*Connection refused' 'let UDP through'
}

test_a_barred_port_or_a_stopped_listener_fails_the_recording() {
	listen --ports 7111-7112
	first_rule dport 7112 prohibit
	try sonde trace record -N "$at" -t "${lseeks[@]}" touch ran
	ip rule del pref 1
	expect_status 1
	expect_in err 'cannot reach TCP port 7112 .* for CPU 1' 'let TCP through'
	[[ ! -e ran ]] || fail "the command ran"
	await has_written 1

	hold tcp -t
	kill -INT $listener
	wait $listener
	has_written 2
	release tcp
	expect_status 1
	expect_in err 'gave up: it was stopped'

	try sonde trace record -N "$at" "${lseeks[@]}" true
	expect_status 1
	expect_in err "cannot reach the listener at $at: Connection refused"
}

run_cases
