/* SPDX-License-Identifier: GPL-2.0 */
/* The built-in variables. */

inline int64_t arg0 = __arg(0);
inline int64_t arg1 = __arg(1);
inline int64_t arg2 = __arg(2);
inline int64_t arg3 = __arg(3);
inline int64_t arg4 = __arg(4);
inline int64_t arg5 = __arg(5);
inline int64_t arg6 = __arg(6);
inline int64_t arg7 = __arg(7);
inline int64_t arg8 = __arg(8);
inline int64_t arg9 = __arg(9);

inline string probeprov = __provider();
inline string probemod = __module();
inline string probefunc = __function();
inline string probename = __name();
inline uint_t id = __id();
inline uint_t epid = __epid();

inline uint64_t timestamp = __timestamp();
inline uint64_t vtimestamp = __vtimestamp();
inline int64_t walltimestamp = gettimeofday_ns();

inline struct task_struct *curthread = (struct task_struct *)task_current();
inline pid_t pid = __pid();
inline pid_t ppid = __ppid();
inline id_t tid = __tid();
inline uid_t uid = __uid();
inline gid_t gid = __gid();
inline string execname = __execname();
inline string process_name = __process_name();
inline int64_t block_bytes[struct task_struct *task] = __either(task->ioac.read_bytes + task->ioac.write_bytes, -1);
inline processorid_t cpu = __cpu();
inline int errno = __errno();
inline string zonename = "global";

inline uint_t stackdepth = __depth(stack(1024));
inline uint_t ustackdepth = __depth(ustack(1024));
inline uintptr_t caller = __frame(stack(2), 1);

inline uint64_t uregs[int register_number] = __user_register(register_number);

/* ERROR's arg4. */
enum {
	DTRACEFLT_UNKNOWN, DTRACEFLT_BADADDR, DTRACEFLT_BADALIGN, DTRACEFLT_ILLOP,
	DTRACEFLT_DIVZERO, DTRACEFLT_NOSCRATCH, DTRACEFLT_KPRIV, DTRACEFLT_UPRIV,
	DTRACEFLT_TUPOFLOW, DTRACEFLT_BADSTACK
};

/* The kernel's BTF does not give the types of these. */
extern unsigned long jiffies, max_pfn, avenrun[3], total_forks;
extern uint64_t jiffies_64;
extern int nr_threads;
extern unsigned int nr_cpu_ids, cpu_khz;
extern char linux_banner[], *saved_command_line;
extern struct task_struct init_task;
