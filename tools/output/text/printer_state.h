/* SPDX-License-Identifier: GPL-2.0 */
/* What all output formats share: the text that is pending, and where it goes. */
#ifndef SONDE_OUTPUT_TEXT_PRINTER_STATE_H
#define SONDE_OUTPUT_TEXT_PRINTER_STATE_H

#include "base/diag.h"
#include "base/text.h"
#include "compiler/ir/program.h"
#include "host/process/commands.h"
#include "output/text/conversion.h"
#include "output/text/outfile.h"
#include "output/text/resolver.h"
#include "session/rows.h"

#define PRINTER_BATCH_BYTES (64 << 10)

struct entry;

/* Set the first five members, optionally the next four, and zero the rest. */
struct printer {
	const struct format *formats;
	size_t format_count;
	int fd;
	struct diag *diag; /* for the script's warnings */
	struct resolver resolver;
	struct outfile *file; /* in place of @fd */
	struct commands *commands; /* without it, none is run */
	bool waits_for_commands; /* for each to end, before it prints more */
	const struct program *program; /* needed only for aggregations */

	/* Set by an exporter. The rows of globals then go to @export_entry. */
	void (*export_entry)(struct printer *printer,
			     const struct entry *entry);
	void *context;
	bool json; /* records are written as JSON too */

	struct text pending;
	uint64_t time; /* of the record that is being printed, or 0 */
	int error; /* the errno of the first write that failed; none follows */
	bool has_status; /* the program chose the tool's exit status */
	int status;
	bool titled; /* the title above the probe headings has been printed */
	unsigned int flow_indent;
	struct aggregations *aggregations;
	struct arena arena;
	struct map field_names; /* by format */
	const struct fast_format **fast_format; /* by format, once it is used */
	struct text line;
};

/* Writes the pending text. */
void printer_flush(struct printer *printer);

static inline void printer_flush_if_full(struct printer *printer)
{
	if (printer->pending.length >= PRINTER_BATCH_BYTES)
		printer_flush(printer);
}

#endif
