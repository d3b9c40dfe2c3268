/* What a launch's file transfers need, and what they get. */
#ifndef PLUGINS_PMPI_SUMMARY_BANDWIDTH_H
#define PLUGINS_PMPI_SUMMARY_BANDWIDTH_H

#include "pmpi/summary/launches.h"

enum { BANDWIDTH_BOTH = -1 };

/* The figures of a closed launch for one direction or both; docs/mpi.md lists them. */
json_t *bandwidth_describe(const struct launch *launch, int direction);

#endif
