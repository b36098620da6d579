/* SPDX-License-Identifier: GPL-2.0 */
/* Resolves the frames of stacks to functions and files. */
#ifndef SONDE_OUTPUT_TEXT_RESOLVER_H
#define SONDE_OUTPUT_TEXT_RESOLVER_H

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
	/* Returns a descriptor, which is closed after use, or -errno. */
	int (*open_file)(void *context, uint32_t file);
	void *context;
	struct unwind_loader *unwind_loader; /* may be NULL */

	struct arena arena;
	struct map files; /* by number */
	struct map processes; /* their perf maps, by pid */
	struct perfmap *target_map; /* the target's, which is among them */
	struct map demangled_names; /* by the address of a symbol's name */
	unsigned int generation;
	struct kmodules modules;
	unsigned int modules_checked; /* see needs_check() */
	VEC(struct kallsyms *)
	reloads; /* as modules load; use the last */
	unsigned int changed_files; /* written to since they were mapped */
	unsigned int unreadable_files;
	bool kernel_hidden; /* a kernel frame came, and kallsyms could not be read */
};

/* Records where kernel modules are. Call it before any frame can be in one. */
void resolver_prepare(struct resolver *resolver);
/* Makes later lookups check again for changed kernel modules and perf maps. */
void resolver_expire(struct resolver *resolver);

/* Strings in frames last until resolver_free(), and have no control characters. */
struct frame resolve_frame(struct resolver *resolver,
			   const struct sonde_stack *stack, unsigned int index);
/*
 * A return address is looked up as the call before it, which may be the last
 * instruction of its function.
 */
struct frame resolve_kernel_address(struct resolver *resolver, uint64_t address,
				    bool is_return_address);
struct frame resolve_user_frame(struct resolver *resolver, uint64_t frame,
				bool is_return_address);
/*
 * Whether the frame was found by its callee's frame pointer, for want of CFI.
 * If that code keeps none, the callers in between are missing.
 */
bool frame_is_inexact(struct resolver *resolver,
		      const struct sonde_stack *stack, unsigned int index);
void resolver_free(struct resolver *resolver);

#endif
