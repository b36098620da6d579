/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks and symbols, as SystemTap and DTrace write them. */
#ifndef SONDE_OUTPUT_TEXT_STACK_H
#define SONDE_OUTPUT_TEXT_STACK_H

#include "output/text/conversion.h"
#include "compiler/ir/format.h"
#include "output/text/resolver.h"
#include "uapi/record.h"

/* Says why the stack is incomplete, or is NULL if it is complete. */
const char *stack_mark(const struct sonde_stack *stack);

void stack_print(struct text *text, struct resolver *resolver,
		 const struct sonde_stack *stack, enum stack_style style);
/* STACK_QUALIFIED, which the above does not know. */
void stack_print_qualified(struct text *text, struct resolver *resolver,
			   const struct sonde_stack *stack,
			   unsigned int indent);
void symbol_print(struct text *text, const struct frame *frame,
		  enum symbol_style style);

#endif
