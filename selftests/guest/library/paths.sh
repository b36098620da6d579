#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In both languages, the path of an open file is what readlink gives for it.
# guest: timeout=300
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"

modprobe overlay

stap_paths='probe syscall.getsid {
	if (pid() == target())
		println(fullpath_struct_file(task_current(), task_fd_lookup(task_current(), $pid)))
}'
d_asked='syscall::getsid:entry /pid == $target/'

# expect_same EXPECTED SEEN
expect_same() {
	diff -B "$1" "$2" >difference || fail "the paths differ (>):"$'\n'"$(cut -c -150 difference)"
}

test_systemtap_gives_the_links_of_proc() {
	trace -c descriptors -o seen -D MAXSTRINGLEN=4096 -e "$stap_paths"
	expect_in out '^net:\[' '^/file$' '^/mnt/gone/file \(deleted\)$' '^.{3800}'
	expect_same out seen
}

test_d_gives_the_links_of_proc_and_their_parts() {
	try sonde dtrace -q -c descriptors -o seen -x strsize=4096 -n "$d_asked"' {
		printf("%s\t%s\t%s\n", fds[arg0].fi_pathname, fds[arg0].fi_dirname, fds[arg0].fi_name);
	}'
	expect_clean
	cut -f 1 seen >whole
	expect_same out whole
	# A file that has left its bind mount still has a name, though its path is "/".
	grep -vP '^/\t/\tfile$' seen >parts
	awk -F '\t' 'NF { print $2 == "<none>" ? $3 : $2 "/" $3 }' parts | tr -s / >joined
	awk -F '\t' '$2 != "<none>" { sub(/ \(deleted\)$/, "", $1) } { print $1 }' parts >expected
	expect_same expected joined
}

test_a_path_that_is_too_long_keeps_its_start() {
	try sonde stap -c descriptors -o seen -D MAXSTRINGLEN=300 -e "$stap_paths"
	expect_status 0
	expect_in err ' 6 strings were cut'
	cut -c -299 out >expected
	expect_same expected seen

	try sonde dtrace -q -c descriptors -o seen.d -x strsize=300 \
		-n "$d_asked"' { printf("%s\n", fds[arg0].fi_pathname); }'
	expect_status 0
	expect_in err ' 6 strings were cut'
	cut -c -299 out >expected
	expect_same expected seen.d
}

run_cases
