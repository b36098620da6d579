/* SPDX-License-Identifier: GPL-2.0 */
/* From the frames of stacks to functions and files. */
#ifndef SONDE_OUTPUT_NAMES_H
#define SONDE_OUTPUT_NAMES_H

#include <stdint.h>

#include "base/map.h"
#include "system/kallsyms.h"

struct frame {
	uint64_t address; /* in a user file, the one that nm would give */
	const char *module; /* or a file's path; NULL if not known */
	const char *function; /* NULL if not known */
	uint64_t offset; /* in the function */
	uint64_t size; /* of the function */
};

/* Set the first three and zero the rest. */
struct names {
	struct kallsyms *kallsyms;
	/* Gives a descriptor, which is closed after use, or a negative errno. */
	int (*open_file)(void *context, uint32_t file);
	void *context;

	struct arena arena;
	struct map files;
	unsigned int changed_files; /* written to since they were mapped */
	unsigned int unreadable_files;
	bool kernel_hidden; /* a kernel frame came, and kallsyms was no use */
};

/*
 * With @returns the frame is a return address, which belongs to the call before
 * it: that may be the last instruction of its function.
 */
struct frame names_kernel(struct names *names, uint64_t address, bool returns);
struct frame names_user(struct names *names, uint64_t frame, bool returns);
void names_free(struct names *names);

#endif
