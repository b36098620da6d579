// SPDX-License-Identifier: GPL-2.0
/* Chores with pages, the heap and a virtual machine. */
#include <fcntl.h>
#include <linux/kvm.h>
#include <linux/mman.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "activity.h"

#define HUGE_PAGE (512 * PAGE)

static char *map(long size, int flags)
{
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	return pages;
}

/* Writes to 3,000 new pages, and reads the next 2,000. */
static void faults(void)
{
	volatile char *pages = map(5000 * PAGE, 0);

	must(madvise((void *)pages, 5000 * PAGE, MADV_NOHUGEPAGE), "madvise");
	for (long i = 0; i < 3000; i++)
		pages[i * PAGE] = 1;
	for (long i = 3000; i < 5000; i++)
		(void)pages[i * PAGE];
	record_truth("address", (long)pages);
}

/* Has 3 huge pages cleared, and its child has 2 of them copied. */
static void huge(void)
{
	volatile char *pages = map(3 * HUGE_PAGE, MAP_HUGETLB);
	int child;

	pages[0] = pages[HUGE_PAGE] = pages[2 * HUGE_PAGE] = 1;
	child = spawn();
	if (!child) {
		pages[0] = pages[HUGE_PAGE] = 2;
		_exit(0);
	}
	reap(child);
	record_truth("child", child);
}

static void collapse(void)
{
	char *pages = map(2 * HUGE_PAGE, 0);

	pages += -(long)pages & (HUGE_PAGE - 1);
	must(madvise(pages, HUGE_PAGE, MADV_NOHUGEPAGE), "madvise");
	pages[0] = 1;
	must(madvise(pages, HUGE_PAGE, MADV_HUGEPAGE), "madvise");
	must(madvise(pages, HUGE_PAGE, MADV_COLLAPSE), "MADV_COLLAPSE");
}

/* Asks for 2^28 pages. */
static void greed(void)
{
	if (mmap(NULL, PAGE << 28, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		 0) != MAP_FAILED)
		errx(1, "was given a terabyte");
}

static void frees(void)
{
	void *volatile block = malloc(24);

	record_truth("address", (long)block);
	free(block);
}

/* Runs a virtual CPU that leaves by an OUT instruction, 25 times. */
static void machine(void)
{
	static const char out_forever[] = "\xe6\x10\xeb\xfc";
	struct kvm_userspace_memory_region region = {
		.guest_phys_addr = 0xfffff000,
		.memory_size = PAGE,
	};
	int kvm = (int)must(open("/dev/kvm", O_RDWR), "/dev/kvm");
	int vm = (int)must(ioctl(kvm, KVM_CREATE_VM, 0), "KVM_CREATE_VM");
	int cpu = (int)must(ioctl(vm, KVM_CREATE_VCPU, 0), "KVM_CREATE_VCPU");
	char *page = map(PAGE, 0);

	/* A CPU starts 16 bytes below 4 GB. */
	memcpy(page + PAGE - 16, out_forever, sizeof(out_forever));
	region.userspace_addr = (long)page;
	must(ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region), "memory region");
	for (int i = 0; i < 25; i++)
		must(ioctl(cpu, KVM_RUN, 0), "KVM_RUN");
}

const struct activity memory_activities[] = {
	{ "faults", faults },
	{ "huge", huge },
	{ "collapse", collapse },
	{ "greed", greed },
	{ "frees", frees },
	{ "machine", machine },
	{},
};
