/* SPDX-License-Identifier: GPL-2.0 */
/* Files and their paths. No lock is taken, so a rename can give a mix of old and new. */

typedef struct fileinfo {
	string fi_name, fi_dirname, fi_pathname;
	offset_t fi_offset;
	string fi_fs, fi_mount;
	int fi_oflags;
} fileinfo_t;

inline string __entry_name[struct dentry *entry] = stringof((char *)entry->d_name.name);

inline string __fs_name[struct super_block *sb] = stringof((char *)sb->s_type->name);

inline struct mount *__real_mount[struct vfsmount *mnt] =
	(struct mount *)((uintptr_t)mnt - offsetof(struct mount, mnt));

enum { __WHOLE, __FOLDER, __LAST_NAME };

/*
 * That part of a path. It starts at root, or if that is NULL or out of the way, at
 * the top of the mounts. A path that is too long loses its end.
 */
string __path_part(struct dentry *entry, struct mount *mount, struct path *root, int part)
{
	struct dentry *top = root ? root->dentry : NULL;
	struct mount *top_mount = root ? __real_mount[root->mnt] : NULL;
	struct dentry *mount_root = NULL;
	struct dentry *parent = NULL;
	string path = "";
	string head = "";

	while (entry && (entry != top || mount != top_mount)) {
		if (mount && entry == mount->mnt.mnt_root) {
			entry = mount->mnt_parent == mount ? NULL : mount->mnt_mountpoint;
			mount = mount->mnt_parent;
		} else if (entry == entry->d_parent) {
			/* It was moved out of its bind mount, or opened by a handle. */
			if (mount)
				return "/";
			entry = NULL;
		} else if (part == __LAST_NAME) {
			return __entry_name[entry];
		} else if (part == __FOLDER) {
			part = __WHOLE;
			entry = entry->d_parent;
		} else {
			/* A join costs as much as its result is long, so most are short ones. */
			mount_root = mount ? mount->mnt.mnt_root : NULL;
			head = "";
			while (entry != mount_root && (entry != top || mount != top_mount) && __length(head) < 128 &&
			       (parent = entry->d_parent) != entry) {
				head = __format("/%s%s", __entry_name[entry], head);
				entry = parent;
			}
			path = strjoin(head, path);
		}
	}
	return path == "" ? "/" : path;
}

/* As /proc/PID/fd has it. */
string __path(struct dentry *entry, struct mount *mount, struct path *root)
{
	string path = __path_part(entry, mount, root, __WHOLE);

	return entry != entry->d_parent && !entry->d_hash.pprev ? strjoin(path, " (deleted)") : path;
}

/* A thread that is exiting has none any more. */
inline struct path *__own_root = curthread->fs ? &curthread->fs->root : NULL;

/* Pipes, sockets and the like are in no folder. */
int __is_pathless(struct path *path)
{
	struct dentry *entry = path->dentry;

	return entry->d_op && entry->d_op->d_dname && (entry != entry->d_parent || entry != path->mnt->mnt_root);
}

string __pathless_name(struct dentry *entry)
{
	string fs = __fs_name[entry->d_sb];
	struct inode *inode = entry->d_inode;
	char *label = NULL;

	if (fs == "anon_inodefs")
		return strjoin("anon_inode:", __entry_name[entry]);
	if (fs == "pidfs")
		return "anon_inode:[pidfd]";
	if (fs == "pipefs" || fs == "sockfs")
		return __format("%s:[%u]", fs == "pipefs" ? "pipe" : "socket", inode->i_ino);
	if (fs == "nsfs")
		return __format("%s:[%u]", stringof((char *)((struct ns_common *)inode->i_private)->ops->name),
				inode->i_ino);
	if (fs != "dmabuf")
		return __format("/%s (deleted)", __entry_name[entry]);
	label = __either((char *)((struct dma_buf *)entry->d_fsdata)->name, NULL);
	return __format("/%s:%s", __entry_name[entry], label ? stringof(label) : "");
}

string d_path(struct path *path)
{
	if (__is_pathless(path))
		return __pathless_name(path->dentry);
	return __path(path->dentry, __real_mount[path->mnt], __own_root);
}

inline string cwd = curthread->fs ? d_path(&curthread->fs->pwd) : "<none>";
inline string root = curthread->fs ? __path(__own_root->dentry, __real_mount[__own_root->mnt], NULL) : "<none>";

inline int __has_path[struct file *file] = file && !__is_pathless(&file->f_path);

inline string __file_part[struct file *file, int part] =
	__path_part(file->f_path.dentry, __real_mount[file->f_path.mnt], __own_root, part);

translator fileinfo_t < struct file *file > {
	fi_name = __has_path[file] ? __file_part[file, __LAST_NAME] :
		  file ? __pathless_name(file->f_path.dentry) : "<none>";
	fi_dirname = __has_path[file] ? __file_part[file, __FOLDER] : "<none>";
	fi_pathname = file ? d_path(&file->f_path) : "<none>";
	fi_offset = file ? file->f_pos : -1;
	fi_fs = file ? __fs_name[file->f_path.dentry->d_sb] : "<none>";
	fi_mount = __has_path[file] ?
		__path_part(file->f_path.mnt->mnt_root, __real_mount[file->f_path.mnt], __own_root, __WHOLE) : "<none>";
	fi_oflags = file ? file->f_flags : 0;
};

struct file *__open_file(int fd)
{
	struct files_struct *files = curthread->files;
	struct fdtable *table = files ? files->fdt : NULL;

	return table && fd >= 0 && fd < table->max_fds ? table->fd[fd] : NULL;
}

inline fileinfo_t fds[int fd] = xlate < fileinfo_t > (__open_file(fd));

/* A file system's mounts are a ring of list_heads, or in later kernels a chain. */
struct mount *__next_in_ring(struct super_block *sb, struct mount *mount)
{
	struct list_head *link = mount ? mount->mnt_instance.next : sb->s_mounts.next;

	return link == &sb->s_mounts ? NULL : (struct mount *)((uintptr_t)link - offsetof(struct mount, mnt_instance));
}

inline struct mount *__next_mount[struct super_block *sb, struct mount *mount] =
	__either(mount ? mount->mnt_next_for_sb : sb->s_mounts, __next_in_ring(sb, mount));

struct dentry *__entry_of(struct inode *inode)
{
	uintptr_t link = (uintptr_t)inode->i_dentry.first;

	return link ? (struct dentry *)(link - __either(offsetof(struct dentry, d_u), offsetof(struct dentry, d_alias))) : NULL;
}

int __shows(struct mount *mount, struct dentry *entry)
{
	while (entry != mount->mnt.mnt_root && entry != entry->d_parent)
		entry = entry->d_parent;
	return entry == mount->mnt.mnt_root;
}

/* The first that has the entry in it. The current thread may have nothing to do with it. */
struct mount *__mount_of(struct dentry *entry)
{
	struct mount *mount = __next_mount[entry->d_sb, NULL];

	while (mount && !__shows(mount, entry))
		mount = __next_mount[entry->d_sb, mount];
	return mount;
}

string __inode_path(struct inode *inode)
{
	struct dentry *entry = inode ? __entry_of(inode) : NULL;

	return entry ? __path(entry, __mount_of(entry), NULL) : inode ? "<unknown>" : "<none>";
}

string __inode_folder(struct inode *inode)
{
	struct dentry *entry = inode ? __entry_of(inode) : NULL;

	return entry ? __path_part(entry, __mount_of(entry), NULL, __FOLDER) : inode ? "<unknown>" : "<none>";
}

string __inode_mount(struct inode *inode)
{
	struct dentry *entry = inode ? __entry_of(inode) : NULL;
	struct mount *mount = entry ? __mount_of(entry) : NULL;

	return mount ? __path_part(mount->mnt.mnt_root, mount, NULL, __WHOLE) : inode ? "<unknown>" : "<none>";
}

string __inode_name(struct inode *inode)
{
	struct dentry *entry = inode ? __entry_of(inode) : NULL;

	return entry ? __entry_name[entry] : inode ? "<unknown>" : "<none>";
}
