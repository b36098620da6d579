#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every command of the tutorial and of the one-liners, against the tutorial's server.
# guest: timeout=300 kernel=first
# shellcheck source=selftests/support/lib.sh disable=SC2016
. "${0%/*}/../../support/lib.sh"

cp "$suite/workloads/shop" /usr/local/bin

open_shop() {
	/usr/local/bin/shop &
	shop=$!
	await grep -qx shop /proc/$shop/comm
}

# commands PAGE: its commands, with the server's pid, and durations cut from 10 s to 2 s.
commands() {
	sed -n '/^```sh$/,/^```$/{/^```/!p}' "$suite/$1" |
		sed -E "s/\<1234\>/$shop/; s/(-d|--for) 10s?\>/\1 2s/; /profile/s/-d 2s/-d 2/; s/run triage$/& -d 2/"
}

# run_line NAME LINE: leaves NAME.out. It must succeed, with no loss.
run_line() {
	timeout -s KILL $patience bash -c "$2" >"$1.out" 2>"$1.err" || fail "failed: $2: $(<"$1.err")"
	expect_not_in "$1.err" 'WARNING|error|drop'
}

test_tutorial_finds_the_process_the_function_and_its_caller() {
	local line count=0

	open_shop
	while IFS= read -r line; do
		count=$((count + 1))
		[[ $line != 'sonde stop crashes' ]] || trouble crashes 1 || true
		if [[ $line == 'sonde start crashes '* ]]; then
			with_tables_of_trouble run_line $count "$line"
		else
			run_line $count "$line"
		fi
		head -n 40 $count.out
	done < <(commands tutorial.md)
	expect "commands" $count 17
	expect_in <(sed -n 3,4p 1.out) "^CPU +[0-9]+ ms +$shop shop$"
	expect_in 1.out "next: sonde profile -p $shop -d 10"
	expect_in <(grep -m 1 -E 'find_product|price_basket|show_page' 2.out) find_product
	expect_in 3.out price_basket show_page
	expect_in 4.out '^find_product: [0-9]+ calls'
	expect_in shop.html find_product
	expect_in 6.out send_reply
	expect_in 7.out '^clock_nanosleep +[1-9]'
	expect_in 8.out 'shop +-1 ENOENT +/etc/shop.conf$'
	expect_in 9.out '^triage '
	expect_in 12.out ' crashes .* running' ' shop .* running'
	expect_in shop.prom '^sonde_shop_calls_total\{syscall="openat"\} [1-9]'
	expect_in 14.out '^openat +[1-9]'
	expect_in 15.out 'trouble .* dies of SIGABRT'
	expect_in 17.out 'shop .* /dev/zero$'
}

# The SystemTap and D versions of a one-liner run side by side, and must give the same answer.
test_one_liners_find_what_the_server_does() {
	local answers=('shop"?]?[ =]+[1-9]' 'shop.*openat.*ENOENT' '^/etc/shop.conf$' 'shop"?]?[ =]+[1-9][0-9]*00$'
		'shop"?]?[ =]+[1-9]' send_reply 'ksys_read\+' '[0-9] \|@' read_settings 'shop.*URG.*shop')
	local stap d other count=0

	open_shop
	while IFS= read -r stap && IFS= read -r d; do
		run_line stap "$stap" &
		other=$!
		run_line d "$d"
		wait $other
		expect_in stap.out "${answers[count]}"
		expect_in d.out "${answers[count]}"
		count=$((count + 1))
	done < <(commands one-liners.md)
	expect "questions" $count ${#answers[@]}
}

run_cases
