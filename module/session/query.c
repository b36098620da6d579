// SPDX-License-Identifier: GPL-2.0
/*
 * The ioctls that read a session's state, and those for the files in its user
 * frames.
 */
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "probe/inspect.h"
#include "runtime/cpu_block.h"
#include "runtime/mappings/mappings.h"
#include "runtime/memory.h"
#include "session/session.h"

/* Rows are copied with interrupts off, so this many bytes at a time. */
#define DUMP_BYTES SZ_64K

static u64 handled(const struct sonde_run *run, u32 probe)
{
	u32 cpu_blocks = sonde_cpu_block_count(run), i;
	u64 hits = 0;

	for (i = 0; i < cpu_blocks; i++) {
		const struct sonde_cpu_block *cpu_block =
			run->store.cpu_blocks[i];

		hits += local_read(&cpu_block->handled[probe]);
	}
	return hits;
}

static void add_counts(struct sonde_status *status, const struct sonde_ctx *ctx)
{
	u32 i;

	for (i = 0; i < SONDE_COUNTS; i++)
		status->counts[i] += READ_ONCE(ctx->counts[i]);
	status->counts[SONDE_COUNT_ARRAY_FULL] +=
		READ_ONCE(ctx->caller.dropped);
}

static void add_cpu_block(struct sonde_status *status,
			  const struct sonde_run *run,
			  const struct sonde_cpu_block *cpu_block)
{
	u32 i;

	status->horizon = sonde_ring_horizon(&cpu_block->ring, status->horizon);
	add_counts(status, cpu_block->ctx);
	add_counts(status, cpu_block->nested);
	for (i = 0; i < run->probe_count; i++)
		status->handled += local_read(&cpu_block->handled[i]);
	cond_resched();
}

/* The lock may be held for long. Skipping is safe, since a stop collects too. */
static void try_to_collect(struct sonde_session *session)
{
	if (!mutex_trylock(&session->lock))
		return;
	sonde_probes_collect(&session->loaded->probes, true);
	mutex_unlock(&session->lock);
}

int sonde_query_status(struct sonde_session *session, void *data)
{
	enum sonde_state state = sonde_session_state(session);
	struct sonde_status *status = data;
	struct sonde_loaded *loaded;
	struct sonde_run *run;
	u32 cpu_blocks, i;

	status->state = state;
	status->horizon = ktime_get_mono_fast_ns();
	if (state == SONDE_STATE_NEW)
		return 0;
	loaded = session->loaded;
	run = &loaded->run;
	try_to_collect(session);
	status->stop_cause = READ_ONCE(run->store.stop_cause);
	if (status->stop_cause && state == SONDE_STATE_RUNNING)
		status->state = SONDE_STATE_STOPPED;
	status->exit_value = READ_ONCE(run->exit_value);
	if (status->stop_cause == SONDE_STOP_OVERLOAD) {
		smp_rmb(); /* pairs with the cmpxchg() in sonde_stop() */
		status->overload = run->overload;
	}
	status->probes_gone = atomic_read(&loaded->probes.gone);
	status->silenced = atomic_read(&loaded->probes.silenced);
	status->errors = atomic64_read(&run->errors);
	for (i = 0; i < SONDE_SKIP_CAUSES; i++)
		status->skipped[i] = atomic64_read(&run->skipped[i]);

	/* The report ring last, since a handler can move on to it. */
	cpu_blocks = sonde_cpu_block_count(run);
	for (i = 0; i < cpu_blocks; i++)
		add_cpu_block(status, run, run->store.cpu_blocks[i]);
	status->horizon = sonde_ring_horizon(&run->report, status->horizon);
	add_counts(status, run->control);
	status->counts[SONDE_COUNT_MAPPING_LOST] =
		sonde_mappings_lost(run->mappings);
	status->rings = 1 + cpu_blocks;
	status->memory =
		loaded->quota_bytes +
		(max(cpu_blocks, run->cpus_estimated) - run->cpus_estimated) *
			sonde_cpu_block_cost(run);
	return 0;
}

int sonde_query_error(struct sonde_session *session, void *data)
{
	struct sonde_error_slot *slot =
		&session->loaded->run.kept_errors[0] + session->errors_taken;

	/* Pairs with the release in sonde_keep_error(). */
	if (session->errors_taken == SONDE_KEPT_ERRORS ||
	    !smp_load_acquire(&slot->ready))
		return -ENOENT;
	*(struct sonde_error *)data = slot->error;
	session->errors_taken++;
	return 0;
}

int sonde_query_probes(struct sonde_session *session, void *data)
{
	const struct sonde_probe_query *query = data;
	struct sonde_run *run = &session->loaded->run;
	void __user *to = u64_to_user_ptr(query->address);
	size_t size = min_t(size_t, query->entry_size,
			    sizeof(struct sonde_probe_status));
	u32 i;

	if (query->zero || !size || query->entry_size > PAGE_SIZE ||
	    (u64)query->first + query->count > run->probe_count)
		return -EINVAL;
	try_to_collect(session);
	for (i = 0; i < query->count; i++, to += query->entry_size) {
		const struct sonde_probe *probe =
			&run->probes[query->first + i];
		struct sonde_probe_status status = {
			.handled = handled(run, probe->index),
			.skipped = atomic64_read(&probe->skipped),
			.state = READ_ONCE(probe->state),
			.error = probe->error,
			.time = atomic64_read(&probe->time),
			.hazard = probe->hazard,
			.silenced = READ_ONCE(probe->silenced),
		};

		if (copy_to_user(to, &status, size) ||
		    clear_user(to + size, query->entry_size - size))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}

/* A dump starts with a merge. Each retry goes on where the last one stopped. */
static int dump_some(struct sonde_session *session, struct sonde_array *array,
		     u32 *cursor, u64 *rows, size_t *words)
{
	struct sonde_run *run = &session->loaded->run;
	struct sonde_merge at = {};
	bool merged = *cursor;
	size_t room = *words;
	int err;

	do {
		/*
		 * Begin and end handlers assume that nothing else uses the
		 * arrays.
		 */
		if (mutex_lock_killable(&session->lock))
			return -EINTR;
		*words = room;
		err = merged ? 0 : sonde_inspect_merge(run, array, &at);
		merged = !err;
		if (merged)
			err = sonde_inspect_dump(run, array, cursor, rows,
						 words);
		mutex_unlock(&session->lock);
		cond_resched();
	} while (err == -EAGAIN && !fatal_signal_pending(current));
	return err == -EAGAIN ? -EINTR : err;
}

static int dump(struct sonde_session *session, struct sonde_array_query *query)
{
	struct sonde_run *run = &session->loaded->run;
	size_t longest, room, words = 0;
	struct sonde_array *array;
	int err = 0;
	u64 *rows;

	if (query->zero || query->array >= run->array_count)
		return -EINVAL;
	array = &run->arrays[query->array];
	longest = (array->key_words + array->value_words) * sizeof(u64);
	if (query->size < longest)
		return -EMSGSIZE;
	room = min_t(size_t, query->size, max_t(size_t, longest, DUMP_BYTES));
	rows = sonde_alloc(room);
	if (!rows)
		return -ENOMEM;
	if (query->cursor <= array->capacity) {
		words = room / sizeof(u64);
		err = dump_some(session, array, &query->cursor, rows, &words);
	}
	query->size = words * sizeof(u64);
	if (!err &&
	    copy_to_user(u64_to_user_ptr(query->address), rows, query->size))
		err = -EFAULT;
	sonde_free(rows);
	return err;
}

int sonde_query_array(struct sonde_session *session, void *query)
{
	int err;

	if (mutex_lock_killable(&session->dump_lock))
		return -EINTR;
	err = dump(session, query);
	mutex_unlock(&session->dump_lock);
	return err;
}

static int check_buffer(const struct sonde_buffer *buffer, size_t size)
{
	if (buffer->zero)
		return -EINVAL;
	return buffer->size == size ? 0 : -EMSGSIZE;
}

int sonde_query_globals(struct sonde_session *session, void *data)
{
	const struct sonde_loaded *loaded = session->loaded;
	const struct sonde_buffer *buffer = data;
	s64 __user *to = u64_to_user_ptr(buffer->address);
	int err = check_buffer(buffer, loaded->global_count * sizeof(*to));
	u32 i;

	for (i = 0; !err && i < loaded->global_count; i++)
		err = put_user(atomic64_read(&loaded->globals[i].value),
			       to + i);
	return err;
}

int sonde_query_metadata(struct sonde_session *session, void *data)
{
	const struct sonde_loaded *loaded = session->loaded;
	const struct sonde_buffer *buffer = data;
	int err = check_buffer(buffer, loaded->metadata_bytes);

	if (!err && buffer->size &&
	    copy_to_user(u64_to_user_ptr(buffer->address), loaded->metadata,
			 buffer->size))
		err = -EFAULT;
	return err;
}

/* A program that takes no user frames has no files. */
static struct sonde_files *files_of(struct sonde_session *session)
{
	return sonde_files_of(session->loaded->run.mappings);
}

int sonde_query_file(struct sonde_session *session, void *data)
{
	struct sonde_files *files = files_of(session);
	struct sonde_file_query *query = data;

	if (session->name[0])
		query->flags |= SONDE_FILE_KEEP;
	return files ? sonde_files_open(files, query) : -ENOENT;
}

int sonde_query_file_number(struct sonde_session *session, void *query)
{
	struct sonde_files *files = files_of(session);

	return files ? sonde_files_number(files, query) : -ENOSPC;
}

int sonde_query_unwind_request(struct sonde_session *session, void *request)
{
	struct sonde_files *files = files_of(session);

	return files ? sonde_files_next_request(files, request) : -ENOENT;
}

int sonde_add_unwind_table(struct sonde_session *session, void *table)
{
	struct sonde_files *files = files_of(session);

	return files ? sonde_files_add_table(files, table) : -ENOENT;
}
