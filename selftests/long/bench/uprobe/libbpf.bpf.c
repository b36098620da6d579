// SPDX-License-Identifier: GPL-2.0
#include "../count.bpf.h"

SEC("uprobe")
int call_getppid(void *ctx)
{
	return count_by_name();
}
