#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each ready script, and each example in D, finds a planted problem.
# Sessions with user stacks need more than a twentieth of the default memory.
# guest: timeout=500 kernel=last --memory 2048
# shellcheck source=selftests/support/lib.sh disable=SC2016
. "${0%/*}/../../support/lib.sh"

cgroups=/sys/fs/cgroup
mountpoint -q $cgroups || mount -t cgroup2 none $cgroups
echo +memory >$cgroups/cgroup.subtree_control
mkdir -p $cgroups/scenario/below
ip link set lo up
# They are copied, since each open of a file of the host takes long.
cp "$suite"/workloads/{trouble,calls,probed,profiled,held_up} /usr/local/bin
PATH=/usr/local/bin:$PATH

# watch SCRIPT [FLAG]...
watch() {
	sonde stop --all --discard 2>/dev/null
	sonde start watcher "$@"
	watching=$1
}

# inside COMMAND...: below the cgroup "scenario".
inside() (
	echo $BASHPID >$cgroups/scenario/below/cgroup.procs
	exec "$@"
)

# Leaves the session's output in the file "report", with single spaces. It must have no loss.
collect() {
	try sonde stop watcher
	# A new program can fault before sonde-helper has loaded its unwind table.
	[[ $watching != faults && $watching != swapin ]] ||
		sed -i '/stacks lacked an unwind table/d' err
	expect_clean
	squeeze out
}

# squeeze FILE: into "report".
squeeze() {
	sed -E 's/ +/ /g; s/^ //; s/ $//; /^$/d' "$1" >report
	head -n 30 report
}

# expect_lines REGEX N
expect_lines() {
	expect "lines with /$1/" "$(grep -cE -- "$1" report || true)" "$2"
}

# expect_figure SED-REGEX LEAST MOST: its group is a number in that range.
expect_figure() {
	local figure

	figure=$(sed -nE "s/$1/\\1/p" report | head -n 1)
	expect_that "$2 <= ${figure:--1} && ${figure:--1} <= $3" "/$1/"
}

# expect_buckets LEAST COUNT: the buckets from LEAST on hold that many in all.
expect_buckets() {
	expect "buckets from $1 on" \
		"$(awk -v least="$1" '/^[0-9]+ \|/ && $1 >= least { n += $NF } END { print n + 0 }' report)" "$2"
}

# expect_leaf FUNCTION COUNT: the stacks of `trouble` that end there have that many.
expect_leaf() {
	expect "count for $1" "$(awk -v leaf="^$1[+.]" '
		$0 ~ leaf { n += count } { count = / in trouble$/ ? $1 : 0 } END { print n }' report)" "$2"
}

# add_disk NAME [SETTING=VALUE]...: a null_blk device, /dev/NAME. Remove it with rmdir "$disk".
add_disk() {
	local setting

	disk=/sys/kernel/config/nullb/$1
	modprobe null_blk nr_devices=0
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	mkdir "$disk"
	for setting in "${@:2}" power=1; do
		echo "${setting#*=}" >"$disk/${setting%=*}"
	done
}

is_stopped() {
	[[ $(<"/proc/$1/stat") == *") T "* ]]
}

test_opensnoop_has_each_open_of_its_cgroup_and_no_escape_code() {
	local file=$'a\e[2J\n"b'

	: >"$file"
	cp "$(command -v trouble)" $'t\e[m'
	watch opensnoop --cgroup scenario
	inside ./$'t\e[m' opens 7 "$file"
	trouble opens 1 "$file"
	collect
	expect_lines '^[0-9]+ t\\033\[m [0-9]+ - a\\033\[2J\\n\\"b$' 7
	expect_lines ' -1 ENOTDIR a\\033\[2J\\n\\"b/$' 1
	expect_lines ' trouble ' 0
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
	expect_lines "^[0-9]+ $shell calls calls 1 [123] getsid$" 3
	expect_lines calls 3
}

test_syscount_has_calls_errors_and_time() {
	local slept

	: >file
	watch syscount --cgroup scenario
	sonde start witness --cgroup scenario -qn 'syscall:::entry /targeted()/ { @calls[probefunc] = count(); self->in = 1; }
		syscall:::return /self->in && errno/ { @errors[probefunc] = count(); }
		END { printa("%s %@d %@d\n", @calls, @errors); }'
	inside calls 2 500 getsid
	inside trouble opens 3 file
	slept=$(inside profiled naps 100)
	calls 1 9 getpgid
	collect
	expect_in report '^getsid 1000 ' '^exit_group 3 0 0$' '^exit 2 0 0$'
	expect_lines '^getpgid' 0
	expect_figure '^openat [0-9]+ ([0-9]+) .*' 1 1
	expect_figure '^clock_nanosleep 5 0 ([0-9]+)$' 500000 "$slept"
	diff <(sed 1d report | cut -d' ' -f1-3 | sort) <(sonde stop witness | grep . | sort) || fail "D counts otherwise"
}

test_truss_has_arguments_and_results() {
	: >file
	try sonde run truss -c 'trouble opens 2 file'
	expect_clean
	squeeze out
	expect_lines 'openat\(AT_FDCWD, "file", .*\) = [0-9]+$' 2
	expect_lines 'openat\(.*"file/", .*\) = -20 \(ENOTDIR\)$' 1
	expect_lines 'exit_group\(0\) = \?$' 1
	expect_in report 'execve\("[^"]*trouble", \["trouble", "opens", "2", "file"\].* = 0$'
	try sonde dtrace -c 'trouble opens 2 file' -qn 'syscall:::entry /pid == $target/ { @ = count(); } END { printa("%@d", @); }'
	expect_lines ' = ' "$(<out)"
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
	expect_that "$after - $before > 50" "the kernel's count"
	expect_in report "^$((after - before)) waits for a CPU"
	expect_buckets 0 $((after - before))
}

test_runqlat_finds_a_long_wait() {
	local least most

	watch runqlat --cgroup scenario
	read -r _ least most < <(inside held_up 600)
	collect
	expect_figure '.*longest ([0-9]+)$' "$least" $((most + 200000))
	expect_in report '^524288 \|@* [12]$'
}

# Each write is split in four.
test_biolatency_has_each_transfer_once() {
	local device

	add_disk slow irqmode=2 completion_nsec=20000000
	echo 64 >/sys/block/slow/queue/max_sectors_kb
	watch biolatency --cgroup scenario
	inside dd if=/dev/slow of=/dev/null bs=8k count=10 iflag=direct status=none
	inside dd if=/dev/zero of=/dev/slow bs=256k count=5 oflag=direct status=none
	dd if=/dev/slow of=/dev/null bs=8k count=3 iflag=direct status=none
	collect
	rmdir "$disk"
	for device in 'read: 10' 'write: 5'; do
		expect_figure "^slow $device transfers.* mean ([0-9]+),.*" 20000 500000
	done
	expect_buckets 0 15
	expect_buckets 16384 15
}

test_funccount_counts_the_kernels_functions() {
	watch funccount --cgroup scenario '__x64_sys_get[sp]*id'
	inside calls 2 300 getsid
	inside calls 1 40 getpgid
	calls 1 5 getsid
	collect
	expect_in report '^600 __x64_sys_getsid$' '^40 __x64_sys_getpgid$'
}

test_funccount_and_funclatency_take_a_programs_functions() {
	try sonde run funccount -c 'profiled calls 25' libc:syscall
	expect_clean
	expect_in out '^ +100 syscall$'
	try sonde run funclatency -c 'profiled naps 70' /usr/local/bin/profiled:nap -o times
	expect_clean
	squeeze times
	expect_that "$(sed -nE 's/^nap: 5 calls.* mean ([0-9]+),.*/\1/p' report) / 1000 * 5 <= $(<out) + 50000" "time"
	expect_figure '^nap: 5 calls.* mean ([0-9]+),.*' 70000000 1000000000
	expect_buckets 67108864 5
}

test_funclatency_times_the_kernels_functions() {
	local slept

	watch funclatency --cgroup scenario hrtimer_nanosleep
	slept=$(inside profiled naps 70)
	collect
	expect_figure '^hrtimer_nanosleep: 5 calls.* mean ([0-9]+),.*' 70000000 $((slept * 200))
	expect_buckets 67108864 5
}

test_faults_names_the_function() {
	watch faults --cgroup scenario
	inside trouble hoards 3000
	collect
	expect_figure '^([0-9]+) page faults;.*' 3000 3500
	expect_leaf fill 3000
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
	expect_in report "^$((after - before)) reads from swap"
	expect_leaf read_back $((after - before))
}

test_oomkill_names_the_victim_and_its_limit() {
	local victim level

	echo 32M >$cgroups/scenario/memory.max
	watch oomkill
	# The kernel's report would fail the guest.
	read -r level _ </proc/sys/kernel/printk
	echo 1 >/proc/sys/kernel/printk
	inside sh -c 'echo $$ >victim && exec trouble hoards 20000' || true
	echo "$level" >/proc/sys/kernel/printk
	echo max >$cgroups/scenario/memory.max
	victim=$(<victim)
	collect
	expect_lines "^$(date +%Y) .* $victim trouble $victim trouble 32 scenario$" 1
}

test_signals_has_sender_and_receiver() {
	local sleeper shell me=$BASHPID

	sleep 1000 &
	sleeper=$!
	watch signals -p $sleeper
	shell=$(<"/proc/$me/comm")
	kill -WINCH $sleeper $me
	kill -TERM $sleeper
	wait $sleeper || true
	collect
	expect_in report "^$me $shell WINCH $sleeper sleep ignored$" "^$me $shell TERM $sleeper sleep sent$"
	expect_lines WINCH 1
}

test_tcpconnect_has_each_connection() {
	watch tcpconnect --cgroup scenario
	inside trouble connects 3
	trouble connects 1
	collect
	expect_lines '^[0-9]+ trouble 127.0.0.1 700[123] 127.0.0.1 7000$' 3
	expect_lines trouble 3
}

# Nothing listens, but each attempt sends a SYN.
test_tcpconnect_gives_ipv6_addresses_in_short_form() {
	watch tcpconnect --cgroup scenario
	inside bash -c ': </dev/tcp/::1/7010; : </dev/tcp/::ffff:127.0.0.1/7011' || true
	collect
	expect_lines '^[0-9]+ bash ::1 [0-9]+ ::1 7010$' 1
	expect_lines '^[0-9]+ bash 127.0.0.1 [0-9]+ 127.0.0.1 7011$' 1
}

test_tcpretrans_has_each_repeated_segment() {
	watch tcpretrans
	trouble resends 2
	collect
	expect_lines ' 127.0.0.1 7002 127.0.0.1 7000 TCP_SYN_SENT$' 2
	expect_lines 127.0.0.1 2
}

test_crashsnoop_names_signal_address_library_and_caller() {
	with_tables_of_trouble watch crashsnoop
	trouble crashes 0 || true
	trouble crashes 1 || true
	trouble crashes 2
	timeout 0.1 sleep 5 || true
	collect
	expect_lines 'dies of' 2
	expect_in report 'trouble \(pid [0-9]+\) dies of SIGSEGV, address 0x10, in .*libc.so.6$' \
		'dies of SIGABRT, address unknown, in .*libc.so.6$'
	expect_lines '^crashes[.a-z]*\+' 2
}

# worst_at WHAT NAME COMMAND: NAME is first, and the advice is about its pid.
worst_at() {
	local id

	read -r id < <(grep -m 1 -E "^$1 [0-9]" report | sed -nE "s/.* ([0-9]+) $2$/\\1/p") ||
		fail "$2 is not the worst at $1"
	expect_in report "^next: sonde $3 -p $id -d 10$"
	expect_that "$(wc -l <report) <= 23" "lines"
}

test_triage_finds_a_cpu_hog_and_who_waits_for_it() {
	# It has to use more CPU than the tools that start and stop the session.
	local ms=$((3000 * SLOWDOWN))

	watch triage -d 5m
	taskset 2 profiled deep $ms &
	taskset 2 trouble hoards 5000
	wait $!
	collect
	worst_at CPU profiled profile
	expect_figure '^CPU ([0-9]+) ms [0-9]+ profiled$' $((ms - 50)) $((ms * 11 / 10))
	expect_in report '^CPU WAIT [0-9]+ ms [0-9]+ (profiled|trouble)$'
	expect_figure '^FAULTS ([0-9]+) [0-9]+ trouble$' 5000 5500
}

test_triage_finds_a_storm_of_system_calls() {
	watch triage -d 5m
	calls 2 50000 getppid
	collect
	worst_at SYSCALLS calls 'run syscount'
	expect_figure '^SYSCALLS ([0-9]+) [0-9]+ calls$' 100000 100200
}

test_triage_reports_though_the_overload_guard_ends_it() {
	calls 1 1000000000 getppid &
	sonde stop --all --discard 2>/dev/null
	reload overload_percent=5
	try sonde run triage -d 1m
	expect_status 1
	expect_in err 'overload guard'
	expect_in out "^SYSCALLS +[0-9]+ +$! calls$" "next: sonde run syscount -p $! "
	try sonde dtrace --for 1m -qn 'sdt:::sys_enter { @[pid] = count(); } END { printa("%d made %@d\n", @); }'
	expect_status 1
	expect_in err 'overload guard'
	expect_in out "^$! made [1-9]"
}

test_triage_finds_a_disk_hog() {
	add_disk quick
	watch triage -d 5m
	dd if=/dev/quick of=/dev/null bs=64k count=300 iflag=direct status=none
	head -c 1M /dev/quick >/dev/null
	collect
	rmdir "$disk"
	if [[ ! -e /proc/self/io ]]; then
		expect_in report 'BLOCK I/O is not counted: the kernel lacks CONFIG_TASK_IO_ACCOUNTING'
		return
	fi
	worst_at 'BLOCK I/O' dd 'profile --off-cpu'
	expect_figure '^BLOCK I\/O ([0-9]+) KB [0-9]+ dd$' 19200 19500
}

# example NAME COMMAND: runs tools/examples/NAME.d on a command.
example() {
	try sonde dtrace -s "$suite/examples/$1.d" -c "$2" -o printed
	expect_clean
	squeeze printed
}

test_example_failed_opens_has_only_the_failure() {
	: >file
	example failed-opens 'sh -c "trouble opens 3 file; true"'
	expect_lines '^trouble: errno 20: file/$' 1
	expect_lines ' file$' 0
}

test_example_syscall_times_ranks_the_sleeps_first() {
	example syscall-times 'profiled naps 100'
	expect_in <(sed -n 2p report) '^clock_nanosleep [0-9]+ [0-9]+ 5$'
	expect_figure '^clock_nanosleep ([0-9]+) .*' 500000 "$(<out)"
	expect_figure '^clock_nanosleep [0-9]+ ([0-9]+) 5$' 100000 $(($(<out) - 400000))
}

test_example_disk_io_has_bytes_and_latencies() {
	add_disk example irqmode=2 completion_nsec=20000000
	example disk-io 'dd if=/dev/example of=/dev/null bs=8k count=10 iflag=direct status=none'
	rmdir "$disk"
	expect_in report '^example read: 81920 bytes;'
	expect_buckets 0 10
	expect_buckets 16384 10
}

test_example_connections_has_owner_and_both_ends() {
	example connections 'trouble connects 3'
	expect_lines '^trouble, started by sonde: 127.0.0.1 port 700[123] -> 127.0.0.1 port 7000$' 3
	expect_lines . 3
}

# The rest check that D has what the ready scripts are made of.

test_d_filters_by_cgroup() {
	watch --cgroup scenario -qn 'syscall::getsid:entry {
		@[targeted(), targeted_family(), targeted_task(curthread)] = count(); }'
	inside calls 1 30 getsid
	calls 1 7 getsid
	collect
	expect "rows" "$(paste -sd , report)" '0 0 0 7,1 1 1 30'
}

test_d_filters_by_process_and_by_command() {
	local shell rows='syscall::getsid:entry { @[targeted(), targeted_family(), targeted_task(curthread)] = count(); }'

	mkfifo go
	(read -r <go && calls 1 20 getsid && exec calls 1 30 getsid) &
	shell=$!
	watch -p $shell -qn "$rows"
	calls 1 7 getsid
	echo >go
	wait $shell
	collect
	expect "rows for -p" "$(paste -sd , report)" '0 0 0 7,0 1 0 20,1 1 1 30'
	try sonde dtrace -c 'sh -c "calls 1 20 getsid; exec calls 1 30 getsid"' -qn "$rows"
	expect_clean
	squeeze out
	expect "rows for -c" "$(<report)" '1 1 1 50'
}

test_d_has_a_crashs_signal_address_library_and_stack() {
	with_tables_of_trouble watch -qn 'proc:::signal-handle /args[0] == SIGSEGV && !args[2]/ {
		printf("%s at %s in %A%2k\n", signal_str(args[0]), lltostr((long)args[1]->si_addr, 16),
		    umod(uregs[R_PC]), ustack(64)); }'
	trouble crashes 0 || true
	trouble crashes 2
	collect
	expect_lines '^SEGV at 0x10 in libc.so.6$' 1
	expect_lines '`crashes[.a-z]*\+' 1
}

test_d_has_the_process_name_and_block_bytes() {
	local bytes=$((300 * 65536))

	[[ -e /proc/self/io ]] || bytes=0
	add_disk counted
	try sonde dtrace -c 'dd if=/dev/counted of=/dev/null bs=64k count=300 iflag=direct status=none' -qn '
		syscall::read:entry /pid == $target && arg0 == 0 && !seen++/ { before = block_bytes[curthread]; }
		syscall::exit_group:entry /pid == $target/ {
			printf("%s %d %d\n", process_name, block_bytes[curthread] < 0, block_bytes[curthread] - before); }'
	rmdir "$disk"
	expect_clean
	expect_out "dd $((!bytes)) $bytes"
}

run_cases
