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

uint16_t __group(uint64_t high, uint64_t low, int n) { return (n < 4 ? high : low) >> 16 * (3 - n % 4); }

/* As RFC 5952 has it: the first of the longest runs of zeroes is left out. */
string inet_ntoa6(uintptr_t address)
{
	uint64_t high = ntohll(((uint64_t *)address)[0]);
	uint64_t low = ntohll(((uint64_t *)address)[1]);
	string text = "";
	int start = -1;
	int longest = 1;
	int run = 0;
	int n = 0;

	if (!high && low >> 32 == 0xffff)
		return strjoin("::ffff:", ip_ntop(htonl(low)));
	while (n < 8) {
		run = __group(high, low, n++) ? 0 : run + 1;
		if (run > longest) {
			longest = run;
			start = n - run;
		}
	}
	n = 0;
	while (n < 8) {
		if (n == start) {
			text = strjoin(text, "::");
			n += longest;
		} else {
			text = __format("%s%s%x", text, n && (start < 0 || n != start + longest) ? ":" : "",
					__group(high, low, n));
			n++;
		}
	}
	return text;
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
