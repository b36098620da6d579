/* SPDX-License-Identifier: GPL-2.0 */
/* The subroutines on numbers, addresses and locks. */

int rand() { return (uint64_t)__random() >> 33; }

int progenyof(pid_t ancestor) { return in_family(ancestor); }

void copyinto(uintptr_t from, size_t size, void *to) { __copy_user(from, to, size); }

major_t getmajor(dev_t device) { return MAJOR(device); }

minor_t getminor(dev_t device) { return MINOR(device); }

uint16_t htons(uint16_t x) { return __htons(x); }

uint32_t htonl(uint32_t x) { return __htonl(x); }

uint64_t htonll(uint64_t x) { return __htonll(x); }

uint16_t ntohs(uint16_t x) { return htons(x); }

uint32_t ntohl(uint32_t x) { return htonl(x); }

uint64_t ntohll(uint64_t x) { return htonll(x); }

string inet_ntoa(uintptr_t address) { return ip_ntop(*(uint32_t *)address); }

string inet_ntoa6(uintptr_t address)
{
	return __ip6_short(((uint64_t *)address)[0], ((uint64_t *)address)[1]);
}

string inet_ntop(int family, uintptr_t address)
{
	if (family != AF_INET && family != AF_INET6)
		error("illegal operation");
	return family == AF_INET ? inet_ntoa(address) : inet_ntoa6(address);
}

struct task_struct *mutex_owner(struct mutex *lock)
{
	return (struct task_struct *)(__either(lock->owner.counter, (long)lock->rtmutex.owner) & ~7L);
}

int mutex_owned(struct mutex *lock) { return mutex_owner(lock) == curthread; }

/* The low byte is the writer's, and the readers are counted from bit 9. */
int rw_write_held(rwlock_t *lock) { return (lock->raw_lock.cnts.counter & 255) != 0; }

int rw_iswriter(rwlock_t *lock) { return (lock->raw_lock.cnts.counter & 511) != 0; }

int rw_read_held(rwlock_t *lock) { return lock->raw_lock.cnts.counter >> 9 != 0; }
