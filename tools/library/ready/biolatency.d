/* SPDX-License-Identifier: GPL-2.0 */
/* How long reads and writes of each disk take. 'sonde run biolatency --help' says more. */

#pragma D option quiet
#pragma D option aggsortkey
#pragma D option dynvarsize=6m

uint64_t _since[int64_t];

/* arg0 is the same at a transfer's start and at its end. */
io:::start { _since[arg0] = targeted() ? timestamp : 0; }

io:::done
/this->since = _since[arg0]/
{
	_since[arg0] = 0;
	this->device = args[1]->dev_statname;
	this->direction = args[0]->b_flags & B_READ ? "read" : "write";
	this->usecs = (timestamp - this->since) / 1000;
	@transfers[this->device, this->direction] = count();
	@mean[this->device, this->direction] = avg(this->usecs);
	@longest[this->device, this->direction] = max(this->usecs);
	@usecs[this->device, this->direction] = quantize(this->usecs);
}

END
{
	printa("%S %s: %@d transfers, in microseconds: mean %@d, longest %@d\n%@d\n",
	       @transfers, @mean, @longest, @usecs);
}
