#include "resource/quota.h"

#include "common/sysfs.h"

#include <math.h>
#include <string.h>

#define NO_LIMIT 0x1p62 /* version 1 writes a number near 2^63 */

/* iops may run in a step of its own. Of equal limits the outermost holds all the job's steps. */
static void climb(struct quota *quota, const char *root, char *group, const char *limit_file)
{
    for (char *cut = strchr(group, '\0'); cut; cut = strrchr(group, '/')) {
        *cut = '\0';
        g_autofree char *folder = g_strconcat(root, group, NULL);
        g_autofree char *text = sysfs_text(folder, limit_file);
        g_autofree char *stat = g_build_filename(folder, "memory.stat", NULL);
        double limit = text ? g_ascii_strtod(text, NULL) : 0;

        if (limit > 0 && limit <= quota->limit) {
            iops_file_free(quota->stat);
            *quota = (struct quota){iops_file_new(stat), limit, NAN};
        }
    }
}

void quota_find(struct quota *quota, const struct iops_host *host)
{
    g_autofree char *groups = sysfs_text(host->system_path(host, "/proc/self/cgroup"), NULL);
    char *cursor = groups;

    *quota = (struct quota){NULL, NO_LIMIT, NAN};
    for (char *line; groups && (line = iops_next_line(&cursor));) {
        char *version_1 = strstr(line, ":memory:");

        if (version_1)
            climb(quota, host->system_path(host, "/sys/fs/cgroup/memory"),
                  version_1 + strlen(":memory:"), "memory.limit_in_bytes");
        else if (g_str_has_prefix(line, "0::"))
            climb(quota, host->system_path(host, "/sys/fs/cgroup"), line + strlen("0::"),
                  "memory.max");
    }
}

void quota_read(struct quota *quota)
{
    char *cursor = quota->stat ? iops_file_read(quota->stat) : NULL;
    bool version_1 = cursor && strstr(cursor, "total_rss ");
    double used = NAN;
    uint64_t bytes;

    for (char *line; cursor && (line = iops_next_line(&cursor));) {
        const char *key = iops_next_word(&line);

        if ((g_strcmp0(key, version_1 ? "total_rss" : "anon") == 0 ||
             g_strcmp0(key, version_1 ? "total_shmem" : "shmem") == 0) &&
            iops_next_u64(&line, &bytes))
            used = fmax(used, 0) + (double)bytes;
    }
    quota->peak = fmax(quota->peak, used);
}
