// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel code for tests to probe. Writing N to a parameter calls subject_work()
 * N times, with the context as its argument:
 *
 *	calls		1, in the writer
 *	locked		likewise, each under the spin lock at lock_address
 *	interrupts	2, in interrupts that the writer sends to CPU 0
 *	nmis		3, likewise in NMIs
 */
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#ifdef TWIN
#define trace_subject_event(context)
#else
#define CREATE_TRACE_POINTS
#include "subject_trace.h"
#endif

enum {
	IN_TASK = 1,
	IN_INTERRUPT,
	IN_NMI
};

static DEFINE_RAW_SPINLOCK(lock);
static unsigned long lock_address = (unsigned long)&lock;
module_param(lock_address, ulong, 0400);

static bool nmi_sent;

/* Its first instruction after the ftrace site is one that a kprobe can take. */
static __attribute__((__noipa__)) long subject_work(long context)
{
	asm volatile("nop");
	trace_subject_event(context);
	return context;
}

static void call(void)
{
	subject_work(IN_TASK);
}

static void call_locked(void)
{
	raw_spin_lock(&lock);
	subject_work(IN_TASK);
	raw_spin_unlock(&lock);
}

static void take_interrupt(void *unused)
{
	subject_work(IN_INTERRUPT);
}

static void send_interrupt(void)
{
	smp_call_function_single(0, take_interrupt, NULL, true);
}

static int take_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!READ_ONCE(nmi_sent))
		return NMI_DONE;
	subject_work(IN_NMI);
	WRITE_ONCE(nmi_sent, false);
	return NMI_HANDLED;
}

static void send_nmi(void)
{
	WRITE_ONCE(nmi_sent, true);
	apic->send_IPI_mask(cpumask_of(0), NMI_VECTOR);
	while (READ_ONCE(nmi_sent))
		cpu_relax();
}

static int repeat(const char *text, const struct kernel_param *parameter)
{
	void (*action)(void) = parameter->arg;
	unsigned long count;
	int err = kstrtoul(text, 0, &count);

	/* Other writers may come meanwhile. */
	kernel_param_unlock(THIS_MODULE);
	while (!err && count-- && !signal_pending(current)) {
		action();
		/* Unhooking waits for every task to be out of the hooks. */
		if (count % 64 == 0)
			cond_resched_tasks_rcu_qs();
	}
	kernel_param_lock(THIS_MODULE);
	return err;
}

module_param_call(calls, repeat, NULL, call, 0200);
module_param_call(locked, repeat, NULL, call_locked, 0200);
module_param_call(interrupts, repeat, NULL, send_interrupt, 0200);
module_param_call(nmis, repeat, NULL, send_nmi, 0200);

static int __init subject_init(void)
{
	return register_nmi_handler(NMI_LOCAL, take_nmi, 0, KBUILD_MODNAME);
}

static void __exit subject_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

module_init(subject_init);
module_exit(subject_exit);

MODULE_DESCRIPTION("Kernel code for sonde's tests to probe");
MODULE_LICENSE("GPL");
