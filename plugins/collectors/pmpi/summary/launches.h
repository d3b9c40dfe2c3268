/* Sorting the nodes' ranks into launches, and adding them up. */
#ifndef PLUGINS_PMPI_SUMMARY_LAUNCHES_H
#define PLUGINS_PMPI_SUMMARY_LAUNCHES_H

#include "pmpi/transfer.h"
#include "shared/fields.h"

struct launch {
    int size;
    double start, end;        /* since the epoch; aligned once launches_close has run */
    json_t *described;        /* its entry in __iops_mpi.json */
    json_t *ranks;            /* by number, as text */
    json_t *profiles, *files; /* by name */
    GHashTable *clocks;       /* by node */
    GArray *transfers;        /* by rank and then time, in seconds from start, once closed */
};

struct launches {
    GPtrArray *all; /* by start, once closed */
    GHashTable *by_sign;
    size_t transfer_count;
};

struct launches *launches_new(void);
void launches_free(struct launches *launches);
/* Add the "processes" of a node's record, and the transfers in its series. */
void launches_add_node(struct launches *launches, const struct iops_host *host, size_t node,
                       const json_t *processes);
void launches_close(struct launches *launches);

#endif
