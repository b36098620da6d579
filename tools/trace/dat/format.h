/* SPDX-License-Identifier: GPL-2.0 */
/* Constants of the trace.dat format: see trace-cmd.dat.v6(5) and .v7(5). */
#ifndef SONDE_TRACE_DAT_FORMAT_H
#define SONDE_TRACE_DAT_FORMAT_H

#define DAT_DEFAULT_FILE "trace.dat"
#define DAT_MAGIC "\x17\x08\x44tracing"
/* The offset of the byte that gives the size of a long, in version 6. */
#define DAT_LONG_SIZE_OFFSET 13
/* A tag is a word such as "options  " or "flyrecord", with its NUL. */
#define DAT_TAG_BYTES 10
/* A section of version 7 starts with an id, flags, a string's id and its size. */
#define DAT_SECTION_HEADER_BYTES 16
#define DAT_SECTION_COMPRESSED 1
#define DAT_EVENT_IDS 65536

/* A page starts with a timestamp, and a long that has its length and two flags. */
#define DAT_PAGE_TIME_BYTES 8
#define DAT_PAGE_MISSED_EVENTS (1ul << 31) /* events were lost before it */
#define DAT_PAGE_MISSED_STORED (1ul << 30) /* their count follows its data */

/* The tables of a header, in the order of version 6 and of version 7's ids. */
enum dat_table {
	DAT_TABLE_HEADERS,
	DAT_TABLE_FTRACE,
	DAT_TABLE_SYSTEMS,
	DAT_TABLE_SYMBOLS,
	DAT_TABLE_PRINTK,
	DAT_TABLE_NAMES,
	DAT_TABLES
};

/* In version 7, a section has the id of the option that points to it. */
enum dat_option {
	DAT_OPTION_DONE = 0,
	DAT_OPTION_DATE = 1,
	DAT_OPTION_STATISTICS = 2,
	DAT_OPTION_BUFFER = 3,
	DAT_OPTION_CLOCK = 4,
	DAT_OPTION_UNAME = 5,
	DAT_OPTION_OFFSET = 7,
	DAT_OPTION_CPUS = 8,
	DAT_OPTION_TIME_SHIFT = 12,
	DAT_OPTION_TSC_TO_NS = 14,
	DAT_OPTION_STRINGS = 15,
	DAT_OPTION_FIRST_TABLE = 16,
	DAT_OPTION_BUFFER_TEXT = 22,
};

#endif
