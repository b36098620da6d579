/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's symbols.
 *
 * Nearly all the cost of /proc/kallsyms is the time that the kernel takes to
 * format it. The core kernel's code comes first and is all that most scripts
 * need, so the file is read in two parts, each on first use.
 */
#ifndef SONDE_HOST_KERNEL_KALLSYMS_H
#define SONDE_HOST_KERNEL_KALLSYMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ksym {
	uint64_t address;
	const char *name;
	const char *module; /* NULL for the kernel's own */
	uint32_t size; /* up to the next address that has a symbol */
	char type;
};

/* In order of address. */
struct ksym_table {
	struct ksym *items;
	size_t count;
};

enum kallsyms_part {
	KALLSYMS_CORE, /* the kernel's code, without init text */
	KALLSYMS_MODULES, /* the code of modules */
};

struct kallsyms;

struct kallsyms *kallsyms_new(const char *path);
/* A new reader of the same file, for use after modules have changed. */
struct kallsyms *kallsyms_reopen(const struct kallsyms *kallsyms);
/* Makes up the addresses that are hidden, to check a script that will not run. */
void kallsyms_fake_hidden_addresses(struct kallsyms *kallsyms);
void kallsyms_free(struct kallsyms *kallsyms);

/* Empty if the file cannot be read. */
const struct ksym_table *kallsyms_table(struct kallsyms *kallsyms,
					enum kallsyms_part part);

/* The errno of reading it; EPERM if every address reads as 0; or 0. */
int kallsyms_error(struct kallsyms *kallsyms);

/* The function that holds @address, or NULL. */
const struct ksym *kallsyms_find(struct kallsyms *kallsyms, uint64_t address);

/* Counts the variables called @name in @module, or with NULL in the kernel. */
unsigned int kallsyms_variable(struct kallsyms *kallsyms, const char *module,
			       const char *name, uint64_t *address);
/* The first function @name in @module: "" is the kernel, and NULL is any. */
bool kallsyms_function(struct kallsyms *kallsyms, const char *module,
		       const char *name, uint64_t *address);

enum ksym_form {
	KSYM_LABEL, /* not where a function is entered: .cold, __pfx_, ... */
	KSYM_PLAIN, /* a function, with the signature that its source has */
	KSYM_CONSTPROP, /* a clone that may have lost parameters */
	KSYM_ISRA, /* ... or had them taken apart, or lost its result */
	KSYM_PART, /* a function's body, split from its first few tests */
};

/* Classifies a symbol. @length is that of its name without gcc's suffixes. */
enum ksym_form ksym_form(const char *name, size_t *length);

#endif
