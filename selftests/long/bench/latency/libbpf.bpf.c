// SPDX-License-Identifier: GPL-2.0
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 2048);
	__type(key, __u32);
	__type(value, __u64);
} since SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 64);
	__type(key, __u32);
	__type(value, __u64);
} numbered SEC(".maps");

char LICENSE[] SEC("license") = "GPL";

SEC("fentry/__do_sys_getppid")
int enter(void *ctx)
{
	__u32 tid = bpf_get_current_pid_tgid();
	__u64 now = bpf_ktime_get_ns();

	bpf_map_update_elem(&since, &tid, &now, BPF_ANY);
	return 0;
}

SEC("fexit/__do_sys_getppid")
int leave(void *ctx)
{
	__u32 tid = bpf_get_current_pid_tgid(), bucket = 0;
	__u64 *start = bpf_map_lookup_elem(&since, &tid), *count, time;

	if (!start)
		return 0;
	time = bpf_ktime_get_ns() - *start;
	for (int shift = 32; shift; shift /= 2) {
		if (time >> shift) {
			time >>= shift;
			bucket += shift;
		}
	}
	count = bpf_map_lookup_elem(&numbered, &bucket);
	if (count)
		++*count;
	bpf_map_delete_elem(&since, &tid);
	return 0;
}
