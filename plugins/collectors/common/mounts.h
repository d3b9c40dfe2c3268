/* The mount table, from mountinfo alone: nothing here touches a file system, which may be dead. */
#ifndef PLUGINS_COMMON_MOUNTS_H
#define PLUGINS_COMMON_MOUNTS_H

#include <glib.h>

#define MOUNTS_PATH "/proc/self/mountinfo"

struct mount {
    int id, parent;
    char *device; /* major:minor */
    char *point, *type, *source;
    char *options; /* of the superblock, still escaped */
};

/* An array of struct mount; empty if the file cannot be read. */
GPtrArray *mounts_read(const char *path);
/* The mount that holds an absolute path without links, or NULL. */
const struct mount *mounts_find(const GPtrArray *mounts, const char *path);
/* The value of a superblock option, or NULL. The caller frees it. */
char *mounts_option(const struct mount *mount, const char *name);
/* The name of the parallel file system, or NULL if it is none. */
const char *mounts_parallel_type(const struct mount *mount);
/* Decode \040 and the like in place. */
char *mounts_unescape(char *text);

#endif
