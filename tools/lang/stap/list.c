// SPDX-License-Identifier: GPL-2.0
/* Lists probe points, for stap's -l and -L and for "sonde list". */
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "compiler/front/literal.h"
#include "lang/stap/flags.h"

/* Of sites with one name, the first found is shown. */
static int by_name(const void *left, const void *right)
{
	const struct site *a = *(const struct site *const *)left;
	const struct site *b = *(const struct site *const *)right;

	return strcmp(a->name, b->name) ?: (a > b) - (a < b);
}

static void print_json(const struct site *site, struct target_names names,
		       bool variables)
{
	struct text text = {};

	json_begin(&text, "point");
	json_string(&text, "name", site->name);
	if (variables) {
		json_open(&text, "variables", '{');
		vec_for_each(one, &names)
			json_string(&text, one->name, one->type);
		json_close(&text, '}');
	}
	json_print_line(&text, stdout);
}

static void print_site(struct points *points, const struct site *site,
		       const struct run_options *options)
{
	struct target_names names = {};

	if (options->list_variables)
		names = target_list(points, site);
	if (options->format == OUTPUT_JSON) {
		print_json(site, names, options->list_variables);
		return;
	}
	fputs(site->name, stdout);
	vec_for_each(one, &names)
		printf(" %s:%s", one->name, one->type);
	putchar('\n');
}

static void print_sites(struct tool *tool, struct points *points,
			const struct site_list *list,
			const struct run_options *options)
{
	const struct site **order =
		arena_array(&tool->arena, const struct site *, list->count + 1);

	for (size_t i = 0; i < list->count; i++)
		order[i] = &list->items[i];
	qsort(order, list->count, sizeof(*order), by_name);
	for (size_t i = 0; i < list->count; i++)
		if (!i || strcmp(order[i]->name, order[i - 1]->name) != 0)
			print_site(points, order[i], options);
}

/* Looks for a bare name among system calls, tracepoints and functions. */
static int list_name(struct tool *tool, const struct run_options *options,
		     struct points *points)
{
	const char *name = options->text;
	const struct point_part families[][2] = {
		{ { .name = "syscall" }, { .name = name } },
		{ { .name = "kernel" }, { "trace", POINT_STRING, name, 0 } },
		{ { .name = "kernel" }, { "function", POINT_STRING, name, 0 } },
		{ { "module", POINT_STRING, "*", 0 },
		  { "function", POINT_STRING, name, 0 } },
	};
	struct point_error error, failure = {};
	struct resolved_point point;
	size_t found = 0;

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (!point_resolve(points, families[i], 2, &point, &error))
			print_sites(tool, points, &point.list, options);
		else if (!error.absent)
			failure = error;
		found += point.list.count;
	}
	if (*failure.text)
		return tool_error(tool, failure.hint, "%s", failure.text);
	if (!found)
		return tool_error(
			tool, "try a part of the name between stars, in quotes",
			"no system call, tracepoint or function matches '%s'",
			name);
	return 0;
}

static bool is_point(const char *text)
{
	static const char *const words[] = { "begin",	"end",	 "error",
					     "oneshot", "never", "syscall_any",
					     NULL };

	return word_among(text, words) || strpbrk(text, ".(");
}

int stap_print_points(struct tool *tool, const struct run_options *options,
		      const struct stap_options *request)
{
	struct site_list list = {};

	if (options->list_by_name && !is_point(options->text))
		return list_name(tool, options, request->env.points);
	if (!stap_list(&tool->arena, &tool->diag, request, &list) &&
	    !options->quiet)
		print_sites(tool, request->env.points, &list, options);
	return list.count ? 0 : -1;
}
