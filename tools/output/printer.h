/* SPDX-License-Identifier: GPL-2.0 */
/* Records in, a script's output out. */
#ifndef SONDE_OUTPUT_PRINTER_H
#define SONDE_OUTPUT_PRINTER_H

#include "base/diag.h"
#include "base/text.h"
#include "compiler/ir/program.h"
#include "host/process/commands.h"
#include "output/names.h"
#include "output/outfile.h"
#include "output/text/headings.h"
#include "uapi/record.h"

#define PRINTER_BATCH_BYTES (64 << 10)

struct entry;
struct steps;

/* Set the first five, and perhaps the next three, and zero the rest. */
struct printer {
	const struct format *formats;
	size_t format_count;
	int fd;
	struct diag *diag; /* for the script's warnings */
	struct names names;
	struct outfile *file; /* in place of @fd */
	struct commands *commands; /* without it, none is run */
	const struct program *program; /* only a D program needs it */

	/* For other formats than text. The rows of globals then go there. */
	void (*take_entry)(struct printer *printer, const struct entry *entry);
	void *context;
	bool json; /* and so do records, as json_lines.h has them */

	struct text pending;
	uint64_t time; /* of the record that is being printed, or 0 */
	int error; /* the errno of the first write that failed; none follows */
	bool has_status; /* the program chose the tool's exit status */
	int status;
	struct headings headings;
	struct aggregations *aggregations;
	struct arena arena;
	struct map field_names; /* by format */
	const struct steps **steps; /* by format, once it has been printed */
	struct text line;
};

/* A record_fn. Fails with -EBADMSG if the record does not fit its format. */
int printer_record(void *printer, const struct sonde_record *record);
void printer_flush(struct printer *printer);
void printer_free(struct printer *printer);

/*
 * A snapshot waits for its orders, so a later reader would need its records.
 * They come together: after a read that took all, the orders have been dropped.
 */
bool printer_is_mid_table(const struct printer *printer);

/* Reads now what would hold up the first stack while the rings fill. */
void printer_prepare(struct printer *printer);

#endif
