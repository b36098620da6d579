/* SPDX-License-Identifier: GPL-2.0 */
/* Processes, threads and CPUs. A member that no translator sets has no meaning on Linux. */

typedef struct psinfo {
	int pr_nlwp;
	pid_t pr_pid, pr_ppid, pr_pgid, pr_sid;
	uid_t pr_uid, pr_euid;
	gid_t pr_gid, pr_egid;
	uintptr_t pr_addr;
	dev_t pr_ttydev;
	string pr_fname, pr_psargs;
	int pr_argc;
	uintptr_t pr_argv, pr_envp;
	char pr_dmodel;
	id_t pr_taskid, pr_projid, pr_poolid, pr_zoneid, pr_contract;
} psinfo_t;

typedef struct lwpsinfo {
	int pr_flag;
	id_t pr_lwpid;
	uintptr_t pr_addr, pr_wchan;
	char pr_stype, pr_state, pr_sname, pr_nice;
	int pr_pri;
	string pr_name, pr_clname;
	processorid_t pr_onpro;
	psetid_t pr_bindpset;
} lwpsinfo_t;

typedef struct cpuinfo {
	processorid_t cpu_id;
	psetid_t cpu_pset;
	chipid_t cpu_chip;
	lgrp_id_t cpu_lgrp;
} cpuinfo_t;

enum { SSLEEP = 1, SRUN, SZOMB, SSTOP, SIDL, SONPROC, SWAIT };
enum { PR_STOPPED = 1 };
enum { PR_MODEL_ILP32 = 1, PR_MODEL_LP64 };

dev_t __terminal(struct tty_struct *tty)
{
	return tty ? MKDEV(tty->driver->major, tty->driver->minor_start + tty->index) : -1;
}

translator psinfo_t < struct task_struct *task > {
	pr_nlwp = task->signal->nr_threads;
	pr_pid = task_ns_pid(task);
	pr_ppid = task_ns_pid(task_parent(task));
	pr_pgid = __task_id(task, 2);
	pr_sid = __task_id(task, 3);
	pr_uid = task_uid(task);
	pr_euid = task_euid(task);
	pr_gid = task_gid(task);
	pr_egid = task_egid(task);
	pr_addr = (uintptr_t)task->group_leader;
	pr_ttydev = __terminal(task->signal->tty);
	pr_fname = task_execname(task);
	pr_psargs = __command_line(task);
	pr_argc = __argc(task);
	pr_argv = __stack_word(task, 1);
	pr_envp = __stack_word(task, __argc(task) + 2);
	pr_dmodel = __word_size(task) == 4 ? PR_MODEL_ILP32 : PR_MODEL_LP64;
};

/* Bits of a task's __state, which BTF does not have. */
enum { __TASK_STOPPED = 12, __TASK_DEAD = 0x80, __TASK_WAKING = 0x200, __TASK_NEW = 0x800 };

char __thread_state(struct task_struct *task)
{
	unsigned int state = task->__state;

	if (task->exit_state || state & __TASK_DEAD)
		return SZOMB;
	if (state & __TASK_STOPPED)
		return SSTOP;
	if (state & __TASK_NEW)
		return SIDL;
	return state & ~__TASK_WAKING ? SSLEEP : SRUN;
}

string __class_name(unsigned int policy)
{
	return policy == 0 ? "TS" : policy == 1 ? "FF" : policy == 2 ? "RR" : policy == 3 ? "B" :
	       policy == 5 ? "IDL" : policy == 6 ? "DLN" : lltostr(policy);
}

/* The kernel counts down. This is what "ps -o pri" shows. */
inline pri_t __priority[int kernel_priority] = 139 - kernel_priority;

/* sched:::change-pri shows a thread as it was before, even where it fires afterwards. */
this struct task_struct *__changed_task;
this int __former_prio;

translator lwpsinfo_t < struct task_struct *task > {
	pr_flag = task->__state & __TASK_STOPPED ? PR_STOPPED : 0;
	pr_lwpid = task_ns_tid(task);
	pr_addr = (uintptr_t)task;
	pr_state = __thread_state(task);
	pr_sname = " SRZTI"[__thread_state(task)];
	pr_nice = task_nice(task);
	pr_pri = __priority[task == this->__changed_task ? this->__former_prio : task->prio];
	pr_name = __class_name(task->policy);
	pr_clname = __class_name(task->policy);
	pr_onpro = task_cpu(task);
};

/* From this CPU's copy of a per-CPU variable to another's. */
uintptr_t __on_cpu(uintptr_t own, processorid_t other)
{
	uintptr_t *offsets = (uintptr_t *)&`__per_cpu_offset;

	return own - offsets[cpu] + offsets[other];
}

translator cpuinfo_t < processorid_t n > {
	cpu_id = n;
	cpu_chip = __package(n);
	cpu_lgrp = __either(*(int *)__on_cpu(&`numa_node, n), 0);
};

inline psinfo_t *curpsinfo = xlate < psinfo_t * > (curthread);
inline lwpsinfo_t *curlwpsinfo = xlate < lwpsinfo_t * > (curthread);
inline cpuinfo_t *curcpu = xlate < cpuinfo_t * > (cpu);
inline chipid_t chip = curcpu->cpu_chip;
inline lgrp_id_t lgrp = curcpu->cpu_lgrp;
