#ifndef PLUGINS_IO_PEAK_H
#define PLUGINS_IO_PEAK_H

#include <iops/host.h>

/* For summarize: raise peaks[0] and peaks[1] to the highest read and write rates of all nodes
 * together. Nodes peak at different times, so their own peaks cannot be added. False if a trace
 * cannot be read. */
bool peaks_of_all_nodes(const struct iops_host *host, double *peaks);

#endif
