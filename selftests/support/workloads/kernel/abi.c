// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a fixed list of system calls, as a 64-bit program (abi) or a 32-bit one
 * (abi32). It has no C library, so it makes no others. The numbers are spelt
 * out, so that they owe nothing to the headers that the tool is built with.
 */
#include <asm/unistd.h>

#define CLOSED 99 /* a descriptor */
#define CWD (-100)
#define UNMAPPED 0x10

/* Arguments that are left out are 0. */
#define CALL(name, ...) call(__NR_##name, (const long[6]){ __VA_ARGS__ })
#define AT(pointer) ((long)(pointer))

#ifdef __i386__
#define WIDE(high, low) low, high
#define SOCKET_CALL(name, number, ...) \
	CALL(socketcall, number, AT(((long[]){ __VA_ARGS__ })))

static long call(long number, const long *args)
{
	const long last[] = { number, args[5] };
	long result = AT(last);

	asm volatile("push %%ebp\n"
		     "mov 4(%%eax), %%ebp\n"
		     "mov (%%eax), %%eax\n"
		     "int $0x80\n"
		     "pop %%ebp"
		     : "+a"(result)
		     : "b"(args[0]), "c"(args[1]), "d"(args[2]), "S"(args[3]),
		       "D"(args[4])
		     : "memory");
	return result;
}
#else
#define WIDE(high, low) ((long)(high) << 32 | (low))
#define SOCKET_CALL(name, number, ...) CALL(name, __VA_ARGS__)

static long call(long number, const long *args)
{
	register long r10 asm("r10") = args[3];
	register long r8 asm("r8") = args[4];
	register long r9 asm("r9") = args[5];

	asm volatile("syscall"
		     : "+a"(number)
		     : "D"(args[0]), "S"(args[1]), "d"(args[2]), "r"(r10),
		       "r"(r8), "r"(r9)
		     : "rcx", "r11", "memory");
	return number;
}
#endif

static void files(void)
{
	static const char text[] =
		"0123456789012345678901234567890123456789012345678901234";
	int ends[2];

	CALL(open, AT("/no/\"such\"\n"), 02000000, 0777);
	CALL(openat, CWD, AT("/no/file"), 01101, 0640);
	CALL(openat, CLOSED, UNMAPPED, 040000000 | 04010002);
	CALL(access, AT("/no/file"), 6);
	CALL(write, -1, AT("a\0b\n"), 4);
	CALL(write, CLOSED, AT(text), sizeof(text));
	CALL(write, CLOSED, UNMAPPED, 1);
	CALL(lseek, CLOSED, -5, 2);
	CALL(pread64, CLOSED, 0, 7, WIDE(1, 2));
	CALL(preadv, CLOSED, 0, 1, WIDE(2, 3));
	CALL(fallocate, CLOSED, 0, WIDE(1, 0), WIDE(3, 1));
	CALL(utime, AT("/no/file"), AT(((long[]){ 11, 22 })));
	CALL(umask, 027);
	CALL(umask, 022);
	CALL(dup2, 1, 50);
	for (int fd = 0; fd < 2; fd++)
		CALL(close, fd);
	CALL(pipe2, AT(ends), 02000000);
}

static void sockets(void)
{
	static const unsigned char v4[16] = { 2, 0, 0x1f, 0x90, 127, 0, 0, 1 };
	static const unsigned char v6[28] = {
		10, [3] = 80, [7] = 5, [23] = 1, [24] = 3
	};

	SOCKET_CALL(socket, 1, 2, 02000000 | 1, 9999);
	SOCKET_CALL(connect, 3, CLOSED, AT(v4), sizeof(v4));
	CALL(connect, CLOSED, AT(v6), sizeof(v6));
	SOCKET_CALL(bind, 2, CLOSED, AT("\1\0/no/socket"), 5);
	SOCKET_CALL(sendto, 11, CLOSED, AT("hi"), 2, 0x4040, UNMAPPED, 16);
}

static void processes(void)
{
	static const char *const argv[] = { "one", "two words", 0 };
	static const char *const envp[] = { "A=1", "B=2", "C=3", 0 };
	static const long time[] = { 0, 1500 };
	static const long action[5] = { 1, 0x10000000, 0, 1 << 14 };
	static const long long clone_args[8] = { 0x10000 };
	static const unsigned int signals[] = { 1 << 1 | 1 << 9, 1 << 2 };

	CALL(execve, AT("/no/file"), AT(argv), AT(envp));
	CALL(kill, 0x7ffffff0, 15);
	CALL(rt_sigprocmask, 0, AT(signals), 0, 8);
	CALL(rt_sigaction, 12, AT(action), 0, 8);
	CALL(clone3, AT(clone_args), sizeof(clone_args));
	CALL(wait4, -1, 0, 0x40000001);
	CALL(clone, 0x10000 | 17);
	CALL(futex, AT(signals), 129, 1);
	CALL(nanosleep, AT(time));
	CALL(mprotect, 0x1001, 4096, 0);
}

static void calls_of_one_abi(void)
{
#ifdef __i386__
	static const long long time[] = { 0, 2500 };

	CALL(mmap2, 0x50000, 8192, 3, 0x32, -1, 0);
	CALL(_llseek, CLOSED, 1, 2, 0, 1);
	CALL(stat64, AT("/no/file"));
	CALL(clock_nanosleep_time64, 1, 0, AT(time));
	SOCKET_CALL(send, 9, CLOSED, AT("hi"), 2, 0);
	CALL(socketcall, 3, UNMAPPED);
#else
	CALL(mmap, 0x50000, 8192, 3, 0x32, -1, 0);
	CALL(stat, AT("/no/file"));
#endif
}

void start(void);

__attribute__((force_align_arg_pointer)) void start(void)
{
	/* A handler cannot read pages that have not been brought in. */
	CALL(mlockall, 1);
	files();
	sockets();
	processes();
	calls_of_one_abi();
	CALL(exit_group, 0);
}
