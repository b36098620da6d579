/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that user frames name by number.
 *
 * A file is held while a known mapping uses it. One that has been in a frame
 * keeps its number for good, and is held until the tool has opened it. So a
 * process can exit, and its program be deleted, before the report is made.
 *
 * The caller holds the lock of struct sonde_mappings.
 */
#ifndef SONDE_FILES_H
#define SONDE_FILES_H

#include <linux/fs.h>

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
	u32 highest;
	u32 free;
};

size_t sonde_files_bytes(u32 capacity);
void sonde_files_init(struct sonde_files *files, u32 capacity, void *memory);
void sonde_files_destroy(struct sonde_files *files);

/* The file's number, with one more mapping counted; 0 if there is no room. */
u32 sonde_files_get(struct sonde_files *files, struct file *file);
void sonde_files_put(struct sonde_files *files, u32 number);
/* A reference to the file, for the tool; NULL if it is not held. */
struct file *sonde_files_take(struct sonde_files *files, u32 number,
			      struct sonde_file_key *key);
/* The tool has it open. */
void sonde_files_opened(struct sonde_files *files, u32 number);

/* Process context, and no lock: open @file anew, if it is still @key. */
struct file *sonde_file_reopen(struct file *file,
			       const struct sonde_file_key *key);

#endif
