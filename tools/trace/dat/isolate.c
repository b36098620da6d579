// SPDX-License-Identifier: GPL-2.0
#include "trace/dat/guard.h"

#include <setjmp.h>
#include <sys/time.h>

#include "base/arena.h"

static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGVTALRM };

volatile sig_atomic_t guard_progress;
static sigjmp_buf escape;

static void on_signal(int number)
{
	if (number != SIGVTALRM || !guard_progress)
		siglongjmp(escape, 1);
	guard_progress = false;
}

static void set_timer(int seconds)
{
	struct itimerval timer = { { seconds, 0 }, { seconds, 0 } };

	setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

static bool survives(void (*work)(void *context), void *context, int seconds)
{
	if (sigsetjmp(escape, true))
		return false;
	guard_progress = false;
	set_timer(seconds);
	work(context);
	return true;
}

bool guard_run(void (*work)(void *context), void *context, int seconds)
{
	/* The parser of formats recurses as deep as a format asks. */
	static char spare[64 << 10];
	stack_t stack = { .ss_sp = spare, .ss_size = sizeof(spare) };
	struct sigaction ours = { .sa_handler = on_signal,
				  .sa_flags = SA_ONSTACK | SA_RESTART };
	struct sigaction theirs[ARRAY_SIZE(signals)];
	bool survived;

	sigaltstack(&stack, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &ours, &theirs[i]);
	survived = survives(work, context, seconds);
	set_timer(0);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &theirs[i], NULL);
	return survived;
}
