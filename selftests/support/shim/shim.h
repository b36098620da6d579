/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel's interfaces as the module's portable part uses. */
#ifndef SHIM_H
#define SHIM_H

#include <errno.h>
#include <linux/types.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define U32_MAX UINT32_MAX
#define S32_MAX INT32_MAX
#define S16_MAX INT16_MAX

#define __percpu
#define IS_ENABLED(option) 0
#define ASM_CALL_CONSTRAINT
#define __printf(a, b) __attribute__((format(printf, a, b)))
#define __stringify_1(x) #x
#define __stringify(x) __stringify_1(x)
#define static_assert(test) _Static_assert(test, #test)
#define noinline __attribute__((__noinline__))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define container_of(p, type, member) \
	((type *)((char *)(p)-offsetof(type, member)))
#define sizeof_field(type, member) sizeof(((type *)0)->member)
#define round_up(x, to) ((((x)-1) | ((__typeof__(x))(to)-1)) + 1)
#define DIV_ROUND_UP(x, by) (((x) + (by)-1) / (by))
#define min(a, b)                     \
	({                            \
		__auto_type a_ = (a); \
		__auto_type b_ = (b); \
		a_ < b_ ? a_ : b_;    \
	})
#define max(a, b)                     \
	({                            \
		__auto_type c_ = (a); \
		__auto_type d_ = (b); \
		c_ > d_ ? c_ : d_;    \
	})
#define min3(a, b, c) ((a) < (b) ? min(a, c) : min(b, c))
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, x, low, high) min_t(type, max_t(type, x, low), high)
#define cpu_to_le64(x) (x)
#define le64_to_cpu(x) (x)
#define array_index_nospec(index, size) (index)

#define L1_CACHE_ALIGN(x) round_up(x, 64)
#define ____cacheline_aligned __attribute__((aligned(64)))

#define BITS_PER_LONG 64
#define BITS_TO_LONGS(bits) (((bits) + 63) / 64)
#define BIT(n) (1ul << (n))
#define BIT_ULL(n) (1ull << (n))
#define __ffs(x) __builtin_ctzl(x)
#define __ffs64(x) __builtin_ctzll(x)
#define __set_bit(n, map) ((map)[(n) / 64] |= BIT((n) % 64))
#define test_bit(n, map) ((map)[(n) / 64] >> (n) % 64 & 1)
#define hweight_long(x) __builtin_popcountl(x)
#define is_power_of_2(n) (__builtin_popcountll(n) == 1)
#define order_base_2(n) fls64((n)-1)

static inline int fls64(u64 x)
{
	return x ? 64 - __builtin_clzll(x) : 0;
}

static inline const void *memchr_inv(const void *start, int c, size_t size)
{
	const u8 *at = start;

	for (; size--; at++)
		if (*at != c)
			return at;
	return NULL;
}

#define READ_ONCE(x) (*(const volatile __typeof__(x) *)&(x))
#define WRITE_ONCE(x, value) (*(volatile __typeof__(x) *)&(x) = (value))
#define smp_mb() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define smp_mb__after_atomic() ((void)0)
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
#define smp_store_mb(x, value) __atomic_store_n(&(x), value, __ATOMIC_SEQ_CST)
#define cmpxchg(p, old, new) __sync_val_compare_and_swap(p, old, new)

typedef struct {
	int counter;
} atomic_t;

typedef struct {
	s64 counter;
} atomic64_t, local_t;

#define atomic_read(a) __atomic_load_n(&(a)->counter, __ATOMIC_RELAXED)
#define atomic_read_acquire(a) smp_load_acquire(&(a)->counter)
#define atomic_set_release(a, n) smp_store_release(&(a)->counter, n)
#define test_and_set_bit_lock(n, word) \
	(__atomic_fetch_or(word, BIT(n), __ATOMIC_SEQ_CST) & BIT(n))
#define atomic_try_cmpxchg_acquire(a, old, new)                     \
	__atomic_compare_exchange_n(&(a)->counter, old, new, false, \
				    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)
#define atomic_or(n, a) __sync_fetch_and_or(&(a)->counter, n)
#define atomic_andnot(n, a) __sync_fetch_and_and(&(a)->counter, ~(n))
#define atomic_fetch_andnot_release atomic_andnot
#define atomic_fetch_sub_release(n, a) __sync_fetch_and_sub(&(a)->counter, n)
#define atomic64_set atomic_set_release
#define atomic64_add_return(n, a) __sync_add_and_fetch(&(a)->counter, n)
#define atomic64_add atomic64_add_return
#define atomic64_inc_return(a) atomic64_add_return(1, a)
#define local_inc(a) ((a)->counter++)
#define local_dec(a) ((a)->counter--)

#define TASK_COMM_LEN 16

struct task_struct {
	int pid, tgid;
	char comm[TASK_COMM_LEN];
	int lives; /* looks for a fatal signal that will find none */
};

struct hlist_node {
	void *unused;
};

struct irq_work {
	unsigned long queued;
};

extern struct task_struct shim_task;
#define current (&shim_task)
#define fatal_signal_pending(task) ((task)->lives-- <= 0)
#define irq_work_queue(work) __sync_fetch_and_add(&(work)->queued, 1)
#define cond_resched() ((void)0)
/* A thread, unlike a handler, can be preempted while it holds a lock. */
#define cpu_relax() sched_yield()

/* A test may make the budget small, so that endless loops end soon. */
extern long shim_budget;
extern const long shim_full_budget;
#define SONDE_WORK shim_budget

/* The module's basic blocks so far, or in a fuzzer its loads. */
extern __thread u64 shim_effort;
/* Of sonde_alloc(): blocks in use, and bytes ever taken. */
extern long shim_blocks;
extern u64 shim_bytes;

u64 get_random_u64(void);
u64 ktime_get_mono_fast_ns(void);
#define sched_clock ktime_get_mono_fast_ns

#endif
