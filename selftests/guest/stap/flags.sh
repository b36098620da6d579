#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The flags of stap that add to a script or steer its output, and system().
# guest: timeout=300 kernel=last --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

test_tapsets_come_in_only_when_used_and_yield_to_the_script() {
	mkdir own
	cat >own/a.stp <<-'EOF'
		global base = 40 probe begin(-1) { base++ }
		probe my.start = begin { answer = add(base) }
		function shadowed() { return "tapset" }
	EOF
	echo 'function add(n) { return n + 1 }' >own/b.stp
	echo 'function unused() {} probe begin { println("unused") }' >own/c.stp
	trace -I own -E 'probe end { println(base) }' -e '
		function shadowed() { return "script" }
		probe my.start { println(answer, shadowed()); exit() }'
	expect_out 42script 41
	trace -I own -l 'my.*'
	expect_that "$(wc -l <out) == 1" "the alias is listed"
	try sonde stap -I missing -e 'probe begin {}'
	expect_status 1
	expect_in err '-I missing: No such file'
}

test_tapsets_share_macros_and_keep_private_names() {
	mkdir own
	echo '@define plus(a, b) %( (@a + @b) %)' >own/sums.stpm
	echo 'private n = 1 private function get() { return n }
		function first() { return get() }' >own/a.stp
	echo 'private global n = 2 private function get() { return n }
		function second(n) { return @plus(n, get()) }' >own/b.stp
	trace -I own -e 'global n = 7 function get() { return n }
		probe oneshot { printdln(" ", first(), second(10), @plus(get(), 1)) }'
	expect_out '1 12 8'
}

test_a_series_of_files_keeps_the_newest_whole() {
	trace -S 1,2 -o log -s 8 -c 'calls 1 3500 lseek' -e "$worker"'
		probe syscall.lseek { if (worker()) printf("%999d\n", offset) }'
	expect "the files" "$(echo log*)" "log.2 log.3"
	expect_that "$(stat -c %s log.2) <= 1 << 20" "the size"
	cat log.2 log.3 | tr -d ' ' >kept
	cmp kept <(seq $((3501 - $(wc -l <kept))) 3500)
	touch log.old log.20270102 logs.1
	trace -S 1,100 -o log -e 'probe oneshot { print("again") }'
	expect "a shorter run" "$(echo log*) $(<log.0)" "log.0 log.20270102 log.old logs.1 again"
	touch next.2
	trace -o next -e 'probe oneshot { print(1); switch_file(); print(2) }'
	expect "switched" "$(echo next*) $(<next) $(<next.1)" "next next.1 1 2"
}

test_version_tells_a_wrapper_the_level_of_the_language() {
	local level

	try sonde stap --version
	expect_in out "^Systemtap translator/driver \(version [0-9.]+/[0-9.]+, $(sonde --version)\)$"
	level=$(sed 's/.*version \([0-9]*\.[0-9]*\).*/\1/' out)
	trace -e "probe oneshot { println(%( systemtap_v == \"$level\" %? 1 %: 0 %)) }"
	expect_out 1
}

count="global n probe syscall.lseek { if (execname() == \"calls\") n++ }"

has_gone() {
	! grep -qs ') [^Z]' "/proc/$1/stat"
}

test_detached_sessions_count_from_the_tools_return() {
	try sonde stap -F -m flight -e "$count"
	expect_in err "attach or stop flight"
	daemon=$(sonde stap -F -o log -e "$count")
	calls 1 25 lseek
	kill "$daemon"
	await has_gone "$daemon"
	expect "the daemon's count" "$(<log)" n=25
	try sonde stop flight
	expect_out n=25
	try sonde stap -F -o log -e 'probe nowhere {}'
	expect_status 1
	expect_out
}

test_suppressed_errors_are_counted_and_probes_are_timed() {
	try sonde stap -t --suppress-handler-errors -c 'calls 1 90 lseek' -e "$worker"'
		global n probe syscall.lseek { if (worker()) n += 1 / (offset % 2) }'
	expect_status 0
	expect_out n=45
	expect "errors" "$(lost suppressed)" 45
	expect_not_in err 'division'
	expect_in err '^syscall.lseek, \(<input>:2:[0-9]+\), hits: 90, nsecs: [1-9][0-9]*avg'
}

test_a_missing_variable_is_zero_only_when_asked() {
	script='probe oneshot { println($missing + 1) }'
	try sonde stap -e "$script"
	expect_status 1
	try sonde stap --skip-badvars -e "$script"
	expect_status 0
	expect_out 1
	expect_in err 'warning: .*missing'
}

has_all_commands() {
	[[ $(sort -n ran 2>/dev/null) == "$(seq 70)" ]]
}

test_system_runs_each_command_once() {
	trace -e 'probe oneshot { for (i = 1; i <= 70; i++) system(sprintf("echo %d >>ran", i)) }'
	await has_all_commands
	try sonde start later -e 'probe begin { system("true") }'
	expect_status 1
	expect_in err 'system\(\) needs the tool to keep running'
}

test_checking_needs_neither_root_nor_the_module() {
	unload
	cp -RL "$(command -v sonde)" "$BUILD/library" .
	chmod a+rx . ..
	for pass in 1 2 4; do
		try setpriv --reuid 2004 --regid 2004 --clear-groups ./sonde stap -p$pass -e '
			probe kernel.function("vfs_read").return { println($count, ctime($return)) }
			probe kernel.trace("sched_switch") { println($next->comm) }
			probe syscall.openat { println(filename) }'
		expect_clean
	done
	[[ ! -d /sys/module/sonde ]] || fail "the module was loaded"
}

test_argument_that_the_script_never_uses_is_reported() {
	try sonde stap -t 5 -p 2 -e 'probe begin { exit() }'
	expect_in err "does not use its argument '5'" 'use --for'
	trace -p 2 -e 'probe begin { println(argv[1]) }' 5
}

run_cases
