# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# The figures of scripts that watch processes, signals, the scheduler and memory.

check_forktracker() {
	expect_lines 5 ".*: worker \($self:$self\) created [0-9]+:[0-9]+"
	expect_line ".* created $child:$child" ".* \($child\) is exec'ing \"?/bin/true\"?"
}

check_proc_snoop() {
	expect_lines 6 "[0-9]+ $self $self [a-z]+ create p:.*"
	expect_lines 5 '.* true exec success'
	expect_lines 5 '.* true exit 0'
	expect_lines 7 "[0-9]+ $self $self worker sighandle 10 \(SIGUSR1\)"
	expect_line ".* worker sigsend 9 \(SIGKILL\) to p:$child t:$child n:victim \[SHARED\]"
}

check_pstrace_exec() {
	expect_lines 5 "worker\([0-9]+\) worker\($self\) sonde\(.*"
}

check_spawn_seeker() {
	expect_line 'worker 5 \(100%\)'
}

check_rlimit_nofile() {
	expect_in words " worker\($self\) open: 16 - max: 16 Hit: EMFILE$"
}

# It keeps the first name that it sees of a process, which may be from before the exec.
check_sig_by_pid() {
	expect_line "$self [a-z]+ $self [a-z]+ SIGUSR1 7" "$self [a-z]+ $child victim SIGKILL 1"
}

check_sig_by_proc() {
	expect_line 'worker worker SIGUSR1 7' 'worker victim SIGKILL 1' 'victim worker SIGCHLD 1'
}

check_sigkill() {
	expect_line "SIGKILL was sent to victim \(pid:$child\) by worker uid:0"
}

check_sigmon() {
	expect_lines 7 "$self worker $self worker 10 SIGUSR1"
}

check_chng_cpu() {
	expect_lines 5 "thread $self \(worker\) context switched on cpu0 state: 0"
	expect_lines 5 "thread $self \(worker\) context switched on cpu1 state: 0"
}

check_migrate() {
	expect_lines 5 "thread $self \(worker\) is migrating from 0 to 1"
	expect_lines 5 "thread $self \(worker\) is migrating from 1 to 0"
}

# A nap is one switch away as a sleeper, and one wake-up.
check_sched_switch() {
	expect_lines 4 "worker ?0 [0-9]+ $self: 120:S ==> .*"
	expect_lines 4 ".* \+ $self: 20:. worker"
}

check_hugepage_clear_delays() {
	expect_line "worker\( ?$self\) count=3 .*"
}

check_hugepage_cow_delays() {
	expect_line "worker\( ?$child\) count=2 .*"
}

# The program's own start adds some faults.
check_numa_faults() {
	expect_within 2000 2200 "\$2 == $self" '$3'
	expect_within 3000 3200 "\$2 == $self" '$4'
}

check_overcommit() {
	expect_line "overcommit blocked malloc, process worker \($self\), $((1 << 28)) pages"
}

check_pfaults() {
	local page="{ split(\$0, f, \":\"); page = (f[3] - $address) / 4096 } f[2] == $self"

	expect_total 3000 "$page && page >= 0 && page < 3000 && /:w:minor:/" 1
	expect_total 2000 "$page && page >= 3000 && page < 5000 && /:r:minor:/" 1
}
