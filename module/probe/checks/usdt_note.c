// SPDX-License-Identifier: GPL-2.0
/* Looks a USDT probe up in a file's ELF notes, which are untrusted. */
#include <linux/elf.h>
#include <linux/fs.h>
#include <linux/sched/signal.h>

#include "probe/checks/checks.h"

#define NT_STAPSDT 3
#define OWNER "stapsdt"
#define MOST_READS 65536

struct reader {
	struct file *file;
	struct elf64_hdr header;
	u32 reads;
	int error; /* from the first on, all reads give zeros */
};

/* What follows the header of a USDT note. */
struct usdt {
	char owner[sizeof(OWNER)];
	u64 address, base, semaphore;
};

static void read_at(struct reader *r, void *to, size_t size, loff_t at)
{
	if (!r->error && fatal_signal_pending(current))
		r->error = -EINTR;
	if (!r->error && (++r->reads > MOST_READS ||
			  kernel_read(r->file, to, size, &at) != size))
		r->error = -ENOEXEC;
	if (r->error)
		memset(to, 0, size);
	cond_resched();
}

/* An address for an offset in the file, or the reverse. 0 if there is none. */
static u64 convert(struct reader *r, u64 value, bool to_address, u32 flags)
{
	struct elf64_phdr segment;
	u32 i;

	for (i = 0; i < r->header.e_phnum; i++) {
		u64 from, to;

		read_at(r, &segment, sizeof(segment),
			r->header.e_phoff + i * sizeof(segment));
		from = to_address ? segment.p_offset : segment.p_vaddr;
		to = to_address ? segment.p_vaddr : segment.p_offset;
		if (segment.p_type == PT_LOAD && (segment.p_flags & flags) &&
		    value - from < segment.p_filesz)
			return value - from + to;
	}
	return 0;
}

static u64 search_notes(struct reader *r, const struct elf64_shdr *section,
			u64 address)
{
	struct elf64_note note;
	struct usdt usdt;
	u64 at = 0;

	while (!r->error && at < section->sh_size) {
		read_at(r, &note, sizeof(note), section->sh_offset + at);
		at += sizeof(note);
		if (note.n_type == NT_STAPSDT &&
		    note.n_namesz == sizeof(OWNER)) {
			read_at(r, &usdt, sizeof(usdt),
				section->sh_offset + at);
			if (!memcmp(usdt.owner, OWNER, sizeof(OWNER)) &&
			    usdt.address == address && usdt.semaphore)
				return usdt.semaphore;
		}
		at += ALIGN((u64)note.n_namesz, 4) +
		      ALIGN((u64)note.n_descsz, 4);
	}
	return 0;
}

int sonde_usdt_semaphore(struct file *file, u64 offset, u64 *semaphore)
{
	struct reader r = { .file = file };
	struct elf64_shdr section;
	u64 address, found = 0;
	u32 i;

	read_at(&r, &r.header, sizeof(r.header), 0);
	if (memcmp(r.header.e_ident, ELFMAG, SELFMAG) ||
	    r.header.e_ident[EI_CLASS] != ELFCLASS64)
		return r.error ?: -ENOEXEC;
	address = convert(&r, offset, true, PF_X);
	for (i = 0; !found && i < r.header.e_shnum; i++) {
		read_at(&r, &section, sizeof(section),
			r.header.e_shoff + i * sizeof(section));
		if (section.sh_type == SHT_NOTE &&
		    !(section.sh_flags & SHF_ALLOC))
			found = search_notes(&r, &section, address);
	}
	*semaphore = found ? convert(&r, found, false, PF_W) : 0;
	return r.error;
}
