#ifndef PLUGINS_IO_PEAK_H
#define PLUGINS_IO_PEAK_H

#include <iops/host.h>

/* For summarize: the highest rate of all nodes together, from the column that a metric totals.
 * Nodes peak at different times, so their own peaks cannot be added. NaN if a trace cannot be read.
 */
double peak_of_all_nodes(const struct iops_host *host, const char *column);

#endif
