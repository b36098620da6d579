// SPDX-License-Identifier: GPL-2.0
/* Prints stacks and symbols in each of their styles. */
#include "output/text/stack.h"

#include "base/printable.h"

/* A name has no control characters, but may be invalid UTF-8. */
static void print_name(struct text *text, const char *name)
{
	text_printable(text, name, strlen(name), "");
}

/* "name+0x1", or the address. */
static void print_offset(struct text *text, const struct frame *frame)
{
	if (frame->function) {
		print_name(text, frame->function);
		text_puts(text, "+");
	}
	text_hex(text, frame->function ? frame->offset : frame->address);
}

static void print_module(struct text *text, const struct frame *frame)
{
	if (!frame->module)
		return;
	text_puts(text, " [");
	print_name(text, frame->module);
	text_puts(text, "]");
}

static const char *short_module(const char *module)
{
	const char *slash = strrchr(module, '/');

	if (slash)
		return slash + 1;
	return strcmp(module, "kernel") ? module : "vmlinux";
}

static void print_qualified(struct text *text, const struct frame *frame,
			    enum symbol_style style)
{
	if (frame->module) {
		print_name(text, short_module(frame->module));
		if (style == SYMBOL_QUALIFIED_MODULE)
			return;
		text_puts(text, "`");
	}
	if (frame->function && (style == SYMBOL_QUALIFIED || !frame->offset))
		print_name(text, frame->function);
	else
		print_offset(text, frame);
}

void symbol_print(struct text *text, const struct frame *frame,
		  enum symbol_style style)
{
	if (symbol_is_qualified(style)) {
		print_qualified(text, frame, style);
	} else if (style == SYMBOL_MODULE) {
		print_name(text, frame->module ?: "");
	} else if (style == SYMBOL_NAME && frame->function) {
		print_name(text, frame->function);
	} else {
		print_offset(text, frame);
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
		print_offset(text, frame);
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

/* The mark has its own line, so that no parser takes it for a frame. */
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

void stack_print(struct text *text, struct resolver *resolver,
		 const struct sonde_stack *stack, enum stack_style style)
{
	for (unsigned int i = 0; i < stack->depth; i++) {
		struct frame frame;

		if (style == STACK_HEX) {
			text_fill(text, ' ', i > 0);
			text_hex(text, stack->frames[i]);
			continue;
		}
		frame = resolve_frame(resolver, stack, i);
		print_frame(text, &frame, style);
		if (frame_is_inexact(resolver, stack, i))
			text_puts(text, " (inexact)");
		if (style != STACK_SYMBOLS || i + 1 < stack->depth)
			text_puts(text, "\n");
	}
	if (style != STACK_HEX)
		print_mark(text, stack, style);
}

void stack_print_qualified(struct text *text, struct resolver *resolver,
			   const struct sonde_stack *stack, unsigned int indent)
{
	for (unsigned int i = 0; i < stack->depth; i++) {
		struct frame frame = resolve_frame(resolver, stack, i);

		text_fill(text, ' ', indent);
		print_qualified(text, &frame, SYMBOL_QUALIFIED_OFFSET);
		if (frame_is_inexact(resolver, stack, i))
			text_puts(text, " (inexact)");
		text_puts(text, "\n");
	}
	/* In this style the script chose the depth, so a cut gets no mark. */
	if ((stack->flags & SONDE_STACK_USER) &&
	    (stack->flags & (SONDE_STACK_BROKEN | SONDE_STACK_NO_TABLE))) {
		text_fill(text, ' ', indent);
		print_mark(text, stack, STACK_QUALIFIED);
	}
}
