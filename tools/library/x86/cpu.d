/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel knows about an x86 processor. */

/* The physical package, or socket, of a CPU. */
chipid_t __package(processorid_t n)
{
	struct cpuinfo_x86 *info = (struct cpuinfo_x86 *)__on_cpu(&`cpu_info, n);

	return __either(info->topo.pkg_id, info->phys_proc_id);
}
