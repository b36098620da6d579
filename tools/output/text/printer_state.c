// SPDX-License-Identifier: GPL-2.0
/* Writes pending output to its descriptor or file. */
#include "output/text/printer_state.h"

void printer_flush(struct printer *p)
{
	if (!p->error && p->file && p->pending.length)
		p->error = outfile_reserve(p->file, p->pending.length);
	if (!p->error)
		p->error =
			-text_write(&p->pending, p->file ? p->file->fd : p->fd);
	p->pending.length = 0;
}
