// SPDX-License-Identifier: GPL-2.0
/* Thin wrappers around the ioctls of /dev/sonde, and the mapping of its rings. */
#include "session/session.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

static int call(struct session *session, unsigned long request, void *argument)
{
	int result = ioctl(session->fd, request, argument);

	return result < 0 ? -errno : result;
}

/* For what must happen even though a signal came. */
static int call_retrying(struct session *session, unsigned long request,
			 void *argument)
{
	int result = TEMP_FAILURE_RETRY(ioctl(session->fd, request, argument));

	return result < 0 ? -errno : result;
}

void session_close(struct session *session)
{
	vec_for_each(ring, &session->rings.all)
		munmap(ring->header, getpagesize() + ring->size);
	if (session->fd > 0)
		close(session->fd);
	arena_free(&session->arena);
	*session = (struct session){};
}

int session_load(struct session *session, const struct program *program,
		 const struct sonde_load *request)
{
	session->program = program;
	session->array_costs =
		arena_array(&session->arena, struct sonde_cost,
			    program->tables[SONDE_TABLE_ARRAYS].count + 1);
	session->load = *request;
	session->load.array_costs = (uintptr_t)session->array_costs;
	session->load.reason.table = ~0u;
	session->load.hit_locks = program->hit_locks;
	memcpy(session->load.tables, program->tables, sizeof(program->tables));
	return call(session, SONDE_IOC_LOAD, &session->load);
}

int session_start(struct session *session)
{
	session->load.reason = (struct sonde_reason){ .table = ~0u };
	return call(session, SONDE_IOC_START, &session->load.reason);
}

int session_stop(struct session *session)
{
	int error = call_retrying(session, SONDE_IOC_STOP, NULL);

	session->stopped = !error;
	return error;
}

int session_finish(struct session *session)
{
	int error = call_retrying(session, SONDE_IOC_FINISH, NULL);

	/* The module has run the end probes already, while there was no reader. */
	return error == -EBADFD && session->load.name[0] ? 0 : error;
}

int session_forget(struct session *session)
{
	return call_retrying(session, SONDE_IOC_FORGET, NULL);
}

bool session_next(struct session *device, struct sonde_session_info *info)
{
	return !call_retrying(device, SONDE_IOC_LIST, info);
}

int session_join(struct session *device, const struct sonde_session_info *info,
		 bool read, struct session *session)
{
	struct sonde_join join = { .id = info->id,
				   .flags = read ? SONDE_JOIN_READ : 0 };
	int fd = call_retrying(device, SONDE_IOC_JOIN, &join);

	if (fd < 0)
		return fd;
	*session = (struct session){ .fd = fd,
				     .info = device->info,
				     .load = { .limits = info->limits,
					       .id = info->id },
				     .rings.held = true };
	memcpy(session->load.name, info->name, sizeof(info->name));
	return session_status(session);
}

int session_stop_all(struct session *device)
{
	return call_retrying(device, SONDE_IOC_STOP_ALL, NULL);
}

int session_metadata(struct session *session, size_t size,
		     const void **metadata)
{
	struct sonde_buffer buffer = { .size = size };

	*metadata = arena_alloc(&session->arena, size + 1);
	buffer.address = (uintptr_t)*metadata;
	return call_retrying(session, SONDE_IOC_METADATA, &buffer);
}

int session_global(struct session *session, uint32_t index, int64_t *value)
{
	size_t count = session->program->tables[SONDE_TABLE_GLOBALS].count;
	struct arena arena = {};
	int64_t *values = arena_array(&arena, int64_t, count + 1);
	struct sonde_buffer buffer = { .address = (uintptr_t)values,
				       .size = count * sizeof(*values) };
	int error = index < count ?
			    call_retrying(session, SONDE_IOC_GLOBALS, &buffer) :
			    -EINVAL;

	if (!error)
		*value = values[index];
	arena_free(&arena);
	return error;
}

uint64_t session_variable_drops(struct session *session)
{
	const struct program *program = session->program;
	int64_t count = 0;

	if (program && program->variable_drops)
		session_global(session, program->variable_drops - 1, &count);
	return count;
}

int session_status(struct session *session)
{
	return call_retrying(session, SONDE_IOC_STATUS, &session->status);
}

/* A CPU that comes online brings a new ring. */
static int map_rings(struct session *session)
{
	const struct sonde_limits *limits = &session->load.limits;
	size_t page = getpagesize();

	for (size_t n = session->rings.all.count; n < session->status.rings;
	     n++) {
		size_t size = n ? limits->ring_bytes : limits->report_bytes;
		char *base = mmap(NULL, page + size, PROT_READ | PROT_WRITE,
				  MAP_SHARED, session->fd,
				  (off_t)SONDE_RING_OFFSET(n));

		if (base == MAP_FAILED)
			return -errno;
		rings_add(&session->arena, &session->rings, (void *)base,
			  base + page, size);
	}
	return 0;
}

int session_read(struct session *session, record_fn *take, void *context)
{
	int error = session_status(session) ?: map_rings(session);

	if (error)
		return error;
	return rings_read(&session->rings,
			  session->stopped ? UINT64_MAX :
					     session->status.horizon,
			  take, context);
}

bool session_fault(struct session *session, struct sonde_error *fault)
{
	return !call_retrying(session, SONDE_IOC_ERROR, fault);
}

const struct sonde_probe_status *session_probes(struct session *session)
{
	uint32_t count = session->program->tables[SONDE_TABLE_PROBES].count;
	struct sonde_probe_status *probes = arena_array(
		&session->arena, struct sonde_probe_status, count + 1);
	struct sonde_probe_query query = { .address = (uintptr_t)probes,
					   .count = count,
					   .entry_size = sizeof(*probes) };

	return call_retrying(session, SONDE_IOC_PROBES, &query) ? NULL : probes;
}

int session_file(struct session *session, uint32_t file, bool keep)
{
	struct sonde_file_query query = { .file = file,
					  .flags = keep ? SONDE_FILE_KEEP : 0 };

	return call_retrying(session, SONDE_IOC_FILE, &query) ?: query.fd;
}

int session_file_number(struct session *session, int fd)
{
	struct sonde_file_query query = { .fd = fd };

	return call_retrying(session, SONDE_IOC_FILE_NUMBER, &query) ?:
		       (int)query.file;
}

bool session_unwind_request(struct session *session,
			    struct sonde_unwind_request *request)
{
	return !call_retrying(session, SONDE_IOC_UNWIND_REQUEST, request);
}

int session_load_unwind_table(struct session *session, uint32_t file,
			      const struct cfi_table *table)
{
	struct sonde_unwind_table given = {
		.starts = (uintptr_t)table->starts,
		.choices = (uintptr_t)table->choices,
		.rules = (uintptr_t)table->rules,
		.file = file,
		.row_count = table->row_count,
		.rule_count = table->rule_count,
	};

	return call_retrying(session, SONDE_IOC_UNWIND, &given);
}
