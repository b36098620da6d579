// SPDX-License-Identifier: GPL-2.0
/*
 * The lists of executable mappings: lockless lookups for handlers, and updates
 * from hooks.
 */
#include <linux/hash.h>
#include <linux/mm.h>

#include "arch/arch.h"
#include "runtime/mappings/mappings.h"
#include "runtime/memory.h"

#define CHAIN_BITS 11
#define ENTRY_WORK 10
#define NO_WRITER (-1)
/* A program with its loader and libc has more, and a forked child needs none. */
#define MAPPINGS_PER_SPACE 2

struct mapping {
	struct sonde_region region;
	u32 next;
	atomic_t users; /* the spaces and mappings that lead to it */
};

struct space {
	const struct mm_struct *mm;
	u32 next;
	u32 first; /* mapping */
	raw_spinlock_t lock; /* between the process's threads */
};

/* The spaces with one hash. */
struct chain {
	raw_spinlock_t lock;
	u32 sequence; /* odd while a link changes, in a space's list too */
	int writer; /* the CPU that made it odd */
	u32 first;
};

/* The numbers of an array's entries, from 1. Free ones are linked. */
struct pool {
	u32 capacity;
	u32 highest;
	u32 free;
};

struct sonde_mappings {
	struct sonde_files files;
	struct pid_namespace *pid_ns;
	struct space *spaces;
	u32 most_steps;

	raw_spinlock_t pool_lock ____cacheline_aligned;
	struct pool space_pool;
	struct pool mapping_pool;
	atomic64_t lost;

	struct chain chains[1 << CHAIN_BITS] ____cacheline_aligned;
	struct mapping mappings[];
};

static struct chain *chain_of(struct sonde_mappings *all,
			      const struct mm_struct *mm)
{
	return &all->chains[hash_ptr(mm, CHAIN_BITS)];
}

/* With @by_frame, @what is a frame and not an address. */
static bool holds(const struct sonde_region *region, u64 what, bool by_frame)
{
	return what - (by_frame ? region->frame : region->start) <
	       region->end - region->start;
}

/*
 * A concurrent change can lead this to any entry, or into a cycle, so its steps
 * are bounded.
 */
static bool search(struct sonde_ctx *ctx, const struct chain *chain, u64 what,
		   bool by_frame, struct sonde_region *found)
{
	const struct sonde_mappings *all = ctx->run->mappings;
	u32 at = READ_ONCE(chain->first), steps = all->most_steps;

	while (at && READ_ONCE(all->spaces[at].mm) != current->mm) {
		if (!--steps || sonde_spend(&ctx->caller, ENTRY_WORK))
			return false;
		at = READ_ONCE(all->spaces[at].next);
	}
	/* Space 0 has no mappings. */
	for (at = READ_ONCE(all->spaces[at].first); at && --steps;
	     at = READ_ONCE(all->mappings[at].next)) {
		const struct sonde_region *region = &all->mappings[at].region;

		if (sonde_spend(&ctx->caller, ENTRY_WORK))
			break;
		found->start = READ_ONCE(region->start);
		found->end = READ_ONCE(region->end);
		found->frame = READ_ONCE(region->frame);
		if (holds(found, what, by_frame))
			return true;
	}
	return false;
}

static void mark_seen(struct sonde_mappings *all, u64 frame)
{
	struct sonde_file *file = &all->files.files[SONDE_FRAME_FILE(frame)];

	if (likely(READ_ONCE(file->seen)))
		return;
	WRITE_ONCE(file->seen, true);
	smp_mb(); /* pairs with sonde_files_put() */
}

static bool find(struct sonde_ctx *ctx, u64 what, bool by_frame,
		 struct sonde_region *found)
{
	struct sonde_mappings *all = ctx->run->mappings;
	const struct chain *chain;

	if (!all || !current->mm || ctx->probe->taskless)
		return false;
	found->end = sonde_vdso(&found->start);
	found->end += found->start;
	found->frame = SONDE_FRAME(SONDE_FILE_VDSO, 0);
	if (holds(found, what, by_frame))
		return true;
	chain = chain_of(all, current->mm);
	do {
		u32 sequence = smp_load_acquire(&chain->sequence);
		bool hit;

		if (sequence & 1)
			continue;
		hit = search(ctx, chain, what, by_frame, found);
		if (hit)
			mark_seen(all, found->frame);
		smp_rmb(); /* pairs with set_link() */
		if (READ_ONCE(chain->sequence) == sequence)
			return hit;
		/* A writer that this handler interrupted would never finish. */
	} while (READ_ONCE(chain->writer) != raw_smp_processor_id() &&
		 !sonde_wait(&ctx->caller));
	return false;
}

u64 sonde_frame_of(struct sonde_ctx *ctx, struct sonde_region *last,
		   u64 address)
{
	if (!holds(last, address, false) && !find(ctx, address, false, last))
		*last = (struct sonde_region){};
	return last->frame ? last->frame + (address - last->start) : address;
}

u64 sonde_address_of(struct sonde_ctx *ctx, u64 frame)
{
	struct sonde_region region;

	if (!SONDE_FRAME_HAS_FILE(frame) || !find(ctx, frame, true, &region))
		return frame;
	return region.start + (frame - region.frame);
}

/* With the chain's lock: change a link that handlers follow. */
static void set_link(struct chain *chain, u32 *link, u32 number)
{
	lockdep_assert_held(&chain->lock);
	WRITE_ONCE(chain->writer, smp_processor_id());
	WRITE_ONCE(chain->sequence, chain->sequence + 1);
	smp_wmb(); /* pairs with find() */
	WRITE_ONCE(*link, number);
	smp_store_release(&chain->sequence, chain->sequence + 1);
	WRITE_ONCE(chain->writer, NO_WRITER);
}

/* With the space's lock: change a link of its list. */
static void relink(struct sonde_mappings *all, struct space *space, u32 *link,
		   u32 number)
{
	struct chain *chain = chain_of(all, space->mm);
	unsigned long flags;

	raw_spin_lock_irqsave(&chain->lock, flags);
	set_link(chain, link, number);
	raw_spin_unlock_irqrestore(&chain->lock, flags);
}

static u32 *link_in(struct sonde_mappings *all, struct pool *pool, u32 number)
{
	return pool == &all->space_pool ? &all->spaces[number].next :
					  &all->mappings[number].next;
}

/* 0 if there is no room, which is counted. */
static u32 take(struct sonde_mappings *all, struct pool *pool)
{
	u32 number;

	raw_spin_lock(&all->pool_lock);
	number = pool->free;
	if (number)
		pool->free = *link_in(all, pool, number);
	else if (pool->highest < pool->capacity)
		number = ++pool->highest;
	else
		atomic64_inc(&all->lost);
	raw_spin_unlock(&all->pool_lock);
	return number;
}

static void give_back(struct sonde_mappings *all, struct pool *pool, u32 number)
{
	raw_spin_lock(&all->pool_lock);
	WRITE_ONCE(*link_in(all, pool, number), pool->free);
	pool->free = number;
	raw_spin_unlock(&all->pool_lock);
}

static void put_file(struct sonde_mappings *all,
		     const struct sonde_region *region)
{
	if (region->frame)
		sonde_files_put(&all->files, SONDE_FRAME_FILE(region->frame));
}

static void free_mapping(struct sonde_mappings *all, u32 number)
{
	put_file(all, &all->mappings[number].region);
	give_back(all, &all->mapping_pool, number);
}

/* Free a list as far as no other leads into it. */
static void put_list(struct sonde_mappings *all, u32 number)
{
	while (number && atomic_dec_and_test(&all->mappings[number].users)) {
		u32 next = all->mappings[number].next;

		free_mapping(all, number);
		number = next;
	}
}

/*
 * Locks @chain, which is that of @mm. Returns the link to the space of @mm, or
 * else the link that ends the chain.
 */
static u32 *lock_and_find(struct sonde_mappings *all, struct chain *chain,
			  const struct mm_struct *mm, unsigned long *flags)
	__acquires(&chain->lock)
{
	u32 *link = &chain->first;

	raw_spin_lock_irqsave(&chain->lock, *flags);
	while (*link && all->spaces[*link].mm != mm)
		link = &all->spaces[*link].next;
	return link;
}

/* A space lasts while its mm has a user, as each caller is. */
static struct space *find_space(struct sonde_mappings *all,
				const struct mm_struct *mm, bool create)
{
	struct chain *chain = chain_of(all, mm);
	unsigned long flags;
	u32 *link = lock_and_find(all, chain, mm, &flags);
	u32 number = *link;

	if (!number && create)
		number = take(all, &all->space_pool);
	if (number && !*link) {
		WRITE_ONCE(all->spaces[number].mm, mm);
		WRITE_ONCE(all->spaces[number].next, 0);
		WRITE_ONCE(all->spaces[number].first, 0);
		raw_spin_lock_init(&all->spaces[number].lock);
		set_link(chain, link, number);
	}
	raw_spin_unlock_irqrestore(&chain->lock, flags);
	return number ? &all->spaces[number] : NULL;
}

/* Takes over a count of the region's file, even if there is no room. */
static void prepend(struct sonde_mappings *all, struct space *space,
		    const struct sonde_region *region)
{
	u32 number = take(all, &all->mapping_pool);
	struct mapping *entry = &all->mappings[number];

	if (!number) {
		put_file(all, region);
		return;
	}
	WRITE_ONCE(entry->region.start, region->start);
	WRITE_ONCE(entry->region.end, region->end);
	WRITE_ONCE(entry->region.frame, region->frame);
	WRITE_ONCE(entry->next, space->first);
	atomic_set(&entry->users, 1);
	relink(all, space, &space->first, number);
}

/*
 * Remove what lies within a region, from the part of the list that is the
 * space's alone.
 */
static void remove_covered(struct sonde_mappings *all, struct space *space,
			   const struct sonde_region *cover)
{
	u32 *link = &space->first, number;

	lockdep_assert_held(&space->lock);
	while ((number = *link)) {
		struct mapping *entry = &all->mappings[number];

		/* Pairs with put_list(), by the last one to share it. */
		if (atomic_read_acquire(&entry->users) > 1)
			break;
		if (entry->region.start < cover->start ||
		    entry->region.end > cover->end) {
			link = &entry->next;
			continue;
		}
		relink(all, space, link, entry->next);
		free_mapping(all, number);
	}
}

/* The newest mapping that overlaps a region, or NULL. */
static const struct sonde_region *overlap(struct sonde_mappings *all,
					  const struct space *space,
					  const struct sonde_region *region)
{
	u32 at;

	for (at = space->first; at; at = all->mappings[at].next) {
		const struct sonde_region *old = &all->mappings[at].region;

		if (old->start < region->end && old->end > region->start)
			return old;
	}
	return NULL;
}

static void add_region(struct sonde_mappings *all, struct space *space,
		       const struct sonde_region *region)
{
	const struct sonde_region *old = overlap(all, space, region);

	/* It may be in use, so it is not removed even for a moment. */
	if (old && !memcmp(old, region, sizeof(*old))) {
		put_file(all, region);
		return;
	}
	if (old) {
		remove_covered(all, space, region);
		old = overlap(all, space, region);
	}
	/* Memory without a file needs an entry only to hide an older one. */
	if (old || region->frame)
		prepend(all, space, region);
}

static u64 first_frame(struct sonde_mappings *all, struct vm_area_struct *vma,
		       u32 pid)
{
	u64 offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	u64 end = offset + (vma->vm_end - vma->vm_start);
	u32 file;

	/* A device has no symbols, and may be the one that holds this session. */
	if (!vma->vm_file || !S_ISREG(file_inode(vma->vm_file)->i_mode) ||
	    end < offset || end != SONDE_FRAME_OFFSET(end))
		return 0;
	file = sonde_files_get(&all->files, vma->vm_file, pid);
	if (file)
		return SONDE_FRAME(file, offset);
	atomic64_inc(&all->lost);
	return 0;
}

void sonde_mappings_add(struct sonde_mappings *all, struct vm_area_struct *vma,
			bool by_current)
{
	u32 pid = by_current ? task_tgid_nr_ns(current, all->pid_ns) : 0;
	struct sonde_region region = { vma->vm_start, vma->vm_end };
	struct space *space = find_space(all, vma->vm_mm, vma->vm_file);

	if (!space)
		return;
	region.frame = first_frame(all, vma, pid);
	raw_spin_lock(&space->lock);
	add_region(all, space, &region);
	raw_spin_unlock(&space->lock);
}

void sonde_mappings_fork(struct sonde_mappings *all,
			 const struct mm_struct *parent,
			 const struct mm_struct *child)
{
	struct space *from = find_space(all, parent, false);
	struct space *to = find_space(all, child, from);
	u32 shared = 0, old;

	if (!to)
		return;
	if (from) {
		raw_spin_lock(&from->lock);
		shared = from->first;
		if (shared)
			atomic_inc(&all->mappings[shared].users);
		raw_spin_unlock(&from->lock);
	}
	/* A scan may have come first, or the end of an older mm was missed. */
	raw_spin_lock(&to->lock);
	old = to->first;
	relink(all, to, &to->first, shared);
	raw_spin_unlock(&to->lock);
	put_list(all, old);
}

void sonde_mappings_exit(struct sonde_mappings *all, const struct mm_struct *mm)
{
	struct chain *chain = chain_of(all, mm);
	unsigned long flags;
	u32 *link = lock_and_find(all, chain, mm, &flags);
	u32 number = *link;

	if (number)
		set_link(chain, link, all->spaces[number].next);
	raw_spin_unlock_irqrestore(&chain->lock, flags);
	if (!number)
		return;
	put_list(all, all->spaces[number].first);
	give_back(all, &all->space_pool, number);
}

static u32 most_spaces(const struct sonde_limits *limits)
{
	return DIV_ROUND_UP(limits->mappings, MAPPINGS_PER_SPACE);
}

static size_t spaces_offset(const struct sonde_limits *limits)
{
	return sizeof(struct sonde_mappings) +
	       (limits->mappings + 1) * sizeof(struct mapping);
}

static size_t files_offset(const struct sonde_limits *limits)
{
	return spaces_offset(limits) +
	       (most_spaces(limits) + 1) * sizeof(struct space);
}

size_t sonde_mappings_bytes(const struct sonde_limits *limits)
{
	return files_offset(limits) + sonde_files_bytes(limits->files);
}

struct sonde_mappings *sonde_mappings_create(struct sonde_run *run)
{
	const struct sonde_limits *limits = &run->limits;
	struct sonde_mappings *all = sonde_alloc(sonde_mappings_bytes(limits));
	u32 i;

	if (!all)
		return NULL;
	for (i = 0; i < ARRAY_SIZE(all->chains); i++) {
		raw_spin_lock_init(&all->chains[i].lock);
		all->chains[i].writer = NO_WRITER;
	}
	raw_spin_lock_init(&all->pool_lock);
	all->mapping_pool.capacity = limits->mappings;
	all->space_pool.capacity = most_spaces(limits);
	all->most_steps = limits->mappings + most_spaces(limits) + 1;
	all->spaces = (void *)all + spaces_offset(limits);
	sonde_files_init(&all->files, limits->files,
			 (void *)all + files_offset(limits));
	all->pid_ns = run->pid_ns;
	all->files.wake = &run->notify;
	all->files.pool_bytes = limits->unwind_bytes;
	all->files.pool = sonde_alloc(limits->unwind_bytes);
	if (all->files.pool)
		return all;
	sonde_free(all);
	return NULL;
}

void sonde_mappings_destroy(struct sonde_mappings *all)
{
	if (!all)
		return;
	sonde_files_destroy(&all->files);
	sonde_free(all->files.pool);
	sonde_free(all);
}

u64 sonde_mappings_lost(const struct sonde_mappings *all)
{
	return all ? atomic64_read(&all->lost) : 0;
}

struct sonde_files *sonde_files_of(struct sonde_mappings *all)
{
	return all ? &all->files : NULL;
}
