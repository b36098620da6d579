/* SPDX-License-Identifier: GPL-2.0 */
fbt::proc_root_lookup:entry { @[stack(10)] = count(); }

END { printa("%k count %@d\n", @); }
