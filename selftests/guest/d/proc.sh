#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The proc provider, and what D knows of processes and their files.
# guest: timeout=300
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"
# shellcheck source=selftests/guest/d/providers.bash
. "${0%/*}/providers.bash"

test_processes_and_threads_are_seen_from_birth_to_death() {
	quietly -c 'events tasks' -n "$marks"'
	inline int ours = during && progenyof($target);
	inline string who = pid != $target ? "child" : tid != pid ? "thread" : "main";
	proc:::lwp-start, proc:::start, proc:::exec-success /ours/ { printf("%s %s\n", who, probename); }
	proc:::lwp-exit /ours && pid != $target/ { printf("%s %s %s\n", who, probename, execargs); }
	proc:::create /ours/ {
		printf("main create %d %d %s\n", args[0]->pr_ppid == pid, args[0]->pr_pid != pid, args[0]->pr_psargs);
	}
	proc:::lwp-create /ours/ {
		printf("main lwp-create %d %d %c\n", args[1]->pr_pid == pid, args[1]->pr_nlwp == 1, args[0]->pr_sname);
	}
	proc:::exec /ours/ { printf("%s exec %s\n", who, args[0]); }
	proc:::exec-failure, proc:::exit /ours/ { printf("%s %s %d\n", who, probename, args[0]); }'
	expect_out 'main lwp-create 1 0 I' 'thread lwp-start' 'main lwp-create 0 1 I' \
		'main create 1 1 events tasks' 'child start' 'child lwp-start' \
		'child exec /absent' 'child exec-failure 2' 'child exec /bin/busybox' \
		'child exec-success' 'child lwp-exit sh -c exit 3' 'child exit 1'
}

test_new_processes_are_counted_by_their_arguments() {
	cat >script <<-'EOF'
		exec 2>/dev/null
		for i in 1 2 3 4 5; do /bin/true one "" "$((i % 2))"; done
		calls 3 1 getsid
		sh -c 'kill -KILL $$'
		ulimit -c unlimited
		sh -c 'kill -QUIT $$'
		exit 0
	EOF
	quietly -c 'env --default-signal sh script' -n '
	proc:::exec-success /ppid == $target/ { @[curpsinfo->pr_psargs] = count(); }
	proc:::exit /ppid == $target/ { @[lltostr(args[0])] = count(); }
	proc:::signal-handle /pid == $target && args[0] == SIGCHLD/ {
		@[strjoin("status ", lltostr(args[1]->si_status))] = count();
	}
	END { printa("%s: %@d\n", @); }'
	expect_lines '/bin/true one  1: 3' '/bin/true one  0: 2' 'calls 3 1 getsid: 1' \
		'sh -c kill -'{KILL,QUIT}' $$: 1' '1: 6' '2: 1' '3: 1' 'status 0: 6' 'status '{3,9}': 1'
}

test_arguments_of_another_process_are_read() {
	local long other script='proc:::signal-send /pid == $target && args[2] == SIGCONT/ {
		printf("%d %s\n", args[1]->pr_argc, args[1]->pr_psargs);
	}'

	long=$(seq -s , 2000)
	mkfifo ready
	sh -c 'echo >ready; read -r _ <ready' '' "$long" last '' &
	other=$!
	read -r _ <ready
	quietly -x strsize=16k -c "busybox kill -CONT $other" -n "$script"
	expect_out "7 sh -c echo >ready; read -r _ <ready  $long last"
	try sonde dtrace -q -x strsize=8 -c "busybox kill -CONT $other" -n "$script"
	expect_cuts 1
	expect_in out '^7 sh -c e$'
	try sonde dtrace -q -x strsize=7 -c "busybox kill -CONT $other" -n "$script"
	expect_in out '^7 sh -c$'
	echo >ready
	wait $other
	quietly -n 'BEGIN { trace(xlate<psinfo_t>(&`init_task).pr_psargs); exit(0); }'
	expect_out '[swapper/0]'
}

# A forged task in scratch memory has the real page tables, or junk for them.
test_arguments_are_not_read_from_junk_or_device_memory() {
	try sonde dtrace -qn 'BEGIN { trace(xlate<psinfo_t>((struct task_struct *)0x100000).pr_psargs); }
	BEGIN { exit(0); }'
	expect_in err 'invalid address \(0x10[0-9a-f]{4}\)'
	quietly -x scratchsize=64k -c 'device_memory 0xfed00000 0xa0000' -n '
	syscall::getsid:entry /pid == $target/ {
		this->task = (struct task_struct *)alloca(sizeof(struct task_struct));
		this->mm = (struct mm_struct *)alloca(sizeof(struct mm_struct));
		this->task->mm = this->mm;
		this->mm->arg_start = uregs[R_RDI];
		this->mm->arg_end = uregs[R_RDI] + 4;
		this->mm->pgd = curthread->mm->pgd;
		printf("%S", xlate<psinfo_t>(this->task).pr_psargs);
		this->mm->pgd = (pgd_t *)-1;
		printf(" %S\n", xlate<psinfo_t>(this->task).pr_psargs);
	}'
	expect_out '\001 []' '\002 []' '[] []' '[] []'
}

test_signals_are_sent_handled_discarded_and_cleared() {
	quietly -c 'events signals' -n "$marks"'
	proc:::signal-send, proc:::signal-discard /during && args[1]->pr_pid == $target/ {
		printf("%s %d %d\n", probename, args[2], args[0]->pr_lwpid == $target);
	}
	proc:::signal-handle /during && pid == $target/ {
		printf("handle %d %d %d %d %d %d %d\n", args[0], args[1]->si_signo, args[1]->si_code,
		    args[1]->si_errno, args[1]->si_pid == pid, args[1]->si_uid, args[2] != NULL);
	}
	proc:::signal-clear /pid == $target/ { printf("clear %d\n", args[0]); }'
	expect_lines 'signal-send '{10,28,14,12,11}' 1' 'signal-discard 28 1' 'clear 14' \
		'handle 10 10 0 0 1 0 1' 'handle 12 12 0 0 1 0 1' 'handle 11 11 128 0 0 0 1'
}

# The session has a PID namespace of its own, and the process another within it.
test_members_describe_the_process_in_the_tools_namespace() {
	local chip

	cat >members.d <<-'EOF'
		syscall::getsid:entry /execname == "calls" && cpu == 1/ {
			printf("ids %d %d %d %d %d %d\n", curpsinfo->pr_pid == pid, curpsinfo->pr_ppid == $target,
			    curlwpsinfo->pr_lwpid == tid, curpsinfo->pr_pgid == pid, curpsinfo->pr_sid == pid,
			    curpsinfo->pr_nlwp == 2 || curpsinfo->pr_nlwp == 3);
			printf("users %d %d %d %d\n", curpsinfo->pr_uid, curpsinfo->pr_euid,
			    curpsinfo->pr_gid, curpsinfo->pr_egid);
			printf("program %s|%s|%d %d %d\n", curpsinfo->pr_fname, curpsinfo->pr_psargs,
			    curpsinfo->pr_argc, curpsinfo->pr_dmodel == PR_MODEL_LP64, (int)curpsinfo->pr_ttydev);
			printf("vectors %s %s\n", copyinstr(*(uintptr_t *)copyin(curpsinfo->pr_argv + 24, 8)),
			    copyinstr(*(uintptr_t *)copyin(curpsinfo->pr_envp, 8)));
			printf("thread %d %d %c %d %d %s %s %d\n", curlwpsinfo->pr_flag, curlwpsinfo->pr_state == SRUN,
			    curlwpsinfo->pr_sname, curlwpsinfo->pr_nice, curlwpsinfo->pr_pri, curlwpsinfo->pr_name,
			    curlwpsinfo->pr_clname, curlwpsinfo->pr_onpro);
			printf("tasks %d %d\n", curlwpsinfo->pr_addr == (uintptr_t)curthread,
			    curpsinfo->pr_addr == (uintptr_t)curthread->group_leader);
			printf("cpu %d %d %d %d %d\n", curcpu->cpu_id, curcpu->cpu_chip, curcpu->cpu_lgrp, chip, lgrp);
		}
	EOF
	cp "$suite/workloads/calls" .
	try unshare -pf --mount-proc sonde dtrace -qs members.d -c "unshare -pf setsid \
		nice -n 7 chrt -b 0 env -i A=b /usr/bin/setpriv --ruid 11 --euid 0 --rgid 13 --egid 14 \
		--clear-groups ./calls 2 1 getsid"
	expect_clean
	chip=$(</sys/devices/system/cpu/cpu1/topology/physical_package_id)
	expect_out 'ids 1 1 1 1 1 1' 'users 11 0 13 14' 'program calls|./calls 2 1 getsid|4 1 -1' \
		'vectors getsid A=b' 'thread 0 1 R 7 12 B B 1' 'tasks 1 1' "cpu 1 $chip 0 $chip 0"
}

test_open_files_have_their_paths() {
	mkdir place
	mount -t tmpfs none place
	mkdir place/folder
	cat >script <<-'EOF'
		cd place/folder
		exec 5>>log
		echo 123456 >&5
		true | calls 1 1 getsid
	EOF
	quietly -c 'sh script' -n '
	syscall::getsid:entry /execname == "calls"/ {
		printf("%s %s %s %d %s %s %d\n", fds[5].fi_name, fds[5].fi_dirname, fds[5].fi_pathname,
		    fds[5].fi_offset, fds[5].fi_fs, fds[5].fi_mount,
		    (fds[5].fi_oflags & (O_ACCMODE | O_APPEND)) == (O_WRONLY | O_APPEND));
		printf("%s %s %s\n", substr(fds[0].fi_pathname, 0, 6), fds[0].fi_fs, fds[0].fi_mount);
		printf("%s %s %s\n", fds[40].fi_pathname, fds[-1].fi_name, fds[1 << 20].fi_fs);
		printf("%s %s\n", cwd, d_path(&curthread->fs->root));
		printf("%d\n", root[0] == 47);
	}'
	umount place
	expect_out "log $PWD/place/folder $PWD/place/folder/log 7 tmpfs $PWD/place 1" \
		'pipe:[ pipefs <none>' '<none> <none> <none>' "$PWD/place/folder /" 1
}

test_a_deep_stack_has_its_depth() {
	quietly -c 'frames deep 700' -n '
	pid$target:a.out:run_deep:entry { start = ustackdepth; }
	pid$target:a.out:mark:entry { printf("%d\n", ustackdepth - start); }'
	expect_out 701
}

run_cases
