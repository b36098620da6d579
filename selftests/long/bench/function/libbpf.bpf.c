// SPDX-License-Identifier: GPL-2.0
#include "../count.bpf.h"

SEC("fentry/__do_sys_getppid")
int count(void *ctx)
{
	return count_by_name();
}
