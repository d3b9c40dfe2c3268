#include "common/mounts.h"

#include "common/sysfs.h"

#include <iops/helpers.h>
#include <string.h>

char *mounts_unescape(char *text)
{
    char *out = text;

    for (const char *in = text; *in; out++) {
        if (in[0] == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 4;
        } else {
            *out = *in++;
        }
    }
    *out = '\0';
    return text;
}

static void mount_free(void *data)
{
    struct mount *mount = data;

    g_free(mount->device);
    g_free(mount->point);
    g_free(mount->type);
    g_free(mount->source);
    g_free(mount->options);
    g_free(mount);
}

/* Split at single spaces, because the source can be empty. */
static struct mount *parse_row(const char *row)
{
    enum { ID, PARENT, DEVICE, ROOT, POINT, OPTIONS, FIRST_OPTIONAL };
    g_auto(GStrv) fields = g_strsplit(row, " ", -1);
    guint count = g_strv_length(fields), dash = FIRST_OPTIONAL;

    while (dash < count && strcmp(fields[dash], "-") != 0)
        dash++;
    if (dash + 2 >= count)
        return NULL;
    struct mount *mount = g_new(struct mount, 1);
    *mount = (struct mount){.id = (int)g_ascii_strtoll(fields[ID], NULL, 10),
                            .parent = (int)g_ascii_strtoll(fields[PARENT], NULL, 10),
                            .device = g_strdup(fields[DEVICE]),
                            .point = mounts_unescape(g_strdup(fields[POINT])),
                            .type = g_strdup(fields[dash + 1]),
                            .source = mounts_unescape(g_strdup(fields[dash + 2])),
                            .options = g_strdup(dash + 3 < count ? fields[dash + 3] : "")};
    return mount;
}

GPtrArray *mounts_read(const char *path)
{
    GPtrArray *mounts = g_ptr_array_new_with_free_func(mount_free);
    g_autofree char *text = sysfs_text(path, NULL);

    for (char *cursor = text, *row; cursor && (row = iops_next_line(&cursor));) {
        struct mount *mount = parse_row(row);

        if (mount)
            g_ptr_array_add(mounts, mount);
    }
    return mounts;
}

static bool covers(const struct mount *mount, const char *path)
{
    size_t length = strlen(mount->point);

    return strncmp(path, mount->point, length) == 0 &&
           (length == 1 || path[length] == '/' || !path[length]);
}

static bool has_parent(const GPtrArray *mounts, const struct mount *child)
{
    for (guint i = 0; i < mounts->len; i++) {
        const struct mount *mount = mounts->pdata[i];

        if (mount != child && mount->id == child->parent)
            return true;
    }
    return false;
}

/* Walks as the kernel does. The longest match can be a mount that a later one hides. */
const struct mount *mounts_find(const GPtrArray *mounts, const char *path)
{
    g_autoptr(GPtrArray) along = g_ptr_array_new();
    const struct mount *current = NULL, *next = NULL;

    for (guint i = 0; i < mounts->len; i++)
        if (covers(mounts->pdata[i], path))
            g_ptr_array_add(along, mounts->pdata[i]);
    for (guint i = 0; i < along->len; i++) {
        const struct mount *mount = along->pdata[i];

        if (!has_parent(along, mount) && (!next || strlen(mount->point) >= strlen(next->point)))
            next = mount;
    }
    while (next) {
        g_ptr_array_remove(along, (void *)next);
        current = g_steal_pointer(&next);
        for (guint i = 0; i < along->len; i++) {
            const struct mount *mount = along->pdata[i];

            if (mount->parent == current->id &&
                (!next || strlen(mount->point) <= strlen(next->point)))
                next = mount;
        }
    }
    return current;
}

char *mounts_option(const struct mount *mount, const char *name)
{
    g_auto(GStrv) options = g_strsplit(mount->options, ",", -1);

    for (char **option = options; *option; option++)
        if (g_str_has_prefix(*option, name) && (*option)[strlen(name)] == '=')
            return mounts_unescape(g_strdup(*option + strlen(name) + 1));
    return NULL;
}

const char *mounts_parallel_type(const struct mount *mount)
{
    /* What the table calls it, and what users do. */
    static const char *const known[][2] = {{"lustre", "lustre"},     {"gpfs", "gpfs"},
                                           {"beegfs", "beegfs"},     {"ceph", "cephfs"},
                                           {"panfs", "panfs"},       {"weka", "wekafs"},
                                           {"pvfs2", "pvfs2"},       {"orangefs", "orangefs"},
                                           {"gluster", "glusterfs"}, {"daos", "daos"}};
    const char *type = mount->type + (g_str_has_prefix(mount->type, "fuse.") ? strlen("fuse.") : 0);

    if (strcmp(type, "lustre_tgt") == 0)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_has_prefix(type, known[i][0]) ||
            (strcmp(type, "fuse") == 0 &&
             (strstr(mount->source, known[i][0]) || strstr(mount->point, known[i][0]))))
            return known[i][1];
    return NULL;
}
