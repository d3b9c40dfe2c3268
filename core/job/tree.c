#include "job/tree.h"

#include "base/file.h"
#include "base/proctree.h"
#include "store/status.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct io_totals {
    double read, written, storage_read, storage_written;
    size_t text_length;
};

static double io_field(const char *text, const char *key)
{
    const char *found = text ? strstr(text, key) : NULL;

    return found ? (double)g_ascii_strtoull(found + strlen(key), NULL, 10) : NAN;
}

/* Our own file includes every child that we have reaped; a zombie's may belong to root. */
static struct io_totals read_own_io(void)
{
    size_t length = 0;
    g_autofree char *text = file_read("/proc/self/io", 1 << 20, &length, NULL);

    return (struct io_totals){io_field(text, "rchar:"), io_field(text, "wchar:"),
                              io_field(text, "\nread_bytes:"), io_field(text, "\nwrite_bytes:"),
                              length};
}

bool tree_start(struct tree *tree, const struct process_spec *spec, GError **error)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    tree->started = clock_now();
    tree->script = process_spawn(spec, error);
    tree->running = tree->script > 0;
    tree->group = spec->group == PROCESS_SAME_GROUP ? getpgrp() : tree->script;
    return tree->running;
}

static void reap_member(struct tree *tree, pid_t pid)
{
    double now = clock_now();
    struct io_totals before = read_own_io();
    struct rusage usage;
    int status;

    if (wait4(pid, &status, 0, &usage) != pid)
        return;
    struct io_totals after = read_own_io();
    tree->user_seconds += process_seconds(usage.ru_utime);
    tree->system_seconds += process_seconds(usage.ru_stime);
    tree->max_rss_bytes = MAX(tree->max_rss_bytes, (double)usage.ru_maxrss * 1024);
    tree->read_bytes += after.read - before.read - (double)before.text_length;
    tree->write_bytes += after.written - before.written;
    tree->storage_read_bytes += after.storage_read - before.storage_read;
    tree->storage_write_bytes += after.storage_written - before.storage_written;
    if (tree->running && pid == tree->script) {
        tree->running = false;
        tree->wait_status = status;
        tree->ended = now;
    }
}

static bool is_ours(const struct tree *tree, pid_t pid, pid_t session)
{
    return pid == tree->bystander || fleet_owns(tree->fleet, pid, session);
}

void tree_reap(struct tree *tree)
{
    for (;;) {
        siginfo_t child = {0};

        if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid == 0)
            return;
        if (is_ours(tree, child.si_pid, getsid(child.si_pid)))
            waitpid(child.si_pid, NULL, 0);
        else
            reap_member(tree, child.si_pid);
    }
}

static bool belongs_to_iops(const struct proctree_entry *entry, void *tree)
{
    return is_ours(tree, entry->pid, entry->session);
}

static GArray *members(const struct tree *tree)
{
    return proctree_descendants(getpid(), belongs_to_iops, (void *)tree);
}

/* A stopped process acts on no signal but KILL until it is continued. */
static void deliver(pid_t target, int number)
{
    kill(target, number);
    if (number != 0 && number != SIGKILL)
        kill(target, SIGCONT);
}

void tree_signal_group(const struct tree *tree, int number)
{
    if (tree->group == tree->script) {
        deliver(-tree->group, number);
        return;
    }
    /* The group is shared with iops and with whatever else is in the user's pipeline. */
    g_autoptr(GArray) all = members(tree);
    for (guint i = 0; i < all->len; i++) {
        const struct proctree_entry *entry = &g_array_index(all, struct proctree_entry, i);

        if (entry->group == tree->group || entry->pid == tree->script)
            deliver(entry->pid, number);
    }
}

size_t tree_signal_all(const struct tree *tree, int number, pid_t spared_group)
{
    g_autoptr(GArray) all = members(tree);

    for (guint i = 0; i < all->len; i++) {
        const struct proctree_entry *entry = &g_array_index(all, struct proctree_entry, i);

        if (entry->group != spared_group)
            deliver(entry->pid, number);
    }
    return all->len;
}

void tree_describe(const struct tree *tree, json_t *status)
{
    const char *no_io = "this kernel does not count the I/O of processes";
    double duration = round((tree->ended - tree->started) * 1e6) / 1e6;

    json_put_number(status, "duration_seconds", duration);
    status_put_metric(status, "duration_seconds", duration, NULL);
    status_put_metric(status, "cpu_user_s", tree->user_seconds, NULL);
    status_put_metric(status, "cpu_system_s", tree->system_seconds, NULL);
    status_put_metric(status, "max_rss_bytes", tree->max_rss_bytes, NULL);
    status_put_metric(status, "process_read_bytes", tree->read_bytes, no_io);
    status_put_metric(status, "process_write_bytes", tree->write_bytes, no_io);
    status_put_metric(status, "process_storage_read_bytes", tree->storage_read_bytes, no_io);
    status_put_metric(status, "process_storage_write_bytes", tree->storage_write_bytes, no_io);
}
