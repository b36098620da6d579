#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Frames get the right name, or none.
# guest: timeout=600 kernel=first
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

program=$suite/workloads/frames
other=$suite/workloads/chains
ready='probe begin { println("ready") }'
at_mark='probe syscall.getppid { if (execname() == "frames") print_ubacktrace() }'
# Names are looked up only when the command is over.
at_end='global saved
probe syscall.getppid { if (execname() == "frames") saved = ubacktrace() }
probe end { print_ustack(saved) }'

# expect_top NAME...
expect_top() {
	expect "the innermost frames" "$(frames out | head -n $# | xargs)" "$*"
}

expect_no_names() {
	expect_in out "^ 0x[0-9a-f]+ \[$1\]$"
	expect_not_in out " : .*\[$1\]$"
}

# Sets $debug to where the debug file of ./frames belongs, by its build id.
split_debug_file() {
	local id

	id=$(readelf -n "$program" | awk '/Build ID/ { print $3 }')
	debug=/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	objcopy --only-keep-debug "$program" frames.debug
	objcopy --strip-all "$@" "$program" frames
}

# contain COMMAND: runs it with pids, a /tmp and debug files of its own, and with
# the files of the current folder in /tmp. Sets $inside to its pid.
contain() {
	exec 3< <(exec unshare --pid --kill-child --mount-proc sh -ec "
		mount -t tmpfs none /mnt; cp ./* /mnt; mount --move /mnt /tmp; cd /tmp
		mount -t tmpfs none /usr/lib/debug; $1")
	container=$!
	trap 'kill -KILL $container' EXIT
	read -r -t $patience -u 3
	inside=$(pgrep -P $container)
}

test_cplusplus_and_rust_are_demangled() {
	trace -c 'frames mangled' -e "$at_mark"
	expect_in out ' : shelf::book::read\+' ' : shelf::open\+' \
		' : shelf::Book::find\(char const\*, int\)\+'
}

test_deleted_and_replaced_programs_keep_their_names() {
	cp "$program" frames
	trace -c "./frames bare; rm frames; cp $other frames" -e "$at_end"
	expect_top mark without_cfi run_bare main
	expect_in out '/frames \(deleted\)\]'
}

test_rewritten_program_gives_no_names() {
	cp "$program" frames
	try sonde stap -c "./frames bare; cat $other >frames" -e "$at_end"
	expect_status 0
	expect_no_names changed
	expect_not_in out '/frames\]'
	expect_in err 'marked \[changed\] have no names: 1 files'
}

test_debug_file_is_found_by_build_id_if_it_has_that_id() {
	split_debug_file
	trap 'rm -f $debug' EXIT
	install -D "$other" "$debug"
	trace -c './frames bare' -e "$at_end"
	expect_no_names "$PWD/frames"
	cp frames.debug "$debug"
	trace -c './frames bare' -e "$at_end"
	expect_top mark without_cfi run_bare main
}

test_debug_link_is_followed_if_its_checksum_is_right() {
	split_debug_file --add-gnu-debuglink=frames.debug
	trace -c './frames bare' -e "$at_end"
	expect_top mark without_cfi run_bare main
	echo >>frames.debug
	trace -c './frames bare' -e "$at_end"
	expect_no_names "$PWD/frames"
}

test_perf_map_names_code_after_the_exit() {
	trace -c 'frames jit' -e "$at_end"
	expect_top mark 'jitted?[m' run_jit main
	expect_in out '\[/tmp/perf-[0-9]+\.map\]'
}

test_container_has_our_pids_and_its_own_files() {
	split_debug_file
	contain "install -D frames.debug $debug; exec /tmp/frames -r jit"
	rm frames frames.debug
	trace -x "$inside" -e 'probe syscall.getppid {
		if (execname() == "frames") { println(pid()); print_ubacktrace(); exit() }
	}'
	expect "the pid" "$(head -n 1 out)" "$inside"
	expect_top mark 'jitted?[m' run_jit main
	expect_in out '\[/tmp/perf-1\.map\]' ' : _start\+.*\[/tmp/frames\]'
}

test_tool_in_a_container_has_its_pids_and_names() {
	try unshare --pid --fork --mount-proc sonde stap -c 'frames jit' -e "$at_end"'
	probe syscall.getppid { if (execname() == "frames") println(pid()) }'
	expect_clean
	expect "the pid" "$(head -n 1 out)" 2
	expect_top mark 'jitted?[m' run_jit main
}

test_tool_holds_no_file_open() {
	mkdir mount
	mount -t tmpfs none mount
	cp "$program" mount
	start s -e "$ready $at_mark"
	mount/frames bare
	timeout $patience grep -q -m 1 ' : mark+' <&"${reader[s]}"
	await umount mount 2>/dev/null
	finish s INT
	expect_clean
}

test_kernel_module_that_comes_later_has_its_own_names() {
	mkdir mount
	start s -e "$ready"'
	probe module("overlay").function("ovl_getattr") { if (execname() == "calls") print_backtrace() }
	probe kernel.function("simple_fill_super") { print_backtrace() }'
	calls 1 1 statx
	timeout $patience grep -q -m 1 '\[overlay\]' <&"${reader[s]}"
	modprobe binfmt_misc
	unshare --mount mount -t binfmt_misc none mount
	finish s INT
	expect_clean
	expect_in out ' : bm_fill_super\+.*\[binfmt_misc\]'
}

run_cases
