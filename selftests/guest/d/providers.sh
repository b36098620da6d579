#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The providers that the compiler has itself, and D's variables under load.
# guest: timeout=300 kernel=last
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"
# shellcheck source=selftests/guest/d/dtrace.bash
. "${0%/*}/dtrace.bash"

test_system_calls_are_counted_by_name_until_ctrl_c() {
	cp "$suite/workloads/abi" few
	cp "$suite/workloads/abi32" many
	background -n 'syscall:::entry { @[execname] = count(); }'
	./few >/dev/null
	for _ in 1 2 3; do ./many >/dev/null; done
	kill -INT "$tool"
	await_tool
	expect_status 0
	expect "stderr" "$(<err)" "dtrace: description 'syscall:::entry ' matched $(
		sonde dtrace -ln syscall:::entry | tail -n +2 | wc -l) probes"
	# As many as abi.c makes in each of its builds.
	expect_in out "^$(printf '  %-50s %16d' few 37)\$" "^$(printf '  %-50s %16d' many 123)\$"
	awk 'NF { print $NF }' out | sort -nc
}

test_a_truss_shows_arguments_results_and_errno() {
	quietly -c abi -n '
	syscall::open*:entry, syscall::umask:entry, syscall::dup2:entry, syscall::lseek:entry
	/pid == $target/ { self->in = 1; self->a = arg0; self->b = arg1; }
	syscall:::return /self->in/ {
		printf("%s(%d) = %d %d\n", probefunc, probefunc == "open" ? 0 : (int)self->a, arg0, errno);
		self->in = 0;
	}
	syscall::lseek:entry /pid == $target/ { printf("%d %d after %d\n", args[0], args[1], errno); }'
	expect_out 'open(0) = -1 2' 'openat(-100) = -1 2' 'openat(99) = -1 14' \
		'99 -5 after 9' 'lseek(99) = -1 9' 'umask(23) = 18 0' 'umask(18) = 23 0' \
		'dup2(1) = 50 0'
}

test_opened_paths_are_copied_in_and_a_bad_one_is_an_error() {
	try sonde dtrace -c 'abi; abi32' -qn '
	syscall::open*:entry /execname == "abi32"/ {
		printf("%s %S\n", probefunc, copyinstr(probefunc == "open" ? arg0 : arg1));
	}
	ERROR { printf("fault %d at %#x\n", arg4, arg5); }'
	expect_status 0
	expect_out 'open /no/\"such\"\n' 'openat /no/file' 'fault 1 at 0x10'
	expect_in err '^dtrace: error on enabled probe ID [0-9]+ \(ID [0-9]+: syscall:vmlinux:openat:entry\): invalid address \(0x10\) in action #1 at line 3$'
}

test_a_kernel_function_shows_its_heading_and_stack() {
	load_subjects subject
	try sonde dtrace -c 'echo 1 >/sys/module/subject/parameters/calls' \
		-n 'fbt::subject_work:entry { stack(); }'
	expect_status 0
	expect "heading" "$(head -n 1 out)" "$(printf '%3s %6s %32s' CPU ID FUNCTION:NAME)"
	expect_in out '^  [01]      4               subject_work:entry $' \
		'^ {14}subject`subject_work$' '^ {14}subject`repeat\+0x[0-9a-f]+$' \
		'^ {14}vmlinux`vfs_write\+0x[0-9a-f]+$'
}

test_functions_and_tracepoints_have_typed_arguments() {
	load_subjects subject
	quietly -c 'calls 2 500 write; taskset 2 sh -c "echo 7 >/sys/module/subject/parameters/interrupts"' -n '
	fbt:vmlinux:vfs_write:entry /execname == "calls"/ {
		@bytes[stringof(args[0]->f_path.dentry->d_name.name), func(caller)] = sum(args[2]);
		self->size = arg2;
	}
	fbt::vfs_write:return /self->size/ { @same = sum(args[1] == self->size); self->size = 0; }
	sdt:::subject_event { @events[arg0] = count(); }
	sdt:::sys_exit /args[0]->orig_ax == 1 && execname == "calls"/ { @results[arg2] = sum(args[1]); }
	fbt:subject:*_work:entry { @stacks[stack(2)] = count(); }'
	expect "figures" "$(squeezed out | sed 's/+0x[0-9a-f]*//')" \
		'null vmlinux`ksys_write 500500,1000,2 7,0 500500,subject`subject_work,vmlinux`__flush_smp_call_function_queue,7'
}

test_tracepoints_keep_their_own_arguments_behind_a_function() {
	load_subjects subject
	# The module's entries and its subject_event, and raw_syscalls' two.
	# It warns of the module's functions that have no ftrace site.
	try sonde dtrace -c 'calls 1 100 write; echo 7 >/sys/module/subject/parameters/interrupts' -qn '
	:[rs][au][bw]*::[es][nuy][bst]*
	/probename == "subject_event" || (probename == "sys_enter" && execname == "calls" && arg1 == 1)/ {
		@[probename, probename == "sys_enter" ? arg1 : arg0] = count();
	}'
	expect_status 0
	expect "counts" "$(squeezed out)" 'subject_event 2 7,sys_enter 1 100'
}

test_a_profile_finds_the_busy_process_and_its_function() {
	local samples

	quietly -c 'profiled deep 500' -n '
	profile-1000 { @[execname] = count(); }
	profile-1000 /pid == $target && arg1/ { @files[umod(arg1)] = count(); }
	profile-1000 /!arg0 == !arg1/ { @odd = count(); }
	END { printa("%s %@d\n", @); printa("file %A %@d\n", @files); }'
	samples=$(awk '$1 == "profiled" { print $2 }' out)
	# A late timer leaves samples out; stap/rates.sh holds the rate itself.
	expect_that "$samples >= 100 && $samples <= 700" "samples in 500 ms of CPU time"
	expect_in out '^file (profiled|libc.so.6|\[vdso\]) [0-9]+$'
	expect_not_in out '^ +[0-9]+$'
}

test_user_functions_and_marks_are_counted_with_their_values() {
	quietly -c 'probed count 100' -n '
	pid$target:a.out:work:entry { @in = sum(arg0); @typed = sum(args[0]); }
	pid$target::work:return { @out = sum(arg1); }
	pid$target:libc:getppid:entry { @library[probemod, ufunc(uregs[R_PC])] = count(); }
	probed$target:::tick { @ticks[probefunc] = sum(arg0); }
	probed$target:::is-guarded { @guarded = count(); }
	pid$target::work:entry { @stacks[ustack(2)] = count(); }'
	expect "figures" "$(squeezed out | sed 's/+0x[0-9a-f]*//')" \
		'10100,10100,20200,libc.so.6 libc.so.6`getppid 200,work 10100,200,probed`work,probed`count,200'
}

test_all_of_openssl_is_probed_and_runs_on_unharmed() {
	local process matched

	mkfifo input
	# Not counting aliases, it has a few hundred too few by itself.
	LD_PRELOAD=libstdc++.so.6 openssl dgst -sha256 -r <input >digest &
	process=$!
	exec 3>input
	await grep -q '^0 ' "/proc/$process/syscall"
	background -p $process -n 'pid$target:::entry { @[probefunc] = count(); }' 3>&-
	matched=$(sed -n 's/.* matched \([0-9]*\) probes/\1/p' err)
	expect_that "$matched > 10000" "probes"
	# It reads 8 KB at a time.
	head -c $((5 * 8192)) /dev/zero >&3
	await has_read $process
	kill -INT "$tool"
	await_tool
	expect_status 0
	expect_in out '^  EVP_DigestUpdate +5$'
	echo more >&3
	exec 3>&-
	wait $process
	expect "digest" "$(cut -d ' ' -f 1 digest)" \
		"$({ head -c $((5 * 8192)) /dev/zero && echo more; } | sha256sum | cut -d ' ' -f 1)"
}

# The process has emptied its pipe, and waits for more.
has_read() {
	! read -rt 0 <"/proc/$1/fd/0" && grep -q '^0 ' "/proc/$1/syscall"
}

test_stored_keys_and_drops_add_up() {
	try sonde dtrace -x maxmapentries=1000 -c 'calls 2 50000 lseek' -qn '
	syscall::lseek:entry /pid == $target/ { @[arg1] = count(); seen[arg1] = 1; }
	syscall::lseek:entry /pid == $target && seen[arg1]/ { kept++; }
	END { printa("%d %@d\n", @); printf("kept %d\n", kept); }'
	expect_status 0
	expect "rows" "$(grep -c '^[0-9]* 1$' out)" 1000
	expect "aggregation drops" "$(dropped 'aggregation drop')" 99000
	expect_in out '^kept 1000$'
	expect "dynamic variable drops" "$(dropped 'dynamic variable drop')" 99000
}

test_intervals_add_up_while_a_timer_prints_and_clears() {
	quietly -c 'calls 2 20000 getsid' -n '
	syscall::getsid:entry /pid == $target/ { @a = count(); @b[tid] = count(); }
	tick-10ms, END { printa("a %@d\n", @a); clear(@a); printa("b %@d\n", @b); trunc(@b); }'
	expect "sums" "$(awk '{ n[$1] += $2 } END { print n["a"], n["b"] }' out)" '40000 40000'
}

test_cpus_do_not_undo_each_others_updates() {
	quietly -c 'calls 2 30000 getsid getpgid' -n '
	int counts[2]; long busy[int];
	syscall::getsid:entry /pid == $target/ { counts[tid & 1]++; }
	syscall::getpgid:entry /pid == $target/ { busy[0]++; }
	syscall::getpgid:return /pid == $target/ { @lost = sum(busy[0] < 1); busy[0]--; }
	END { printf("%d %d", counts[0] + counts[1], busy[0]); printa(" %@d\n", @lost); }'
	expect_out '60000 0 0'
}

# thread_locals ROOM [CLAUSE]
thread_locals() {
	local id=tid

	# Without that file the workload cannot make ids come again.
	[[ -e /proc/sys/kernel/ns_last_pid ]] || id=0
	quietly -x maxmapentries="$1" -c 'brief 1500' -n '
	self int n; self string s; self long keyed[int];
	syscall::getpgid:entry /pid == $target/ {
		@stale = sum(self->n || self->s != NULL || self->keyed[7]);
		@ids['$id'] = count();
	}
	syscall::getsid:entry /pid == $target/ { self->n = arg0; self->s = "set"; self->keyed[7] = arg0; }
	syscall::getppid:entry /self->s == "set"/ { @own = sum(self->n + self->keyed[7]); }
	END { trunc(@ids, 1); printa("%@d ", @stale); printa("%@d ", @own); printa("%@d", @ids); }'"${2-}"
	read -r stale own reuses <out
	expect "stale values, and the threads' own" "$stale $own" "0 $((1500 * 1501))"
	[[ $id == 0 ]] || expect_that "$reuses > 100" "threads with one id"
}

test_a_threads_room_returns_and_its_successor_reads_zero() {
	thread_locals 20
	# With a probe in the kernel, the room returns a grace period later.
	thread_locals 1000 'fbt::do_task_dead:entry /self->n/ { last = self->n; }'
}

test_virtual_time_leaves_out_sleep() {
	local wall own most

	quietly -c 'sleep 0.5' -n '
	syscall::clock_nanosleep:entry /pid == $target/ { self->t = timestamp; self->v = vtimestamp; }
	fbt::enter_lazy_tlb:entry, fbt::switch_mm_irqs_off:entry /self->v/ {
		@leaving = max(vtimestamp - self->v);
	}
	syscall::clock_nanosleep:return /self->v/ {
		printf("%d %d", timestamp - self->t, vtimestamp - self->v);
		printa(" %@d\n", @leaving);
	}'
	read -r wall own most <out
	expect_that "$most > 0 && $most <= $own" "$most ns on its way off the CPU, and $own in all"
	expect_that "$own > 0 && $wall - $own > 400000000" "$own ns on a CPU, of $wall"
}

run_cases
