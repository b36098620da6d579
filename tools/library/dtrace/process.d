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

/* The first PID namespace has a fixed inode number, and its ids are in the task. */
inline int __on_host = __pid_namespace() == 0xeffffffc;

/* In the tool's namespace, or 0 if it has no number there. */
pid_t __pid_number(struct pid *ids)
{
	int level = ids ? ids->level : -1;
	struct upid *numbers = &ids->numbers[0];

	while (level >= 0 && numbers[level].ns->ns.inum != __pid_namespace())
		level--;
	return level < 0 ? 0 : numbers[level].nr;
}

/* The kinds are those of enum pid_type. */
inline pid_t __shared_id[struct task_struct *task, int kind] = __pid_number(task->signal->pids[kind]);

inline pid_t __process_id[struct task_struct *task] = __on_host ? task->tgid : __shared_id[task, 1];

dev_t __terminal(struct tty_struct *tty)
{
	return tty ? (tty->driver->major << 20) + tty->driver->minor_start + tty->index : -1;
}

translator psinfo_t < struct task_struct *task > {
	pr_nlwp = task->signal->nr_threads;
	pr_pid = __process_id[task];
	pr_ppid = __process_id[task->real_parent];
	pr_pgid = __shared_id[task, 2];
	pr_sid = __shared_id[task, 3];
	pr_uid = task->real_cred->uid.val;
	pr_euid = task->real_cred->euid.val;
	pr_gid = task->real_cred->gid.val;
	pr_egid = task->real_cred->egid.val;
	pr_addr = (uintptr_t)task->group_leader;
	pr_ttydev = __terminal(task->signal->tty);
	pr_fname = stringof(task->comm);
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

inline processorid_t __cpu_of[struct task_struct *task] = task->thread_info.cpu;

/* sched:::change-pri shows a thread as it was before, even where it fires afterwards. */
this struct task_struct *__changed_task;
this int __former_prio;

translator lwpsinfo_t < struct task_struct *task > {
	pr_flag = task->__state & __TASK_STOPPED ? PR_STOPPED : 0;
	pr_lwpid = __on_host ? task->pid : __pid_number(task->thread_pid);
	pr_addr = (uintptr_t)task;
	pr_state = __thread_state(task);
	pr_sname = " SRZTI"[__thread_state(task)];
	pr_nice = task->static_prio - 120;
	pr_pri = __priority[task == this->__changed_task ? this->__former_prio : task->prio];
	pr_name = __class_name(task->policy);
	pr_clname = __class_name(task->policy);
	pr_onpro = __cpu_of[task];
};

/* From this CPU's copy of a per-CPU variable to another's. */
uintptr_t __on_cpu(uintptr_t own, processorid_t other)
{
	uintptr_t *offsets = (uintptr_t *)&`__per_cpu_offset;

	return own - offsets[cpu] + offsets[other];
}

chipid_t __package(processorid_t n)
{
	struct cpuinfo_x86 *info = (struct cpuinfo_x86 *)__on_cpu(&`cpu_info, n);

	return __either(info->topo.pkg_id, info->phys_proc_id);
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
