// SPDX-License-Identifier: GPL-2.0
/*
 * Decides how many rows each array gets.
 *
 * The memory that a host can spare is known only at load time, and the size of
 * the report ring depends on the rows. So the program comes with a list of
 * sizes, and is compiled only once.
 */
#include <sys/param.h>

#include "compiler/ir/passes.h"

#define MB (1ull << 20)
/* The most for one array, and for the growth of all arrays together. */
#define ARRAY_BYTES (16 * MB)
#define ARRAY_CPU_BYTES (2 * MB)
#define ALL_BYTES (64 * MB)
#define ALL_CPU_BYTES (4 * MB)

/* About what the module takes for a row, besides its key and its values. */
#define INDEX_BYTES 32
#define WALK_BYTES 16
/* A budget assumes this many CPUs, so it gives the same rows on any host. */
#define BUDGET_CPUS 2

static struct sonde_cost row_cost(const struct ir_unit *unit,
				  const struct ir_global *global)
{
	return (struct sonde_cost){
		.shared = ir_row_bytes(unit, global) + INDEX_BYTES +
			  (uint64_t)global->walks * WALK_BYTES,
		.per_cpu = global->flags & SONDE_ARRAY_PERCPU ?
				   ir_stored_bytes(unit, global) :
				   0,
	};
}

static void set_bounds(const struct ir_unit *unit, struct ir_global *global)
{
	struct program_growth *growth = &global->about.growth;
	struct sonde_cost row = row_cost(unit, global);
	uint64_t fitting = MIN(ARRAY_BYTES / row.shared,
			       ARRAY_CPU_BYTES / MAX(row.per_cpu, 1));
	uint64_t budgeted =
		global->budget / (row.shared + BUDGET_CPUS * row.per_cpu);

	if (global->budget)
		global->rows = MAX(MIN(global->rows, budgeted), 1);
	growth->least = growth->most = global->rows;
	if (!growth->step)
		return;
	growth->most =
		MIN(MAX(fitting, global->rows), MAX(global->most_keys, 1));
	growth->least = MIN(growth->least, growth->most);
}

static uint32_t rows_at(const struct program_array *array, uint32_t entries)
{
	uint64_t rows = (uint64_t)entries * array->growth.step;

	return MIN(MAX(rows, array->growth.least), array->growth.most);
}

/* Sets the arrays and @program to that size, and returns what it costs. */
static struct program_size try_size(struct ir_unit *unit,
				    struct program *program, uint32_t entries)
{
	struct program_size size = { .entries = entries };

	vec_for_each(item, &unit->globals) {
		struct ir_global *global = *item;
		struct sonde_cost row = row_cost(unit, global);
		uint32_t more;

		global->rows = rows_at(&global->about, entries);
		more = global->rows - global->about.growth.least;
		size.growth.shared += more * row.shared;
		size.growth.per_cpu += more * row.per_cpu;
	}
	unit->loop_records = entries;
	program->report_bytes = 0;
	ir_measure(unit, program);
	size.report_bytes = program->report_bytes;
	return size;
}

void ir_plan_rows(struct ir_unit *unit, struct program *program)
{
	static const uint32_t entries[] = { 65536, 50000, 40000, 30000, 25000,
					    20000, 16000, 12500, 10000, 8000,
					    6000,  4000,  3000 };
	VEC(struct program_size) sizes = {};
	struct program_size least;

	vec_for_each(global, &unit->globals)
		set_bounds(unit, *global);
	least = try_size(unit, program, 0);
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		struct program_size size = try_size(unit, program, entries[i]);

		if (!size.growth.shared &&
		    size.report_bytes == least.report_bytes)
			break;
		if (size.growth.shared <= ALL_BYTES &&
		    size.growth.per_cpu <= ALL_CPU_BYTES)
			vec_push(unit->arena, &sizes, size);
	}
	vec_push(unit->arena, &sizes, least);
	program->sizes = sizes.items;
	program->size_count = sizes.count;
	try_size(unit, program, sizes.items[0].entries);
}

void ir_size_by_default(const struct ir_unit *unit, struct ir_global *global)
{
	uint32_t given = unit->limits.maxmapentries;
	/* The library's arrays wrap only to forget threads that have ended. */
	bool is_window = global->flags & SONDE_ARRAY_WRAP &&
			 !global->about.at.source->library;

	global->rows = given ?: SONDE_DEFAULT_MAXMAPENTRIES;
	global->about.growth.step = !given && !is_window;
}

const struct program *program_resize(struct arena *arena,
				     const struct program *program,
				     const struct program_size *size)
{
	struct program *copy = arena_dup(arena, program);
	struct sonde_table *table = &copy->tables[SONDE_TABLE_ARRAYS];
	struct sonde_array_desc *descs =
		arena_copy(arena, program_table(program, SONDE_TABLE_ARRAYS),
			   table->count * sizeof(*descs));

	for (uint32_t i = 0; i < table->count; i++)
		if (program->arrays[i].growth.step)
			descs[i].rows =
				rows_at(&program->arrays[i], size->entries);
	table->address = (uintptr_t)descs;
	copy->report_bytes = size->report_bytes;
	return copy;
}
