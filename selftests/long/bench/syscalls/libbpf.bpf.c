// SPDX-License-Identifier: GPL-2.0
#include "../count.bpf.h"

SEC("raw_tp/sys_enter")
int count(void *ctx)
{
	return count_by_name();
}
