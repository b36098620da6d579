#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each ready script finds a planted problem. Its two versions watch the same one.
# Two sessions with user stacks need more than a twentieth of the default memory.
# guest: timeout=500 kernel=last --memory 2048
# shellcheck source=selftests/support/lib.sh disable=SC2016
. "${0%/*}/../../support/lib.sh"

cgroups=/sys/fs/cgroup
mountpoint -q $cgroups || mount -t cgroup2 none $cgroups
echo +memory >$cgroups/cgroup.subtree_control
mkdir -p $cgroups/scene/below
ip link set lo up
# They are copied, since each open of a file of the host takes long.
cp "$suite"/workloads/{trouble,calls,probed,profiled,held_up} /usr/local/bin
PATH=/usr/local/bin:$PATH

# watch SCRIPT [FLAG]...
watch() {
	sonde stop --all --discard 2>/dev/null
	sonde start stp "$1" "${@:2}" &
	sonde start d "$1.d" "${@:2}"
	wait $!
}

# inside COMMAND...: below the cgroup "scene".
inside() (
	echo $BASHPID >$cgroups/scene/below/cgroup.procs
	exec "$@"
)

# Leaves the outputs in the files stp and d, with single spaces. None may have a loss.
collect() {
	local name

	for name in stp d; do
		try sonde stop $name
		# A new program can be quicker than the helper that brings its table.
		sed -i '/stacks lacked an unwind table/d' err
		expect_clean
		sed -E 's/ +/ /g; s/^ //; s/ $//; /^$/d' out >$name
		head -n 30 $name
	done
}

# both_have REGEX...
both_have() {
	expect_in stp "$@"
	expect_in d "$@"
}

# both_count REGEX N
both_count() {
	expect "lines with /$1/" "$(grep -hcE -- "$1" stp d | xargs || true)" "$2 $2"
}

# both_figure SED-REGEX LEAST MOST: its group is a number in that range.
both_figure() {
	local name figure

	for name in stp d; do
		figure=$(sed -nE "s/$1/\\1/p" $name | head -n 1)
		expect_that "$2 <= ${figure:--1} && ${figure:--1} <= $3" "/$1/ in $name"
	done
}

# both_draw LEAST COUNT: the buckets from LEAST on hold that many in all.
both_draw() {
	local name

	for name in stp d; do
		expect "$name's buckets from $1 on" \
			"$(awk -v least="$1" '/^[0-9]+ \|/ && $1 >= least { n += $NF } END { print n + 0 }' $name)" "$2"
	done
}

# both_blame FUNCTION COUNT: the stacks of `trouble` that end there have that many.
both_blame() {
	local name

	for name in stp d; do
		expect "$name's count for $1" "$(awk -v leaf="(^|\`)$1[+.]" '
			$0 ~ leaf { n += count } { count = / in trouble$/ ? $1 : 0 } END { print n }' $name)" "$2"
	done
}

is_stopped() {
	[[ $(<"/proc/$1/stat") == *") T "* ]]
}

test_opensnoop_has_each_open_of_its_cgroup_and_no_escape_code() {
	local file=$'a\e[2J\n"b'

	: >"$file"
	cp "$(command -v trouble)" $'t\e[m'
	watch opensnoop --cgroup scene
	inside ./$'t\e[m' opens 7 "$file"
	trouble opens 1 "$file"
	collect
	both_count '^[0-9]+ t\\033\[m [0-9]+ - a\\033\[2J\\n\\"b$' 7
	both_count ' -1 ENOTDIR a\\033\[2J\\n\\"b/$' 1
	both_count ' trouble ' 0
	diff stp d || fail "the two differ"
}

test_execsnoop_has_the_descendants_of_a_process() {
	local shell

	mkfifo go
	(read -r <go && for i in 1 2 3; do calls 1 "$i" getsid; done && :) &
	shell=$!
	watch execsnoop -p $shell
	calls 1 9 getsid
	echo >go
	wait $shell
	collect
	both_count "^[0-9]+ $shell calls calls 1 [123] getsid$" 3
	both_count calls 3
}

test_syscount_has_calls_errors_and_time() {
	local slept

	: >file
	watch syscount --cgroup scene
	inside calls 2 500 getsid
	inside trouble opens 3 file
	slept=$(inside profiled naps 100)
	calls 1 9 getpgid
	collect
	both_have '^getsid 1000 ' '^exit_group 3 0 0$' '^exit 2 0 0$'
	both_count '^getpgid' 0
	both_figure '^openat [0-9]+ ([0-9]+) .*' 1 1
	both_figure '^clock_nanosleep 5 0 ([0-9]+)$' 500000 "$slept"
	diff <(cut -d' ' -f1-3 stp | sort) <(cut -d' ' -f1-3 d | sort) || fail "the two differ"
}

test_truss_has_arguments_and_results() {
	local name

	: >file
	for name in stp d; do
		try sonde run truss.$name -c 'trouble opens 2 file'
		expect_clean
		mv out $name
	done
	both_count 'openat\((AT_FDCWD|-100), "file", .*\) = [0-9]+$' 2
	both_count 'openat\(.*"file/", .*\) = -20 \(ENOTDIR\)$' 1
	both_count 'exit_group\(0\) = \?$' 1
	expect_in stp 'execve\("[^"]*trouble", \["trouble", "opens", "2", "file"\].* = 0$'
	expect "calls in D" "$(grep -c = d)" "$(grep -v ' read(.*, 1) = 1$' stp | grep -c =)"
}

# The kernel counts how often a thread has got a CPU.
test_runqlat_counts_as_the_kernel_does() {
	local napper before after

	chrt -f 10 trouble naps 50 &
	napper=$!
	await is_stopped $napper
	watch runqlat -p $napper
	read -r _ _ before </proc/$napper/schedstat
	kill -CONT $napper
	await is_stopped $napper
	read -r _ _ after </proc/$napper/schedstat
	collect
	# On a slow kernel, a nap can be over before the thread has left the CPU.
	expect_that "$after - $before > 25" "the kernel's count"
	both_have "^$((after - before)) waits for a CPU"
	both_draw 0 $((after - before))
}

test_runqlat_finds_a_long_wait() {
	local least most

	watch runqlat --cgroup scene
	read -r _ least most < <(inside held_up 600)
	collect
	both_figure '.*longest ([0-9]+)$' "$least" $((most + 200000))
	both_have '^524288 \|@* [12]$'
}

# The disk takes 20 ms, and each write is split in four.
test_biolatency_has_each_transfer_once() {
	local disk=/sys/kernel/config/nullb/slow device

	modprobe null_blk nr_devices=0
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	mkdir $disk
	echo 2 >$disk/irqmode
	echo 20000000 >$disk/completion_nsec
	echo 1 >$disk/power
	echo 64 >/sys/block/slow/queue/max_sectors_kb
	watch biolatency --cgroup scene
	inside dd if=/dev/slow of=/dev/null bs=8k count=10 iflag=direct status=none
	inside dd if=/dev/zero of=/dev/slow bs=256k count=5 oflag=direct status=none
	dd if=/dev/slow of=/dev/null bs=8k count=3 iflag=direct status=none
	collect
	rmdir $disk
	for device in 'read: 10' 'write: 5'; do
		both_figure "^slow $device transfers.* mean ([0-9]+),.*" 20000 500000
	done
	both_draw 0 15
	both_draw 16384 15
}

test_funccount_counts_the_kernels_functions() {
	watch funccount --cgroup scene '__x64_sys_get[sp]*id'
	inside calls 2 300 getsid
	inside calls 1 40 getpgid
	calls 1 5 getsid
	collect
	both_have '^600 __x64_sys_getsid$' '^40 __x64_sys_getpgid$'
}

test_funccount_and_funclatency_take_a_programs_functions() {
	local name slept

	for name in stp d; do
		try sonde run funccount.$name -c 'profiled calls 25' libc:syscall
		expect_clean
		expect_in out '^ +100 syscall$'
		try sonde run funclatency.$name -c 'profiled naps 70' /usr/local/bin/profiled:nap -o $name
		expect_clean
		slept=$(<out)
		expect_that "$(sed -nE 's/^nap: 5 calls.* mean ([0-9]+),.*/\1/p' $name) / 1000 * 5 <= $slept + 50000" "time"
		sed -Ei 's/ +/ /g; s/^ //' $name
	done
	both_figure '^nap: 5 calls.* mean ([0-9]+),.*' 70000000 1000000000
	both_draw 67108864 5
}

test_funclatency_times_the_kernels_functions() {
	local slept

	watch funclatency --cgroup scene hrtimer_nanosleep
	slept=$(inside profiled naps 70)
	collect
	both_figure '^hrtimer_nanosleep: 5 calls.* mean ([0-9]+),.*' 70000000 $((slept * 200))
	both_draw 67108864 5
}

test_faults_names_the_function() {
	watch faults --cgroup scene
	inside trouble hoards 3000
	collect
	both_figure '^([0-9]+) page faults;.*' 3000 3500
	both_blame fill 3000
}

test_swapin_counts_as_the_kernel_does() {
	local before after

	modprobe zram
	echo 16M >/sys/block/zram0/disksize
	mkswap -q /dev/zram0
	swapon /dev/zram0
	watch swapin
	before=$(sed -n 's/^pswpin //p' /proc/vmstat)
	taskset 1 trouble swaps 400
	after=$(sed -n 's/^pswpin //p' /proc/vmstat)
	collect
	swapoff /dev/zram0
	expect_that "$after - $before > 300" "the kernel's count"
	both_have "^$((after - before)) reads from swap"
	both_blame read_back $((after - before))
}

test_oomkill_names_the_victim_and_its_limit() {
	local victim level

	echo 32M >$cgroups/scene/memory.max
	watch oomkill
	# The kernel's report would fail the guest.
	read -r level _ </proc/sys/kernel/printk
	echo 1 >/proc/sys/kernel/printk
	inside sh -c 'echo $$ >victim && exec trouble hoards 20000' || true
	echo "$level" >/proc/sys/kernel/printk
	echo max >$cgroups/scene/memory.max
	victim=$(<victim)
	collect
	both_count "^$(date +%Y) .* $victim trouble $victim trouble 32 scene$" 1
}

test_signals_has_sender_and_receiver() {
	local sleeper me=$BASHPID

	sleep 1000 &
	sleeper=$!
	watch signals -p $sleeper
	kill -WINCH $sleeper $me
	kill -TERM $sleeper
	wait $sleeper || true
	collect
	both_have "^$me scripts.sh WINCH $sleeper sleep ignored$" "^$me scripts.sh TERM $sleeper sleep sent$"
	both_count WINCH 1
	diff stp d || fail "the two differ"
}

test_tcpconnect_has_each_connection() {
	watch tcpconnect --cgroup scene
	inside trouble connects 3
	trouble connects 1
	collect
	both_count '^[0-9]+ trouble 127.0.0.1 700[123] 127.0.0.1 7000$' 3
	both_count trouble 3
}

test_tcpretrans_has_each_repeated_segment() {
	watch tcpretrans
	trouble resends 2
	collect
	both_count ' 127.0.0.1 7002 127.0.0.1 7000 (TCP_SYN_SENT|state-syn-sent)$' 2
	both_count 127.0.0.1 2
}

test_crashsnoop_names_signal_address_library_and_caller() {
	watch crashsnoop
	trouble crashes 0 || true
	trouble crashes 1 || true
	trouble crashes 2
	timeout 0.1 sleep 5 || true
	collect
	both_count 'dies of' 2
	both_have 'trouble \(pid [0-9]+\) dies of SIGSEGV, address 0x10, in .*libc.so.6$' \
		'dies of SIGABRT, address unknown, in .*libc.so.6$'
	both_count '(^|`)crashes[.a-z]*\+' 2
}

# worst_at WHAT NAME COMMAND: NAME is first, and the advice is about its pid.
worst_at() {
	local name id

	for name in stp d; do
		read -r id < <(grep -m 1 -E "^$1 [0-9]" $name | sed -nE "s/.* ([0-9]+) $2$/\\1/p") ||
			fail "$2 is not the worst at $1 in $name"
		expect_in $name "^next: sonde $3 -p $id -d 10$"
		expect_that "$(wc -l <$name) <= 23" "lines"
	done
}

test_triage_finds_a_cpu_hog_and_who_waits_for_it() {
	# It has to outdo the start of the second session, which the first one sees.
	local ms=$((3000 * SLOWDOWN))

	watch triage -d 5m
	taskset 2 profiled deep $ms &
	taskset 2 trouble hoards 5000
	wait $!
	collect
	worst_at CPU profiled profile
	both_figure '^CPU ([0-9]+) ms [0-9]+ profiled$' $((ms - 50)) $((ms * 11 / 10))
	both_have '^CPU WAIT [0-9]+ ms [0-9]+ (profiled|trouble)$'
	both_figure '^FAULTS ([0-9]+) [0-9]+ trouble$' 5000 5500
}

test_triage_finds_a_storm_of_system_calls() {
	watch triage -d 5m
	calls 2 50000 getppid
	collect
	worst_at SYSCALLS calls 'run syscount'
	both_figure '^SYSCALLS ([0-9]+) [0-9]+ calls$' 100000 100200
}

test_triage_reports_though_the_overload_guard_ends_it() {
	local name

	calls 1 1000000000 getppid &
	sonde stop --all --discard 2>/dev/null
	reload overload_percent=5
	for name in stp d; do
		try sonde run triage.$name -d 1m
		expect_status 1
		expect_in err 'overload guard'
		expect_in out "^SYSCALLS +[0-9]+ +$! calls$" "next: sonde run syscount -p $! "
	done
}

test_triage_finds_a_disk_hog() {
	local disk=/sys/kernel/config/nullb/quick

	modprobe null_blk nr_devices=0
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	mkdir $disk
	echo 1 >$disk/power
	watch triage -d 5m
	dd if=/dev/quick of=/dev/null bs=64k count=300 iflag=direct status=none
	head -c 1M /dev/quick >/dev/null
	collect
	rmdir $disk
	if [[ ! -e /proc/self/io ]]; then
		both_have 'BLOCK I/O is not counted: the kernel lacks CONFIG_TASK_IO_ACCOUNTING'
		return
	fi
	worst_at 'BLOCK I/O' dd 'profile --off-cpu'
	both_figure '^BLOCK I\/O ([0-9]+) KB [0-9]+ dd$' 19200 19500
}

run_cases
