/* What the nodes' CPU and memory figures say about the job. */
#ifndef PLUGINS_RESOURCE_ADVICE_H
#define PLUGINS_RESOURCE_ADVICE_H

#include <iops/host.h>

/* For summarize. */
void advice_give(const struct iops_host *host);

#endif
