// SPDX-License-Identifier: GPL-2.0
/*
 * Code that a process has copied to anonymous memory at the same address.
 *
 * Large servers do that to get their text into huge pages. The kernel then no
 * longer knows which file the code is from, but that can be inferred from the
 * neighbouring mappings.
 */
#include <linux/elf.h>
#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/hugetlb.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "probe/track/track.h"
#include "runtime/mappings/mappings.h"

/* How many mappings are looked at on each side. */
#define MOST_NEIGHBOURS 8
#define MOST_SEGMENTS 64

/**
 * struct text_copy - anonymous code among the segments of a file
 * @start: of the mapping
 * @end: likewise
 * @file: that it lies in
 * @load_address: where the first segment that has @segment_flags was loaded
 * @segment_flags: PF_X, or 0 for any segment
 */
struct text_copy {
	unsigned long start, end;
	struct file *file;
	unsigned long load_address;
	u32 segment_flags;
};

static bool is_anonymous(struct vm_area_struct *vma)
{
	return !vma->vm_file || is_vm_hugetlb_page(vma);
}

static struct vm_area_struct *next_with_file(struct vm_area_struct *vma)
{
	VMA_ITERATOR(iterator, vma->vm_mm, vma->vm_end);
	int steps = MOST_NEIGHBOURS;

	while (steps-- && (vma = vma_next(&iterator)))
		if (!is_anonymous(vma))
			return vma;
	return NULL;
}

/* The mapping of @file's start, if no other file lies between that and @vma. */
static struct vm_area_struct *find_header(struct vm_area_struct *vma,
					  const struct file *file)
{
	VMA_ITERATOR(iterator, vma->vm_mm, vma->vm_start);
	int steps = MOST_NEIGHBOURS;

	vma_next(&iterator);
	while (steps-- && (vma = vma_prev(&iterator))) {
		if (is_anonymous(vma))
			continue;
		if (file_inode(vma->vm_file) != file_inode(file))
			break;
		if (!vma->vm_pgoff)
			return vma;
	}
	return NULL;
}

/* A file's data follows its text, and is left where it is. */
static bool identify(struct vm_area_struct *vma, struct text_copy *copy)
{
	struct vm_area_struct *next, *header;
	struct mm_struct *mm = vma->vm_mm;

	if (!(vma->vm_flags & VM_EXEC) || !is_anonymous(vma))
		return false;
	next = next_with_file(vma);
	if (!next || !S_ISREG(file_inode(next->vm_file)->i_mode))
		return false;
	*copy = (struct text_copy){ vma->vm_start, vma->vm_end, next->vm_file };
	/* A program's header may be in its text, and have been copied too. */
	if (vma->vm_start < mm->end_code && vma->vm_end > mm->start_code) {
		copy->load_address = mm->start_code;
		copy->segment_flags = PF_X;
		return next->vm_start < mm->end_data;
	}
	header = next->vm_pgoff ? find_header(vma, copy->file) : NULL;
	copy->load_address = header ? header->vm_start : 0;
	return header;
}

bool sonde_is_text_copy(struct vm_area_struct *vma)
{
	struct text_copy copy;

	return identify(vma, &copy);
}

/*
 * Any user can mount a file system whose server never answers, and a read from it
 * cannot be killed. So only a local disk is asked for what is not in memory.
 */
static bool read_first_page(struct file *file, void *page)
{
	const struct super_block *sb = file_inode(file)->i_sb;
	struct folio *folio = filemap_get_folio(file->f_mapping, 0);
	bool cached = false;
	loff_t at = 0;

	if (!IS_ERR_OR_NULL(folio)) {
		cached = folio_test_uptodate(folio);
		if (cached)
			memcpy_from_page(page, folio_page(folio, 0), 0,
					 PAGE_SIZE);
		folio_put(folio);
	}
	return cached || (sb->s_type->fs_flags & FS_REQUIRES_DEV &&
			  sb->s_magic != FUSE_SUPER_MAGIC &&
			  kernel_read(file, page, PAGE_SIZE, &at) == PAGE_SIZE);
}

/* Lists the part of a segment that is in the copy, as if it were still mapped. */
static void add_segment(struct sonde_mappings *mappings, struct mm_struct *mm,
			const struct text_copy *copy,
			const struct elf64_phdr *segment, unsigned long bias)
{
	unsigned long address = bias + segment->p_vaddr;
	unsigned long start = max(copy->start, address & PAGE_MASK);
	struct vm_area_struct original = {
		.vm_start = start,
		.vm_end = min_t(unsigned long, copy->end,
				PAGE_ALIGN(address + segment->p_filesz)),
		.vm_mm = mm,
		.vm_pgoff = (segment->p_offset + start - address) >> PAGE_SHIFT,
		.vm_file = copy->file,
	};

	if (original.vm_start < original.vm_end)
		sonde_mappings_add(mappings, &original, false);
}

static void add_copy(struct sonde_mappings *mappings, struct mm_struct *mm,
		     const struct text_copy *copy, void *page)
{
	const struct elf64_hdr *header = page;
	const struct elf64_phdr *segment, *end;
	bool has_bias = false;
	unsigned long bias = 0;

	if (!read_first_page(copy->file, page) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) ||
	    header->e_ident[EI_CLASS] != ELFCLASS64 ||
	    header->e_phnum > MOST_SEGMENTS || header->e_phoff % sizeof(u64) ||
	    header->e_phoff > PAGE_SIZE - header->e_phnum * sizeof(*segment))
		return;
	segment = page + header->e_phoff;
	for (end = segment + header->e_phnum; segment < end; segment++) {
		if (segment->p_type != PT_LOAD ||
		    (copy->segment_flags & ~segment->p_flags))
			continue;
		if (!has_bias)
			bias = (copy->load_address & PAGE_MASK) -
			       (segment->p_vaddr & PAGE_MASK);
		has_bias = true;
		if (segment->p_flags & PF_X)
			add_segment(mappings, mm, copy, segment, bias);
	}
}

/* The first copy that ends above @copy->end, with a reference to its file. */
static int find_next(struct mm_struct *mm, struct text_copy *copy)
{
	VMA_ITERATOR(iterator, mm, copy->end);
	struct vm_area_struct *vma;

	if (mmap_read_lock_killable(mm))
		return -EINTR;
	for_each_vma(iterator, vma) {
		if (identify(vma, copy)) {
			get_file(copy->file);
			break;
		}
		cond_resched();
	}
	mmap_read_unlock(mm);
	return vma ? 0 : -ENOENT;
}

/* No file may be read under mmap_lock, so that is taken anew for each copy. */
int sonde_add_text_copies(struct sonde_mappings *mappings, struct mm_struct *mm)
{
	struct text_copy copy = {};
	void *page = kmalloc(PAGE_SIZE, GFP_KERNEL | __GFP_NOWARN);
	int most = MOST_SEGMENTS, err = page ? 0 : -ENOMEM;

	while (!err && most-- && !(err = find_next(mm, &copy))) {
		add_copy(mappings, mm, &copy, page);
		fput(copy.file);
	}
	kfree(page);
	return err == -ENOENT ? 0 : err;
}
