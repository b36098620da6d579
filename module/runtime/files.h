/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that user frames name by number.
 *
 * A file is held while a known mapping uses it. One that has been in a frame
 * keeps its number for good, and is held until the tool has opened it. So a
 * process can exit, and its program be deleted, before the report is made.
 *
 * A process's own open file carries its locks and its right to write, which
 * must end when the process lets go. But that is all that a hook can take hold
 * of, so a worker soon swaps it for one that only names the path.
 */
#ifndef SONDE_FILES_H
#define SONDE_FILES_H

#include <linux/fs.h>
#include <linux/workqueue.h>

/* What tells a file from its replacement, and from itself once rewritten. */
struct sonde_file_key {
	u64 inode;
	loff_t size;
	u64 modified;
	u32 device;
	u32 generation;
};

struct sonde_file {
	struct sonde_file_key key;
	struct file *file;
	u32 chain;
	u32 mappings;
	bool seen; /* set by handlers, without the lock */
	bool opened;
};

struct sonde_files {
	struct sonde_file *files;
	u32 *buckets;
	u32 bucket_bits;
	u32 capacity;

	raw_spinlock_t lock ____cacheline_aligned; /* for the mappings too */
	u32 highest;
	u32 free;
	struct work_struct swap;
};

/* Process context. Open returns a new file descriptor, or an error. */
size_t sonde_files_bytes(u32 capacity);
void sonde_files_init(struct sonde_files *files, u32 capacity, void *memory);
void sonde_files_destroy(struct sonde_files *files);
int sonde_files_open(struct sonde_files *files, u32 number);

/* Under the lock. Get counts one more mapping, and gives 0 if there is no room. */
u32 sonde_files_get(struct sonde_files *files, struct file *file);
void sonde_files_put(struct sonde_files *files, u32 number);

#endif
