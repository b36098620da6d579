#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The variables of system calls, against the lists in workloads/abi.c.
# guest: timeout=300
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

ours='function ours() { return execname() == "abi" || execname() == "abi32" }'

# Addresses of the program's own data differ from build to build.
trace_both() {
	trace -c 'sh -c "abi; abi32"' -e "$ours $1"
	sed -Ei '/^open/!s/0x[0-9a-f]{6,}/ADDRESS/g' out
}

# expect_lines: the whole of stdout is on stdin.
expect_lines() {
	diff - out || fail "the output differs"
}

calls_of_both() {
	cat <<-'END'
		mlockall(1) = 0
		open("/no/\"such\"\n", O_RDONLY|O_CLOEXEC) = -2 (ENOENT)
		openat(AT_FDCWD, "/no/file", O_WRONLY|O_CREAT|O_TRUNC, 0640) = -2 (ENOENT)
		openat(99, 0x10, O_RDWR|O_SYNC|0x800000) = -14 (EFAULT)
		access("/no/file", R_OK|W_OK) = -2 (ENOENT)
		write(-1, "a\000b\n", 4) = -9 (EBADF)
		write(99, "01234567890123456789012345678901234567890123456789"..., 56) = -9 (EBADF)
		write(99, 0x10, 1) = -9 (EBADF)
		lseek(99, -5, SEEK_END) = -9 (EBADF)
		pread64(99, 0x0, 7, 4294967298) = -9 (EBADF)
		preadv(99, 0x0, 1, 8589934595) = -9 (EBADF)
		fallocate(99, 0, 4294967296, 12884901889) = -9 (EBADF)
		utime("/no/file", ADDRESS) = -2 (ENOENT)
		umask(027) = 022
		umask(022) = 027
		dup2(1, 50) = 50
		close(0) = 0
		close(1) = 0
		pipe2(ADDRESS, O_CLOEXEC) = 0
		socket(AF_INET, SOCK_STREAM|SOCK_CLOEXEC, 9999) = -22 (EINVAL)
		connect(99, {AF_INET, 127.0.0.1, 8080}, 16) = -9 (EBADF)
		connect(99, {AF_INET6, 0000:0000:0000:0000:0000:0000:0000:0001, 80}, 28) = -9 (EBADF)
		bind(99, {AF_UNIX, "/no"}, 5) = -9 (EBADF)
		sendto(99, "hi", 2, MSG_DONTWAIT|MSG_NOSIGNAL, 0x10, 16) = -9 (EBADF)
		execve("/no/file", ["one", "two words"], [/* 3 vars */]) = -2 (ENOENT)
		kill(2147483632, SIGTERM) = -3 (ESRCH)
		rt_sigprocmask(SIG_BLOCK, [SIGINT|SIGUSR1|35], 0x0, 8) = 0
		rt_sigaction(SIGUSR2, {SIG_IGN, SA_RESTART, 0x0, [SIGTERM]}, 0x0, 8) = 0
		clone3({CLONE_THREAD, ...}, 64) = -22 (EINVAL)
		wait4(-1, 0x0, WNOHANG|__WALL, 0x0) = -10 (ECHILD)
		clone(CLONE_THREAD|SIGCHLD, 0x0, 0x0, 0x0, 0x0) = -22 (EINVAL)
		futex(ADDRESS, FUTEX_WAKE_PRIVATE, 1, 0x0, 0x0, 0) = 0
		nanosleep([0.000001500], 0x0) = 0
		mprotect(0x1001, 4096, PROT_NONE) = -22 (EINVAL)
	END
}

# This compiles and loads argstr and retstr of every call there is.
test_argstr_and_retstr_show_each_call_of_both_abis() {
	local mapping='(0x50000, 8192, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_FIXED|MAP_ANONYMOUS, -1, 0) = 0x50000'

	umask 022
	trace_both 'global pending
	probe syscall.* { if (ours()) pending[tid()] = argstr }
	probe nd_syscall.*.return {
		if (tid() in pending)
			printf("%s(%s) = %s\n", name, pending[tid()], retstr)
	}'
	expect_lines <<-END
		$(calls_of_both)
		mmap$mapping
		stat("/no/file", 0x0) = -2 (ENOENT)
		$(calls_of_both)
		mmap2$mapping
		_llseek(99, 1, 2, 0x0, SEEK_CUR) = -9 (EBADF)
		stat64("/no/file", 0x0) = -2 (ENOENT)
		clock_nanosleep_time64(CLOCK_MONOTONIC, 0, [0.000002500], 0x0) = 0
		send(99, "hi", 2, 0) = -9 (EBADF)
		socketcall(3, 0x10) = -14 (EFAULT)
	END
}

variables_of_both() {
	cat <<-'END'
		"/no/file" /no/file 6 R_OK|W_OK
		99 -5 SEEK_END
		pread64 7 4294967298 4294967298
		1 8589934595
		11 22
		pipe2 0 1 524288 O_CLOEXEC
		99 99 99 AF_INET 127.0.0.1 8080 //
		99 99 99 AF_INET6 0000:0000:0000:0000:0000:0000:0000:0001 80 /5/3
		sendto 99 "hi" 2 16448
		"/no/file" ["one", "two words"] [/* 3 vars */]
		2147483632 15 SIGTERM
		-1 WNOHANG|__WALL
		129 2 1
		[0.000001500]
	END
}

test_variables_have_systemtaps_names_in_both_abis() {
	trace_both 'probe syscall.access {
		if (ours()) printdln(" ", pathname, pathname_unquoted, mode, mode_str)
	}
	probe syscall.lseek { if (ours()) printdln(" ", fildes, offset, whence_str) }
	probe syscall.pread { if (ours()) printdln(" ", name, count, offset, $pos) }
	probe tp_syscall.preadv { if (ours()) printdln(" ", count, offset) }
	probe syscall.utime { if (ours()) printdln(" ", actime, modtime) }
	probe syscall.pipe.return { if (ours()) printdln(" ", name, pipe0, pipe1, flags, flag_str) }
	probe syscall.connect {
		if (ours())
			printdln(" ", sockfd, $fd, int_arg(1), uaddr_af, uaddr_ip, uaddr_ip_port,
				 "/" . uaddr_ipv6_flowinfo . "/" . uaddr_ipv6_scope_id)
	}
	probe syscall.{send,sendto} { if (ours()) printdln(" ", name, s, buf, len, flags) }
	probe syscall.execve, syscall.compat_execve? {
		if (ours()) printdln(" ", filename, args, env_str)
	}
	probe syscall.kill { if (ours()) printdln(" ", pid, sig, sig_name) }
	probe syscall.wait4 { if (ours()) printdln(" ", pid, options_str) }
	probe syscall.futex { if (ours()) printdln(" ", op, user_int(futex_uaddr) & 3, val) }
	probe syscall.nanosleep { if (ours()) println(req_str) }
	probe syscall.stat { if (ours()) printdln(" ", name, filename) }
	probe syscall.socketcall { if (ours() && call == 9) println(name) }
	probe syscall.exit_group { if (ours()) { name = status + 1; println(name) } }
	probe syscall_any {
		if (ours() && name == "exit_group")
			printdln(" ", syscall_nr, syscall_num(name), syscall_num("none"))
	}'
	# The order of two probes on one call is not defined.
	sort -o out out
	sort <<-END | expect_lines
		$(variables_of_both)
		stat "/no/file"
		1
		231 231 -1
		$(variables_of_both)
		stat64 "/no/file"
		send 99 "hi" 2 0
		socketcall
		1
		252 252 -1
	END
}

run_cases
