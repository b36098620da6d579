/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints the bytes that each disk reads and writes, with a histogram of latencies.
 *
 *   sonde dtrace -s disk-io.d --for 10s
 *
 * Shows a stable provider. The arguments of io:::start and io:::done are the same
 * on every kernel: args[0] describes the transfer, and args[1] the device.
 */
#pragma D option quiet

/* A transfer may end in another thread, so its key is arg0, which both probes share. */
uint64_t started[int64_t];

io:::start
{
	started[arg0] = timestamp;
}

io:::done
/started[arg0]/
{
	this->direction = args[0]->b_flags & B_READ ? "read" : "write";
	@bytes[args[1]->dev_statname, this->direction] = sum(args[0]->b_bcount);
	@usecs[args[1]->dev_statname, this->direction] = quantize((timestamp - started[arg0]) / 1000);
	started[arg0] = 0;
}

END
{
	printa("%s %s: %@d bytes; latency in microseconds:\n%@d\n", @bytes, @usecs);
}
