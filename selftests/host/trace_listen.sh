#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sonde trace listen, on loopback, with this script as a recorder that misbehaves.
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

PATH=$BUILD:$PATH

# listen [FLAG]...: also makes whole.dat, of one CPU, and its head and pages.
listen() {
	local start

	tracegen 1000 1 >whole.dat
	start=$(grep -abo flyrecord whole.dat | cut -d: -f1)
	head -c "$start" whole.dat >head6
	tail -c +$((1 + (start / 4096 + 1) * 4096)) whole.dat >pages
	count=$(($(stat -c %s pages) / 4096))
	mkdir got
	sonde trace listen -p 0 -d got "$@" 2>>log &
	listener=$!
	await grep -qs listening log
	port=$(sed -n 's/.*listening on 127\.0\.0\.1://p' log)
}

words() {
	printf '%08X' "$@" | basenc -d --base16
}

hear() {
	timeout $patience dd bs=1 count="$1" status=none <&"$control"
}

connect() {
	exec {control}<>"/dev/tcp/127.0.0.1/$port"
	expect greeting "$(hear 8)" tracecmd
}

greet() {
	connect
	printf '%s\0' -1V3 766679 '' >&"$control"
	expect answer "$(hear 5 | tr '\0' .)" V3.OK
}

# offer tcp|udp: the listener passes over the word "udp". It sets $data.
offer() {
	local size

	greet
	{ words 28 1 12 1 4096 1 && printf '%s\0' "$1"; } >&"$control"
	size=$((0x$(hear 4 | basenc --base16)))
	exec {data}>"/dev/$1/127.0.0.1/$(hear $((size - 4)) | tail -c +13 | tr -d '\0')"
}

send_head() {
	local part

	split -b 8180 "$1" part.
	for part in part.*; do
		words $(($(stat -c %s "$part") + 12)) 3 0
		cat "$part"
	done >&"$control"
	rm part.*
	words 12 4 0 >&"$control"
}

send_pages() {
	local page

	for page; do
		dd if=pages bs=4096 skip="$page" count=1 status=none >&"$data"
	done
}

close() {
	exec {data}>&-
	words 12 0 0 >&"$control"
}

logged() {
	await grep -qE -- "$1" log
}

# expect_pages COUNT: the one file is of the first COUNT pages, and is removed.
expect_pages() {
	local files=(got/*)

	[[ ${files[*]} =~ ^got/trace\.127\.0\.0\.1:[0-9]+\.dat$ ]] || fail "files: ${files[*]}"
	tail -c $(($1 * 4096)) "${files[0]}" | cmp - <(head -c $(($1 * 4096)) pages)
	trace-cmd report whole.dat >all
	trace-cmd report "${files[0]}" >out
	expect_that "$(wc -l <out) > $1 * 30" events
	cmp out <(head -n "$(wc -l <out)" all)
	(($1 < count)) || cmp out all
	rm "${files[0]}"
	: >log
}

test_each_version_becomes_version_6() {
	local compression

	listen
	for compression in none $(trace-cmd list -c | grep -oE 'zstd|zlib'); do
		trace-cmd convert --file-version 7 --compression "$compression" \
			-i whole.dat -o head7 &>/dev/null
		offer tcp
		cat pages >&"$data"
		send_head head7
		close
		logged wrote
		expect version "$(head -c 11 got/* | tail -c 1)" 6
		expect_pages $count
	done
}

test_datagrams_out_of_order_are_sorted_and_ragged_ones_reported() {
	listen
	offer udp
	send_head head6
	send_pages 1 0 4
	head -c 1000 pages >&"$data"
	send_pages 2 3 5
	close
	logged wrote
	expect_in log '1 pages of events were lost' 'record with -t'
	expect_pages 6
}

test_what_a_vanished_recorder_sent_is_kept() {
	listen
	offer tcp
	send_head head6
	head -c 10000 pages >&"$data"
	exec {data}>&- {control}>&-
	logged wrote
	expect_in log 'it left before the end' '1 pages of events were lost'
	expect_pages 2

	offer tcp
	cat pages >&"$data"
	exec {data}>&- {control}>&-
	logged 'restore -i HEAD'
	sonde trace restore -i whole.dat -o restored.dat got/*.cpu0
	cmp <(trace-cmd report restored.dat) all
}

test_rubbish_and_silence_harm_no_other_recorder() {
	listen
	connect
	offer tcp
	local good=("$control" "$data")

	connect
	echo 'GET / HTTP/1.0' >&"$control" || true
	greet
	words 0xffffffff 1 12 >&"$control"
	greet
	words 24 1 12 0x7fffffff 4096 0 >&"$control"
	greet
	words 24 1 12 1 0 0 >&"$control"
	offer udp
	words 12 99 0 >&"$control"
	offer udp
	head -c 300 head6 >short
	send_head short
	logged 'is invalid: it ends too early'
	await eval '(($(grep -c "not version 3" log) == 5))'

	control=${good[0]} data=${good[1]}
	send_head head6
	cat pages >&"$data"
	close
	logged wrote
	await eval '[[ $(echo got/*) != *.head* ]]'
	expect_pages $count
}

test_one_host_cannot_take_every_place() {
	listen
	for _ in {1..16}; do
		connect
	done
	exec {control}<>"/dev/tcp/127.0.0.1/$port"
	expect answer "$(hear 8)" ''
	logged 'turned away: its host has too many connections'
}

test_ctrl_c_saves_what_has_come() {
	listen
	connect
	offer udp
	send_head head6
	await eval '[[ -s $(echo got/*.head) ]]'
	send_pages 0 1 2
	kill -INT $listener
	wait $listener
	expect_in log 'cut short' wrote
	expect_pages 3
}

test_errors_are_explained() {
	listen
	refuses() {
		try sonde trace listen "${@:2}"
		expect_status 1
		expect_in err "$1"
	}
	refuses 'needs a port'
	refuses 'Address already in use' -p "$port"
	refuses 'takes a range such as' -p 0 --ports 9-8
	refuses 'cannot write in pages/: Not a directory' -p 0 -d pages
	refuses 'does not support -D' -p 0 -D
}

run_cases
