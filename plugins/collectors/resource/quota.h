/* The memory limit that a scheduler or container has put on the job, through its cgroup. */
#ifndef PLUGINS_RESOURCE_QUOTA_H
#define PLUGINS_RESOURCE_QUOTA_H

#include <iops/plugin.h>

struct quota {
    struct iops_file *stat; /* NULL if there is no limit */
    double limit, peak;     /* bytes; the peak leaves out cache that the kernel can drop */
};

void quota_find(struct quota *quota, const struct iops_host *host);
void quota_read(struct quota *quota);

#endif
