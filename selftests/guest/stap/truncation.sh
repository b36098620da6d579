#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A string that is cut is counted once, and one that fits, or is a prefix, is not.
# guest: timeout=300 --kaslr
# shellcheck source=selftests/support/lib.sh disable=SC2016
. "$(dirname "$0")/../../support/lib.sh"

# letters N
letters() {
	printf "%$1s" '' | tr ' ' x
}

# Three paths of 610 bytes that differ only in the last.
long=/$(letters 200)/$(letters 200)/$(letters 206)
opens="cat ${long}1 ${long}2 ${long}3 2>/dev/null; :"

# stap_opens EXPRESSION [ARG]...: counts those paths' opens by that key.
stap_opens() {
	try sonde stap "${@:2}" -c "sh -c '$opens'" -e 'global n
	probe syscall.openat.return {
		at = pointer_arg(2)
		if (user_string_n(at, 2, "") == "/x") n['"$1"']++
	}
	probe end { foreach (key in n) printf("%d %d\n", strlen(key), n[key]) }'
}

d_opens() {
	try sonde dtrace "${@:2}" -c "sh -c '$opens'" -qn '
	syscall::openat:entry /execname == "cat"/ { self->at = arg1 }
	syscall::openat:return /self->at && copyinstr(self->at, 2) == "/x"/ { @['"$1"'] = count() }
	syscall::openat:return { self->at = 0 }
	END { printa("%@d\n", @) }'
	sed -i '/^$/d' out
}

test_paths_as_keys_are_reported_with_the_setting() {
	stap_opens 'user_string(at)'
	expect_out '511 3'
	expect_cuts 3
	expect_in err MAXSTRINGLEN
	d_opens 'copyinstr(self->at)'
	expect_out 3
	expect_cuts 3
	expect_in err strsize
}

test_path_that_just_fits_is_not_cut() {
	stap_opens 'user_string(at)' -D MAXSTRINGLEN=611
	expect_out '610 1' '610 1' '610 1'
	expect_cuts 0
	stap_opens 'user_string_quoted(at)' -D MAXSTRINGLEN=611
	expect_cuts 3
}

test_string_that_is_cut_and_then_quoted_and_joined_counts_once() {
	stap_opens '"path " . user_string_quoted(at) . "\n"'
	expect_cuts 3
}

test_prefix_is_no_loss() {
	stap_opens 'user_string_n(at, 10) . substr(user_string(at), 5, 10) . sprintf("%.10s", user_string(at))'
	expect_out '30 3'
	expect_cuts 0
	d_opens 'copyinstr(self->at, 255), substr(copyinstr(self->at), 5, 10)'
	expect_cuts 0
}

test_each_way_to_make_a_string_counts() {
	try sonde stap -D MAXSTRINGLEN=16 -e 'probe begin {
		s = sprint(1234567890)
		println(s . s)
		println(sprintf("%20d|", 1))
		println(sprintf("a format of many letters %s", s))
		println("a literal of many letters")
		println(kernel_string(&@var("linux_banner")) != "")
		println(errno_str(93 + strlen(s) - 10), signal_str(9))
		println(s . "12345")
		exit()
	}'
	expect_out 123456789012345 '               ' 'a format of man' 'a literal of ma' 1 \
		EPROTONOSUPPORTKILL 123456789012345
	expect_cuts 5
}

test_name_of_a_probe_counts() {
	try sonde dtrace -x strsize=7 -c 'calls 1 4 getppid getpgid getsid' -qn '
	syscall::getppid:entry, syscall::getpgid:entry, syscall::getsid:entry
	/pid == $target && tid != pid/ { @[probefunc] = count() }'
	expect_cuts 8
}

test_environment_is_searched_past_a_long_variable() {
	try sonde stap -c "env -i LONG=$(letters 2000) SHORT=yes $suite/workloads/calls 1 1 getsid" -e "$worker"'
	probe syscall.getsid { if (worker()) println(env_var("SHORT")) }'
	expect_out yes
	expect_cuts 0
}

run_cases
