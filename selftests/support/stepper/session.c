// SPDX-License-Identifier: GPL-2.0
/*
 * What load.c and runtime/cpu_block.c do in the kernel, but with each part in a block
 * of exactly its size, for ASan.
 */
#include <sanitizer/asan_interface.h>

#include "program/emit.h"
#include "runtime/cost/budget.h"
#include "runtime/memory.h"
#include "session.h"

#define MOST_BYTES (4 << 20)
/* The tool of a handler that runs alone is killed after this many budgets. */
#define REFILLS 3L

void (*stepper_tamper)(struct bpf_insn *insn);

static int verify(struct sonde_program *program, struct sonde_load *load,
		  size_t *frame_bytes)
{
	load->reason = (struct sonde_reason){ .table = SONDE_NO_TABLE };
	program->reason = &load->reason;
	program->limits = load->limits;
	for (u32 id = 0; id < SONDE_TABLE_END; id++) {
		const struct sonde_table *table = &load->tables[id];
		size_t bytes = (size_t)table->count * table->entry_size;

		program->tables[id] = sonde_alloc(bytes);
		program->counts[id] = table->count;
		if (bytes)
			memcpy(program->tables[id], (void *)table->address,
			       bytes);
	}
	/* Half of all programs get each form of PID and TID. */
	program->inline_pids = sonde_entries(program, INSNS) % 2;
	return sonde_verify(program) ?:
				       sonde_lay_out_frames(program, frame_bytes);
}

/* Returns the bytes that the arrays need, apart from their shards. */
static size_t plan_arrays(struct session *s, size_t *sizes)
{
	struct sonde_run *run = &s->run;
	size_t all = 0;

	run->arrays = sonde_alloc(run->array_count * sizeof(*run->arrays));
	run->layout.cpu_block_bytes = sizeof(struct sonde_cpu_block);
	for (u32 i = 0; i < run->array_count; i++) {
		sizes[i] = sonde_array_plan(&run->arrays[i], i,
					    &s->program.arrays[i],
					    &run->layout.cpu_block_bytes);
		all += sizes[i];
	}
	return all;
}

/* The sizes are found first, as for the memory estimate, with nothing to point to. */
static int translate(struct session *s, struct sonde_translator *t, u32 number)
{
	struct sonde_targets planned = { .arrays = s->run.arrays };
	int len = sonde_translate(t, number, &planned, NULL);
	struct function *function;

	if (len < 0)
		return len;
	function = sonde_alloc(offsetof(struct function, insns[len]));
	s->functions[number] = function;
	function->len = len;
	function->frame_bytes = s->program.info[number].frame_bytes;
	function->has_result = s->program.functions[number].flags &
			       SONDE_FUNCTION_RESULT;
	REQUIRE(sonde_translate(t, number, &s->targets, function->insns) == len,
		"function %u has changed its length", number);
	for (int i = 0; stepper_tamper && i < len; i++)
		stepper_tamper(&function->insns[i]);
	s->run.code[number] =
		(struct sonde_code){ .enter = step_function,
				     .insns = function->insns,
				     .frame_bytes = function->frame_bytes };
	return 0;
}

static int build_code(struct session *s, bool to_run)
{
	u32 count = sonde_entries(&s->program, FUNCTIONS);
	struct sonde_translator *t = sonde_translator_create(&s->program);
	int err = 0;

	s->targets.arrays = s->run.arrays;
	sonde_constants_init(&s->program,
			     sonde_alloc(sonde_constants_bytes(&s->program)),
			     &s->targets);
	s->run.code = sonde_alloc(count * sizeof(*s->run.code));
	s->functions = sonde_alloc(count * sizeof(*s->functions));
	for (u32 i = 0; !err && i < count; i++) {
		err = translate(s, t, i);
		if (err || !to_run)
			continue;
		find_sources(s, t, i);
		check_code(s->functions[i]);
	}
	sonde_translator_destroy(t);
	return err;
}

static void make_ring(struct sonde_ring *ring, u32 size)
{
	ring->header = sonde_alloc(sizeof(*ring->header));
	ring->data = sonde_alloc(size);
	ring->size = size;
}

static struct sonde_ctx *make_context(struct sonde_run *run,
				      struct sonde_cpu_block *cpu_block)
{
	struct sonde_ctx *ctx = sonde_alloc(run->layout.ctx_bytes);
	u8 *end;

	sonde_ctx_init(ctx, run, cpu_block);
	memset(ctx->frames, 0xa5, run->layout.frame_bytes);
	ASAN_POISON_MEMORY_REGION(ctx->frames, run->layout.frame_bytes);
	memset(ctx->scratch, 0xa5, run->limits.scratch_bytes);
	end = ctx->scratch + run->limits.scratch_bytes;
	ASAN_POISON_MEMORY_REGION(end, (u8 *)ctx + run->layout.ctx_bytes - end);
	return ctx;
}

static void build_store(struct session *s, const size_t *sizes)
{
	struct sonde_run *run = &s->run;

	for (u32 cpu = 0; cpu < CPUS; cpu++) {
		struct sonde_cpu_block *cpu_block =
			sonde_alloc(run->layout.cpu_block_bytes);

		ASAN_POISON_MEMORY_REGION(cpu_block + 1,
					  run->layout.cpu_block_bytes -
						  sizeof(*cpu_block));
		s->cpu_blocks[cpu] = cpu_block;
		make_ring(&cpu_block->ring, run->limits.ring_bytes);
		cpu_block->handled =
			sonde_alloc(run->probe_count * sizeof(local_t));
		cpu_block->ctx = make_context(run, cpu_block);
		cpu_block->nested = make_context(run, cpu_block);
		cpu_block->nested->caller.nested = true;
	}
	run->store.cpu_blocks = s->cpu_blocks;
	run->store.cpu_block_count = CPUS;
	run->control = make_context(run, s->cpu_blocks[0]);
	make_ring(&run->report, run->limits.report_bytes);
	s->array_memory = sonde_alloc(run->array_count * sizeof(void *));
	for (u32 i = 0; i < run->array_count; i++) {
		s->array_memory[i] = sonde_alloc(sizes[i]);
		sonde_array_init(&run->arrays[i], s->array_memory[i]);
		poison_gaps(s, i, sizes[i]);
		/* In some programs, keys collide as if by bad luck. */
		if (sonde_entries(&s->program, INSNS) % 3 == 0)
			run->arrays[i].seed[1] = 0;
	}
	run->probes = sonde_alloc(run->probe_count * sizeof(*run->probes));
	for (u32 i = 0; i < run->probe_count; i++)
		run->probes[i] = (struct sonde_probe){
			.run = run,
			.code = run->code[s->program.probes[i].handler],
			.index = i,
			.desc = s->program.probes[i],
		};
}

static int build(struct session *s, struct sonde_load *load, bool to_run)
{
	static size_t sizes[SONDE_MAX_ARRAYS];
	struct sonde_run *run = &s->run;
	size_t bytes;
	int err = verify(&s->program, load, &run->layout.frame_bytes);

	if (err)
		return err;
	run->limits = load->limits;
	run->array_count = sonde_entries(&s->program, ARRAYS);
	run->probe_count = sonde_entries(&s->program, PROBES);
	if (s->program.uses & SONDE_USES_TOKENS)
		run->layout.token_bytes =
			round_up(run->limits.maxstringlen, SONDE_STRING_UNIT);
	if (s->program.uses & SONDE_USES_RECORDING)
		run->layout.line_bytes = SONDE_LINE_BYTES;
	sonde_ctx_plan(&run->layout, &run->limits);
	bytes = plan_arrays(s, sizes) + run->limits.report_bytes;
	bytes += CPUS * (run->layout.cpu_block_bytes +
			 3 * run->layout.ctx_bytes + run->limits.ring_bytes);
	err = build_code(s, to_run);
	if (err || !to_run)
		return err;
	if (bytes > MOST_BYTES)
		return -EDQUOT;
	build_store(s, sizes);
	return 0;
}

int stepper_load(struct session **session, struct sonde_load *load, long budget)
{
	struct session *s;
	int err;

	REQUIRE(!shim_blocks, "a session is loaded already");
	s = sonde_alloc(sizeof(*s));
	srandom(1);
	shim_budget = budget ?: shim_full_budget;
	err = build(s, load, true);
	stepper_figures.loads++;
	stepper_figures.accepted += !err;
	if (err)
		stepper_unload(s);
	*session = err ? NULL : s;
	return -err;
}

int stepper_weigh(struct sonde_load *load, __u64 *effort, __u64 *bytes)
{
	struct session *s = sonde_alloc(sizeof(*s));
	int err;

	shim_budget = shim_full_budget;
	shim_effort = shim_bytes = 0;
	err = build(s, load, false);
	*effort = shim_effort;
	*bytes = shim_bytes;
	stepper_unload(s);
	return -err;
}

static void free_ring(struct sonde_ring *ring)
{
	sonde_free(ring->header);
	sonde_free(ring->data);
}

static void free_store(struct session *s)
{
	audit_arrays(s);
	for (u32 i = 0; i < s->run.array_count; i++)
		sonde_free(s->array_memory[i]);
	sonde_free(s->array_memory);
	for (u32 cpu = 0; cpu < CPUS; cpu++) {
		struct sonde_cpu_block *cpu_block = s->cpu_blocks[cpu];

		free_ring(&cpu_block->ring);
		sonde_free(cpu_block->handled);
		sonde_free(cpu_block->ctx);
		sonde_free(cpu_block->nested);
		sonde_free(cpu_block);
	}
	free_ring(&s->run.report);
	sonde_free(s->run.control);
	sonde_free(s->run.probes);
}

void stepper_unload(struct session *s)
{
	u32 functions = s->functions ? sonde_entries(&s->program, FUNCTIONS) :
				       0;

	if (s->run.control)
		free_store(s);
	for (u32 i = 0; i < functions && s->functions[i]; i++) {
		free_sources(s->functions[i]);
		sonde_free(s->functions[i]);
	}
	sonde_free(s->functions);
	sonde_free(s->run.code);
	sonde_free(s->targets.globals);
	sonde_free(s->run.arrays);
	sonde_program_release(&s->program);
	for (u32 id = 0; id < SONDE_TABLE_END; id++)
		sonde_free(s->program.tables[id]);
	sonde_free(s);
	REQUIRE(!shim_blocks, "%ld blocks have leaked", shim_blocks);
}

static struct sonde_ctx *context_for(struct session *s, const struct hit *hit)
{
	struct sonde_cpu_block *cpu_block = s->cpu_blocks[hit->cpu % CPUS];

	if (hit->kind == HIT_ALONE)
		return s->run.control;
	return hit->kind == HIT_CONTENDED ? cpu_block->nested : cpu_block->ctx;
}

/* Each hit finds the session running, and its errors taken. */
void stepper_hit(struct session *s, struct hit *hit)
{
	struct sonde_probe *probe = &s->run.probes[hit->probe];
	u64 contended = hit->kind == HIT_CONTENDED ? hit->args[0] : 0;

	s->run.store.stop_cause = SONDE_STOP_NONE;
	atomic64_set(&s->run.errors, 0);
	s->run.kept_errors[0] = (struct sonde_error_slot){};
	s->ctx = context_for(s, hit);
	s->ctx->task = current;
	memcpy(s->ctx->args, hit->args, sizeof(hit->args));
	s->depth = s->steps = 0;
	s->allowed = SONDE_WORK * (hit->kind == HIT_ALONE ? REFILLS : 1);
	s->hits++;
	current->lives = (REFILLS - 1) * SONDE_WORK / SONDE_STEP_WORK;

	hold_locks(s, contended, true);
	if (hit->kind == HIT_ALONE)
		sonde_run_control(probe, current);
	else
		sonde_handle(s->ctx, probe);
	hold_locks(s, contended, false);

	audit_hit(s, hit);
	hit->error = s->run.kept_errors[0].error;
	stepper_figures.hits++;
	stepper_figures.out_of_work += hit->error.fault == SONDE_FAULT_WORK;
}
