// SPDX-License-Identifier: GPL-2.0
/* Answers the module's requests for unwind tables while a session runs. */
#include "session/unwind_loader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/process/debugfile.h"
#include "host/process/procfs.h"
#include "object/elf/elffile.h"

/* The rings are not read meanwhile. */
#define SERVE_MS 20
#define MOST_ANCESTORS 64
#define MOST_SIGNAL_RETURNS 4

struct range {
	uint32_t start, end;
};

struct unwind_file {
	pid_t pid;
	int debug_file; /* one more than a descriptor, or 0 */
	bool settled; /* it has its table, or never will */
	uint64_t bytes; /* of a table that found no room */
	struct range signal_returns[MOST_SIGNAL_RETURNS];
	VEC(struct range) without_cfi; /* in order */
};

static struct unwind_file *find_file(struct unwind_loader *loader,
				     uint32_t number)
{
	void **slot = map_slot(&loader->arena, &loader->files, &number,
			       sizeof(number));

	if (!*slot)
		*slot = arena_new(&loader->arena, struct unwind_file);
	return *slot;
}

static void record_signal_returns(struct unwind_file *file,
				  const struct cfi_table *table)
{
	size_t count = 0;

	for (uint32_t i = 0; i + 1 < table->row_count; i++) {
		if (table->rules[table->choices[i]].kind != SONDE_RULE_SIGNAL ||
		    count == MOST_SIGNAL_RETURNS)
			continue;
		file->signal_returns[count].start = table->starts[i];
		file->signal_returns[count++].end = table->starts[i + 1];
	}
}

/* Keeps what the symbolizer needs to know of a table. */
static void record_table(struct unwind_loader *loader, struct unwind_file *file,
			 const struct cfi_table *table)
{
	struct range gap = {};

	record_signal_returns(file, table);
	file->without_cfi.count = 0;
	for (uint32_t i = 0; i < table->row_count; i++) {
		if (table->rules[table->choices[i]].kind == SONDE_RULE_NONE) {
			gap.start = table->starts[i];
			continue;
		}
		gap.end = table->starts[i];
		if (gap.start < gap.end)
			vec_push(&loader->arena, &file->without_cfi, gap);
		gap.start = UINT32_MAX;
	}
	gap.end = UINT32_MAX;
	vec_push(&loader->arena, &file->without_cfi, gap);
}

/* If the pool would be fuller than @limit, the table may come again later. */
static void load_table(struct unwind_loader *loader, uint32_t number,
		       const struct cfi_table *table, uint64_t limit)
{
	struct unwind_file *file = find_file(loader, number);
	uint64_t bytes = cfi_bytes(table);
	int error = -ENOSPC;

	if (!bytes || loader->used + bytes <= limit)
		error = session_load_unwind_table(loader->session, number,
						  table);
	if (error == -ENOSPC) {
		file->bytes = bytes;
		return;
	}
	file->settled = true;
	if (error)
		return;
	loader->used += bytes;
	loader->tables++;
	record_table(loader, file, table);
}

static void load_file(struct unwind_loader *loader, uint32_t number, int fd,
		      uint64_t limit)
{
	Elf *elf = elffile_open(fd);
	struct arena arena = {};
	struct cfi_table table = cfi_read(&arena, elf);

	elf_end(elf);
	load_table(loader, number, &table, limit);
	arena_free(&arena);
}

static void keep_debug_file(struct unwind_loader *loader,
			    struct unwind_file *file, int fd)
{
	int kept = file->debug_file ? -1 : debugfile_keep(fd, file->pid);

	if (kept < 0)
		return;
	file->debug_file = kept + 1;
	vec_push(&loader->arena, &loader->debug_files, kept);
}

static void drop_plan(struct unwind_loader *loader)
{
	vec_for_each(planned, &loader->plan)
		if (planned->fd >= 0)
			close(planned->fd);
	arena_free(&loader->plan_arena);
	loader->plan = (__typeof__(loader->plan)){};
}

void unwind_loader_start(struct unwind_loader *loader, struct session *session)
{
	if (!loader->pool)
		return;
	loader->session = session;
	vec_for_each(planned, &loader->plan) {
		int number = planned->fd < 0 ?
				     SONDE_FILE_VDSO :
				     session_file_number(session, planned->fd);

		if (number < 0)
			continue;
		find_file(loader, number)->pid = planned->pid;
		keep_debug_file(loader, find_file(loader, number), planned->fd);
		load_table(loader, number, &planned->table,
			   loader->target ? loader->pool : loader->pool / 2);
	}
	loader->prefetch_limit =
		loader->used + (loader->pool - loader->used) / 2;
	drop_plan(loader);
}

/* Whether stacks are likely to be taken in @pid. */
static bool is_watched(const struct unwind_loader *loader, pid_t pid)
{
	struct procfs_process process;

	if (!loader->target)
		return true;
	for (int i = 0; i < MOST_ANCESTORS && pid && pid != loader->target;
	     i++) {
		/* One that came and went so soon may well be run again. */
		if (!procfs_process(pid, &process))
			return true;
		pid = process.parent;
	}
	return pid == loader->target;
}

static bool may_fit(const struct unwind_loader *loader,
		    const struct unwind_file *file, uint64_t limit)
{
	return !file->settled && loader->used + file->bytes <= limit;
}

/* The pool only gets fuller, so a needed file that is still out stays out. */
static void give_up_on(struct unwind_loader *loader, struct unwind_file *file)
{
	if (file->settled || !file->bytes)
		return;
	file->settled = true;
	loader->unloaded++;
	loader->unloaded_bytes += file->bytes;
}

static void answer_request(struct unwind_loader *loader,
			   const struct sonde_unwind_request *request)
{
	struct unwind_file *file = find_file(loader, request->file);
	uint64_t limit = request->needed ? loader->pool :
					   loader->prefetch_limit;
	pid_t pid = (pid_t)request->pid;

	file->pid = pid ?: file->pid;
	if (may_fit(loader, file, limit) &&
	    (request->needed || is_watched(loader, pid))) {
		int fd = session_file(loader->session, request->file, true);

		if (fd >= 0) {
			load_file(loader, request->file, fd, limit);
			keep_debug_file(loader, file, fd);
			close(fd);
		}
		/* Otherwise every later file would be read, only to be dropped. */
		if (!request->needed && file->bytes)
			loader->prefetch_limit -=
				MIN(loader->prefetch_limit, file->bytes / 4);
	}
	if (request->needed)
		give_up_on(loader, file);
}

void unwind_loader_serve(struct unwind_loader *loader)
{
	uint64_t deadline = clock_ms() + SERVE_MS;
	struct sonde_unwind_request request;

	while (loader->session && clock_ms() < deadline &&
	       session_unwind_request(loader->session, &request))
		answer_request(loader, &request);
}

void unwind_loader_follow(struct unwind_loader *loader)
{
	struct pollfd device = { .fd = loader->session->fd, .events = POLLPRI };

	while (!(device.revents & ~POLLPRI)) {
		unwind_loader_serve(loader);
		if (poll(&device, 1, -1) < 0 && errno != EINTR)
			return;
	}
}

void unwind_loader_finish(struct unwind_loader *loader)
{
	struct sonde_unwind_request request;

	while (loader->session &&
	       session_unwind_request(loader->session, &request) &&
	       request.needed)
		give_up_on(loader, find_file(loader, request.file));
}

void unwind_loader_offer(struct unwind_loader *loader, uint32_t number, int fd)
{
	struct unwind_file *file = find_file(loader, number);

	if (!loader->session || loader->session->stopped)
		return;
	if (may_fit(loader, file, loader->pool))
		load_file(loader, number, fd, loader->pool);
	give_up_on(loader, file);
}

void unwind_loader_inspect(struct unwind_loader *loader, uint32_t number,
			   int fd)
{
	Elf *elf = elffile_open(fd);
	struct arena arena = {};
	struct cfi_table table = cfi_read(&arena, elf);

	elf_end(elf);
	record_table(loader, find_file(loader, number), &table);
	arena_free(&arena);
}

pid_t unwind_loader_mapper(struct unwind_loader *loader, uint32_t number)
{
	return find_file(loader, number)->pid ?: loader->target;
}

int unwind_loader_debug_file(struct unwind_loader *loader, uint32_t number)
{
	int kept = find_file(loader, number)->debug_file;

	return kept ? fcntl(kept - 1, F_DUPFD_CLOEXEC, 0) : -1;
}

bool unwind_loader_is_signal_return(struct unwind_loader *loader,
				    uint64_t frame)
{
	uint64_t offset = SONDE_FRAME_OFFSET(frame);
	const struct unwind_file *file;

	if (!SONDE_FRAME_HAS_FILE(frame))
		return false;
	file = find_file(loader, SONDE_FRAME_FILE(frame));
	/* The CFI begins a byte early, for those who look before an address. */
	for (size_t i = 0; i < MOST_SIGNAL_RETURNS; i++)
		if (offset > file->signal_returns[i].start &&
		    offset <= file->signal_returns[i].end)
			return true;
	return false;
}

static int compare_with_range(const void *key, const void *item)
{
	uint64_t offset = *(const uint64_t *)key;
	const struct range *range = item;

	return (offset >= range->end) - (offset < range->start);
}

bool unwind_loader_lacks_cfi(struct unwind_loader *loader, uint64_t frame)
{
	const struct unwind_file *file =
		find_file(loader, SONDE_FRAME_FILE(frame));
	uint64_t offset = SONDE_FRAME_OFFSET(frame);

	return file->without_cfi.count &&
	       bsearch(&offset, file->without_cfi.items,
		       file->without_cfi.count, sizeof(struct range),
		       compare_with_range);
}

void unwind_loader_free(struct unwind_loader *loader)
{
	drop_plan(loader);
	vec_for_each(fd, &loader->debug_files)
		close(*fd);
	arena_free(&loader->arena);
	*loader = (struct unwind_loader){};
}
