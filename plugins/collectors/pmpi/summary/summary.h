/* From the nodes' records to __iops_mpi.json, TMIO's files and the job's metrics. */
#ifndef PLUGINS_PMPI_SUMMARY_SUMMARY_H
#define PLUGINS_PMPI_SUMMARY_SUMMARY_H

#include <iops/host.h>

enum iops_status summary_make(const struct iops_host *host);

#endif
