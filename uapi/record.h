/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Rings, and the values in their records.
 *
 * A session has the report ring, number 0, and a ring for each CPU that has
 * been online during it, numbered from 1 up to sonde_status.rings. Map ring N
 * shared and writable at SONDE_RING_OFFSET(N): one page that starts with struct
 * sonde_ring_header, then the data, whose size sonde_limits gives.
 *
 * A handler's records are published together and share one time. To merge
 * rings, take records older than sonde_status.horizon in order of time, and at
 * equal times finish with one ring before the next, the report ring last.
 */
#ifndef _UAPI_SONDE_RECORD_H
#define _UAPI_SONDE_RECORD_H

#include <linux/types.h>

#define SONDE_RING_OFFSET(ring) ((__u64)(ring) << 32)

/*
 * Both positions count bytes and only grow. Load @head with acquire semantics
 * and store @tail with release. While there is no reader, the module moves @tail.
 * It trusts nothing that it reads back, so a wrong value only loses records.
 */
struct sonde_ring_header {
	__u64 head;
	__u64 pad[15];
	__u64 tail;
};

/* A record never wraps. This one fills the ring's end, and has no @time. */
#define SONDE_RECORD_PADDING 0xffffffffu

/**
 * struct sonde_record - what EMIT or STAT_EMIT wrote
 * @size: in bytes, with this header; a multiple of 8
 * @format: the instruction's number operand
 * @time: SONDE_CLOCK_MONOTONIC
 * @words: EMIT's values, one after the other, or the histogram's buckets
 *
 * An integer is one word. A string is padded with one or more NULs to a
 * multiple of SONDE_STRING_UNIT. A stack is struct sonde_stack and its frames.
 */
struct sonde_record {
	__u32 size;
	__u32 format;
	__u64 time;
	__u64 words[];
};

#define SONDE_STRING_UNIT 16

#define SONDE_STACK_USER 1
#define SONDE_STACK_CUT 2 /* deeper than its slot */
#define SONDE_STACK_BROKEN 4 /* the walk could not be finished */
#define SONDE_STACK_NO_TABLE 8 /* ... for lack of an unwind table */

/**
 * struct sonde_stack - frames, innermost first
 * @depth: how many
 * @flags: SONDE_STACK_*
 * @pid: the process, if a user frame is a bare address; otherwise 0
 * @frames: an instruction's address, then return addresses
 */
struct sonde_stack {
	__u16 depth;
	__u16 flags;
	__u32 pid;
	__u64 frames[];
};

/*
 * A user frame in a file is that file's number and an offset in it, so it
 * outlives its process and is the same in every address layout. SONDE_IOC_FILE
 * opens the file. Any other user frame is a bare address.
 */
#define SONDE_FRAME_IN_FILE (1ull << 62)
#define SONDE_FRAME(file, offset) \
	(SONDE_FRAME_IN_FILE | (__u64)(file) << 40 | (offset))
#define SONDE_FRAME_HAS_FILE(frame) ((__u64)(frame) >> 60 == 4)
#define SONDE_FRAME_FILE(frame) ((__u32)((frame) >> 40) & 0xfffff)
#define SONDE_FRAME_OFFSET(frame) ((frame) & ((1ull << 40) - 1))

#define SONDE_FILE_VDSO 1 /* the 64-bit one: read it from your own memory */

#endif
