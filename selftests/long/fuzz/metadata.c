// SPDX-License-Identifier: GPL-2.0
/*
 * Any bytes as a session's metadata, and as its records. What is accepted can be
 * quoted and printed in each format, and reads the same once it is written again.
 *
 * The metadata ends at "RECORDS", if that comes. A record after it is a byte for its
 * format, one for its number of words (NEW_HIT moves the time on), and the
 * words. Each is a signed byte, or WHOLE_WORD and eight more. The last record
 * is also what every array holds.
 */
#include <stdlib.h>

#include "output/aggregate/aggregations.h"
#include "output/export/json_lines.h"
#include "output/export/metrics.h"
#include "output/printer.h"
#include "session/metadata.h"

#define RECORD_BYTES 2048
#define SEPARATOR "RECORDS"
#define NEW_HIT 0x80
#define WHOLE_WORD 0x80

enum form {
	TEXT,
	JSON,
	METRICS,
	FORMS
};

static union {
	struct sonde_record record;
	char bytes[RECORD_BYTES];
} last;

int __wrap_ioctl(int fd, unsigned long request,
		 struct sonde_array_query *query);

int __wrap_ioctl(int fd, unsigned long request, struct sonde_array_query *query)
{
	(void)fd;
	(void)request;
	query->size = query->cursor++ ? 0 :
					last.record.size - sizeof(last.record);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	memcpy((void *)(uintptr_t)query->address, last.record.words,
	       query->size);
	return 0;
}

static int no_file(void *context, uint32_t file)
{
	(void)context;
	(void)file;
	return -1;
}

static uint8_t next_byte(struct row *input)
{
	if (!input->left)
		return 0;
	input->left--;
	return *input->next++;
}

static uint64_t next_word(struct row *input)
{
	uint64_t word = next_byte(input);

	if (word != WHOLE_WORD)
		return (int8_t)word;
	for (size_t i = 0; i < sizeof(word); i++)
		word = word << 8 | next_byte(input);
	return word;
}

static void give_records(struct printer *printer, struct row input)
{
	struct sonde_record *record = &last.record;

	while (input.left) {
		size_t words;

		record->format = next_byte(&input);
		words = next_byte(&input);
		record->time += (words & NEW_HIT) != 0;
		words &= ~NEW_HIT;
		record->size = sizeof(*record) + words * sizeof(*record->words);
		for (size_t i = 0; i < words; i++)
			record->words[i] = next_word(&input);
		printer_record(printer, record);
	}
}

static void give_every_format(struct printer *printer, const void *data,
			      size_t size)
{
	struct sonde_record *record = &last.record;

	memset(&last, 0, sizeof(last));
	record->size = RECORD_BYTES;
	memcpy(record->words, data, size % (RECORD_BYTES - sizeof(*record)));
	for (; record->format < printer->format_count; record->format++)
		printer_record(printer, record);
}

static void use(const struct program *program, const void *data, size_t size,
		struct row records, enum form form)
{
	struct metrics metrics = { .session = "fuzz" };
	static struct diag diag;
	static struct kallsyms *kallsyms;
	struct session session = { .program = program };
	struct printer printer = { .formats = program->formats,
				   .format_count = program->format_count,
				   .diag = &diag,
				   .program = program };

	diag.out = diag.out ?: fopen("/dev/null", "w");
	kallsyms = kallsyms ?: kallsyms_new("/dev/null");
	printer.fd = fileno(diag.out);
	printer.resolver.kallsyms = kallsyms;
	printer.resolver.open_file = no_file;
	if (form == JSON)
		json_lines_start(&printer);
	if (form == METRICS)
		metrics_start(&metrics, &printer);
	give_every_format(&printer, data, size);
	give_records(&printer, records);
	aggregations_print(&printer, &session, true);
	for (size_t i = 0; i < program->variable_count; i++)
		if (!program->variables[i].plain)
			variable_print(&printer, &session,
				       &program->variables[i]);
	metrics_finish(&metrics, &printer.pending);
	for (size_t i = 0; i < program->origin_count; i++)
		diag_error(&diag, program->origins[i], "here");
	printer_free(&printer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {};
	struct buffer once, twice;
	const char *end = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
	struct row records = {};
	struct metadata metadata;

	if (end) {
		records.next = end + strlen(SEPARATOR);
		records.left = (const char *)data + size - records.next;
		size = end - (const char *)data;
	}
	if (!metadata_read(&arena, &metadata, data, size)) {
		for (enum form form = TEXT; form < FORMS; form++)
			use(&metadata.program, data, size, records, form);
		once = metadata_write(&arena, &metadata, true);
		if (metadata_read(&arena, &metadata, once.data, once.length))
			abort();
		twice = metadata_write(&arena, &metadata, true);
		if (once.length != twice.length ||
		    memcmp(once.data, twice.data, once.length) != 0)
			abort();
	}
	arena_free(&arena);
	return 0;
}
