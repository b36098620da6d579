// SPDX-License-Identifier: GPL-2.0
/*
 * Reads at untrusted addresses. The kernel's fault-safe copies would also read
 * a device's registers, which can lose its interrupts or hang the bus, so the
 * page table entry is checked first.
 */
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>
#include <asm/e820/types.h>
#include <asm/word-at-a-time.h>

#include "arch/arch.h"
#include "compat/migration.h"

/* Write-back is entry 0 of the kernel's PAT, at every page size. */
#define CHECKED (_PAGE_PRESENT | _PAGE_PCD | _PAGE_PWT)
#define STRING_PIECE 128

static bool is_ram(u64 entry, unsigned long page_size, unsigned long address)
{
	u64 physical = (entry & PTE_PFN_MASK & -page_size) +
		       (address & (page_size - 1));
	struct page *page;

	/* Video memory and ROMs lie in the direct map, as if they were RAM. */
	if ((entry & CHECKED) != _PAGE_PRESENT ||
	    (physical >= ISA_START_ADDRESS && physical < ISA_END_ADDRESS))
		return false;
	/* So do pages that a balloon has given to the hypervisor. */
	page = pfn_to_online_page(PHYS_PFN(physical));
	return page && !PageOffline(page) && !PageHWPoison(page);
}

static bool is_kernel_ram(unsigned long address)
{
	unsigned int level;
	pte_t *entry;

	/* lookup_address() would drop the upper bits of a non-canonical one. */
	if (address < -(1ul << __VIRTUAL_MASK_SHIFT))
		return false;
	entry = lookup_address(address, &level);
	return entry && is_ram(pte_val(READ_ONCE(*entry)),
			       page_level_size(level), address);
}

/*
 * The kernel marks each small page of a process that is not an ordinary one, so
 * the others need no search of memory's sections. GUP-fast relies on that too.
 */
static __always_inline bool is_ordinary(u64 entry)
{
	struct page *page;

	if ((entry & (CHECKED | _PAGE_SPECIAL)) != _PAGE_PRESENT)
		return false;
	page = pfn_to_page(PHYS_PFN(entry & PTE_PFN_MASK));
	return !is_zone_device_page(page) && !PageHWPoison(page);
}

/* Where a walk of the page tables ended, and what it found there. */
struct leaf {
	pte_t *slot;
	u64 entry;
	unsigned int shift;
};

/* An entry has the same form at every level, however many there are. */
static __always_inline struct leaf find_leaf(unsigned long address)
{
	struct leaf leaf = { .shift = PGDIR_SHIFT };
	pte_t *table = (pte_t *)current->mm->pgd;
	u64 ends;

	do {
		leaf.slot = &table[(address >> leaf.shift) % PTRS_PER_PTE];
		leaf.entry = pte_val(READ_ONCE(*leaf.slot));
		ends = (leaf.entry & (_PAGE_PRESENT | _PAGE_PSE)) ^
		       _PAGE_PRESENT;
		/* A mispredicted branch must not take a huge page for a table. */
		table = __va(leaf.entry & PTE_PFN_MASK &
			     array_index_mask_nospec(ends, 1));
		if (ends)
			return leaf;
		leaf.shift -= PMD_SHIFT - PAGE_SHIFT;
	} while (leaf.shift > PAGE_SHIFT);
	leaf.slot = &table[pte_index(address)];
	leaf.entry = pte_val(READ_ONCE(*leaf.slot));
	leaf.shift = PAGE_SHIFT;
	return leaf;
}

/*
 * With interrupts off: whether the current task's page tables may be walked for
 * @address. A hit can come while others are loaded: in a switch, an exec, or the
 * patching of code. A switch also leaves mm_cpumask() before it loads the next,
 * and from then on whoever frees a table does not wait for this CPU.
 */
static __always_inline bool may_walk(unsigned long *address)
{
	struct mm_struct *mm = current->mm;
	unsigned long end = TASK_SIZE_MAX;

	/* The mask's assembly cannot take a constant of 64 bits. */
	OPTIMIZER_HIDE_VAR(end);
	if (*address >= end || !mm || mm->pgd != __va(read_cr3_pa()) ||
	    !cpumask_test_cpu(raw_smp_processor_id(), mm_cpumask(mm)))
		return false;
	/*
	 * Not even a mispredicted branch may read kernel memory for an
	 * unprivileged user.
	 */
	*address = array_index_nospec(*address, end);
	return true;
}

/* With interrupts off: whether @address is mapped to a page of RAM. */
static __always_inline bool may_read_user(unsigned long *address)
{
	struct leaf leaf;

	if (!may_walk(address))
		return false;
	leaf = find_leaf(*address);
	return likely(leaf.shift == PAGE_SHIFT && is_ordinary(leaf.entry)) ||
	       is_ram(leaf.entry, 1ul << leaf.shift, *address);
}

static bool spans_pages(unsigned long address, size_t size)
{
	return offset_in_page(address) + size > PAGE_SIZE;
}

/*
 * In all of these, interrupts are off as in GUP-fast: nobody can finish taking
 * a page table away, or putting something else in the place of a page.
 */
bool sonde_safe_read_kernel(void *to, unsigned long address, size_t size)
{
	unsigned long flags;
	bool done;

	local_irq_save(flags);
	done = is_kernel_ram(address) &&
	       (!spans_pages(address, size) ||
		is_kernel_ram(address + size - 1)) &&
	       !copy_from_kernel_nofault(to, (void *)address, size);
	local_irq_restore(flags);
	return done;
}

/*
 * A page can be in memory and yet not mapped: NUMA balancing hides pages to see
 * who touches them, and a page that is being moved keeps its contents until the
 * entry changes again. This gives the frame of such a page, or 0.
 */
static unsigned long hidden_pfn(struct leaf leaf)
{
	bool huge = leaf.shift > PAGE_SHIFT && (leaf.entry & _PAGE_PSE);
	pte_t pte = __pte(leaf.entry);

	/* A huge page that is being split has neither of the two bits. */
	if (!pte_present(pte))
		return huge ? 0 : sonde_migrating_pfn(pte);
	if ((leaf.entry & (CHECKED | _PAGE_SPECIAL)) ||
	    (leaf.shift > PAGE_SHIFT && !huge))
		return 0;
	return pte_pfn(pte);
}

/* Where the kernel sees @address, which is in a page of 1 << @shift bytes. */
static unsigned long direct_map(unsigned long pfn, unsigned int shift,
				unsigned long address)
{
	unsigned long mask = (1ul << shift) - 1;

	return (unsigned long)__va((PFN_PHYS(pfn) & ~mask) + (address & mask));
}

/*
 * No TLB holds a hidden page, so it can be freed without an IPI to this CPU.
 * The bytes are the process's only if the entry is still the same afterwards.
 */
static bool read_hidden(void *to, unsigned long address, size_t size)
{
	unsigned long pfn;
	struct leaf leaf;

	if (!may_walk(&address))
		return false;
	leaf = find_leaf(address);
	pfn = hidden_pfn(leaf);
	if (!pfn)
		return false;
	if (sonde_safe_read_kernel(to, direct_map(pfn, leaf.shift, address),
				   size)) {
		smp_rmb(); /* the entry changes before the page is freed */
		if (pte_val(READ_ONCE(*leaf.slot)) == leaf.entry)
			return true;
	}
	memset(to, 0, size);
	return false;
}

/* Within one page, which may have come back since it was found hidden. */
static bool read_user_page(void *to, unsigned long address, size_t size)
{
	return read_hidden(to, address, size) ||
	       (may_read_user(&address) &&
		!raw_copy_from_user(to, (void __user *)address, size));
}

static noinline bool read_user_slowly(void *to, unsigned long address,
				      size_t size)
{
	size_t first = min_t(size_t, size, PAGE_SIZE - offset_in_page(address));

	return read_user_page(to, address, first) &&
	       (first == size ||
		read_user_page(to + first, address + first, size - first));
}

bool sonde_safe_read_user(void *to, unsigned long address, size_t size)
{
	unsigned long flags;
	bool done;

	local_irq_save(flags);
	pagefault_disable();
	done = likely(!spans_pages(address, size) && may_read_user(&address) &&
		      !raw_copy_from_user(to, (void __user *)address, size)) ||
	       read_user_slowly(to, address, size);
	pagefault_enable();
	local_irq_restore(flags);
	return done;
}

/* Whole words while there are any, so it may copy a little past the NUL. */
static __always_inline long copy_string(char *to, const char __user *from,
					size_t size)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long word, nuls;
	size_t len;

	if (!user_read_access_begin(from, size))
		return -EFAULT;
	for (len = 0; len + sizeof(word) <= size; len += sizeof(word)) {
		unsafe_get_user(word,
				(const unsigned long __user *)(from + len),
				fault);
		*(unsigned long *)(to + len) = word;
		if (has_zero(word, &nuls, &constants)) {
			user_read_access_end();
			return len + __ffs(nuls) / BITS_PER_BYTE;
		}
	}
	for (; len < size; len++) {
		unsafe_get_user(to[len], from + len, fault);
		if (!to[len])
			break;
	}
	user_read_access_end();
	return len;

fault:
	user_read_access_end();
	return -EFAULT;
}

/* In pieces, since the caller pays only for the string's length. */
static noinline long copy_string_slowly(char *to, unsigned long address,
					size_t size)
{
	size_t len = 0;

	while (len < size) {
		size_t piece = min_t(size_t, size - len, STRING_PIECE);
		size_t text;

		if (!read_user_page(to + len, address + len, piece))
			return -EFAULT;
		text = strnlen(to + len, piece);
		len += text;
		if (text < piece)
			break;
	}
	return len;
}

long sonde_safe_read_user_string(char *to, unsigned long address, size_t size)
{
	long len = -EFAULT;
	unsigned long flags;

	local_irq_save(flags);
	pagefault_disable();
	if (may_read_user(&address))
		len = copy_string(to, (char __user *)address, size);
	if (unlikely(len < 0))
		len = copy_string_slowly(to, address, size);
	pagefault_enable();
	local_irq_restore(flags);
	return len;
}

static bool read_entry(u64 *entry, const pte_t *slot)
{
	return sonde_safe_read_kernel(entry, (unsigned long)slot,
				      sizeof(*entry));
}

/*
 * Another process's tables can be freed at any moment, with no IPI to this CPU,
 * so unlike find_leaf() this dereferences none of them.
 */
static bool find_remote_leaf(struct leaf *leaf, pte_t *table,
			     unsigned long address)
{
	for (leaf->shift = PGDIR_SHIFT;;
	     leaf->shift -= PMD_SHIFT - PAGE_SHIFT) {
		leaf->slot = &table[(address >> leaf->shift) % PTRS_PER_PTE];
		if (!read_entry(&leaf->entry, leaf->slot))
			return false;
		if (leaf->shift == PAGE_SHIFT ||
		    (leaf->entry & (_PAGE_PRESENT | _PAGE_PSE)) !=
			    _PAGE_PRESENT)
			return true;
		table = __va(leaf->entry & PTE_PFN_MASK);
	}
}

bool sonde_safe_read_remote(void *to, unsigned long pgd, unsigned long address,
			    size_t size)
{
	unsigned long pfn;
	struct leaf leaf;
	u64 now;

	if (address >= TASK_SIZE_MAX ||
	    !find_remote_leaf(&leaf, (pte_t *)pgd, address))
		return false;
	if (leaf.entry & _PAGE_PRESENT)
		pfn = is_ram(leaf.entry, 1ul << leaf.shift, address) ?
			      PHYS_PFN(leaf.entry & PTE_PFN_MASK) :
			      0;
	else
		pfn = hidden_pfn(leaf);
	if (!pfn || !sonde_safe_read_kernel(
			    to, direct_map(pfn, leaf.shift, address), size))
		return false;
	/* The bytes are the process's only if it still has that page. */
	smp_rmb();
	return read_entry(&now, leaf.slot) &&
	       (now == leaf.entry ||
		pte_pfn(__pte(now)) == pte_pfn(__pte(leaf.entry)));
}
