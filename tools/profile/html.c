// SPDX-License-Identifier: GPL-2.0
/* A profile as one web page. flamegraph.js describes the data. */
#include <inttypes.h>

#include "base/embed.h"
#include "base/json.h"
#include "profile/tree.h"

EMBED(flamegraph_html, "tools/profile/flamegraph.html");
EMBED(flamegraph_js, "tools/profile/flamegraph.js");

static void write_header(const struct profile *profile, FILE *out)
{
	fputs("\"title\":", out);
	json_write_visible(out, profile->title);
	fprintf(out,
		",\"unit\":\"%s\",\"hz\":%u,\"start\":%" PRIu64
		",\"duration\":%" PRIu64,
		profile_unit_name(profile), profile->hz,
		profile->start_ns / 1000000, profile->duration_ns / 1000000);
	fprintf(out,
		",\"total\":%" PRIu64 ",\"cut\":%" PRIu64 ",\"broken\":%" PRIu64
		",\"inexact\":%" PRIu64 ",\"lost\":%" PRIu64,
		profile->total, profile->cut, profile->broken, profile->inexact,
		profile->lost + profile->crowded);
}

static void write_names(const struct profile *profile, FILE *out)
{
	json_write_strings(out, "modules", &profile->modules);
	fputs(",\n\"functions\":[", out);
	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct profile_function *function =
			&profile->functions.items[i];

		fputs(i ? ",[" : "[", out);
		json_write_visible(out, function->name);
		fprintf(out, ",%u,%u]", function->module, function->kind);
	}
	fputc(']', out);
}

static void write_nodes(const struct profile *profile, FILE *out)
{
	fputs(",\n\"nodes\":[0,0,0", out);
	for (uint32_t i = 1; i < profile->node_count; i++) {
		const struct profile_node *node = &profile->nodes[i];

		fprintf(out, ",%u,%u,%" PRIu64, i - node->parent,
			node->function, node->self);
	}
	fputc(']', out);
}

int profile_write_html(const struct profile *profile, FILE *out)
{
	fputs(flamegraph_html, out);
	fputs("<script id=\"profile\" type=\"application/json\">\n{", out);
	write_header(profile, out);
	write_names(profile, out);
	write_nodes(profile, out);
	fprintf(out, "}\n</script>\n<script>\n%s</script>\n", flamegraph_js);
	return 0;
}
