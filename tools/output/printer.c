// SPDX-License-Identifier: GPL-2.0
/* Dispatches each record by its format's destination. */
#include "output/printer.h"

#include <errno.h>

#include "output/aggregate/aggregations.h"
#include "output/export/json_lines.h"
#include "output/text/pieces.h"

static void warn(struct printer *p)
{
	struct text *text = &p->pending;

	if (!text->length || text->data[text->length - 1] != '\n')
		text_puts(text, "\n");
	if (!p->diag->no_warnings)
		fprintf(p->diag->out, "WARNING: %.*s", (int)text->length,
			text->data);
	text->length = 0;
}

static void write_stderr(struct printer *p)
{
	if (p->pending.length)
		fwrite(p->pending.data, 1, p->pending.length, p->diag->out);
	fflush(p->diag->out);
	p->pending.length = 0;
}

static void run_command(struct printer *p)
{
	int error = EPERM;

	text_fill(&p->pending, '\0', 1);
	if (p->commands)
		error = commands_start(p->commands, p->pending.data);
	if (error)
		fprintf(p->diag->out, "WARNING: system() ran no command: %s\n",
			strerror(error));
	else if (p->waits_for_commands)
		commands_wait(p->commands);
	p->pending.length = 0;
}

static void deliver(struct printer *p, enum format_destination destination)
{
	if (destination == FORMAT_WARNING)
		warn(p);
	else if (destination == FORMAT_STDERR)
		write_stderr(p);
	else if (destination == FORMAT_COMMAND)
		run_command(p);
	else if (destination == FORMAT_NEXT_FILE && p->file)
		p->error = p->error ?: outfile_next(p->file);
	else
		printer_flush_if_full(p);
}

static const struct fast_format *fast_format_for(struct printer *p,
						 const struct format *format)
{
	size_t number = format - p->formats;

	if (!p->fast_format)
		p->fast_format = arena_alloc(&p->arena,
					     p->format_count * sizeof(void *));
	if (!p->fast_format[number])
		p->fast_format[number] = fast_format_compile(&p->arena, format);
	return p->fast_format[number];
}

static int print_values(struct printer *p, const struct format *format,
			struct row values)
{
	if (format->destination == FORMAT_STATUS) {
		if (values.left < sizeof(uint64_t))
			return -EBADMSG;
		p->has_status = true;
		p->status = (int)row_number(&values);
		return 0;
	}
	if (format_is_request(format))
		return aggregations_request(p, format, values);
	/* Flush first, so that a warning appears in the script's order. */
	if (format->destination != FORMAT_OUTPUT)
		printer_flush(p);
	if (p->json && format->destination == FORMAT_OUTPUT) {
		if (!json_lines_record(p, format, values))
			return -EBADMSG;
	} else if (!fast_format_print(p, fast_format_for(p, format),
				      values.next, values.left)) {
		return -EBADMSG;
	}
	deliver(p, format->destination);
	return 0;
}

static __attribute__((noinline)) int
print_any(struct printer *p, const struct sonde_record *record)
{
	struct row values = { .next = (const char *)record->words,
			      .left = record->size - sizeof(*record) };
	uint32_t number = record->format; /* once, since the ring is shared */
	int error;

	if (number >= p->format_count)
		return -EBADMSG;
	p->time = record->time;
	aggregations_advance(p, p->time);
	error = print_values(p, &p->formats[number], values);
	p->time = 0;
	return error;
}

int printer_record(void *printer, const struct sonde_record *record)
{
	uint32_t number = record->format;
	struct printer *p = printer;

	/* The fast path is for plain output in a compiled format. */
	if (number >= p->format_count || !p->fast_format ||
	    !p->fast_format[number] ||
	    p->formats[number].destination != FORMAT_OUTPUT)
		return print_any(p, record);
	if (p->aggregations)
		aggregations_advance(p, record->time);
	if (!fast_format_print(p, p->fast_format[number],
			       (const char *)record->words,
			       record->size - sizeof(*record)))
		return -EBADMSG;
	printer_flush_if_full(p);
	return 0;
}

bool printer_is_mid_table(const struct printer *p)
{
	return p->aggregations && aggregations_are_waiting(p->aggregations);
}

static bool shows_symbols(const struct piece *piece)
{
	return piece->kind == PIECE_KERNEL_SYMBOL ||
	       (piece->kind == PIECE_STACK && piece->style != STACK_HEX);
}

void printer_prepare(struct printer *p)
{
	resolver_prepare(&p->resolver);
	for (size_t i = 0; i < p->format_count; i++)
		for (size_t n = 0; n < p->formats[i].count; n++)
			if (shows_symbols(&p->formats[i].pieces[n]))
				kallsyms_table(p->resolver.kallsyms,
					       KALLSYMS_CORE);
}

void printer_free(struct printer *p)
{
	aggregations_free(p->aggregations);
	p->aggregations = NULL;
	text_free(&p->pending);
	text_free(&p->line);
	arena_free(&p->arena);
	p->field_names = (struct map){};
	p->fast_format = NULL;
	resolver_free(&p->resolver);
}
