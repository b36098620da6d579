// SPDX-License-Identifier: GPL-2.0
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define FRAMES 10

struct {
	__uint(type, BPF_MAP_TYPE_STACK_TRACE);
	__uint(max_entries, 2048);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, FRAMES * sizeof(__u64));
} stacks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 2048);
	__type(key, __u32);
	__type(value, __u64);
} numbered SEC(".maps");

char LICENSE[] SEC("license") = "GPL";

SEC("kprobe/proc_root_lookup")
int count(void *ctx)
{
	__u32 id = bpf_get_stackid(ctx, &stacks, 0);
	__u64 *count = bpf_map_lookup_elem(&numbered, &id);

	if (count)
		++*count;
	return 0;
}
