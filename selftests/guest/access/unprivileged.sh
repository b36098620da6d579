#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The tool, run by an unprivileged user who may trace, and by a user outside the group.
# guest: timeout=300 kernel=last --parameter group=3000 --parameter max_memory_mb=80
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

user=(setpriv --reuid 2001 --regid 2001 --groups 3000)
other_user=(setpriv --reuid 2002 --regid 2002 --groups 3000)
outsider=(setpriv --reuid 2004 --regid 2004 --clear-groups)

# The build may lie where only root can go.
public=/tmp/public
mkdir -p $public
cp -RL "$(command -v sonde)" "$BUILD/library" "$suite"/workloads/{abi32,calls,probed,profiled} $public
cp $public/probed $public/own
chown 2001 $public/own
install -m 4755 $public/calls $public/set-uid
chmod -R a+rX $public
PATH=$public:$PATH

# The device is open to all, so that each refusal is the module's.
chmod 666 /dev/sonde

as_user() {
	try "${user[@]}" sonde "$@"
}

# expect_refused SCRIPT COLUMN WORDS
expect_refused() {
	as_user stap -T 1 -e "$1"
	expect_status 1
	expect_out
	expect_in err "^<input>:1:$2: error: .*$3" 'as root|use timer.profile'
}

# What the others do while a case looks at the user's processes.
others_work() {
	"$@"
	"${other_user[@]}" "$@"
}

# start_as_user NAME ARG...: as start.
start_as_user() {
	# shellcheck disable=SC2317
	env() { exec "${user[@]}" env "$@"; }
	start "$@"
	unset -f env
}

test_user_outside_the_group_and_root_of_a_user_namespace_are_refused() {
	local script='probe begin { println("ran"); exit() }'

	try "${outsider[@]}" sonde stap -e "$script"
	expect_status 1
	expect_out
	try "${outsider[@]}" unshare -r sonde stap -e "$script"
	expect_status 1
	expect_out
	expect_in err 'user namespace'
}

test_system_calls_are_counted_with_named_arguments() {
	start_as_user s -e 'global calls, paths
	probe begin { println("ready") }
	probe syscall.* { calls[name]++ }
	probe syscall.statx { paths[filename]++ }
	probe end { println(calls["getsid"], " ", paths["\"/etc/passwd\""]) }'
	others_work calls 2 70 getsid statx
	"${user[@]}" set-uid 2 50 getsid statx
	"${user[@]}" calls 2 100 getsid statx
	finish s INT
	expect_clean
	expect_out '200 200'
}

test_functions_marks_and_returns_are_counted() {
	start_as_user s -e 'global calls, marks, in_libc, sum
	probe begin { println("ready") }
	probe process("probed").function("work") { calls++ }
	probe process("probed").mark("is__guarded") { marks++ }
	probe process("probed").library("libc.so.6").function("getppid") { in_libc++ }
	probe process("own").function("work").return { sum += $return - $n }
	probe end { println(calls, " ", marks, " ", in_libc, " ", sum) }'
	others_work probed count 7
	others_work own count 7
	"${user[@]}" probed count 10
	"${user[@]}" own count 10
	finish s INT
	expect_clean
	expect_out '20 20 20 110'
}

test_profile_has_exact_user_stacks_and_says_so() {
	local size

	# With one row, the other stack goes through the ring.
	for size in 100 1; do
		as_user profile -D MAXMAPENTRIES=$size --at syscall.getppid -- profiled calls 5
		expect_status 0
		expect_in out 'user frames only' '^20 hits' ' 75\.0%  often' ' 25\.0%  seldom'
	done
}

test_samples_are_of_the_users_processes() {
	profiled spin roots >/dev/null &
	"${user[@]}" profiled spin mine >ready &
	await grep -q ready ready
	as_user profile -d 1
	expect_status 0
	expect_in out 'your processes' ' mine' ' main'
	expect_not_in out 'roots|\[k\]'
}

test_named_sessions_are_each_users_own() {
	local script='global n probe syscall.getsid { n[execname()]++ } probe end { println(n["calls"]) }'
	local roots

	sonde start count -e "$script"
	roots=$(sonde status | awk '$2 == "count" { print $1 }')
	"${user[@]}" sonde start count -e "$script"
	others_work calls 2 70 getsid
	"${user[@]}" calls 2 100 getsid
	as_user show count
	expect_out 'n["calls"]=200'
	as_user stop "$roots"
	expect_status 1
	expect_in err 'there is no session'
	try "${other_user[@]}" sonde status
	expect_not_in out count
	as_user stop --all
	expect_in err 'Stopped 1 session\.'
	as_user stop count
	expect_out 200
	calls 1 20 getsid
	try sonde stop count
	expect_out 500
}

test_refusals_point_at_the_script_and_give_a_hint() {
	expect_refused 'probe kernel.function("vfs_read") { next }' 7 'addresses'
	expect_refused 'probe kernel.trace("sched_switch") { println(1) }' 7 'only root can probe the kernel'
	expect_refused 'probe perf.sw.cpu_clock { println(1) }' 7 'perf events'
	expect_refused 'probe syscall.read { print_backtrace() }' 22 "kernel's memory"
	expect_refused 'probe syscall.read { println(kernel_string(1, ""), kernel_string(2, "")) }' 30 \
		"kernel's memory"
	expect_refused 'probe timer.s(1) { println(execname()) }' 28 "anybody's process"
}

test_targets_that_are_not_the_users_are_refused() {
	as_user stap -x $$ -e 'probe syscall.read { println(1) }'
	expect_status 1
	expect_in err "only root can trace process $$"
	as_user profile -- set-uid 1 1 getsid
	expect_status 1
	expect_in err 'only root can trace .*set-uid'
	as_user profile --off-cpu -d 1
	expect_status 1
	expect_in err 'only root'
}

test_ceiling_and_guard_are_explained() {
	as_user stap -e 'global a[500000] probe begin { a[1]++; exit() }'
	expect_status 1
	expect_in err 'member_memory_mb leaves it 32\.0'
	as_user stap -DSTP_NO_OVERLOAD -e 'probe begin { exit() }'
	expect_status 1
	expect_in err 'only root can do without the overload guard'
}

test_a_users_handlers_cannot_make_roots_session_skip_to_its_end() {
	start s -D MAXSKIPPED=10 -e 'global n probe begin { println("ready") }
	probe kernel.function("__task_pid_nr_ns") { n++ } probe end { println(n) }'
	as_user stap -c 'calls 1 50 statx' -e 'global n
	probe syscall.statx { n += ppid() > 0 } probe end { println(n) }'
	expect_out 50
	finish s INT
	expect_status 0
	expect "skipped" "$(lost "unprivileged user's")" 50
}

# This one comes last.
test_a_user_sees_decoded_system_calls() {
	as_user stap -c abi32 -e 'probe syscall.{access,bind}.return {
		if (pid() == target()) printf("%s(%s) = %s\n", name, argstr, retstr)
	}'
	expect_clean
	expect_out 'access("/no/file", R_OK|W_OK) = -2 (ENOENT)' \
		'bind(99, {AF_UNIX, "/no"}, 5) = -9 (EBADF)'
}

test_d_sees_only_the_users_calls_and_no_kernel_memory() {
	as_user dtrace -c 'calls 2 100 statx' -qn '
	syscall::statx:entry { self->path = stringof(copyin(arg1, 4)); }
	syscall::statx:return { @[self->path] = count(); self->path = 0; }
	END { printa("%s %@d", @); }'
	expect_clean
	expect_out '/etc 200'
	as_user dtrace -qn 'BEGIN { trace(curthread->pid); }'
	expect_status 1
	expect_in err 'error: .*kernel' 'as root'
}

test_begin_fires_only_for_the_users_own_running_processes() {
	local own

	mkfifo gate
	probed wait 0 <>gate &
	await grep -qx probed /proc/$!/comm
	"${other_user[@]}" probed wait 0 <>gate &
	await grep -qx probed /proc/$!/comm
	"${user[@]}" probed wait 0 <>gate &
	own=$!
	await grep -q '^0 0x0 ' /proc/$own/syscall
	as_user stap -e 'probe process("probed").begin { printdln(" ", pid(), uid()) }
	probe timer.ms(1) { exit() }'
	expect_clean
	expect_out "$own 2001"
	# It could change hands while the handler runs.
	as_user stap -e 'probe process("probed").begin {
		try { println(user_char_error('"0x$(cut -d- -f1 /proc/$own/maps | head -n 1)"')) } catch { println("refused") } }
	probe timer.ms(1) { exit() }'
	expect_out refused
}

# This leaves the module without its group, so it comes last.
test_group_is_a_number_and_none_by_default() {
	local value

	unload
	for value in group=staff group=-1 group=4294967295 member_memory_mb=0; do
		dmesg -C
		try insmod "$BUILD/$(uname -r)/sonde.ko" $value
		expect_status 1
		dmesg >out
		expect_in out "sonde: ${value%=*} .*must be"
	done
	reload
	expect "the parameter" "$(</sys/module/sonde/parameters/group)" none
	chmod 666 /dev/sonde
	as_user stap -e 'probe begin { println("ran"); exit() }'
	expect_status 1
	expect_out
	reload group=3000 member_memory_mb=1
	chmod 666 /dev/sonde
	as_user stap -e 'global a[50000] probe begin { a[1]++; exit() }'
	expect_in err 'member_memory_mb leaves it 1\.0'
}

run_cases
