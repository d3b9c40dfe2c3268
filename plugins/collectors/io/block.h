/* How block devices lie on one another, so that each byte is counted at one layer only. Devices
 * are named as in diskstats. */
#ifndef PLUGINS_IO_BLOCK_H
#define PLUGINS_IO_BLOCK_H

#include "common/mounts.h"

#include <stdbool.h>

struct block;

/* The paths of /proc/diskstats, /sys/block, /sys/class/block and /sys/fs/btrfs are borrowed. */
struct block *block_new(const char *diskstats, const char *disks, const char *all,
                        const char *btrfs);
void block_free(struct block *block);
/* Read the list of devices again. */
void block_refresh(struct block *block);

/* Whether the device is storage at the bottom of its stack. */
bool block_is_lowest(const struct block *block, const char *name);
/* Whether the kernel has been told not to count the device's requests. */
bool block_is_uncounted(const struct block *block, const char *name);
/* Add the devices that count a mount's traffic to an array of strings, which frees them. */
void block_add_devices(const struct block *block, const struct mount *mount, GPtrArray *names);
/* Whether the device's traffic also passes through one of the keys of others. */
bool block_lies_on(const struct block *block, const GPtrArray *mounts, const char *name,
                   GHashTable *others);

#endif
