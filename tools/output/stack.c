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
		if (stack->flags & SONDE_STACK_USER)
			frame = names_user(names, stack->frames[i], i > 0);
		else
			frame = names_kernel(names, stack->frames[i], i > 0);
		print_frame(text, &frame, style);
		if (style != STACK_SYMBOLS || i + 1 < stack->depth)
			text_puts(text, "\n");
	}
}
