/* SPDX-License-Identifier: GPL-2.0 */
/* A site: one resolved location where a handler will run. */
#ifndef SONDE_COMPILER_PROBES_SITE_H
#define SONDE_COMPILER_PROBES_SITE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"
#include "uapi/program.h"

/* Identifies an executable by what a handler can read of the current one. */
struct site_program {
	int64_t inode;
	int64_t size;
	bool excluded; /* hits count in every other program instead */
};

struct site {
	/*
	 * The compiler adds handler, cookie and args, and for a tracepoint the
	 * index of @tracepoint as its value.
	 */
	struct sonde_probe_desc desc;
	const char *name; /* in a language's spelling, if its front end sets it */
	const char *module; /* "kernel", a module's name, a file's path, or "" */
	const char *function; /* as the source code names it, or "" */
	const char *symbol; /* as the symbol table does, or NULL */
	const char *tracepoint;

	/* In a kernel function. */
	bool past_entry; /* so the registers no longer hold the parameters */
	bool ambiguous; /* its module has other functions with that symbol */

	/* In a system call. */
	const char *syscall; /* NULL if the site is for all of them */
	bool socketcall; /* only the hits that stand for @subcall count */
	uint8_t subcall; /* such as SYS_CONNECT; 0 for invalid ones */

	/* In a process. */
	struct binary *binary;
	const struct binary *executable; /* @binary, or what loads it */
	const struct site_program *program; /* if set, other hits do not count */
	uint64_t address; /* in @binary */
	const char *signature; /* @function, with its parameters if it is C++ */
	const struct usdt_mark *mark;
	bool stub; /* it is in the PLT */
	bool clone; /* the compiler changed the function's parameters */
	bool foreign; /* its calling convention is not that of SONDE_OP_ARG */
};

struct site_list {
	struct site *items;
	size_t count, room; /* as in a VEC */
	VEC(const char *) warnings;
};

static inline bool site_returns(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_RETURN ||
	       site->desc.kind == SONDE_PROBE_USER_RETURN ||
	       site->desc.kind == SONDE_PROBE_SYSCALL_RETURN;
}

static inline bool site_is_user_code(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_USER ||
	       site->desc.kind == SONDE_PROBE_USER_RETURN;
}

static inline bool site_is_syscall(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_SYSCALL ||
	       site->desc.kind == SONDE_PROBE_SYSCALL_RETURN;
}

/* Whether it is a system call of 32-bit programs. */
static inline bool site_is_compat(const struct site *site)
{
	return site->desc.flags & SONDE_PROBE_COMPAT;
}

#endif
