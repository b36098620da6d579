// SPDX-License-Identifier: GPL-2.0
#include "output/stack.h"

/* "name+0x1", or the address. */
static void print_place(struct text *text, const struct frame *frame)
{
	if (frame->function) {
		text_puts(text, frame->function);
		text_puts(text, "+");
	}
	text_hex(text, frame->function ? frame->offset : frame->address);
}

static void print_module(struct text *text, const struct frame *frame)
{
	if (!frame->module)
		return;
	text_puts(text, " [");
	text_puts(text, frame->module);
	text_puts(text, "]");
}

void symbol_print(struct text *text, const struct frame *frame,
		  enum symbol_style style)
{
	if (style == SYMBOL_MODULE) {
		text_puts(text, frame->module ?: "");
	} else if (style == SYMBOL_NAME && frame->function) {
		text_puts(text, frame->function);
	} else {
		print_place(text, frame);
		if (frame->function) {
			text_puts(text, "/");
			text_hex(text, frame->size);
		}
		if (style == SYMBOL_FULL)
			print_module(text, frame);
	}
}

static void print_frame(struct text *text, const struct frame *frame,
			enum stack_style style)
{
	if (style != STACK_FULL) {
		print_place(text, frame);
		if (style == STACK_SYMBOLS)
			print_module(text, frame);
		return;
	}
	text_puts(text, " ");
	if (frame->function) {
		text_hex(text, frame->address);
		text_puts(text, " : ");
	}
	symbol_print(text, frame, SYMBOL_FULL);
}

const char *stack_mark(const struct sonde_stack *stack)
{
	if (stack->flags & SONDE_STACK_NO_TABLE)
		return "no unwind table";
	if (stack->flags & SONDE_STACK_BROKEN)
		return "broken";
	return stack->flags & SONDE_STACK_CUT ? "cut" : NULL;
}

/* A line of its own, which nothing that parses frames will take for one. */
static void print_mark(struct text *text, const struct sonde_stack *stack,
		       enum stack_style style)
{
	const char *mark = stack_mark(stack);

	if (!mark || !(stack->flags & SONDE_STACK_USER))
		return;
	text_fill(text, '\n', style == STACK_SYMBOLS && stack->depth);
	text_fill(text, ' ', style == STACK_FULL);
	text_puts(text, "(");
	text_puts(text, mark);
	text_puts(text, style == STACK_SYMBOLS ? ")" : ")\n");
}

void stack_print(struct text *text, struct names *names,
		 const struct sonde_stack *stack, enum stack_style style)
{
	for (unsigned int i = 0; i < stack->depth; i++) {
		struct frame frame;

		if (style == STACK_HEX) {
			text_fill(text, ' ', i > 0);
			text_hex(text, stack->frames[i]);
			continue;
		}
		frame = names_frame(names, stack, i);
		print_frame(text, &frame, style);
		if (style != STACK_SYMBOLS || i + 1 < stack->depth)
			text_puts(text, "\n");
	}
	if (style != STACK_HEX)
		print_mark(text, stack, style);
}
