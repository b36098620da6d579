// SPDX-License-Identifier: GPL-2.0
/* The front end's passes, in their order. */
#include <string.h>
#include <sys/param.h>

#include "lang/d/cpp/cpp.h"
#include "lang/d/lower/action.h"
#include "lang/d/parse/parser.h"
#include "object/btf.h"

static bool is_declared(void *context, const char *name, bool value)
{
	struct compiler *c = context;
	const struct entity *entity =
		d_find_entity(c, NOWHERE, SCOPE_GLOBAL, name);

	if (entity)
		return (entity->kind != ENTITY_TYPE) == value;
	return !value &&
	       d_find_kernel_type(c, NULL, name, TYPES_KIND(TYPEDEF)).types;
}

static void parse(struct compiler *c)
{
	const struct d_request *request = c->request;
	struct map names = {};

	d_read_library(c);
	vec_for_each(input, &request->inputs) {
		struct cpp_pieces pieces = { .items = &input->source,
					     .count = 1 };

		if (request->cpp.wanted)
			pieces = cpp_run(c->arena, &c->failure, &request->cpp,
					 input->source);
		input->matched = 0;
		vec_for_each(source, &pieces)
			d_parse(&c->parse_context, *source, input, &names,
				&c->decls);
	}
	d_check_args_used(&c->parse_context);
	request->env.points->kretactive = c->options[D_KRETACTIVE];
	c->unit.limits = (struct program_limits){
		.maxstringlen = c->options[D_STRSIZE],
		.maxbacktrace = 1,
		.maxnesting = SONDE_DEFAULT_MAXNESTING,
	};
}

/* Ids count from 1, and the first three are always the same. */
static void number_first_probes(struct compiler *c)
{
	const struct description all = { .fields = { "dtrace", "", "", "" } };

	vec_push(c->arena, &c->probes, NULL);
	d_match(c, &all);
}

static void enable_clause(struct compiler *c, const struct clause *clause);

static void enable_helpers(struct compiler *c, const struct d_probe *probe)
{
	if (!probe->decl)
		return;
	vec_for_each(helper, &probe->decl->helpers)
		if (map_add(c->arena, &c->helpers, helper, sizeof(void *)))
			enable_clause(c, *helper);
}

/*
 * An enabled probe id (epid) is the probe's id plus an offset, so it needs no
 * table.
 */
static void number_enabling(struct compiler *c, struct enabling *enabling)
{
	uint32_t least = UINT32_MAX, most = 0;

	vec_for_each(probe, &enabling->probes) {
		least = MIN(least, (*probe)->id);
		most = MAX(most, (*probe)->id);
	}
	if (!enabling->probes.count)
		return;
	enabling->epid_offset = c->last_epid + 1 - least;
	c->last_epid += most - least + 1;
}

static void enable(struct compiler *c, const struct clause *clause,
		   const struct description *description)
{
	struct enabling *enabling = arena_new(c->arena, struct enabling);

	if (clause->input)
		c->code.b.at = description->at;
	*enabling = (struct enabling){ .clause = clause,
				       .description = description,
				       .probes = d_match(c, description) };
	number_enabling(c, enabling);
	vec_for_each(probe, &enabling->probes) {
		enable_helpers(c, *probe);
		vec_push(c->arena, &(*probe)->enablings, enabling);
	}
	if (clause->input)
		clause->input->matched += enabling->probes.count;
	d_check_clause(c, enabling);
}

static void enable_clause(struct compiler *c, const struct clause *clause)
{
	vec_for_each(description, &clause->descriptions)
		enable(c, clause, description);
}

static void check(struct compiler *c)
{
	bool any = false;

	vec_for_each(decl, &c->decls) {
		any |= (*decl)->kind == DECL_CLAUSE;
		if ((*decl)->kind == DECL_CLAUSE)
			enable_clause(c, (*decl)->clause);
		else
			d_declare(c, *decl);
	}
	if (!any)
		fail(&c->failure, NOWHERE,
		     "a minimal one is: BEGIN { exit(0); }",
		     "the program has no clauses");
}

/* The module needs one probe, and with only ERROR, or with -Z, there may be none. */
static void add_idle_probe(struct compiler *c)
{
	struct ir_probe idle = { .about.name = "dtrace:::BEGIN",
				 .desc.kind = SONDE_PROBE_BEGIN };

	d_open_function(c, IR_CONTROL);
	ir_return(d_builder(c));
	idle.handler = d_builder(c)->function;
	vec_push(c->arena, &c->unit.probes, idle);
}

static void lower(struct compiler *c)
{
	c->unit.recording = c->env->recording;
	d_lower_handlers(c);
	d_lower_fault_functions(c);
	d_add_thread_probes(c);
	if (!c->unit.probes.count)
		add_idle_probe(c);
	d_size_variables(c);
	d_size_aggregations(c);
}

static void describe(struct compiler *c)
{
	struct program *program = c->program;

	program->scratch_bytes = c->allocates ? c->options[D_SCRATCHSIZE] : 0;
	for (int i = 0; i < ORDER_SETTINGS; i++)
		program->order[i] = c->options[i];
	if (c->variable_drops && c->variable_drops->used)
		program->variable_drops = c->variable_drops->index + 1;
	d_describe_aggregations(c);
}

static struct d_listing list(struct compiler *c)
{
	struct d_listing listing = {};
	struct map seen = {};

	parse(c);
	number_first_probes(c);
	vec_for_each(decl, &c->decls) {
		if ((*decl)->kind != DECL_CLAUSE)
			continue;
		vec_for_each(description, &(*decl)->clause->descriptions) {
			struct probe_list probes = d_match(c, description);

			vec_for_each(probe, &probes)
				map_add(c->arena, &seen, probe, sizeof(void *));
		}
	}
	vec_for_each(probe, &c->probes) {
		struct d_listed *listed;

		if (map_add(c->arena, &seen, probe, sizeof(void *)))
			continue;
		listed = vec_add(c->arena, &listing);
		listed->id = (*probe)->id;
		memcpy(listed->fields, (*probe)->fields,
		       sizeof(listed->fields));
		if (c->lists_types)
			d_describe_arguments(c, *probe, listed);
	}
	return listing;
}

static struct compiler *new_compiler(struct arena *arena, struct diag *diag,
				     const struct d_request *request)
{
	struct compiler *c = arena_new(arena, struct compiler);

	c->arena = arena;
	c->failure.diag = diag;
	c->request = request;
	c->env = &request->env;
	c->options = request->options->values;
	c->parse_context = (struct parse_context){
		arena,	     &c->failure,
		request,     arena_array(arena, bool, request->args.count + 1),
		is_declared, c
	};
	c->unit.arena = arena;
	c->unit.failure = &c->failure;
	c->shared = library_open(&c->unit, c->env);
	points_filter_process(request->env.points, request->env.target,
			      request->env.command);
	return c;
}

struct program *d_compile(struct arena *arena, struct diag *diag,
			  const struct d_request *request)
{
	struct compiler *c = new_compiler(arena, diag, request);

	if (setjmp(c->failure.escape))
		return NULL;
	parse(c);
	number_first_probes(c);
	check(c);
	lower(c);
	c->program = ir_compile(&c->unit);
	describe(c);
	return c->program;
}

int d_list(struct arena *arena, struct diag *diag,
	   const struct d_request *request, bool with_types,
	   struct d_listing *listing)
{
	struct compiler *c = new_compiler(arena, diag, request);

	c->lists_types = with_types;
	if (setjmp(c->failure.escape))
		return -1;
	*listing = list(c);
	return 0;
}
