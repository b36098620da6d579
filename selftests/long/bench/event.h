/* SPDX-License-Identifier: GPL-2.0 */
/* What a libbpf program streams. The path is cut after its NUL. */
#ifndef SONDE_BENCH_EVENT_H
#define SONDE_BENCH_EVENT_H

struct event {
	unsigned int pid;
	char name[16];
	char path[256];
};

#endif
