// SPDX-License-Identifier: GPL-2.0
/* Sends a question about a site's variables to the code for its kind. */
#include "compiler/probes/variables/sources.h"

/* NULL for a site that has no variables, such as a timer. */
static const struct variable_source *source_of(const struct site *site)
{
	if (site_is_user_code(site))
		return site->mark ? &mark_variables : &user_variables;
	if (site_is_syscall(site))
		return &syscall_variables;
	return site->symbol ? &kernel_variables : NULL;
}

void list_variable(struct variable_search *s, const char *name,
		   unsigned int number, const char *type)
{
	vec_push(&s->points->arena, &s->all,
		 (struct site_variable){ name, number, !number, type });
}

struct site_variables site_list_variables(struct points *points,
					  const struct site *site)
{
	struct point_error ignored;
	struct variable_search s = { .points = points,
				     .site = site,
				     .error = &ignored };

	if (source_of(site))
		source_of(site)->list(&s);
	return s.all;
}

int no_such_variable(const struct variable_search *s)
{
	return point_fail_for(s->error, FIELD_NONE, REASON_NO_MATCH,
			      "the probe has no such argument");
}

int site_find_variable(struct points *points, const struct site *site,
		       struct site_variable wanted, struct site_object *object,
		       struct point_error *error)
{
	struct variable_search s = { points, site, error, wanted, object, {} };

	*object = (struct site_object){};
	if (!source_of(site) || (wanted.is_result && !site_returns(site)))
		return no_such_variable(&s);
	return source_of(site)->find(&s);
}
