/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that user frames name by number, and their unwind tables.
 *
 * A file is held while a known mapping uses it. One that has been in a frame
 * keeps its number for good, and is held until the tool has opened it. So a
 * process can exit, and its program be deleted, before the report is made.
 *
 * A process's own struct file carries its locks and its write access, which
 * must end when the process closes it. A hook can only take a reference to that
 * one, so a worker soon replaces it with an O_PATH file.
 */
#ifndef SONDE_RUNTIME_MAPPINGS_FILES_H
#define SONDE_RUNTIME_MAPPINGS_FILES_H

#include <linux/fs.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "uapi/sonde.h"

/* Identifies a file, and changes if it is replaced or rewritten. */
struct sonde_file_key {
	u64 inode;
	loff_t size;
	u64 modified;
	u32 device;
	u32 generation;
};

enum sonde_requested {
	SONDE_REQUESTED_NEVER,
	SONDE_REQUESTED_MAPPED,
	SONDE_REQUESTED_NEEDED
};

/**
 * struct sonde_file - one file
 * @cfi: its unwind table, once the tool has given one
 * @seen: it has been in a frame. Handlers set this and @needed without the lock.
 * @needed: a stack has needed @cfi
 * @numbered: the tool knows it by its number
 * @opened: the tool has what it needs of it, so @file is no longer kept
 * @requested: enum sonde_requested; how far the tool has been asked for @cfi
 * @pid: of the process that mapped it first
 * @key: its identity
 * @file: a reference, or NULL
 * @chain: the next in its bucket, or the next free one
 * @mappings: the number of mappings that use it
 */
struct sonde_file {
	const struct sonde_cfi *cfi;
	bool seen;
	bool needed;
	bool numbered;
	bool opened;
	u8 requested;
	u32 pid;
	struct sonde_file_key key;
	struct file *file;
	u32 chain;
	u32 mappings;
};

struct sonde_files {
	struct sonde_file *files;
	u32 *buckets;
	u32 bucket_bits;
	u32 capacity;
	struct irq_work *wake;
	void *pool; /* for unwind tables, which only ioctls add to */
	size_t pool_bytes;
	size_t pool_used;
	struct mutex pool_lock;

	raw_spinlock_t lock ____cacheline_aligned;
	u32 highest;
	u32 free;
	int has_requests;
	struct work_struct reopen_work;
};

/* Process context. The caller gives the memory, and sets @wake and the pool. */
size_t sonde_files_bytes(u32 capacity);
void sonde_files_init(struct sonde_files *files, u32 capacity, void *memory);
void sonde_files_destroy(struct sonde_files *files);

/* The ioctls. FILE_NUMBER and UNWIND_REQUEST run one at a time. */
int sonde_files_open(struct sonde_files *files, struct sonde_file_query *query);
int sonde_files_number(struct sonde_files *files,
		       struct sonde_file_query *query);
int sonde_files_next_request(struct sonde_files *files,
			     struct sonde_unwind_request *request);
int sonde_files_add_table(struct sonde_files *files,
			  const struct sonde_unwind_table *table);

/* Not in an NMI. Get counts one more mapping, and gives 0 if there is no room. */
u32 sonde_files_get(struct sonde_files *files, struct file *file, u32 pid);
void sonde_files_put(struct sonde_files *files, u32 number);

/* Any context. If a file that is seen has no table, the tool is asked for it. */
const struct sonde_cfi *sonde_files_table(struct sonde_files *files,
					  u32 number);
void sonde_files_announce(struct sonde_files *files);

#endif
