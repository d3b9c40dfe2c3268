/* Which counters stand for the user's paths on this node. */
#ifndef PLUGINS_IO_TARGETS_H
#define PLUGINS_IO_TARGETS_H

#include "io/block.h"

#include <iops/host.h>

enum source { SOURCE_BLOCK, SOURCE_NFS, SOURCE_LUSTRE, SOURCES };

struct targets {
    /* For each source, a key and the paths that it stands for, joined by commas. The key is a
     * device's name, a superblock's major:minor, or a Lustre file system's name. */
    GHashTable *keys[SOURCES];
    GString *problems; /* the paths that have no counters, and why */
};

/* lustre holds the names of the Lustre file systems whose counters can be read. */
struct targets *targets_resolve(const struct iops_host *host, struct block *block,
                                GHashTable *lustre);
void targets_free(struct targets *targets);
/* Why a mount's traffic cannot be counted. The caller frees the text. */
char *targets_explain(const struct mount *mount);
/* The name of a Lustre mount's file system, or NULL for another type. The caller frees it. */
char *targets_lustre_name(const struct mount *mount);

#endif
