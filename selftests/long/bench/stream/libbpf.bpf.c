// SPDX-License-Identifier: GPL-2.0
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "../event.h"

#define RING_BYTES (256 << 10)

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, RING_BYTES);
} events SEC(".maps");

char LICENSE[] SEC("license") = "GPL";

struct call {
	long common, number, folder;
	const char *path;
};

/* Like sonde, it wakes its reader only when the ring is a quarter full. */
SEC("tracepoint/syscalls/sys_enter_openat")
int opens(struct call *call)
{
	struct event event;
	long length = bpf_probe_read_user_str(event.path, sizeof(event.path),
					      call->path);

	if (length <= 0 || length > (long)sizeof(event.path))
		return 0;
	event.pid = bpf_get_current_pid_tgid() >> 32;
	bpf_get_current_comm(event.name, sizeof(event.name));
	bpf_ringbuf_output(&events, &event,
			   __builtin_offsetof(struct event, path) + length,
			   bpf_ringbuf_query(&events, BPF_RB_AVAIL_DATA) >
					   RING_BYTES / 4 ?
				   BPF_RB_FORCE_WAKEUP :
				   BPF_RB_NO_WAKEUP);
	return 0;
}
