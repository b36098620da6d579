#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sonde profile, against workloads whose true profile is known.
# guest: timeout=300 kernel=last --kaslr
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# weight [REGEX]: of the stacks in p.folded that match.
weight() {
	grep -aE -- "${1-}" p.folded | awk '{ n += $NF } END { printf "%.0f\n", n }'
}

record() {
	try sonde profile -o p.folded "$@"
	expect_clean
}

# begin ARG... starts a profile, and end [SIGNAL] acts like record.
begin() {
	env --default-signal sonde profile -v -o p.folded "$@" >out 2>err &
	profiler=$!
	await grep -qs 'has started' err
}

end() {
	[[ -z ${1-} ]] || kill -"$1" "$profiler"
	status=0
	wait "$profiler" || status=$?
	expect_status 0
	expect_not_in err 'skipped:|dropped:|error'
}

# spawn MODE ARGUMENT: $! is the workload, and is ready.
spawn() {
	profiled "$@" >"$2.out" &
	await grep -qs ready "./$2.out"
}

cpu_ticks() {
	awk '{ print $14 + $15 }' "/proc/$1/stat"
}

has_run_until() {
	(($(cpu_ticks "$1") >= $2))
}

# let_run PID: until it has had some more of a CPU.
let_run() {
	await has_run_until "$1" $(($(cpu_ticks "$1") + 30))
}

is_asleep() {
	! grep -qv '(profiled) S' "/proc/$1"/task/*/stat
}

now() {
	echo "${EPOCHREALTIME/[.,]/}"
}

test_command_has_its_threads_children_and_orphans_and_no_bystander() {
	local place

	spawn spin bystander
	record -- profiled family 300
	for place in in_thread in_child in_orphan; do
		expect_that "$(weight "^profiled;.*;$place;burn") > 10" "samples in $place"
	done
	expect "samples of others" "$(weight '^profiled[; ]')" "$(weight)"
}

test_pid_is_followed_until_it_exits_and_fits_the_memory_bound() {
	spawn spin bystander
	spawn spin chosen
	local target=$!

	begin -p $target
	let_run $target
	kill $target
	end
	expect_that "$(weight '^chosen;_start;.*main;.*burn') > 10" "samples"
	expect "samples of others" "$(weight '^chosen[; ]')" "$(weight)"
	expect_that "$(estimated_bytes) <= (16 << 20) + $(nproc) * (1 << 19)" "the memory estimate"
}

test_cgroup_has_the_groups_below_it_and_no_bystander() {
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
	mkdir -p /sys/fs/cgroup/profiled/below
	spawn spin bystander
	spawn spin member
	local member=$!

	echo $member >/sys/fs/cgroup/profiled/below/cgroup.procs
	begin --cgroup /profiled -F 499
	let_run $member
	end TERM
	expect_that "$(weight '^member;.*burn') > 10" "samples"
	expect "samples of others" "$(weight '^member[; ]')" "$(weight)"
}

test_host_is_shown_by_process_without_idle_after_ctrl_c() {
	spawn spin first
	local first=$!

	begin -F 499 -o -
	let_run $first
	kill $first
	spawn spin second
	let_run $!
	end INT
	expect_that "$(weight '^first;.*burn') > 10" "samples of the first"
	expect_that "$(weight '^second;.*burn') > 10" "samples of the second"
	expect_not_in p.folded '^swapper'
	expect_in out " $first  first$" " $!  second$"
}

test_at_counts_a_kernel_function_exactly_and_all_formats_agree() {
	record --at __do_sys_getppid -o p.html -o p.pb.gz -o - -- profiled calls 250
	expect "from often" "$(weight ';main;.*often;callee;.*;do_syscall_64;.*sys_getppid ')" 750
	expect "from seldom" "$(weight ';main;.*seldom;callee;.*sys_getppid ')" 250
	expect "folded" "$(weight)" 1000
	expect_in out '^1000 hits in ' '^ +75.0%  750 hits in profiled$'
	expect_in p.html '"unit":"hits".*"total":1000,'
	HOME=$PWD go tool pprof -top p.pb.gz >table
	expect_in table '100% of 1000 total' ' 750 +75.00% +often$'
}

test_at_counts_a_user_function_exactly() {
	record --at "$suite/workloads/profiled:callee" -- profiled calls 100
	expect "from often" "$(weight ';main;.*often;callee ')" 300
	expect "from seldom" "$(weight ';main;.*seldom;callee ')" 100
	expect "all" "$(weight)" 400
}

test_stacks_beyond_the_array_are_counted_exactly() {
	record --at syscall.getppid -D MAXMAPENTRIES=16 -- chains each 8
	expect "stacks" "$(grep -c ';leaf;' p.folded)" 256
	expect "hits" "$(weight ';leaf;')" 511
}

test_stacks_beyond_the_buffer_keep_their_weight() {
	mkfifo gate
	begin --at syscall.getppid -D MAXMAPENTRIES=16 -D BUFFER_KB=4 -D UNWIND_KB=0 \
		-- busybox sh -c 'read -r _ <gate; chains each 8; : >done'
	kill -STOP "$profiler"
	echo >gate
	await test -e 'done'
	kill -CONT "$profiler"
	wait "$profiler"
	expect_that "$(lost dropped) > 400" "dropped records"
	expect "lost" "$(weight '^\[lost\] ')" "$(lost dropped)"
	expect "hits" "$(weight '^(chains;|\[lost\] )')" 511
}

test_off_cpu_finds_a_planted_sleep() {
	record --off-cpu -- profiled naps 200
	local found slept

	found=$(weight ';main;.*nap;.*nanosleep.*;__schedule [0-9]+$')
	slept=$(<out)
	expect_that "$found * 10 >= $slept * 9 && $found * 10 <= $slept * 11" "microseconds"
}

test_off_cpu_counts_waits_that_cross_the_start_or_the_end() {
	spawn waits x
	local target=$! launched started woken asleep stopping ended

	await is_asleep $target
	launched=$(now)
	begin --off-cpu -p $target
	started=$(now)
	sleep 0.3
	woken=$(now)
	kill -USR1 $target
	await grep -q woke x.out
	await is_asleep $target
	asleep=$(now)
	sleep 0.3
	stopping=$(now)
	end INT
	ended=$(now)
	within "$(weight ';before;')" $((woken - started)) $((asleep - launched))
	within "$(weight ';main;.*after;')" $((stopping - asleep)) $((ended - woken))
	within "$(weight ';\[never woke\];.*pause')" $((stopping - started)) $((ended - launched))
	expect_that "$(estimated_bytes) <= (16 << 20) + $(nproc) * (1 << 19)" "the memory estimate"
}

within() {
	expect_that "$1 >= $2 && $1 <= $3" "microseconds"
}

test_deep_stack_is_marked_and_counted_or_whole_with_more_depth() {
	record -o - -- profiled deep 200
	expect_that "$(weight '^profiled;\[cut\](;recurse){126};burn ') > 10" "cut samples"
	expect_in out "^$(weight '\[cut\]') samples .* are cut"
	record --depth 256 -- profiled deep 200
	expect_that "$(weight ';main;(deep;)?(recurse;){201}burn ') > 10" "whole samples"
}

test_hostile_names_reach_no_format_raw() {
	record -o p.html -o - -- profiled hostile 200
	expect_in p.folded '^x:"\\x0a\\x1b\[2J\\\\xc2\\x9b\\xfe;.*;a:b</script>.\\xff;burn [0-9]+$'
	expect "stray bytes" "$(cat out p.folded | tr -d '\n -~' | wc -c)" 0
	expect "ends of scripts" "$(grep -ac '</script>' p.html)" 2
}

test_command_keeps_its_status_and_a_duration_ends_it() {
	local seconds

	try sonde profile -o p.folded -- sh -c 'exit 7'
	expect_status 7
	# On a busy host, a short duration can be over before the command has started up.
	for seconds in 0.5 4 16; do
		record -d $seconds -- profiled spin timed
		(($(weight '^timed;') == 0)) || break
	done
	expect_that "$(weight '^timed;') > 0" "samples"
}

test_failed_write_keeps_the_earlier_file_and_shows_the_summary() {
	mkdir small
	mount -t tmpfs -o size=8k none small
	echo earlier >small/p.html
	try sonde profile -o small/p.html -- profiled deep 50
	cp -a small kept
	umount small
	expect_status 1
	expect_in err 'cannot write to small/p.html: No space'
	expect "files" "$(ls -A kept) $(<kept/p.html)" "p.html earlier"
	expect_in out 'Hottest stacks'
}

test_progress_shows_on_a_terminal() {
	local seconds

	# On a busy host, a short duration can be over before the first update is due.
	for seconds in 0.6 4.5; do
		try script -qec "sonde profile -p 1 -d $seconds --off-cpu -o p.folded" /dev/null
		expect_status 0
		! grep -q Profiling: out || break
	done
	expect_in out "Profiling: [0-9.]+ s of $seconds" 'Wrote [0-9]+ microseconds to p.folded'
}

# refused REGEX ARG...
refused() {
	try sonde profile "${@:2}" -- touch ran
	expect_status 1
	expect_in err "$1"
	[[ ! -e ran && ! -s out ]] || fail "it started with: ${*:2}"
}

test_errors_are_refused_before_the_command_runs() {
	refused 'each name the target' -p 1
	refused 'give one of them' --off-cpu --at vfs_read
	refused '-F is for sampling' --off-cpu -F 99
	refused 'from 1 to 10000' -F 0
	refused 'takes seconds' -d 1m
	refused 'only one -d' -d 1 -d 2
	refused 'did you mean --off-cpu' --offcpu
	refused 'names no format' -o p.svg
	refused 'cannot write to missing/p.html' -o missing/p.html
	refused 'did you mean.*vfs_read' --at vfs_raed
}

run_cases
