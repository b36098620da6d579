/* SPDX-License-Identifier: GPL-2.0 */
/* Counting by process name, as cheaply as BPF allows: no lock, no atomic. */
#ifndef SONDE_BENCH_COUNT_H
#define SONDE_BENCH_COUNT_H

#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct name {
	char text[16];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_HASH);
	__uint(max_entries, 2048);
	__type(key, struct name);
	__type(value, __u64);
} counts SEC(".maps");

char LICENSE[] SEC("license") = "GPL";

static __always_inline int count_by_name(void)
{
	struct name name = {};
	__u64 *count;

	bpf_get_current_comm(&name, sizeof(name));
	count = bpf_map_lookup_elem(&counts, &name);
	if (count) {
		++*count;
	} else {
		__u64 one = 1;

		bpf_map_update_elem(&counts, &name, &one, BPF_ANY);
	}
	return 0;
}

#endif
