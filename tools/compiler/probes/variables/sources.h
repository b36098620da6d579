/* SPDX-License-Identifier: GPL-2.0 */
/* Where each kind of site gets its variables from. */
#ifndef SONDE_COMPILER_PROBES_VARIABLES_SOURCES_H
#define SONDE_COMPILER_PROBES_VARIABLES_SOURCES_H

#include "compiler/probes/variable.h"
#include "host/kernel/kernel.h"
#include "host/process/binaries.h"

struct variable_search {
	struct points *points;
	const struct site *site;
	struct point_error *error;
	struct site_variable wanted;
	struct site_object *object; /* for @wanted; starts zeroed */
	struct site_variables all; /* for a listing */
};

/* As site_list_variables() and site_find_variable(). */
struct variable_source {
	void (*list)(struct variable_search *s);
	int (*find)(struct variable_search *s);
};

extern const struct variable_source kernel_variables, syscall_variables,
	user_variables, mark_variables;

/* @number is 0 for the result. */
void list_variable(struct variable_search *s, const char *name,
		   unsigned int number, const char *type);
int no_such_variable(const struct variable_search *s);

#endif
