#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every kind of probe counts a workload of known size on two CPUs exactly.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

test_begin_and_end_run_once_in_order() {
	trace -e '
	probe end { println("end") }
	probe begin(1) { println("second"); exit() }
	probe begin { println("first") }
	probe error { println("error") }'
	expect_out first second end
}

test_error_probe_runs_in_place_of_end() {
	try sonde stap -e '
	probe timer.ms(1) { error("planted") }
	probe error { println("error") }
	probe end { println("end") }'
	expect_status 1
	expect_out error
	expect_in err planted
}

test_timer_stops_at_exit() {
	trace -e '
	global ticks
	probe timer.ms(5) { if (++ticks == 20) exit() }
	probe end { println(ticks) }'
	expect_out 20
}

test_profile_samples_every_cpu() {
	trace -c 'calls 2 1000000000 getppid' -e "$worker"'
	global samples
	probe timer.profile {
		if (worker()) {
			samples[cpu()] <<< 1
			printf("sample %d\n", cpu())
		}
	}
	probe timer.ms(50) {
		if (@count(samples[0]) >= 50 && @count(samples[1]) >= 50)
			exit()
	}
	probe end { printf("%d %d\n", @count(samples[0]), @count(samples[1])) }'
	expect "samples counted and printed" "$(tail -n 1 out)" \
		"$(grep -c 'sample 0' out) $(grep -c 'sample 1' out)"
}

test_function_entries_are_counted_on_each_cpu() {
	trace -c 'calls 2 20000 getppid' -e "$worker"'
	global hits
	probe kernel.function("__do_sys_getppid") {
		if (worker()) hits[execname(), cpu()]++
	}
	probe end {
		foreach ([name, c+] in hits) printf("%s %d %d\n", name, c, hits[name, c])
	}'
	expect_out 'calls 0 20000' 'calls 1 20000'
}

# count_by KEY PROBES CALL...: prints the hits for each key, from 3,000 calls of
# each kind.
count_by() {
	trace -c "calls 2 1500 ${*:3}" -e "$worker
	global hits
	probe $2 { if (worker()) hits[$1]++ }
	probe end { foreach (key+ in hits) println(key, \" \", hits[key]) }"
}

test_wildcard_tells_its_functions_apart() {
	count_by 'ppfunc()' 'kernel.function("__x64_sys_get*id")' getpgid getsid getsid
	expect_out '__x64_sys_getpgid 3000' '__x64_sys_getsid 6000'
}

test_renamed_function_is_found_by_its_plain_name() {
	expect_in /proc/kallsyms ' do_sysinfo\.(isra|constprop)'
	count_by 'ppfunc()' 'kernel.function("do_sysinfo")' sysinfo
	expect_out 'do_sysinfo 3000'
}

test_function_without_an_ftrace_site_is_counted() {
	expect_not_in /sys/kernel/tracing/available_filter_functions '^strncpy_from_user$'
	count_by 'ppfunc()' 'kernel.function("strncpy_from_user")' statx
	expect_out 'strncpy_from_user 3000'
}

# A static function begins with its five-byte ftrace site, even under IBT.
test_kprobes_count_at_entry_offset_and_return() {
	count_by 'pp()' 'kprobe.function("do_getpgid"), kernel.function("do_getpgid+5"),
		kprobe.function("do_getpgid").return' getpgid
	expect "hits of each" "$(awk '{ print $NF }' out | xargs)" '3000 3000 3000'
}

test_offset_inside_an_instruction_is_refused() {
	try sonde stap -c 'calls 1 1 getpgid' -e '
	probe kernel.function("do_getpgid+2") { println("hit") }'
	expect_status 1
	expect_out
	expect_in err do_getpgid
}

test_module_function_has_entries_returns_and_parameters() {
	trace -c 'calls 2 1500 statx' -e "$worker"'
	global masks, results
	probe module("overlay").function("ovl_getattr") {
		if (worker()) masks[$request_mask]++
	}
	probe module("overlay").function("ovl_getatt?").return {
		if (worker()) results[$return]++
	}
	probe end {
		foreach (m in masks) printf("mask %#x %d\n", m, masks[m])
		foreach (r in results) printf("result %d %d\n", r, results[r])
	}'
	expect_out 'mask 0x200 3000' 'result 0 3000'
}

# The writes are of 1 to 3,000 bytes, to the character device 1:3.
test_parameters_members_and_return_values_are_read() {
	trace -c 'calls 2 1500 write' -e "$worker"'
	global asked, written, files
	probe kernel.function("vfs_write") {
		if (!worker()) next
		asked <<< $count
		files[$file->f_inode->i_rdev,
		      kernel_string($file->f_path->dentry->d_name->name)]++
	}
	probe kernel.function("vfs_write").return { if (worker()) written <<< $return }
	probe end {
		printf("%d %d %d\n", @count(asked), @sum(asked), @max(asked))
		printf("%d %d %d\n", @count(written), @sum(written), @min(written))
		foreach ([dev, name] in files)
			printf("%d:%d %s %d\n", dev >> 20, dev & 0xfffff, name, files[dev, name])
	}'
	expect_out '3000 4501500 3000' '3000 4501500 1' '1:3 null 3000'
}

test_narrow_return_value_keeps_its_sign() {
	trace -c 'sh -c "test -e /no/such/file; true"' -e '
	probe kernel.function("vfs_statx").return {
		if (execname() == "sh") println($return)
	}'
	expect "the last result" "$(tail -n 1 out)" -2
}

test_tracepoints_are_counted_with_their_arguments() {
	trace -c 'calls 3 1000 getppid lseek' -e "$worker"'
	global calls, offsets, forks
	probe kernel.trace("sys_enter") {
		if (worker() && $id == 110) calls++
		if (worker() && $id == 8) offsets += $regs->si
	}
	probe kernel.trace("sched:sched_process_fork") {
		if ($parent->tgid == target() && $child->tgid == target()) forks++
	}
	probe end { printf("%d %d %d\n", calls, offsets, forks) }'
	expect_out '3000 4501500 3'
}

test_named_system_calls_have_arguments_and_results() {
	trace -c 'calls 2 1500 getppid write close' -e "$worker"'
	global entries, bytes, results
	probe syscall.getppid { if (worker()) entries[name]++ }
	probe syscall.write { if (worker()) { entries[name]++; bytes += $count } }
	probe syscall.write.return, syscall.close.return {
		if (worker()) results[name] += $return
	}
	probe end {
		foreach (n+ in entries) printf("%s %d\n", n, entries[n])
		println(bytes)
		foreach (n+ in results) printf("%s returned %d\n", n, results[n])
	}'
	expect_out 'getppid 3000' 'write 3000' 4501500 \
		'close returned -27000' 'write returned 4501500'
}

test_all_system_calls_are_told_apart_by_name() {
	count_by name 'syscall.*' getppid lseek lseek
	expect_in out '^getppid 3000$' '^lseek 6000$' '^exit 2$'
	count_by name 'syscall.*.return' getppid lseek lseek
	expect_in out '^getppid 3000$' '^lseek 6000$'
	expect_not_in out '^exit '
}

count_sleepers() {
	try sonde stap -c 'sleepers 1000' -e "
	global returns
	probe kernel.function(\"__x64_sys_readv\").return$1 { returns++ }
	probe end { println(returns) }"
	expect_status 0
	expect "returns and misses" $(($(<out) + $(lost skipped))) 1000
}

# entered_by HANDLER HOOKS: with that entry handler, the site has so many users.
entered_by() {
	start s -w -e '
	global note, agreed, entries
	probe begin { println("ready") }
	probe module("subject").function("subject_work") { note[tid()] = long_arg(1) + 1; '"$1"' }
	probe module("subject").function("subject_work").return {
		agreed += note[tid()] == 2
		delete note[tid()]
	}
	probe end { println(agreed, " ", entries) }'
	hooks >listed
	expect_in listed "^subject_work \\[subject\\] \\($2\\)"
	(drive_on 0 subject calls 3000) &
	(drive_on 1 subject calls 2000)
	wait $!
	finish s INT
	expect_clean
}

test_entry_that_only_saves_values_uses_the_returns_hook() {
	load_subjects subject
	entered_by '' 1
	expect_out '5000 0'
	entered_by 'entries++' 2
	expect_out '5000 5000'
}

test_instruction_pointer_is_the_probes_address_by_any_hook() {
	local work='module("subject").function("subject_work' both

	load_subjects subject
	for both in '' "probe $work\").return { n++ }"; do
		start s -w -e "global n, past
		probe begin { println(\"ready\") }
		probe $work\"), $work+5\") { past[pp()] = register(\"rip\") - addr() }
		probe end { foreach (place in past) println(past[place]); println(n) } $both"
		drive subject calls 1
		finish s INT
		expect_out 0 0 $((${#both} > 0))
	done
}

test_ftrace_cannot_be_switched_off_under_probes() {
	local switch=/proc/sys/kernel/ftrace_enabled point

	for point in 'kernel.function("vfs_read")' 'kernel.function("vfs_read").return' process.end; do
		start s -e "global n probe begin { println(\"ready\") } probe $point { n++ }"
		! echo 0 >$switch || fail "it was switched off under $point"
		finish s INT
		if ! echo 0 >$switch; then
			# The newest kernels never allow it.
			kernel_is_after 6.12 || fail "it stays held on after the session with $point"
			continue
		fi
		try sonde stap -T 1 -e "global n probe $point { n++ }"
		echo 1 >$switch
		expect_status 1
		expect_in err 'is the sysctl kernel.ftrace_enabled 1'
	done
}

test_returns_and_reported_misses_add_up() {
	count_sleepers ''
}

test_maxactive_is_the_number_of_pending_returns() {
	count_sleepers '.maxactive(100)'
	expect_out 100
	expect_in err maxactive
}

run_cases
