#include "store/lease.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/proctree.h"
#include "store/heartbeat.h"
#include "store/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

struct lease {
    char *path, *successor;
};

static char *generation_path(const struct run *run, int generation)
{
    return g_strdup_printf("%s/" LAYOUT_RUNNER ".%d", run->folder, generation);
}

static int last_generation(const struct run *run)
{
    for (int generation = 0;; generation++) {
        g_autofree char *next = generation_path(run, generation + 1);

        if (access(next, F_OK) != 0)
            return generation;
    }
}

static json_t *living_holder(const struct run *run, int generation)
{
    const double time_to_write = 2;
    g_autofree char *path = generation_path(run, generation);
    g_autoptr(json_t) identity = NULL;
    struct stat info;

    /* A released file is dated 1970. An empty one may be in the making. */
    for (double deadline = clock_now() + time_to_write; !identity; clock_sleep(0.01)) {
        if (stat(path, &info) != 0 || info.st_mtime == 0 || clock_now() > deadline)
            return NULL;
        if ((identity = file_read_json(path, NULL)))
            break;
    }
    return heartbeat_alive(path, identity) ? g_steal_pointer(&identity) : NULL;
}

json_t *lease_holder(const struct run *run)
{
    return living_holder(run, last_generation(run));
}

static void refuse(const struct run *run, const json_t *holder, GError **error)
{
    g_autofree char *silence =
        g_strdup_printf(" (if it is dead, try again %d minutes after its last sign of life)",
                        HEARTBEAT_SILENCE_SECONDS / 60);

    error_set(error, "%s is driven by process %d on %s; wait for it, or use `iops cancel`%s",
              run->folder, json_get_int(holder, "pid"), json_get_text(holder, "host"),
              proctree_life(holder) == PROCTREE_ELSEWHERE ? silence : "");
    if (error)
        (*error)->code = EBUSY;
}

struct lease *lease_take(const struct run *run, GError **error)
{
    for (int generation = last_generation(run);; generation++) {
        g_autoptr(json_t) holder = living_holder(run, generation);
        g_autofree char *path = generation_path(run, generation + 1);

        if (holder) {
            refuse(run, holder, error);
            return NULL;
        }
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0 && errno == EEXIST)
            continue;
        if (fd < 0) {
            error_from_errno(error, "cannot write %s", path);
            return NULL;
        }
        close(fd);
        struct lease *lease = g_new(struct lease, 1);
        *lease = (struct lease){g_strdup(path), generation_path(run, generation + 2)};
        g_autoptr(json_t) self = proctree_identity(getpid());
        if (!file_replace_json(path, self, 0, error))
            g_clear_pointer(&lease, lease_free);
        return lease;
    }
}

bool lease_renew(const struct lease *lease)
{
    heartbeat_touch(lease->path);
    return access(lease->successor, F_OK) != 0;
}

void lease_free(struct lease *lease)
{
    if (!lease)
        return;
    utime(lease->path, &(struct utimbuf){0});
    g_free(lease->path);
    g_free(lease->successor);
    g_free(lease);
}
