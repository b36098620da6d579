// SPDX-License-Identifier: GPL-2.0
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

struct fed_file {
	pid_t pid;
	int debug_file; /* one more than a descriptor, or 0 */
	bool settled; /* it has its table, or never will */
	uint64_t bytes; /* of a table that found no room */
	struct range signal_returns[MOST_SIGNAL_RETURNS];
	VEC(struct range) without_cfi; /* in order */
};

static struct fed_file *find_file(struct unwind_loader *f, uint32_t number)
{
	void **slot = map_slot(&f->arena, &f->files, &number, sizeof(number));

	if (!*slot)
		*slot = arena_new(&f->arena, struct fed_file);
	return *slot;
}

static void note_signal_returns(struct fed_file *file,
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

static void note_gaps(struct unwind_loader *f, struct fed_file *file,
		      const struct cfi_table *table)
{
	struct range gap = {};

	file->without_cfi.count = 0;
	for (uint32_t i = 0; i < table->row_count; i++) {
		if (table->rules[table->choices[i]].kind == SONDE_RULE_NONE) {
			gap.start = table->starts[i];
			continue;
		}
		gap.end = table->starts[i];
		if (gap.start < gap.end)
			vec_push(&f->arena, &file->without_cfi, gap);
		gap.start = UINT32_MAX;
	}
	gap.end = UINT32_MAX;
	vec_push(&f->arena, &file->without_cfi, gap);
}

/* What naming frames takes. */
static void note_table(struct unwind_loader *f, struct fed_file *file,
		       const struct cfi_table *table)
{
	note_signal_returns(file, table);
	note_gaps(f, file, table);
}

/* If the pool would be fuller than @limit, the table may come again later. */
static void give(struct unwind_loader *f, uint32_t number,
		 const struct cfi_table *table, uint64_t limit)
{
	struct fed_file *file = find_file(f, number);
	uint64_t bytes = cfi_bytes(table);
	int error = -ENOSPC;

	if (!bytes || f->used + bytes <= limit)
		error = session_unwind(f->session, number, table);
	if (error == -ENOSPC) {
		file->bytes = bytes;
		return;
	}
	file->settled = true;
	if (error)
		return;
	f->used += bytes;
	f->tables++;
	note_table(f, file, table);
}

static void give_file(struct unwind_loader *f, uint32_t number, int fd,
		      uint64_t limit)
{
	Elf *elf = elffile_open(fd);
	struct arena arena = {};
	struct cfi_table table = cfi_read(&arena, elf);

	elf_end(elf);
	give(f, number, &table, limit);
	arena_free(&arena);
}

static void keep_debug_file(struct unwind_loader *f, struct fed_file *file,
			    int fd)
{
	int kept = file->debug_file ? -1 : debugfile_keep(fd, file->pid);

	if (kept < 0)
		return;
	file->debug_file = kept + 1;
	vec_push(&f->arena, &f->debug_files, kept);
}

static void drop_plan(struct unwind_loader *f)
{
	vec_for_each(planned, &f->plan)
		if (planned->fd >= 0)
			close(planned->fd);
	arena_free(&f->plan_arena);
	f->plan = (__typeof__(f->plan)){};
}

void unwind_loader_start(struct unwind_loader *f, struct session *session)
{
	if (!f->pool)
		return;
	f->session = session;
	vec_for_each(planned, &f->plan) {
		int number = planned->fd < 0 ?
				     SONDE_FILE_VDSO :
				     session_number(session, planned->fd);

		if (number < 0)
			continue;
		find_file(f, number)->pid = planned->pid;
		keep_debug_file(f, find_file(f, number), planned->fd);
		give(f, number, &planned->table,
		     f->target ? f->pool : f->pool / 2);
	}
	f->eager = f->used + (f->pool - f->used) / 2;
	drop_plan(f);
}

/* Whether stacks are likely to be taken in @pid. */
static bool is_watched(const struct unwind_loader *f, pid_t pid)
{
	struct procfs_process process;

	if (!f->target)
		return true;
	for (int i = 0; i < MOST_ANCESTORS && pid && pid != f->target; i++) {
		/* One that came and went so soon may well be run again. */
		if (!procfs_process(pid, &process))
			return true;
		pid = process.parent;
	}
	return pid == f->target;
}

static bool may_fit(const struct unwind_loader *f, const struct fed_file *file,
		    uint64_t limit)
{
	return !file->settled && f->used + file->bytes <= limit;
}

/* The pool only gets fuller, so a needed file that is still out stays out. */
static void give_up_on(struct unwind_loader *f, struct fed_file *file)
{
	if (file->settled || !file->bytes)
		return;
	file->settled = true;
	f->refused++;
	f->refused_bytes += file->bytes;
}

static void answer(struct unwind_loader *f,
		   const struct sonde_unwind_request *news)
{
	struct fed_file *file = find_file(f, news->file);
	uint64_t limit = news->needed ? f->pool : f->eager;
	pid_t pid = (pid_t)news->pid;

	file->pid = pid ?: file->pid;
	if (may_fit(f, file, limit) && (news->needed || is_watched(f, pid))) {
		int fd = session_file(f->session, news->file, true);

		if (fd >= 0) {
			give_file(f, news->file, fd, limit);
			keep_debug_file(f, file, fd);
			close(fd);
		}
		/* Or else each file to come would be read, only to be dropped. */
		if (!news->needed && file->bytes)
			f->eager -= MIN(f->eager, file->bytes / 4);
	}
	if (news->needed)
		give_up_on(f, file);
}

void unwind_loader_serve(struct unwind_loader *f)
{
	uint64_t deadline = clock_ms() + SERVE_MS;
	struct sonde_unwind_request news;

	while (f->session && clock_ms() < deadline &&
	       session_news(f->session, &news))
		answer(f, &news);
}

void unwind_loader_follow(struct unwind_loader *f)
{
	struct pollfd news = { .fd = f->session->fd, .events = POLLPRI };

	while (!(news.revents & ~POLLPRI)) {
		unwind_loader_serve(f);
		if (poll(&news, 1, -1) < 0 && errno != EINTR)
			return;
	}
}

void unwind_loader_wind_up(struct unwind_loader *f)
{
	struct sonde_unwind_request news;

	while (f->session && session_news(f->session, &news) && news.needed)
		give_up_on(f, find_file(f, news.file));
}

void unwind_loader_offer(struct unwind_loader *f, uint32_t number, int fd)
{
	struct fed_file *file = find_file(f, number);

	if (!f->session || f->session->stopped)
		return;
	if (may_fit(f, file, f->pool))
		give_file(f, number, fd, f->pool);
	give_up_on(f, file);
}

void unwind_loader_study(struct unwind_loader *f, uint32_t number, int fd)
{
	Elf *elf = elffile_open(fd);
	struct arena arena = {};
	struct cfi_table table = cfi_read(&arena, elf);

	elf_end(elf);
	note_table(f, find_file(f, number), &table);
	arena_free(&arena);
}

pid_t unwind_loader_mapper(struct unwind_loader *f, uint32_t number)
{
	return find_file(f, number)->pid ?: f->target;
}

int unwind_loader_debug_file(struct unwind_loader *f, uint32_t number)
{
	int kept = find_file(f, number)->debug_file;

	return kept ? fcntl(kept - 1, F_DUPFD_CLOEXEC, 0) : -1;
}

bool unwind_loader_is_signal_return(struct unwind_loader *f, uint64_t frame)
{
	uint64_t offset = SONDE_FRAME_OFFSET(frame);
	const struct fed_file *file;

	if (!SONDE_FRAME_HAS_FILE(frame))
		return false;
	file = find_file(f, SONDE_FRAME_FILE(frame));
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

bool unwind_loader_lacks_cfi(struct unwind_loader *f, uint64_t frame)
{
	const struct fed_file *file = find_file(f, SONDE_FRAME_FILE(frame));
	uint64_t offset = SONDE_FRAME_OFFSET(frame);

	return file->without_cfi.count &&
	       bsearch(&offset, file->without_cfi.items,
		       file->without_cfi.count, sizeof(struct range),
		       compare_with_range);
}

void unwind_loader_free(struct unwind_loader *f)
{
	drop_plan(f);
	vec_for_each(fd, &f->debug_files)
		close(*fd);
	arena_free(&f->arena);
	*f = (struct unwind_loader){};
}
