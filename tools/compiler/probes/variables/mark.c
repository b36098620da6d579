// SPDX-License-Identifier: GPL-2.0
/* The arguments of USDT marks, whose notes give them as assembler operands. */
#include "arch/arch.h"
#include "compiler/probes/variables/sources.h"
#include "object/elf/usdt.h"

static void add_register(struct access_plan *plan,
			 const struct arch_register *reg, unsigned int scale)
{
	if (reg->bits)
		plan_add(plan, PLAN_REGISTER, reg->word, scale);
}

/* Returns NULL, or why the operand cannot be read. */
static const char *plan_operand(const struct site *site,
				const struct usdt_operand *operand,
				struct access_plan *plan)
{
	const struct arch_operand *value = &operand->value;
	unsigned int bits = operand->size * 8;
	uint64_t offset = value->offset;

	if (value->symbol) {
		const struct binary_symbol *symbol =
			binary_find(site->binary, value->symbol);

		if (!symbol)
			return "the file has no single symbol of that name";
		/* It is as far from the mark in memory as it is in the file. */
		plan_add(plan, PLAN_REGISTER, arch_register_ip, 1);
		offset += symbol->address - site->address;
	}
	add_register(plan, &value->base, 1);
	add_register(plan, &value->index, value->scale);
	plan_add(plan, PLAN_ADD, (int64_t)offset, 0);
	if (value->memory) {
		if (value->base.bits == 32 || value->index.bits == 32)
			plan_add(plan, PLAN_BITS, 0, 32);
		plan_add(plan, PLAN_READ_USER, operand->size, 0);
	} else if (value->base.bits && value->base.bits < bits) {
		bits = value->base.bits;
	}
	if (bits < 64)
		plan_add(plan,
			 operand->is_signed ? PLAN_SIGNED_BITS : PLAN_BITS,
			 value->base.shift, bits);
	return NULL;
}

static int find(struct variable_search *s)
{
	const struct usdt_mark *mark = s->site->mark;
	unsigned int number = s->wanted.number;
	struct usdt_operand operand;
	const char *text, *problem;

	if (!number || number > mark->operands.count)
		return no_such_variable(s);
	text = mark->operands.items[number - 1];
	problem = usdt_parse(&s->points->arena, text, &operand) ?:
			  plan_operand(s->site, &operand, &s->object->plan);
	if (!problem)
		return 0;
	return point_absent(s->error, FIELD_NONE, NULL,
			    "the argument %s of %s cannot be read: %s", text,
			    mark->name, problem);
}

static void list(struct variable_search *s)
{
	struct site_object object;

	for (unsigned int n = 1; n <= s->site->mark->operands.count; n++)
		if (!site_find_variable(s->points, s->site,
					(struct site_variable){ .number = n },
					&object, s->error))
			list_variable(s, NULL, n, "long");
}

const struct variable_source mark_variables = { list, find };
