# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# The figures of scripts that watch system calls.

check_func_time_stats() {
	expect_line 'intervals .* count:500 .*'
}

check_regex() {
	expect_lines 10 'opened "/run/disk/data.zip"'
	expect_lines 10 '.*'
}

check_iostats() {
	expect_line 'worker 10 40 80 2048 80 320 4096'
}

check_iotime() {
	expect_lines 10 "[0-9]+ $self \(worker\) access \"/run/disk/data.zip\" read: 8192 write: 32768"
}

check_traceaio() {
	local buffer

	printf -v buffer '0x%x' "$address"
	expect_line "iocb\[ 0\]=.*, fd=$fd, opcode=1, offset=1024, nbytes=512, buf=$buffer" \
		"iovec\[ 0\]=.*, base=$buffer, len=100" 'iovec\[ 1\]=.*, len=200'
}

check_execsnoop-nd() {
	expect_lines 5 ".* 0 $self [0-9]+ true true with words"
}

check_opensnoop-nd() {
	expect_lines 10 "0 $self worker [0-9]+ /run/disk/data.zip"
}

check_rwtime-nd() {
	expect_total 40 '/write latency/ { exit } /\|/' '$NF'
	expect_total 120 '/\|/' '$NF'
}

check_syscallbypid-nd() {
	expect_line "$child counted getppid 500" "$self worker chdir 11"
}

check_errsnoop() {
	expect_total 11 "/ 2.ENOENT chdir worker $self \".run.nowhere\"$/" '$1'
}

check_futexes() {
	expect_line "worker\[$self\] lock $(printf 0x%x "$address") contended 6 times, .*"
}

check_semop-watch() {
	expect_lines 3 "Thread $self took [0-9]+us to operate on set $set sems 1 3"
}

check_sleeptime() {
	expect_total 4 "/ $self .worker. nanosleep: / && \$NF >= 100000" 1
}

check_strace() {
	expect_lines 11 'chdir\("/run/nowhere"\) = -2 \(ENOENT\)'
	expect_lines 10 'open\("/run/disk/data.zip", O_RDWR.*\) = [0-9]+'
	expect_lines 80 'write\([0-9]+, .*, 4096\) = 4096'
}

check_syscalls_by_pid() {
	expect_line "502 $child"
}

check_syscalls_by_proc() {
	expect_line '501 counted'
}

check_thread-business() {
	expect_total 501 "/^counted $child /" '$3'
}

check_wait4time() {
	expect_lines 5 "[0-9]+ $self \(worker\) wait4: [0-9]+ [0-9]+"
	expect_line ".*\(worker\) wait4: [0-9]+ $child"
}

check_container_check() {
	expect_line 'worker, chroot \( cap_sys_chroot \) : 3' 'worker, chdir: 11' \
		'worker, chdir = ENOENT: 11'
}

check_ioctl_handler() {
	expect_line 'worker 13' 'pipe_ioctl\+.* 13'
}
