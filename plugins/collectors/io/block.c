#include "io/block.h"

#include "common/sysfs.h"
#include "io/counters.h"

#include <string.h>

enum { STACK_LIMIT = 16 };

struct block {
    const char *diskstats, *disks, *all, *btrfs;
    GHashTable *listed;    /* the names in diskstats */
    GHashTable *by_number; /* major:minor -> name */
    GHashTable *paths;     /* an NVMe namespace -> the array of its multipath devices */
};

struct block *block_new(const char *diskstats, const char *disks, const char *all,
                        const char *btrfs)
{
    struct block *block = g_new(struct block, 1);

    *block = (struct block){
        .diskstats = diskstats,
        .disks = disks,
        .all = all,
        .btrfs = btrfs,
        .listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_number = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                       (GDestroyNotify)g_ptr_array_unref),
    };
    block_refresh(block);
    return block;
}

void block_free(struct block *block)
{
    if (!block)
        return;
    g_hash_table_unref(block->listed);
    g_hash_table_unref(block->by_number);
    g_hash_table_unref(block->paths);
    g_free(block);
}

/* nvme0c1n2 is a path to nvme0n2. */
static void note_path(struct block *block, const char *name)
{
    if (!g_str_has_prefix(name, "nvme"))
        return;
    const char *controller = name + strlen("nvme") + strspn(name + strlen("nvme"), G_CSET_DIGITS);
    if (*controller != 'c' || !strchr(controller, 'n'))
        return;
    g_autofree char *head =
        g_strdup_printf("%.*s%s", (int)(controller - name), name, strchr(controller, 'n'));
    if (!g_hash_table_contains(block->paths, head))
        g_hash_table_insert(block->paths, g_strdup(head), g_ptr_array_new_with_free_func(g_free));
    g_ptr_array_add(g_hash_table_lookup(block->paths, head), g_strdup(name));
}

void block_refresh(struct block *block)
{
    g_autofree char *text = sysfs_text(block->diskstats, NULL);
    struct disk_row row;

    g_hash_table_remove_all(block->listed);
    g_hash_table_remove_all(block->by_number);
    g_hash_table_remove_all(block->paths);
    for (char *cursor = text; cursor && counters_next_disk(&cursor, &row);) {
        g_hash_table_add(block->listed, g_strdup(row.name));
        if (row.major != 0)
            g_hash_table_insert(block->by_number,
                                g_strdup_printf("%u:%u", (unsigned)row.major, (unsigned)row.minor),
                                g_strdup(row.name));
        note_path(block, row.name);
    }
}

static char *in_sysfs(const char *folder, const char *name)
{
    g_autofree char *entry = g_strdelimit(g_strdup(name), "/", '!');

    return g_build_filename(folder, entry, NULL);
}

/* The kernel names a partition after its disk and adds the number, with a p if the disk's name
 * ends in a digit. NULL if the device is no partition. */
static char *disk_of(const struct block *block, const char *name)
{
    g_autofree char *as_disk = in_sysfs(block->disks, name), *as_any = in_sysfs(block->all, name);
    size_t length = strlen(name);

    if (!sysfs_has(as_any, "partition") && sysfs_has(as_disk, NULL))
        return NULL;
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    if (length > 1 && name[length - 1] == 'p' && g_ascii_isdigit(name[length - 2]))
        length--;
    g_autofree char *disk = g_strndup(name, length);
    bool partition = sysfs_has(as_any, "partition") ||
                     (name[length] && g_hash_table_contains(block->listed, disk));
    return partition ? g_steal_pointer(&disk) : NULL;
}

static bool is_virtual(const char *name)
{
    const char *const kinds[] = {"loop", "ram", "zram", "zd", "dm-", "md"};

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_has_prefix(name, kinds[i]) && g_ascii_isdigit(name[strlen(kinds[i])]))
            return true;
    return false;
}

static char **slaves_of(const struct block *block, const char *name)
{
    g_autofree char *folder = in_sysfs(block->disks, name);
    char **names = sysfs_list(folder, "slaves");

    for (char **slave = names; *slave; slave++)
        g_strdelimit(*slave, "!", '/');
    return names;
}

bool block_is_lowest(const struct block *block, const char *name)
{
    if (is_virtual(name) || g_hash_table_contains(block->paths, name))
        return false;
    g_autofree char *disk = disk_of(block, name);
    g_auto(GStrv) slaves = slaves_of(block, name);
    return !disk && !*slaves;
}

bool block_is_uncounted(const struct block *block, const char *name)
{
    g_autofree char *disk = disk_of(block, name);
    g_autofree char *folder = in_sysfs(block->disks, disk ? disk : name);
    g_autofree char *setting = sysfs_text(folder, "queue/iostats");
    g_autofree char *queues = g_build_filename(folder, "mq", NULL);

    /* Stacked devices count whatever the setting reads. */
    return g_strcmp0(setting, "0") == 0 && sysfs_has(queues, NULL);
}

/* Older kernels count nothing on a multipath namespace, only on its paths. */
static void add_device(const struct block *block, const char *name, GPtrArray *names)
{
    g_autofree char *disk = disk_of(block, name);
    const GPtrArray *paths = g_hash_table_lookup(block->paths, disk ? disk : name);

    for (guint i = 0; paths && i < paths->len; i++)
        g_ptr_array_add(names, g_strdup(paths->pdata[i]));
    if (!paths)
        g_ptr_array_add(names, g_strdup(name));
}

static char *name_of_source(const struct block *block, const char *source)
{
    if (!g_str_has_prefix(source, "/dev/"))
        return NULL;
    if (g_hash_table_contains(block->listed, source + strlen("/dev/")))
        return g_strdup(source + strlen("/dev/"));
    g_autofree char *target = g_file_read_link(source, NULL); /* /dev/mapper/x -> ../dm-0 */
    g_autofree char *name = target ? g_path_get_basename(target) : NULL;
    return name && g_hash_table_contains(block->listed, name) ? g_steal_pointer(&name) : NULL;
}

static bool add_btrfs_members(const struct block *block, const char *member, GPtrArray *names)
{
    g_auto(GStrv) volumes = sysfs_list(block->btrfs, NULL);

    for (char **volume = volumes; *volume; volume++) {
        g_autofree char *folder = g_build_filename(block->btrfs, *volume, NULL);
        g_auto(GStrv) members = sysfs_list(folder, "devices");

        if (!g_strv_contains((const char *const *)members, member))
            continue;
        for (char **name = members; *name; name++)
            add_device(block, *name, names);
        return true;
    }
    return false;
}

void block_add_devices(const struct block *block, const struct mount *mount, GPtrArray *names)
{
    const char *numbered = g_hash_table_lookup(block->by_number, mount->device);
    g_autofree char *name = numbered ? g_strdup(numbered) : name_of_source(block, mount->source);

    if (name && !(strcmp(mount->type, "btrfs") == 0 && add_btrfs_members(block, name, names)))
        add_device(block, name, names);
}

static void add_layer_below(const struct block *block, const GPtrArray *mounts, const char *name,
                            GPtrArray *names)
{
    g_autofree char *folder = in_sysfs(block->disks, name);
    g_autofree char *file = sysfs_text(folder, "loop/backing_file");
    const struct mount *holder = file ? mounts_find(mounts, file) : NULL;
    g_auto(GStrv) slaves = slaves_of(block, name);
    char *disk = disk_of(block, name);

    if (disk)
        g_ptr_array_add(names, disk);
    for (char **slave = slaves; *slave; slave++)
        add_device(block, *slave, names);
    if (holder)
        block_add_devices(block, holder, names);
}

bool block_lies_on(const struct block *block, const GPtrArray *mounts, const char *name,
                   GHashTable *others)
{
    g_autoptr(GPtrArray) layer = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(layer, g_strdup(name));
    for (int depth = 0; layer->len > 0 && depth < STACK_LIMIT; depth++) {
        guint above = layer->len;

        for (guint i = 0; i < above; i++)
            add_layer_below(block, mounts, layer->pdata[i], layer);
        g_ptr_array_remove_range(layer, 0, above);
        for (guint i = 0; i < layer->len; i++)
            if (strcmp(layer->pdata[i], name) != 0 &&
                g_hash_table_contains(others, layer->pdata[i]))
                return true;
    }
    return false;
}
