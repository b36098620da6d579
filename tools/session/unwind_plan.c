// SPDX-License-Identifier: GPL-2.0
/* Makes the first unwind tables before the load, and chooses the size of the pool. */
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/process/ldd.h"
#include "host/process/procfs.h"
#include "host/process/threads.h"
#include "object/elf/elffile.h"
#include "session/unwind_loader.h"

#define KB 1024ull
#define MB (KB * KB)
/* For what a target goes on to load or run. */
#define HEADROOM (3 * MB)
/* For programs that a command only mentions. */
#define GUESSES (3 * MB)
#define HOST_RAM_SHARE 64
#define HOST_LEAST (4 * MB)
#define HOST_MOST (64 * MB)
#define HOST_PLAN_MS 1000
#define LEAST_PROCESSES 256 /* to look at, however slow the host is */
#define LEAST_POOL (256 * KB)
#define MOST_PLANNED 400 /* each holds a descriptor */
#define RUNNING_WEIGHT 1000

struct candidate {
	struct procfs_mapping mapping;
	pid_t pid;
	uint64_t weight;
};

struct candidates {
	struct arena arena;
	struct map by_file;
	VEC(struct candidate *) all;
};

static void plan_table(struct unwind_loader *loader, Elf *elf, int fd,
		       pid_t pid)
{
	struct cfi_table table = cfi_read(&loader->plan_arena, elf);

	elf_end(elf);
	loader->planned += cfi_bytes(&table);
	vec_push(&loader->plan_arena, &loader->plan,
		 (struct planned_table){ fd, pid, table });
}

static void plan_file(struct unwind_loader *loader, int fd, pid_t pid)
{
	if (fd >= 0 && loader->plan.count < MOST_PLANNED)
		plan_table(loader, elffile_open(fd), fd, pid);
	else if (fd >= 0)
		close(fd);
}

static void plan_command(struct unwind_loader *loader,
			 const struct child *child)
{
	struct ldd_files files =
		ldd_command(&loader->plan_arena, child->path, child->argv);
	uint64_t certain = 0;

	vec_for_each(file, &files) {
		if (!file->certain && loader->planned - certain > GUESSES)
			break;
		plan_file(loader, procfs_open(0, file->path, 0), child->pid);
		if (file->certain)
			certain = loader->planned;
	}
}

static void add_process(struct candidates *c, pid_t pid)
{
	struct procfs_mappings mappings = procfs_mappings(&c->arena, pid);
	struct procfs_process process = {};

	if (mappings.all.count)
		procfs_process(pid, &process);
	vec_for_each(mapping, &mappings.all) {
		void **slot = map_slot(&c->arena, &c->by_file, mapping->file,
				       sizeof(mapping->file));
		struct candidate *candidate = *slot;

		if (!candidate) {
			*slot = candidate =
				arena_new(&c->arena, struct candidate);
			candidate->mapping = *mapping;
			candidate->pid = pid;
			vec_push(&c->arena, &c->all, candidate);
		}
		candidate->weight += process.running ? RUNNING_WEIGHT : 1;
	}
}

/* Its files are planned whatever time that takes, as if all of it were running. */
static void add_cgroup(struct candidates *c, const char *path)
{
	struct thread_list processes = {};

	processes_of_cgroup(&c->arena, &processes, path);
	vec_for_each(pid, &processes.tids)
		add_process(c, *pid);
	vec_for_each(candidate, &c->all)
		(*candidate)->weight += RUNNING_WEIGHT;
}

static void add_host(struct candidates *c, uint64_t deadline)
{
	struct thread_list processes = {};
	unsigned int seen = 0;

	processes_of_host(&c->arena, &processes);
	vec_for_each(pid, &processes.tids) {
		if (seen++ >= LEAST_PROCESSES && clock_ms() >= deadline)
			break;
		add_process(c, *pid);
	}
}

static int by_weight(const void *left, const void *right)
{
	const struct candidate *const *a = left, *const *b = right;

	return ((*a)->weight < (*b)->weight) - ((*a)->weight > (*b)->weight);
}

/* The files of running processes, and in the time left those that many share. */
static void plan_mapped(struct unwind_loader *loader, uint64_t most_bytes)
{
	uint64_t now = clock_ms(), deadline = UINT64_MAX;
	struct candidates c = {};

	if (loader->target) {
		add_process(&c, loader->target);
	} else {
		if (loader->cgroup)
			add_cgroup(&c, loader->cgroup);
		add_host(&c, now + HOST_PLAN_MS / 2);
		deadline = now + HOST_PLAN_MS;
	}
	vec_sort(&c.all, by_weight);
	vec_for_each(next, &c.all) {
		if (loader->planned >= most_bytes ||
		    ((*next)->weight < RUNNING_WEIGHT && clock_ms() > deadline))
			break;
		plan_file(loader,
			  procfs_open_mapped((*next)->pid, &(*next)->mapping),
			  (*next)->pid);
	}
	arena_free(&c.arena);
}

static uint64_t host_pool(void)
{
	uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize();

	return MIN(MAX(ram / HOST_RAM_SHARE, HOST_LEAST), HOST_MOST);
}

void unwind_loader_plan(struct unwind_loader *loader,
			const struct program *program,
			const struct settings *settings,
			const struct child *child, pid_t pid)
{
	loader->target = child->pid ?: pid;
	loader->size_given = settings->given[SETTING_UNWIND_KB];
	if (!(program->uses & SONDE_USES_UNWIND_TABLES))
		return;
	loader->pool = loader->size_given ?
			       settings->values[SETTING_UNWIND_KB] * KB :
			       host_pool();
	if (!loader->pool)
		return;
	plan_table(loader, elffile_open_vdso(&loader->plan_arena), -1, 0);
	if (child->pid)
		plan_command(loader, child);
	else
		plan_mapped(loader, loader->target ? SONDE_MAX_UNWIND_BYTES :
						     loader->pool / 2);
	if (loader->target && !loader->size_given)
		loader->pool =
			MIN(loader->planned + HEADROOM, SONDE_MAX_UNWIND_BYTES);
	loader->pool = roundup(loader->pool, KB);
}

uint64_t unwind_loader_optional(const struct unwind_loader *loader)
{
	return loader->size_given || loader->target ?
		       0 :
		       loader->pool - MIN(loader->pool, HOST_LEAST);
}

void unwind_loader_limit(struct unwind_loader *loader, uint64_t optional)
{
	if (optional < unwind_loader_optional(loader))
		loader->pool = HOST_LEAST + optional / KB * KB;
}

bool unwind_loader_shrink(struct unwind_loader *loader,
			  const struct sonde_estimate *estimate)
{
	uint64_t room = MIN(estimate->allowed, estimate->available);
	/* With some to spare, since what is available keeps changing. */
	uint64_t excess = estimate->total - room + LEAST_POOL / 4;
	uint64_t fits = loader->pool - excess;

	if (loader->size_given || estimate->total <= room ||
	    loader->pool < excess + LEAST_POOL)
		return false;
	/* Half stays for the next session, unless the target's tables need it. */
	loader->pool = MAX(fits / 2, LEAST_POOL);
	if (loader->target)
		loader->pool = MAX(loader->pool,
				   MIN(loader->planned + LEAST_POOL, fits));
	loader->pool = loader->pool / KB * KB;
	return true;
}
