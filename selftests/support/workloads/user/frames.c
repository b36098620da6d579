// SPDX-License-Identifier: GPL-2.0
/*
 * Call chains without frame pointers. Each ends in mark(), which calls getppid.
 *
 * frames [-r|-R] CHAIN [ARG]	-r prints "ready" and repeats it until killed,
 *				and -R does so without ever sleeping
 *
 * sort		through qsort()
 * signal	through a handler on its own stack, for a fault in a function's
 *		first instruction
 * blocked	both of these, and mark() calls pause instead
 * deep N	N frames of 1 KB
 * aligned	a function that realigns its stack
 * bare		a function with a frame pointer and no CFI
 * jit		the same in anonymous memory, named in a perf map
 * mangled	functions with the symbols of C++ and Rust
 * plugin PATH	through a library that was opened 50 ms before
 * steps	a mark after each instruction of a first call of clock_gettime()
 * vfork	no mark, but a vfork
 */
#include <alloca.h>
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define FRAME __attribute__((noinline, noclone))
#define TRAP_FLAG "0x100"

typedef void caller_fn(void (*callee)(void));

static long mark_call = SYS_getppid;
static sigjmp_buf after_fault;
static const char *argument = "";

static FRAME void mark(void)
{
	long nr = mark_call;

	asm volatile("syscall" : "+a"(nr) : : "rcx", "r11", "memory");
}

caller_fn without_cfi;
extern const char without_cfi_end[];
void faults_at_once(void);

asm(".text\n"
    ".type without_cfi, @function\n"
    "without_cfi:\n"
    "	push %rbp\n"
    "	mov %rsp, %rbp\n"
    "	sub $64, %rsp\n"
    "	.nops 16\n"
    "	call *%rdi\n"
    "	leave\n"
    "	ret\n"
    "without_cfi_end:\n"
    ".size without_cfi, . - without_cfi\n"
    ".type faults_at_once, @function\n"
    "faults_at_once:\n"
    "	.cfi_startproc\n"
    "	ud2\n"
    "	.cfi_endproc\n"
    ".size faults_at_once, . - faults_at_once\n");

static FRAME void handler(int signal)
{
	mark();
	if (signal == SIGILL)
		siglongjmp(after_fault, 1);
}

static void handle(int signal)
{
	static char own_stack[1 << 16];
	stack_t stack = { .ss_sp = own_stack, .ss_size = sizeof(own_stack) };
	struct sigaction action = { .sa_handler = handler,
				    .sa_flags = SA_ONSTACK };

	must(sigaltstack(&stack, NULL), "sigaltstack");
	must(sigaction(signal, &action, NULL), "sigaction");
}

static FRAME void run_signal(void)
{
	handle(SIGILL);
	if (!sigsetjmp(after_fault, 1))
		faults_at_once();
}

static FRAME int compare(const void *left, const void *right)
{
	if (mark_call == SYS_pause)
		run_signal();
	else
		mark();
	return *(const int *)left - *(const int *)right;
}

static FRAME void run_sort(void)
{
	int numbers[] = { 2, 1 };

	qsort(numbers, ARRAY_SIZE(numbers), sizeof(numbers[0]), compare);
}

static FRAME void run_blocked(void)
{
	mark_call = SYS_pause;
	run_sort();
}

static FRAME void recurse(long depth)
{
	char room[1024];

	asm volatile("" : : "r"(room) : "memory");
	if (depth > 1)
		recurse(depth - 1);
	else
		mark();
}

static FRAME void run_deep(void)
{
	recurse(number(argument));
}

static FRAME void run_aligned(void)
{
	char room[64] __attribute__((aligned(64)));
	char *more = alloca(strlen(argument) + 1);

	asm volatile("" : : "r"(room), "r"(more) : "rbx", "memory");
	mark();
}

static FRAME void run_bare(void)
{
	without_cfi(mark);
}

static void *compile(void)
{
	size_t size = without_cfi_end - (const char *)without_cfi;
	void *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (code == MAP_FAILED || !map)
		err(1, "%s", path);
	fprintf(map, "%lx %zx replaced\nno entry\n%lx %zx jitted\033[m\n",
		(unsigned long)code, size, (unsigned long)code, size);
	fclose(map);
	return memcpy(code, without_cfi, size);
}

static FRAME void run_jit(void)
{
	static caller_fn *code;

	code = code ?: (caller_fn *)compile();
	code(mark);
}

static void rust_v0(void) asm("_RNvNtCs1234_5shelf4book4read");
static void rust_legacy(void) asm("_ZN5shelf4open17h0123456789abcdefE");
static void cplusplus(void) asm("_ZN5shelf4Book4findEPKci");

static FRAME void rust_v0(void)
{
	mark();
}

static FRAME void rust_legacy(void)
{
	rust_v0();
}

static FRAME void cplusplus(void)
{
	rust_legacy();
}

static bool restless;

static void rest(useconds_t time)
{
	if (!restless)
		usleep(time);
}

static FRAME void run_plugin(void)
{
	void *library = dlopen(argument, RTLD_NOW);
	caller_fn *call = library ? dlsym(library, "plugin_call") : NULL;

	if (!call)
		errx(1, "%s", dlerror());
	rest(50000);
	call(mark);
}

static FRAME void stepped(void)
{
	struct timespec now;

	/* The vDSO starts over on other clocks if a tick comes between steps. */
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	run_aligned();
}

static FRAME void run_steps(void)
{
	handle(SIGTRAP);
	/* The flag takes effect one instruction after it is set or cleared. */
	asm volatile("pushf; orq $" TRAP_FLAG ", (%%rsp); popf" : : : "memory");
	stepped();
	/* This makes rbp the frame's base, which the pushes do not move. */
	asm volatile("pushf; andq $~" TRAP_FLAG ", (%%rsp); popf"
		     :
		     : "r"(__builtin_frame_address(0))
		     : "memory");
}

static FRAME void run_vfork(void)
{
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
	if (!vfork())
		_exit(0);
}

static const struct {
	const char *name;
	void (*run)(void);
} chains[] = {
	{ "sort", run_sort },	    { "signal", run_signal },
	{ "blocked", run_blocked }, { "deep", run_deep },
	{ "aligned", run_aligned }, { "bare", run_bare },
	{ "jit", run_jit },	    { "mangled", cplusplus },
	{ "plugin", run_plugin },   { "steps", run_steps },
	{ "vfork", run_vfork },
};

int main(int argc, char **argv)
{
	bool repeat = argc > 1 && !strcasecmp(argv[1], "-r");
	size_t i = 0;

	if (argc < 2 + repeat)
		errx(2, "usage: frames [-r|-R] CHAIN [ARG]");
	while (strcmp(chains[i].name, argv[1 + repeat]) != 0)
		if (++i == ARRAY_SIZE(chains))
			errx(2, "no chain is named '%s'", argv[1 + repeat]);
	argument = argv[2 + repeat] ?: "";
	if (repeat) {
		restless = argv[1][1] == 'R';
		puts("ready");
		fflush(stdout);
	}
	for (;;) {
		chains[i].run();
		if (!repeat)
			return 0;
		rest(20000);
	}
}
