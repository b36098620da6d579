#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Sessions that outlive the tool.
# guest: timeout=300 kernel=last
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"

by_calls='execname() == "calls"'
count="global n probe syscall.lseek { if ($by_calls) n[execname()]++ }
	probe end { println(\"total \", n[\"calls\"]) }"
serials="probe syscall.lseek { if ($by_calls) println(offset) }"

# sonde_ok ARG...: a command that must succeed with nothing on stderr.
sonde_ok() {
	try sonde "$@"
	expect_clean
}

# launch NAME ARG...: whatever the case leaves is thrown away at its end.
launch() {
	trap 'end_jobs; sonde stop --all --discard 2>/dev/null' EXIT
	sonde_ok start "$@"
}

# column NAME HEADING: a cell of the list of sessions.
column() {
	sonde status | awk -v name="$1" -v heading="$2" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == heading) at = i }
		NR > 1 && $2 == name { print $at }'
}

is_in_state() {
	[[ $(column "$1" STATE) == "$2" ]]
}

has_lines() {
	(($(wc -l <"$1") >= $2))
}

is_attached() {
	sonde status "$1" | grep -q '^Tool:'
}

helper() {
	grep -hs '(sonde-helper) [^Z]' /proc/[0-9]*/stat | cut -d ' ' -f 1
}

has_no_helper() {
	[[ -z $(helper) ]]
}

helper_is_idle() {
	grep -q poll "/proc/$(helper)/wchan"
}

expect_no_sessions() {
	try sonde status
	expect_out
	expect_in err 'no sessions'
	expect "users of the module" "$(</sys/module/sonde/refcnt)" 0
}

test_counts_are_exact_across_attach_kill_and_attach() {
	echo "$count $serials" >both.stp
	launch web both.stp
	rm both.stp
	calls 2 500 lseek
	sonde attach web >first &
	await has_lines first 1000
	calls 2 1000 lseek
	await has_lines first 3000
	kill -KILL $!
	calls 1 4000 lseek
	env --default-signal sonde attach web >second 2>err &
	await has_lines second 4000
	kill -INT $!
	wait $!
	[[ ! -s err ]] || fail "attach complained"
	cmp <(sort -n first) <({ seq 1000 && seq 2000; } | sort -n)
	cmp second <(seq 4000)
	calls 1 2 lseek
	sonde_ok show web
	expect_out 'n["calls"]=7002'
	sonde_ok stop web
	expect_out 1 2 'total 7002'
	expect_no_sessions
}

# The reader is killed while it waits for room in its pipe.
test_output_that_was_not_written_stays_for_the_next_reader() {
	launch web -s 1 -e "$serials"
	calls 1 30000 lseek
	try sh -c 'sonde stop web >/dev/full'
	expect_status 1
	expect_in err 'No space left' 'keeps the rest'
	mkfifo pipe
	sonde attach web >pipe &
	exec 5<pipe
	await grep -qs pipe_write /proc/$!/wchan
	kill -KILL $!
	wait $! || true
	cat <&5 >first
	sonde_ok stop web
	expect_that "$(wc -l <first) > 0 && $(wc -l <out) > 0" "both had a share"
	cmp <(cat first out) <(seq 30000)
}

test_the_newest_output_is_kept_and_the_rest_is_counted() {
	launch web -D BUFFER_KB=4 -e "probe syscall.lseek {
		if ($by_calls) { print(offset); print(\"\\n\") } }"
	calls 1 5000 lseek
	losses=$(column web LOSSES)
	try sonde stop web
	expect_status 0
	kept=$(wc -l <out)
	expect_that "kept > 50" "lines kept"
	cmp out <(seq $((5001 - kept)) 5000)
	expect "records overwritten" "$(lost overwritten)" $((2 * (5000 - kept)))
	expect "the list" "$losses" "overwritten=$(lost overwritten)"
}

test_a_session_that_ended_keeps_its_results() {
	# It may be over before the tool returns, which the tool then says.
	sonde start timed --for 100ms -e 'global t probe begin { t = ktime_get_ns() }
		probe end { println("early ", ktime_get_ns() - t < 100000000) }
		probe kernel.function("__do_sys_getppid") {}'
	launch left -e "global n, at probe syscall.lseek { if ($by_calls && ++n == 30) exit() }
		probe end { println(n); at = gettimeofday_ns() } probe never { print(at) }"
	launch broken -e "probe syscall.lseek { if ($by_calls) println(100 / (2 - offset)) }"
	calls 1 100 lseek
	await is_in_state timed ended
	await has_no_hooks
	sonde show left at 2>/dev/null | grep -q 'at=[1-9]' || fail "end probes wait"
	try sonde show left n
	expect_out n=30
	expect_in err 'ended: the script exited'
	sonde_ok stop left
	expect_out 30
	sonde_ok stop timed
	expect_out 'early 0'
	expect "the state" "$(column broken STATE)" failed
	try sonde stop broken
	expect_status 1
	expect_out 100
	expect_in err '^<input>:1:[0-9]+: error: division by 0' 'println\(100 /'
	expect_no_sessions
}

test_show_prints_each_kind_of_global_and_clears_nothing() {
	launch web -e 'global plain = 7, text, never_set, sizes, hits, spread, names
		probe begin { text = "a\"b\033[m"; names[1, "x"] = "one" }
		probe syscall.lseek { if ('"$by_calls"') {
			sizes[offset > 1] <<< offset; hits++; spread <<< offset } }
		probe end { print(plain++, text, never_set++, names[1, "x"], hits)
			print(@max(sizes[1]), @avg(sizes[1])); print(@hist_log(spread)) }'
	calls 1 3 lseek
	for _ in 1 2; do
		sonde_ok show web plain text never_set sizes hits names
		expect_out plain=7 'text="a\"b\033[m"' never_set=0 \
			'sizes[1] @count=2 @max=3 @sum=5 @avg=2' \
			'sizes[0] @count=1 @max=1 @sum=1 @avg=1' hits=3 'names[1,"x"]="one"'
	done
	sonde_ok show web spread
	expect_in out '^spread @count=3$' '^ +1 \|@ +1$' '^ +2 \|@@ +2$'
	try sonde show web size
	expect_status 1
	expect_in err "no global 'size'" 'sizes hits'
}

test_show_takes_nothing_from_a_report_that_clears() {
	launch web -D REPORT_KB=16384 -e "global n probe syscall.lseek { if ($by_calls) n[offset % 50]++ }
		probe timer.ms(20), end { foreach (k in n) println(n[k]); delete n }"
	calls 2 60000 lseek &
	while kill -0 $! 2>/dev/null; do
		sonde show web >/dev/null
	done
	sonde_ok stop web
	expect "the sum" "$(awk '{ n += $1 } END { print n }' out)" 120000
}

test_status_gives_every_session_and_each_probe() {
	launch web -e 'global n probe syscall.getsid, syscall.getpgid { n++ }'
	start plain -e 'probe begin { println("ready") } probe syscall.getsid {}'
	calls 1 300 getsid getpgid getsid
	expect "hits" "$(column web HITS) $(column - HITS)" "900 601"
	expect "the rest" "$(column web OWNER) $(column web PROBES) $(column web LOSSES)" \
		"root 5 -"
	sonde_ok status web
	expect_in out '^ *600 +0 +[0-9.]+ +.*getsid' '^ *300 +0 +[0-9.]+ +.*getpgid'
	id=$(column - ID)
	sonde_ok status "$id"
	expect_in out "^Tool: +pid ${pid[plain]}$" '^ *600 +0 .*getsid'
	sonde_ok stop "$id"
	finish plain
	expect_clean
}

# Prints the count and the chain of each stack that `show` gives down to _start.
whole_chains() {
	awk '$2 == ":" { sub(/[+.].*/, "", $3); last = $3
			 if ($3 ~ /^(leaf|zero|one|main)$/) chain = chain " " $3 }
	     /^\]=/ { if (last == "_start") print substr($0, 3) chain; chain = "" }' out | sort
}

# The first run may come before its table, so only the second is counted.
test_a_program_that_came_and_went_has_named_stacks() {
	launch web -e 'global stacks probe syscall.getppid {
		if (execname() == "counted") stacks[ubacktrace()]++ }'
	cp "$suite/workloads/chains" late
	ln late counted
	./late spin 1 >/dev/null &
	await grep -q /late /proc/$!/maps
	await helper_is_idle
	./counted each 1
	kill $!
	wait $! || true
	rm late counted
	sonde_ok show web
	expect "the stacks" "$(whole_chains)" $'1 leaf zero main\n2 leaf one main'
	mv out before
	kill -KILL "$(helper)"
	expect "the state" "$(column web STATE)" running
	sonde_ok show web
	cmp before out
	sonde_ok stop --discard web
	launch web -e 'probe begin { print_ubacktrace() }'
	[[ $(helper) ]] || fail "there is no helper"
	try sonde stop web
	await has_no_helper
}

test_show_leaves_an_unnamed_session_its_names() {
	start plain -e 'global stacks probe begin { println("ready") }
		probe syscall.getppid { if (execname() == "chains") stacks[ubacktrace()]++ }
		probe end { foreach (stack in stacks) print_ustack(stack) }'
	chains each 1
	try sonde show "$(column - ID)"
	expect_in out ' : leaf'
	finish plain INT
	expect_in out ' : leaf'
}

is_busy() {
	sonde status "$1" 2>/dev/null | grep -qE "^ *1 .* $2$"
}

# Each loop would fail after minutes, and its error would be the cause.
test_long_begin_and_end_probes_hold_up_no_stop() {
	forever='for (i = 0; i < 1 << 60; i++) n = n * 3 + i'
	launch web -D MAXACTION=1073741824 -e "global n probe end { $forever }"
	sonde stop --all 2>/dev/null
	await is_busy web end
	sonde start slow -D MAXACTION=1073741824 -e "global n probe begin { $forever }" 2>told &
	await is_busy slow begin
	try sonde stop --all --discard
	expect_status 0
	! wait $! || fail "the start succeeded"
	expect_in told "'sonde stop' ended the session as it was starting"
	expect_that "$(dmesg | tail -n 1 | grep -c 'emergency stop')" "the cause"
	expect_no_sessions
}

test_stop_all_needs_nothing_of_frozen_tools() {
	launch web -e "$count"' probe kernel.function("__do_sys_getppid") {}'
	start plain -e 'probe begin { println("ready") } probe end { println("bye") }
		probe kernel.function("__do_sys_getpid").return {}'
	sonde attach web >/dev/null 2>&1 &
	await is_attached web
	kill -STOP $! "${pid[plain]}"
	calls 1 10 lseek
	try sonde stop --all
	expect_status 0
	expect_in err 'Stopped 2 sessions' "sonde stop web"
	expect "hooks" "$(hooks)" ""
	calls 1 10 lseek
	kill -KILL $!
	finish plain CONT
	expect_status 1
	expect_out bye
	expect_in err "cut short by 'sonde stop --all'"
	try sonde stop web
	expect_out 'total 10'
	expect_no_sessions
}

test_stop_lets_an_attached_tool_print_the_rest() {
	launch web -e "$count"
	sonde attach web >attached &
	await is_attached web
	try sonde attach web
	expect_status 1
	expect_in err "pid $!. is attached"
	calls 1 10 lseek
	try sonde stop web
	expect_status 0
	wait $!
	expect "the output" "$(cat attached out)" 'total 10'
	expect_no_sessions
}

test_starts_and_stops_are_in_the_kernel_log() {
	dmesg -C
	echo 'probe timer.s(100) { println($1) }' >idle.stp
	launch web idle.stp 7
	sonde_ok stop web
	trace -e $'probe begin {\n\texit() } # \e[m'
	trace --for 10ms idle.stp 8
	dmesg -t | sed -E 's/(session|pid) [0-9]+/\1 N/g' >out
	expect_out \
		"sonde: session N (web) of uid 0 started by pid N; script: $PWD/idle.stp 7" \
		"sonde: session N (web) of uid 0 stopped: asked by uid 0; script: $PWD/idle.stp 7" \
		"sonde: session N (-) of uid 0 started by pid N; script: -e 'probe begin { exit() } # ?[m'" \
		"sonde: session N (-) of uid 0 stopped: the script exited; script: -e 'probe begin { exit() } # ?[m'" \
		"sonde: session N (-) of uid 0 started by pid N; script: $PWD/idle.stp 8" \
		"sonde: session N (-) of uid 0 stopped: its time was up; script: $PWD/idle.stp 8"
}

# refused REGEX ARG...
refused() {
	try sonde "${@:2}"
	expect_status 1
	expect_in err "$1"
}

test_errors_are_named_and_leave_nothing() {
	launch web -e "$count"
	refused "sonde stop web" start web -e "$count"
	refused "did you mean 'web'" show wbe
	refused "cannot be a session's name" start a/b -e "$count"
	refused "a name, and then a script" start top.stp
	refused "pass -x PID" start other -c true -e "$count"
	refused "sonde attach other >>log" start other -o log -e "$count"
	refused "not both" stop --all web
	refused "error: at once" start other -e 'probe begin { error("at once") }'
	! rmmod sonde 2>/dev/null || fail "the module was unloaded"
	sonde_ok stop --discard web
	expect_out
	expect_no_sessions
	unload
	refused "no session 'web'" stop web
	try sonde stop --all
	expect_status 0
	[[ ! -d /sys/module/sonde ]] || fail "the module was loaded for nothing"
}

test_completion_offers_the_sessions() {
	launch web -e 'probe timer.s(100) {}'
	launch db -e 'probe timer.s(100) {}'
	expect "all" "$(sonde --complete stop '' | xargs)" 'web db'
	expect "one" "$(sonde --complete show --format json w)" web
	expect "a global's place" "$(sonde --complete show web '')" ''
}

run_cases
