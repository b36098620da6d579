/* SPDX-License-Identifier: GPL-2.0 */
/* Where each kind of site gets its variables from. */
#ifndef SONDE_COMPILER_PROBES_VARIABLES_SOURCES_H
#define SONDE_COMPILER_PROBES_VARIABLES_SOURCES_H

#include "compiler/probes/state.h"
#include "compiler/probes/variable.h"

struct variable_search {
	struct points *points;
	const struct site *site;
	struct site_variable wanted;
	struct site_object *object; /* starts zeroed */
	struct point_error *error;
};

/* As site_list_variables() and site_find_variable(). */
struct variable_source {
	void (*list)(struct points *points, const struct site *site,
		     struct site_variables *list);
	int (*find)(struct variable_search *s);
};

extern const struct variable_source kernel_variables, syscall_variables,
	user_variables, mark_variables;

int no_such_variable(const struct variable_search *s);

#endif
