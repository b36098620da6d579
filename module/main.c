// SPDX-License-Identifier: GPL-2.0
/* The module's init and exit. */
#include <linux/module.h>

#include "runtime/cost/ceiling.h"
#include "runtime/cpu_block.h"
#include "session/session.h"

static int __init sonde_init(void)
{
	int err = sonde_params_init();

	if (err)
		return err;
	sonde_calibrate();
	sonde_ceiling_init();

	err = sonde_cpu_blocks_init();
	if (err)
		return err;
	err = sonde_workers_init();
	if (err)
		goto undo_cpus;
	err = sonde_probes_init();
	if (err)
		goto undo_workers;
	err = sonde_device_init();
	if (err)
		goto undo_probes;
	return 0;

undo_probes:
	sonde_probes_exit();
undo_workers:
	sonde_workers_exit();
undo_cpus:
	sonde_cpu_blocks_exit();
	return err;
}

static void __exit sonde_exit(void)
{
	sonde_device_exit();
	sonde_probes_exit();
	sonde_workers_exit();
	sonde_ceiling_exit();
	sonde_cpu_blocks_exit();
}

module_init(sonde_init);
module_exit(sonde_exit);

MODULE_DESCRIPTION("A tracer for production hosts");
MODULE_LICENSE("GPL");
MODULE_VERSION(SONDE_VERSION);
