/* SPDX-License-Identifier: GPL-2.0 */
/* From the frames of stacks to functions and files. */
#ifndef SONDE_OUTPUT_TEXT_RESOLVER_H
#define SONDE_OUTPUT_TEXT_RESOLVER_H

#include <stdint.h>

#include "base/map.h"
#include "host/kernel/kallsyms.h"
#include "host/kernel/kmodules.h"
#include "session/unwind_loader.h"

struct frame {
	uint64_t address; /* in a user file, the one that nm would give */
	const char *module; /* or a file's path; NULL if not known */
	const char *function; /* demangled; NULL if not known */
	const char *brief; /* the same, without C++'s parameters */
	uint64_t offset; /* in the function, even a nameless one; 0 if not known */
	uint64_t size; /* of the function */
};

/* Set the first four and zero the rest. */
struct resolver {
	struct kallsyms *kallsyms;
	/* Gives a descriptor, which is closed after use, or a negative errno. */
	int (*open_file)(void *context, uint32_t file);
	void *context;
	struct unwind_loader *unwind_loader; /* may be NULL */

	struct arena arena;
	struct map files; /* by number */
	struct map processes; /* their perf maps, by pid */
	struct perfmap *held; /* the target's, which is among them */
	struct map spellings; /* by the address of a symbol's name */
	unsigned int age;
	struct kmodules modules;
	unsigned int modules_checked; /* the age then, plus one */
	VEC(struct kallsyms *)
	rereads; /* as modules came; the last is current */
	unsigned int changed_files; /* written to since they were mapped */
	unsigned int unreadable_files;
	bool kernel_hidden; /* a kernel frame came, and kallsyms was no use */
};

/* Notes where kernel modules are, before any frame can be in one. */
void resolver_prepare(struct resolver *resolver);
/* Time has passed, so kernel modules and perf maps may have changed. */
void resolver_expire(struct resolver *resolver);

/* Strings in frames last until names_free(), and have no control characters. */
struct frame resolve_frame(struct resolver *resolver,
			   const struct sonde_stack *stack, unsigned int index);
/*
 * With @returns the frame is a return address, which belongs to the call before
 * it: that may be the last instruction of its function.
 */
struct frame resolve_kernel_address(struct resolver *resolver, uint64_t address,
				    bool returns);
struct frame resolve_user_frame(struct resolver *resolver, uint64_t frame,
				bool returns);
/*
 * Whether the frame was found by its callee's frame pointer, for want of CFI.
 * If that code keeps none, the callers in between are missing.
 */
bool frame_is_inexact(struct resolver *resolver,
		      const struct sonde_stack *stack, unsigned int index);
void resolver_free(struct resolver *resolver);

#endif
