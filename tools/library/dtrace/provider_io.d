/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads and writes of block devices, one struct bio at a time: unlike a request, a
 * bio starts in the thread that wants it. The kernel uses up its size and sector
 * on the way, so they are kept from its start. Each probe's predicate puts the
 * facts in this-> variables, where the translators find them.
 */

typedef struct bufinfo {
	int b_flags;
	size_t b_bcount;
	caddr_t b_addr;
	uint64_t b_blkno, b_lblkno;
	size_t b_resid, b_bufsize;
	int b_error;
	dev_t b_edev;
} bufinfo_t;

typedef struct devinfo {
	int dev_major, dev_minor, dev_instance;
	string dev_name, dev_statname, dev_pathname;
} devinfo_t;

enum {
	B_BUSY = 0x1, B_DONE = 0x2, B_ERROR = 0x4, B_PAGEIO = 0x10, B_PHYS = 0x20, B_READ = 0x40,
	B_WRITE = 0x100, B_ASYNC = 0x400
};

/* A bio and an inode, under types that keep their translators from other probes. */
struct __transfer { char unused; };
struct __transfer_file { char unused; };

/* A size is kept plus one, since a flush has none. */
uint64_t __io_sizes[struct bio *];
uint64_t __io_sectors[struct bio *];
struct block_device *__io_devices[struct bio *];

this struct bio *__bio;
this struct block_device *__device;
this struct inode *__inode;
this uint64_t __size, __sector;
this offset_t __offset;
this int __flags, __status;

/* The thread's latest transfer, and all about it while the thread waits. */
self struct bio *__latest, *__awaited;
self struct block_device *__awaited_device;
self struct inode *__awaited_inode;
self uint64_t __latest_sector, __awaited_size;
self offset_t __awaited_offset;
self int __awaited_flags;

/* Operations 0 and 1 read and write. The others move no data. */
inline int __moves_data[struct bio *bio] = (bio->bi_opf & 255) < 2;

/* The sector has been moved to count from the start of the disk. */
inline uint64_t __first_sector[struct bio *bio] =
	bio->bi_iter.bi_size ? bio->bi_iter.bi_sector - bio->bi_bdev->bd_start_sect : 0;

inline int __ends_in[struct bio *bio, void *function] = (void *)bio->bi_end_io == function;

int __io_starts(struct bio *bio)
{
	this->__bio = bio;
	this->__device = bio->bi_bdev;
	this->__size = bio->bi_iter.bi_size;
	this->__sector = __first_sector[bio];
	return __moves_data[bio];
}

int __io_recall(struct bio *bio)
{
	uint64_t size = __io_sizes[bio];

	if (!size)
		return 0;
	this->__bio = bio;
	this->__size = size - 1;
	this->__sector = __io_sectors[bio];
	this->__device = __io_devices[bio];
	return 1;
}

/*
 * A bio that was split, or has others chained to it, ends with the last of them,
 * and then bio_endio() moves on to it without another call.
 */
int __io_ends(struct bio *bio)
{
	while (bio->__bi_remaining.counter <= 1) {
		if (!this->__status)
			this->__status = bio->bi_status;
		if (__io_recall(bio)) {
			__io_sizes[bio] = 0;
			__io_sectors[bio] = 0;
			__io_devices[bio] = NULL;
			return 1;
		}
		if (!__ends_in[bio, &`bio_chain_endio])
			return 0;
		bio = (struct bio *)bio->bi_private;
	}
	return 0;
}

/* The folio of the first page. Bit 0 of compound_head marks a pointer to it. */
struct folio *__first_folio(struct bio *bio)
{
	struct page *page = bio->bi_vcnt ? bio->bi_io_vec->bv_page : NULL;

	return (struct folio *)(page && page->compound_head & 1 ? page->compound_head - 1 : (uintptr_t)page);
}

inline int __is_pointer[void *word] = (long)word >> 56 == -1 && !((long)word & 7);

/* Whose cache the data is in. A page of no file has other things where its mapping would be. */
struct inode *__cached_inode(struct bio *bio)
{
	struct folio *folio = __first_folio(bio);
	struct address_space *mapping = folio ? folio->mapping : NULL;
	struct inode *host = __is_pointer[mapping] ? mapping->host : NULL;

	return __is_pointer[host] && host->i_mapping == mapping ? host : NULL;
}

inline int __is_direct[struct bio *bio] = __ends_in[bio, &`iomap_dio_bio_end_io];

/* A small one is told by REQ_IDLE, which direct writes have, or by an anonymous page. */
inline int __is_raw[struct bio *bio] =
	__ends_in[bio, &`blkdev_bio_end_io] || __ends_in[bio, &`blkdev_bio_end_io_async] ||
	(__ends_in[bio, &`submit_bio_wait_endio] && bio->bi_vcnt &&
	 (bio->bi_opf & 1 << 15 || (long)__first_folio(bio)->mapping & 1));

/* Bit 11 is REQ_SYNC, which reads do without. Bit 19 is REQ_RAHEAD. */
int __io_flags(struct bio *bio)
{
	unsigned int op = bio->bi_opf;

	if (this->__flags)
		return this->__flags;
	return B_BUSY | (op & 1 ? B_WRITE : B_READ) | (this->__status ? B_ERROR : 0) |
	       (op & 1 << 19 || (op & 1 && !(op & 1 << 11)) ? B_ASYNC : 0) |
	       (__is_direct[bio] || __is_raw[bio] ? B_PHYS : __cached_inode(bio) ? B_PAGEIO : 0);
}

/* Also sets this->__offset. Metadata is in the cache of the device, which is no file. */
struct __transfer_file *__io_file(struct bio *bio)
{
	struct inode *inode = NULL;
	struct folio *folio = NULL;

	this->__offset = -1;
	if (__is_direct[bio])
		return (struct __transfer_file *)((struct iomap_dio *)bio->bi_private)->iocb->ki_filp->f_inode;
	inode = __is_raw[bio] ? NULL : __cached_inode(bio);
	/* 1 is FS_REQUIRES_DEV. */
	if (!inode || !(inode->i_sb->s_type->fs_flags & 1))
		return NULL;
	folio = __first_folio(bio);
	this->__offset = (folio->index + (bio->bi_io_vec->bv_page - (struct page *)folio)) * mem_page_size() +
			 bio->bi_io_vec->bv_offset;
	return (struct __transfer_file *)inode;
}

/* Linux waits for pages and locks, not for bios. The nearest is the thread's own latest. */
int __wait_starts(struct task_struct *task)
{
	struct bio *bio = task->in_iowait && !task_is_runnable(task) ? self->__latest : NULL;

	return bio && __io_recall(bio) && this->__sector == self->__latest_sector;
}

int __wait_ends()
{
	this->__bio = curthread->in_iowait ? self->__awaited : NULL;
	if (!this->__bio)
		return 0;
	this->__device = self->__awaited_device;
	this->__size = self->__awaited_size;
	this->__sector = self->__latest_sector;
	this->__flags = self->__awaited_flags;
	this->__inode = self->__awaited_inode;
	this->__offset = self->__awaited_offset;
	self->__awaited = NULL;
	return 1;
}

translator bufinfo_t < struct __transfer *bio > {
	b_flags = __io_flags((struct bio *)bio);
	b_bcount = this->__size;
	b_bufsize = this->__size;
	b_blkno = this->__sector;
	b_lblkno = this->__sector;
	b_resid = this->__status ? this->__size : 0;
	b_error = -__bio_error(this->__status);
	b_edev = this->__device->bd_dev;
};

/* As in /proc/devices. A partition's own major may be blkext's, so ask with its disk's. */
string __driver_name(int major)
{
	struct blk_major_name *entry = ((struct blk_major_name **)&`major_names)[major % 255];

	while (entry && entry->major != major)
		entry = entry->next;
	return entry ? stringof(entry->name) : "<unknown>";
}

translator devinfo_t < struct block_device *device > {
	dev_major = getmajor(device->bd_dev);
	dev_minor = getminor(device->bd_dev);
	dev_name = __driver_name(device->bd_disk->major);
	dev_statname = bdevname(device);
	dev_pathname = strjoin("/dev/", bdevname(device));
};

/* Read once for each name, since the kernel can drop an inode's dentry at any time. */
this uintptr_t __dentry;

inline int __is_named[uintptr_t inode] = inode && (this->__dentry = __inode_dentry(inode));
inline string __unnamed[uintptr_t inode] = inode ? "<unknown>" : "<none>";

translator fileinfo_t < struct __transfer_file *inode > {
	fi_name = __is_named[inode] ? d_name(this->__dentry) : __unnamed[inode];
	fi_dirname = __is_named[inode] ? __dentry_dirname(this->__dentry) : __unnamed[inode];
	fi_pathname = __is_named[inode] ? __dentry_path(this->__dentry) : __unnamed[inode];
	fi_offset = this->__offset;
	fi_fs = inode ? __fs_name(((struct inode *)inode)->i_sb) : "<none>";
	fi_mount = __is_named[inode] ? __dentry_mount_point(this->__dentry) : __unnamed[inode];
};

inline struct __transfer *__transfer = (struct __transfer *)this->__bio;

provider io {
	probe start(bufinfo_t *, devinfo_t *, fileinfo_t *) =
		sdt:::block_bio_queue /__io_starts(args[0])/ { __transfer, this->__device, __io_file(this->__bio) };

	/* Twice, since one call can end both a bio and the one that it is chained to. */
	probe done(bufinfo_t *, devinfo_t *, fileinfo_t *) =
		fbt:vmlinux:bio_endio:entry /__io_ends(args[0])/ { __transfer, this->__device, __io_file(this->__bio) },
		fbt:vmlinux:bio_endio:entry /__ends_in[args[0], &`bio_chain_endio] && __io_ends(args[0])/
			{ __transfer, this->__device, __io_file(this->__bio) }
		with io:::start {
			__io_sectors[this->__bio] = this->__sector;
			__io_devices[this->__bio] = this->__device;
			__io_sizes[this->__bio] = this->__size + 1;
		};

	/* The clause at done is there so that transfers are kept track of. */
	probe wait-start(bufinfo_t *, devinfo_t *, fileinfo_t *) =
		sdt:::sched_switch /__wait_starts(args[1])/ { __transfer, this->__device, __io_file(this->__bio) }
		with io:::done { this->__inode = NULL; }
		with io:::start {
			self->__latest = this->__bio;
			self->__latest_sector = this->__sector;
		};

	probe wait-done(bufinfo_t *, devinfo_t *, fileinfo_t *) =
		fbt:vmlinux:finish_task_switch:entry /__wait_ends()/
			{ __transfer, this->__device, (struct __transfer_file *)this->__inode }
		with io:::wait-start {
			self->__awaited = this->__bio;
			self->__awaited_device = this->__device;
			self->__awaited_size = this->__size;
			self->__awaited_flags = __io_flags(this->__bio);
			self->__awaited_inode = (struct inode *)__io_file(this->__bio);
			self->__awaited_offset = this->__offset;
		};
};
