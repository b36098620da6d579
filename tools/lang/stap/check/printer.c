// SPDX-License-Identifier: GPL-2.0
/* The print family: each call comes to one format, and the values for it. */
#include <string.h>

#include "compiler/front/printf.h"
#include "lang/stap/compiler.h"

static const struct printf_syntax syntax = {
	.flags = "-0+ #",
	.sizes = "l",
	.letters = "bcdimMopsSuxXY",
};

static const struct printer printers[] = {
	{ .name = "print" },
	{ .name = "println", .newline = true },
	{ .name = "printd", .delimited = true },
	{ .name = "printdln", .delimited = true, .newline = true },
	{ .name = "printf", .formatted = true },
	{ .name = "sprint", .to_string = true },
	{ .name = "sprintln", .to_string = true, .newline = true },
	{ .name = "sprintd", .to_string = true, .delimited = true },
	{ .name = "sprintdln",
	  .to_string = true,
	  .delimited = true,
	  .newline = true },
	{ .name = "sprintf", .to_string = true, .formatted = true },
};

const struct printer *find_printer(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		if (!strcmp(name, printers[i].name))
			return &printers[i];
	return NULL;
}

void suggest_printers(struct suggestion *near)
{
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		suggest(near, printers[i].name);
}

struct planner {
	struct compiler *c;
	const struct printer *printer;
	const struct node *literal; /* the format or the delimiter */
	struct piece_list pieces;
	VEC(enum ir_kind) kinds;
};

/* Sets the kind of @piece, and lists the values that it takes. */
static void plan_conversion(struct planner *p, struct piece *piece)
{
	struct failure *failure = &p->c->failure;
	char letter = piece->conversion;

	if (letter == 'b' && p->printer->to_string)
		fail(failure, p->literal->at, "printf() can write it",
		     "a string cannot hold the binary data of %%b");
	if (strchr("SY", letter) && p->printer->to_string)
		fail(failure, p->literal->at,
		     letter == 'S' ? "text_str() gives such a string" :
				     "tz_ctime() gives such a string",
		     "%%%c is for printf() alone", letter);
	piece->kind = letter == 's' ? PIECE_STRING :
		      letter == 'S' ? PIECE_ESCAPED :
		      letter == 'Y' ? PIECE_DATE :
				      PIECE_INT;
	if (letter == 'p') {
		piece->conversion = 'x';
		piece->flags |= SONDE_FORMAT_ALT;
	}
	for (unsigned int i = 0; i < piece_stars(piece); i++)
		vec_push(p->c->arena, &p->kinds, IR_INT);
	vec_push(p->c->arena, &p->kinds,
		 strchr("sS", letter) ? IR_STRING : IR_INT);
}

static void read_format(struct planner *p)
{
	struct ir_error error =
		printf_scan(p->c->arena, &syntax, p->literal->text, &p->pieces);

	if (error.text)
		fail(&p->c->failure, p->literal->at, error.hint, "%s",
		     error.text);
	vec_for_each(piece, &p->pieces)
		if (piece->kind != PIECE_TEXT)
			plan_conversion(p, piece);
}

static void list_values(struct planner *p, const struct printout *out,
			const char *between)
{
	for (size_t i = 0; i < out->count; i++) {
		if (i && *between)
			vec_push(p->c->arena, &p->pieces, piece_text(between));
		vec_push(p->c->arena, &p->pieces,
			 (struct piece){ .kind = PIECE_STRING });
		vec_push(p->c->arena, &p->kinds, IR_VOID);
	}
	/* A histogram ends its own line. */
	if (p->printer->newline &&
	    (!out->count || out->args[out->count - 1]->kind != NODE_HISTOGRAM))
		vec_push(p->c->arena, &p->pieces, piece_text("\n"));
}

static const struct node *
take_literal(struct planner *p, const struct node *call, struct printout *out)
{
	bool formatted = p->printer->formatted;

	if (!out->count || out->args[0]->kind != NODE_STRING)
		fail(&p->c->failure, out->count ? out->args[0]->at : call->at,
		     formatted ? "to print a value as it is, use print()" :
				 NULL,
		     "%s() needs a %s in quotes first", call->text,
		     formatted ? "format" : "delimiter");
	out->count--;
	return *out->args++;
}

static void check_count(struct planner *p, const struct node *call,
			const struct printout *out)
{
	struct failure *failure = &p->c->failure;
	size_t wanted = p->kinds.count;

	if (wanted != out->count)
		fail(failure,
		     wanted < out->count ? out->args[wanted]->at :
					   p->literal->at,
		     NULL, "the format takes %zu value%s, but is given %zu",
		     wanted, wanted == 1 ? "" : "s", out->count);
	if (!p->pieces.count && !p->printer->formatted)
		fail(failure, call->at, NULL, "%s() has nothing to print",
		     call->text);
	if (wanted > SONDE_MAX_VALUES)
		fail(failure, call->at, "split it in two",
		     "%s() can take %d values at most", call->text,
		     SONDE_MAX_VALUES);
}

struct printout plan_printout(struct compiler *c, const struct printer *printer,
			      const struct node *call)
{
	struct printout out = { arena_new(c->arena, struct format),
				call->list.items, call->list.count, NULL };
	struct planner p = { .c = c, .printer = printer, .literal = call };

	if (printer->formatted || printer->delimited)
		p.literal = take_literal(&p, call, &out);
	if (printer->formatted)
		read_format(&p);
	else
		list_values(&p, &out,
			    printer->delimited ? p.literal->text : "");
	check_count(&p, call, &out);
	out.format->pieces = p.pieces.items;
	out.format->count = p.pieces.count;
	out.kinds = p.kinds.items;
	return out;
}

bool is_dump(const struct piece *piece)
{
	return piece->conversion == 'm' || piece->conversion == 'M';
}

void use_print_functions(struct compiler *c, const struct printer *printer,
			 const struct printout *out)
{
	for (size_t i = 0; i < out->format->count; i++) {
		if (!is_dump(&out->format->pieces[i]))
			continue;
		use_library(c, "__dump_size", 3);
		use_library(c,
			    printer->to_string ? "__dump_text" : "__dump_print",
			    6);
	}
	for (size_t i = 0; i < out->count; i++)
		if (printer->to_string && out->args[i]->kind == NODE_HISTOGRAM)
			use_library(c, "__histogram_text", 6);
}
