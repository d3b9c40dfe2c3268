#include "pmpi/records.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char *const records_directions[2] = {"read", "write"};

char *records_node_file(const struct iops_host *host, const char *node)
{
    return g_strcanon(g_strdup_printf("__iops_mpi_%s_%s.json", node, host->info(host, "attempt")),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-", '_');
}

json_t *records_read(const struct iops_host *host, const char *name)
{
    g_autofree char *path = g_build_filename(host->info(host, "folder"), name, NULL);

    return json_load_file(path, 0, NULL);
}

void records_write(const struct iops_host *host, const char *name, const json_t *record)
{
    /* Enough for a microsecond of the time since the epoch. */
    const size_t format = JSON_COMPACT | JSON_REAL_PRECISION(16);
    g_autofree char *path = g_build_filename(host->info(host, "folder"), name, NULL);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    bool written = file && json_dumpf(record, file, format) == 0;

    if (file && fclose(file) == 0 && written && rename(draft, path) == 0)
        return;
    host->partial(host, "cannot write %s: %s", path, g_strerror(errno));
    unlink(draft);
}
