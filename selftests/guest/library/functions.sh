#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The functions that describe tasks and files agree with /proc and the shell.
# guest: timeout=300
# shellcheck source=selftests/support/lib.sh disable=SC2016
. "$(dirname "$0")/../../support/lib.sh"

# The workload `described` marks the moment at which to inspect it.
asked='probe asked = syscall.getsid { if (execname() != "described") next }'

# field N FILE: of a /proc/PID/stat whose name has no space.
field() {
	cut -d' ' -f"$1" "$2"
}

test_files_and_memory_are_as_in_proc() {
	local size rss shared text data seen

	mkdir -p bound/deep/er here
	mount --bind bound/deep here
	trace -c "sh -c 'cd here/er && exec described >$PWD/truth'" -e "$asked"'
	probe asked {
		task = task_current()
		for (fd = -1; fd < task_max_file_handles(task) + 1; fd++)
			if ((file = task_fd_lookup(task, fd)))
				printf("%d %s\n", fd, fullpath_struct_file(task, file))
		printf("%d open\n", task_open_file_handles(task))
		println(task_max_file_handles(task))

		cwd = task_cwd_path(task)
		dentry = @cast(cwd, "path")->dentry
		inode = @cast(dentry, "dentry")->d_inode
		printdln(" ", fullpath_struct_path(cwd), d_path(cwd), d_name(dentry), inode_name(inode))
		println(inode_path(inode))
		println(reverse_path_walk(dentry))
		println(inode_path(@cast(task_fd_lookup(task, 200), "file")->f_inode))
		println(fullpath_struct_file(task, current_exe_file()))
		printdln(" ", proc_mem_size(), proc_mem_rss(), proc_mem_shr(pid()),
			 proc_mem_txt(), proc_mem_data(pid()))
		println(proc_mem_string(2))
	}' -D MAXACTION=5000
	umount here
	diff <(head -n -1 truth) <(head -n -8 out) || fail "the descriptors differ"
	mapfile -t seen < <(tail -n 8 out)
	expect "the table's size" "${seen[0]}" 256
	expect "the folder" "${seen[1]}" "$PWD/here/er $PWD/here/er er er"
	[[ ${seen[2]} -ef bound/deep/er || ${seen[2]} == "$PWD/here/er" ]] ||
		fail "inode_path() leads elsewhere"
	expect "the path in its file system" "$(realpath "$(stat -c %m .)/${seen[3]}")" "$PWD/bound/deep/er"
	expect "a path across a mount" "${seen[4]}" /proc/version
	expect "the program" "${seen[5]}" "$suite/workloads/described"
	expect "a kernel thread" "${seen[7]}" "size:     0, rss:     0, shr:     0, txt:     0, data:     0"

	read -r size rss shared text _ data _ < <(tail -n 1 truth)
	read -ra seen <<<"${seen[6]}"
	expect "the sizes" "${seen[*]}" "$size $rss $shared $text $data"
	expect_that "$rss > 4096 && $shared > 0" "resident pages"
}

test_arguments_limits_buffers_and_registers_are_read() {
	local long

	printf -v long '%1200s' ''
	long=${long// /x}
	TZ=XYZ-5:30 try sonde stap -c "env -i LONG=$long AB=1 A=b=c $(type -P prlimit) --nofile=300:400 --core=7 \
		--rttime=unlimited $suite/workloads/described one '' 't o' $long last" -e "$asked"'
	probe asked {
		printdln("|", "=", cmdline_arg(1), cmdline_arg(2), cmdline_arg(5), cmdline_arg(6),
			 cmdline_args(1, 3, ","), cmdline_args(5, -1, ","), strlen(cmdline_str()),
			 isinstr(cmdline_str(), "/described one  t o xxx"))
		printdln("|", "=", env_var("A"), env_var("AB"), env_var("B"), strlen(env_var("LONG")))
		task = task_current()
		printdln("|", "=", task_rlimit_nofile(task), task_rlimit(task, "RLIMIT_CORE"),
			 task_rlimit_rttime(task))
		at = pointer_arg(1)
		printdln("|", "=", user_buffer_quoted(at, 6, 0), user_buffer_quoted(at, 6, 12),
			 user_buffer_quoted(8, 1, 0), kernel_or_user_string_quoted(at))
		printdln("|", "=", user_string_utf16(at + 64), user_string_utf32(at + 128),
			 user_string_utf16(at + 192, "malformed"), user_string_utf32(8, "unreadable"),
			 kernel_or_user_string_quoted_utf16(at + 64) == string_quoted(user_string_utf32(at + 128)))
		comm = @cast(task, "task_struct")->comm
		printdln("|", "=", kernel_buffer_quoted(comm + 7, 3), kernel_or_user_string_quoted(comm),
			 kernel_string_utf16(comm + 8))
		printdln("|", "=", tz_name(), tz_gmtoff(), tz_ctime(0), registers_valid(), is_myproc())
		print_regs()
		printf("stack at %016x\n", register("rsp"))
	}
	probe end { printdln("|", "=", registers_valid()) }'
	expect_cuts 3
	expect_in out "^RIP: .* RSP: $(sed -n 's/^stack at //p' out) EFLAGS"
	sed -i -n 's/^=|//p' out
	expect_out 'one||last||one,,t o|last|511|1' 'b=c|1||511' '300|7|-1' \
		'"a\000\"\n\377z"|"a\000\""...|0x8|"a"' 'aé€😀|aé€😀|malformed|unreadable|1' \
		'"ed\000"|"described"|d' 'XYZ|-19800|Thu Jan  1 05:30:00 1970 XYZ|1|1' 0
}

test_a_command_line_keeps_empty_arguments_at_its_end() {
	trace -c "/bin/true one '' ''" -e '
	probe syscall.exit_group { if (pid() == target()) printf("<%s>\n", cmdline_str()) }'
	expect_out '</bin/true one  >'
}

test_other_tasks_are_found_by_id() {
	local other tick=$((1000 / $(getconf CLK_TCK))) seen

	setsid bash -c 'until read -ra stat </proc/$$/stat && ((stat[13] + stat[14] > 20)); do :; done
		exec sleep 1000' &
	other=$!
	await grep -q '(sleep) S' /proc/$other/stat
	trace -e 'probe begin {
		task = pid2task($1)
		printdln(" ", pid2execname($1), task_pid(task), task_ns_pid(task), task_ns_tid(task))
		printdln(" ", task_pid(pid2task(1)), pid2execname(2), pid2task(0), pid2task(-1),
			 pid2task($1 + 10000), pid2task($1 + (1 << 24)), task_utime(1 << 30))
		printdln(" ", pgrp(), sid(), ns_ppid() == ppid(), stp_pid() == pid(), target_set_pid(pid()))
		println(task_ancestry(task, 0))
		println(pstrace(task))
		printdln(" ", task_start_time($1) / 1000000 / $2,
			 cputime_to_msecs(task_utime($1) + task_stime($1)))
		println(task_time_string_tid($1), "|", task_ancestry(task, 1))
		exit()
	}' $other $tick
	mapfile -t seen <out
	expect "the task" "${seen[0]}" "sleep $other $other $other"
	expect "other ids" "${seen[1]}" "1 kthreadd 0 0 0 0 0"
	# timeout(1) starts a group of its own.
	[[ ${seen[2]} == [1-9]*" $(field 6 /proc/$$/stat) 1 1 0" ]] || fail "wrong session"

	local id ancestry='' chain=''
	for ((id = other; id; id = $(field 4 /proc/$id/stat))); do
		ancestry="=>$(</proc/$id/comm)$ancestry"
		((id == 1)) || chain+=" $(</proc/$id/comm)($id)"
	done
	expect "the ancestry" "${seen[3]}" "swapper/0$ancestry"
	expect "the chain" "${seen[4]}" "$chain"
	expect "the start" "${seen[5]% *}" "$(field 22 /proc/$other/stat)"
	# /proc scales the ticks to the time that the scheduler measured.
	local ran=$((($(field 14 /proc/$other/stat) + $(field 15 /proc/$other/stat)) * tick))
	expect_that "${seen[5]#* } > 0 && ${seen[5]#* } <= 2 * $ran + 50" "milliseconds on a CPU"
	expect_in out '^usr: 0m[0-9]+\.[0-9]{3}s, sys: .*s\|swapper/0\(0m0\.0{9}s\)=>.*=>sleep\([0-9]+m[0-9.]+s\)$'
}

# In a PID namespace, whose ids are not those in a task_struct.
test_target_set_is_the_target_and_its_descendants() {
	local ids

	cat >family <<-'END'
		setsid -w sh -c 'echo $PPID $$ >born; described >/dev/null & echo $! >>born; wait'
		exit
	END
	try unshare --pid --fork --mount-proc sonde stap -c 'sh family' -e "$asked"'
	probe asked {
		printdln(" ", target(), pgrp(), sid(), task_ns_pid(task_current()), pid2execname(ppid()))
		printdln(" ", target_set_pid(pid()), target_set_pid(ppid()), target_set_pid(target()),
			 target_set_pid(stp_pid()), target_set_pid(9999))
	}
	probe end { target_set_report() }'
	expect_clean
	read -d '' -ra ids <born || true
	expect_out "${ids[0]} ${ids[1]} ${ids[1]} ${ids[2]} sh" '1 1 1 0 0' 'target set:' \
		"${ids[0]} begat ${ids[1]}" "${ids[1]} begat ${ids[2]}"
}

# They may change during the read, so they are taken before it and after.
test_load_averages_are_as_in_proc() {
	local one five fifteen

	trace -c 'dd if=/proc/loadavg of=truth status=none' -e '
	probe syscall.read, syscall.read.return {
		if (pid() == target())
			printdln(" ", sprint_loadavg(), get_loadavg_index(0), get_loadavg_index(2))
	}
	probe end { try { get_loadavg_index(3) } catch (why) { println(why) } }'
	read -r one five fifteen _ <truth
	expect_in out "^$one $five $fifteen ${one%.*} ${fifteen%.*}$" 'takes 0, 1 or 2'
}

test_thousands_of_threads_keep_their_own_variables() {
	trace -c 'sleepers 2200' -e "$worker"'
	global kept
	probe syscall.readv { if (worker()) @this1 = tid() }
	probe syscall.readv.return { if (worker() && @this1 == tid()) kept++ }
	probe end { println(kept) }'
	expect_out 2200
}

run_cases
