// SPDX-License-Identifier: GPL-2.0
/*
 * Loads a program: copies and verifies it, estimates its memory, then builds
 * it.
 */
#include <linux/cred.h>
#include <linux/mutex.h>
#include <linux/pid_namespace.h>
#include <linux/uaccess.h>
#include <linux/user_namespace.h>

#include "probe/track/track.h"
#include "probe/kernel/kprobe_util.h"
#include "runtime/cpu_block.h"
#include "runtime/mappings/mappings.h"
#include "runtime/memory.h"
#include "runtime/quota.h"
#include "runtime/recording.h"
#include "session/session.h"
#include "store/value.h"

/* Room above the mappings that a host has when a session starts. */
#define SPARE_MAPPINGS 16384
#define MAPPINGS_PER_FILE 8
/* The memory that verifying a program needs, for each byte of its tables. */
#define CHECKING_FACTOR 4

static const struct {
	const char *name;
	u32 entry_size;
	u32 most;
} tables[SONDE_TABLE_END] = {
#define TABLE(id, name, type, most) \
	[SONDE_TABLE_##id] = { name, sizeof(type), most }
	TABLE(INSNS, "instructions", struct sonde_insn, SONDE_MAX_INSNS),
	TABLE(OPERANDS, "operands", u32, SONDE_MAX_OPERANDS),
	TABLE(FUNCTIONS, "functions and handlers", struct sonde_function_desc,
	      SONDE_MAX_FUNCTIONS),
	TABLE(SLOTS, "local variables", struct sonde_type, SONDE_MAX_SLOTS),
	TABLE(NUMBERS, "numbers", s64, SONDE_MAX_CONSTANTS),
	TABLE(TEXTS, "strings", u32, SONDE_MAX_CONSTANTS),
	TABLE(CHARS, "characters in strings", char, SONDE_MAX_CHARS),
	TABLE(GLOBALS, "globals", s64, SONDE_MAX_GLOBALS),
	TABLE(ARRAYS, "arrays", struct sonde_array_desc, SONDE_MAX_ARRAYS),
	TABLE(PROBES, "probes", struct sonde_probe_desc, SONDE_MAX_PROBES),
#undef TABLE
};

struct loader {
	const struct sonde_owner *owner;
	struct sonde_load *request;
	struct sonde_program program;
	struct sonde_loaded *loaded;
	size_t *array_bytes;
	size_t all_array_bytes;
};

static int copy_entries(void *to, u32 size, const struct sonde_table *from)
{
	const void __user *entry = u64_to_user_ptr(from->address);
	int err = 0;
	u32 i;

	if (from->entry_size == size)
		return copy_from_user(to, entry, (size_t)size * from->count) ?
			       -EFAULT :
			       0;
	for (i = 0; !err && i < from->count; i++) {
		err = copy_struct_from_user(to, size, entry, from->entry_size);
		to += size;
		entry += from->entry_size;
		cond_resched();
	}
	return err;
}

static int copy_table(struct sonde_program *program, u32 id,
		      const struct sonde_table *from)
{
	u32 size = tables[id].entry_size;
	int err;

	if (from->count > tables[id].most)
		return sonde_refuse(program->reason, -E2BIG, SONDE_NO_TABLE, 0,
				    "it has %u %s, and the limit is %u",
				    from->count, tables[id].name,
				    tables[id].most);
	if (from->count && (!from->entry_size || from->entry_size > 4 * size))
		return sonde_refuse(program->reason, -EINVAL, SONDE_NO_TABLE, 0,
				    "its %s have an entry size of %u",
				    tables[id].name, from->entry_size);
	program->tables[id] = sonde_alloc((size_t)size * from->count);
	if (!program->tables[id])
		return -ENOMEM;
	program->counts[id] = from->count;
	err = copy_entries(program->tables[id], size, from);
	if (err == -E2BIG)
		sonde_refuse(program->reason, err, SONDE_NO_TABLE, 0,
			     "its %s use a newer feature; upgrade the module",
			     tables[id].name);
	return err;
}

/*
 * Charges for copying and verifying the tables, which comes before the memory
 * estimate.
 */
static int enter_quota(struct loader *loader)
{
	struct sonde_load *request = loader->request;
	struct sonde_run *run = &loader->loaded->run;
	struct sonde_quota *quota;
	u64 bytes = 0;
	u32 id;

	if (loader->owner->admin)
		return 0;
	quota = sonde_quota_get(loader->owner->uid);
	if (quota == ERR_PTR(-EBUSY))
		return sonde_refuse(
			&request->reason, -EBUSY, SONDE_NO_TABLE, 0,
			"an unprivileged user can have a quarter of max_sessions, and all such users together half; those are in use");
	if (IS_ERR(quota))
		return PTR_ERR(quota);
	run->quota = quota;
	run->unpriv = &loader->owner->unpriv;
	for (id = 0; id < SONDE_TABLE_END; id++)
		bytes += (u64)request->tables[id].count * tables[id].entry_size;
	if (!sonde_quota_charge(quota, CHECKING_FACTOR * bytes))
		return sonde_refuse(
			&request->reason, -EDQUOT, SONDE_NO_TABLE, 0,
			"checking it takes %llu bytes, which is more than member_memory_mb leaves",
			CHECKING_FACTOR * bytes);
	loader->loaded->quota_bytes = CHECKING_FACTOR * bytes;
	return 0;
}

static int copy_program(struct loader *loader)
{
	struct sonde_load *request = loader->request;
	struct sonde_program *program = &loader->program;
	int err = 0;
	u32 id;

	program->reason = &request->reason;
	program->limits = request->limits;
	program->inline_pids = task_active_pid_ns(current) == &init_pid_ns;
	if (request->flags & ~SONDE_LOAD_NO_OVERLOAD)
		return sonde_refuse(program->reason, -EINVAL, SONDE_NO_TABLE, 0,
				    "unknown flag");
	for (id = 0; !err && id < ARRAY_SIZE(request->tables); id++) {
		if (id < SONDE_TABLE_END)
			err = copy_table(program, id, &request->tables[id]);
		else if (request->tables[id].count)
			err = sonde_refuse(
				program->reason, -E2BIG, SONDE_NO_TABLE, 0,
				"it has a table of a newer kind; upgrade the module");
	}
	return err;
}

static int verify(struct loader *loader)
{
	struct sonde_program *program = &loader->program;
	struct sonde_run *run = &loader->loaded->run;
	int err = sonde_verify(program);

	if (err)
		return err;
	run->uses = program->uses;
	run->fast_unwind = sonde_fast_unwind();
	run->hit_locks = loader->request->hit_locks;
	run->limits = program->limits;
	run->array_count = sonde_entries(program, ARRAYS);
	run->probe_count = sonde_entries(program, PROBES);
	if (run->uses & SONDE_USES_TOKENS)
		run->layout.token_bytes =
			round_up(run->limits.maxstringlen, SONDE_STRING_UNIT);
	if (run->uses & SONDE_USES_RECORDING)
		run->layout.line_bytes = SONDE_LINE_BYTES;
	return sonde_lay_out_frames(program, &run->layout.frame_bytes);
}

static int check_access(struct loader *loader)
{
	struct sonde_reason *reason = loader->program.reason;
	struct sonde_loaded *loaded = loader->loaded;
	const struct sonde_unpriv *unpriv = loaded->run.unpriv;
	int err;

	if (unpriv && (loader->request->recording[0] ||
		       loaded->run.uses & SONDE_USES_RECORDING))
		return sonde_refuse(reason, -EPERM, SONDE_NO_TABLE, 0,
				    "only root can write to a recording");
	err = unpriv ? sonde_check_allowlist(unpriv, &loader->program) : 0;
	if (err)
		return err;
	loaded->run.unguarded = loader->request->flags & SONDE_LOAD_NO_OVERLOAD;
	if (loaded->run.unguarded && unpriv)
		return sonde_refuse(
			reason, -EPERM, SONDE_NO_TABLE, 0,
			"only root can do without the overload guard");
	loaded->lockdown_reason = sonde_kernel_exposure(&loader->program);
	return sonde_check_lockdown(loaded->lockdown_reason, reason);
}

static int open_recording(struct loader *loader)
{
	struct sonde_reason *reason = loader->program.reason;
	const char *name = loader->request->recording;
	struct sonde_run *run = &loader->loaded->run;
	struct sonde_recording *recording;

	if (!(run->uses & SONDE_USES_RECORDING))
		return 0;
	if (!name[0] || !memchr(name, '\0', SONDE_NAME_BYTES))
		return sonde_refuse(reason, -EINVAL, SONDE_NO_TABLE, 0,
				    "it writes to a recording, and names none");
	recording = sonde_recording_open(name);
	if (recording == ERR_PTR(-ENOMEM))
		return -ENOMEM;
	if (recording == ERR_PTR(-ENOENT))
		return sonde_refuse(reason, -ENOENT, SONDE_NO_TABLE, 0,
				    "ftrace has no instance of that name");
	if (IS_ERR(recording))
		return sonde_refuse(
			reason, -EOPNOTSUPP, SONDE_NO_TABLE, 0,
			"this kernel lets no module write to a recording; that takes CONFIG_EVENT_TRACING, and Linux 6.3 or a late 6.1");
	run->recording = recording;
	return 0;
}

static struct sonde_cost *item(struct loader *loader,
			       enum sonde_estimate_item which)
{
	return &loader->request->estimate.items[which];
}

static int plan_arrays(struct loader *loader)
{
	struct sonde_cost __user *costs =
		u64_to_user_ptr(loader->request->array_costs);
	struct sonde_run *run = &loader->loaded->run;
	size_t *cpu_block = &run->layout.cpu_block_bytes;
	u32 i;

	run->arrays = sonde_alloc(run->array_count * sizeof(*run->arrays));
	loader->array_bytes = sonde_alloc(run->array_count * sizeof(size_t));
	if (!run->arrays || !loader->array_bytes)
		return -ENOMEM;
	*cpu_block = sizeof(struct sonde_cpu_block);
	for (i = 0; i < run->array_count; i++) {
		size_t before = *cpu_block;
		struct sonde_cost cost;

		cost.shared = sonde_array_plan(&run->arrays[i], i,
					       &loader->program.arrays[i],
					       cpu_block);
		cost.per_cpu = *cpu_block - before;
		if (costs && copy_to_user(&costs[i], &cost, sizeof(cost)))
			return -EFAULT;
		loader->array_bytes[i] = cost.shared;
		loader->all_array_bytes += cost.shared;
		item(loader, SONDE_ESTIMATE_ARRAYS)->per_cpu += cost.per_cpu;
	}
	item(loader, SONDE_ESTIMATE_ARRAYS)->shared =
		sonde_alloc_bytes(loader->all_array_bytes) +
		sonde_alloc_bytes(run->array_count * sizeof(*run->arrays));
	return 0;
}

static int plan_code(struct loader *loader)
{
	struct sonde_cost *rings = item(loader, SONDE_ESTIMATE_RINGS);
	struct sonde_cost *code = item(loader, SONDE_ESTIMATE_CODE);
	struct sonde_program *program = &loader->program;
	struct sonde_run *run = &loader->loaded->run;
	int err = sonde_native_cost(program, run->arrays, &code->shared);

	sonde_cpu_blocks_plan(run);
	rings->shared = sonde_ring_cost(run->limits.report_bytes);
	rings->per_cpu = sonde_ring_cost(run->limits.ring_bytes);
	code->shared += sonde_alloc_bytes(sizeof(*loader->loaded)) +
			sonde_alloc_bytes(sonde_constants_bytes(program)) +
			sonde_alloc_bytes(sonde_entries(program, FUNCTIONS) *
					  sizeof(*run->code)) +
			sonde_alloc_bytes(run->layout.ctx_bytes) +
			2 * sonde_alloc_bytes(nr_cpu_ids * sizeof(void *));
	code->per_cpu = sonde_cpu_block_cost(run) - rings->per_cpu -
			item(loader, SONDE_ESTIMATE_ARRAYS)->per_cpu;
	return err;
}

static int plan_probes(struct loader *loader)
{
	return sonde_probes_plan(&loader->program,
				 item(loader, SONDE_ESTIMATE_PROBES));
}

static int plan_mappings(struct loader *loader)
{
	struct sonde_limits *limits = &loader->loaded->run.limits;
	u64 present;

	if (!(loader->program.uses & SONDE_USES_USER_FRAMES))
		return 0;
	if (!limits->mappings) {
		int err = sonde_count_mappings(loader->loaded->run.unpriv,
					       &present);

		if (err)
			return err;
		limits->mappings = min_t(u64, 2 * present + SPARE_MAPPINGS,
					 SONDE_MAX_MAPPINGS);
	}
	if (!limits->files)
		limits->files =
			DIV_ROUND_UP(limits->mappings, MAPPINGS_PER_FILE);
	item(loader, SONDE_ESTIMATE_MAPPINGS)->shared =
		sonde_alloc_bytes(sonde_mappings_bytes(limits)) +
		limits->files * sizeof(struct file) + SONDE_KPROBE_SET_BYTES;
	if (limits->unwind_bytes)
		item(loader, SONDE_ESTIMATE_UNWIND)->shared =
			sonde_alloc_bytes(limits->unwind_bytes);
	return 0;
}

static int plan_metadata(struct loader *loader)
{
	const struct sonde_buffer *metadata = &loader->request->metadata;

	if (metadata->zero || metadata->size > SONDE_MAX_METADATA)
		return sonde_refuse(loader->program.reason, -EINVAL,
				    SONDE_NO_TABLE, 0,
				    "its metadata is malformed or too long");
	if (metadata->size)
		item(loader, SONDE_ESTIMATE_METADATA)->shared =
			sonde_alloc_bytes(metadata->size);
	return 0;
}

/*
 * Memory that is optional for a session gets only a part of what is free, and a
 * smaller part as the quota fills, so that the next session still fits. A named
 * session gets less, since it may run for weeks.
 */
static void limit_optional(struct loader *loader)
{
	struct sonde_load *request = loader->request;
	struct sonde_estimate *estimate = &request->estimate;
	u64 needed = estimate->total - min(request->optional, estimate->total);
	u64 room = min(estimate->allowed, estimate->available), spare;

	if (needed == estimate->total || needed > room)
		return;
	spare = sonde_quota_scale(loader->loaded->run.quota, room - needed);
	estimate->allowed =
		needed + (request->name[0] ? spare / 4 : spare / 3 * 2);
}

static int charge_estimate(struct loader *loader)
{
	struct sonde_quota *quota = loader->loaded->run.quota;
	struct sonde_estimate *estimate = &loader->request->estimate;
	u32 i;

	estimate->cpus = num_online_cpus();
	for (i = 0; i < SONDE_ESTIMATE_ITEMS; i++) {
		const struct sonde_cost *cost = &estimate->items[i];

		estimate->total =
			size_add(size_add(estimate->total, cost->shared),
				 size_mul(cost->per_cpu, estimate->cpus));
	}
	/* The estimate replaces what was charged for verifying. */
	sonde_quota_refund(quota, loader->loaded->quota_bytes);
	loader->loaded->quota_bytes = 0;
	estimate->allowed = sonde_quota_left(quota);
	estimate->available = sonde_memory_available();
	limit_optional(loader);
	if (estimate->total <= estimate->allowed &&
	    estimate->total > estimate->available)
		return sonde_refuse(
			loader->program.reason, -ENOMEM, SONDE_NO_TABLE, 0,
			"it needs %llu bytes, and the host can spare %llu",
			estimate->total, estimate->available);
	if (estimate->total > estimate->allowed ||
	    !sonde_quota_charge(quota, estimate->total))
		return sonde_refuse(
			loader->program.reason, -EDQUOT, SONDE_NO_TABLE, 0,
			"it needs %llu bytes, and the module's %s leaves %llu",
			estimate->total,
			quota ? "member_memory_mb" : "max_memory_mb",
			estimate->allowed);
	loader->loaded->quota_bytes = estimate->total;
	return 0;
}

static int copy_metadata(struct loader *loader)
{
	const struct sonde_buffer *metadata = &loader->request->metadata;
	struct sonde_loaded *loaded = loader->loaded;

	if (!metadata->size)
		return 0;
	loaded->metadata = sonde_alloc(metadata->size);
	if (!loaded->metadata)
		return -ENOMEM;
	loaded->metadata_bytes = metadata->size;
	if (copy_from_user(loaded->metadata, u64_to_user_ptr(metadata->address),
			   metadata->size))
		return -EFAULT;
	return 0;
}

static int build_store(struct loader *loader)
{
	struct sonde_loaded *loaded = loader->loaded;
	struct sonde_run *run = &loaded->run;
	void *memory = sonde_alloc(loader->all_array_bytes);
	u32 i;

	if (!memory)
		return -ENOMEM;
	loaded->array_memory = memory;
	for (i = 0; i < run->array_count; memory += loader->array_bytes[i++])
		sonde_array_init(&run->arrays[i], memory);
	if (run->uses & SONDE_USES_USER_FRAMES) {
		run->mappings = sonde_mappings_create(run);
		if (!run->mappings)
			return -ENOMEM;
	}
	return sonde_cpu_blocks_create(run, loader->request->estimate.cpus);
}

/*
 * The host's free memory drops only as pages are allocated, so two loads must
 * not both count on the same pages. No user memory is touched under this lock.
 */
static int take_memory(struct loader *loader)
{
	static DEFINE_MUTEX(lock);
	int err;

	if (mutex_lock_killable(&lock))
		return -EINTR;
	err = charge_estimate(loader) ?: build_store(loader);
	mutex_unlock(&lock);
	return err;
}

static int build_code(struct loader *loader)
{
	struct sonde_program *program = &loader->program;
	struct sonde_loaded *loaded = loader->loaded;
	struct sonde_run *run = &loaded->run;
	struct sonde_targets targets = { .arrays = run->arrays };
	u32 functions = sonde_entries(program, FUNCTIONS);
	bool jited;
	int err;

	loaded->constants = sonde_alloc(sonde_constants_bytes(program));
	run->code = sonde_alloc(functions * sizeof(*run->code));
	if (!loaded->constants || !run->code)
		return -ENOMEM;
	loaded->function_count = functions;
	sonde_constants_init(program, loaded->constants, &targets);
	loaded->globals = targets.globals;
	loaded->global_count = sonde_entries(program, GLOBALS);
	err = sonde_native_create(program, &targets, run->code, &jited);
	if (err)
		return err;
	loader->request->jited = jited;
	err = sonde_probes_create(&loaded->probes, run, program, targets.texts);
	if (err)
		return err;
	if (run->unpriv)
		sonde_mark_taskless_probes(run);
	return sonde_sampled_init(&loaded->probes.sampled,
				  &loader->request->sampling, run,
				  program->reason);
}

struct sonde_loaded *sonde_load(const struct sonde_owner *owner,
				struct sonde_load *request)
{
	static int (*const steps[])(struct loader *) = {
		enter_quota,	copy_program, verify,	     check_access,
		plan_arrays,	plan_code,    plan_probes,   plan_mappings,
		plan_metadata,	take_memory,  copy_metadata, build_code,
		open_recording,
	};
	struct loader loader = { .owner = owner, .request = request };
	int err = 0;
	u32 i;

	loader.loaded = sonde_alloc(sizeof(*loader.loaded));
	if (!loader.loaded)
		return ERR_PTR(-ENOMEM);
	loader.loaded->run.pid_ns = get_pid_ns(task_active_pid_ns(current));
	loader.loaded->run.user_ns = get_user_ns(current_user_ns());

	for (i = 0; !err && i < ARRAY_SIZE(steps); i++)
		err = steps[i](&loader);

	sonde_free(loader.array_bytes);
	sonde_program_release(&loader.program);
	for (i = 0; i < SONDE_TABLE_END; i++)
		sonde_free(loader.program.tables[i]);
	if (!err)
		return loader.loaded;
	sonde_unload(loader.loaded);
	return ERR_PTR(err);
}

/* Also undoes a load that failed at any step. */
void sonde_unload(struct sonde_loaded *loaded)
{
	struct sonde_run *run = &loaded->run;

	sonde_probes_destroy(&loaded->probes);
	sonde_recording_close(run->recording);
	sonde_native_destroy(run->code, loaded->function_count);
	sonde_free(run->code);
	sonde_free(loaded->constants);
	sonde_free(loaded->metadata);
	sonde_cpu_blocks_destroy(run);
	sonde_mappings_destroy(run->mappings);
	sonde_free(loaded->array_memory);
	sonde_free(run->arrays);
	put_user_ns(run->user_ns);
	put_pid_ns(run->pid_ns);
	sonde_quota_refund(run->quota, loaded->quota_bytes);
	sonde_quota_put(run->quota);
	sonde_free(loaded);
}
