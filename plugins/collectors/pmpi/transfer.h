/* A segment's interval, in seconds, as it goes through the node's series to the summary. */
#ifndef PLUGINS_PMPI_TRANSFER_H
#define PLUGINS_PMPI_TRANSFER_H

#include <iops/host.h>

struct transfer {
    int process, rank, direction;
    bool exact;
    double start, end;
    double issued, awaited, window; /* NaN unless it was overlapped */
    double active, blocked, bytes, operations;
};

struct iops_series *transfer_declare(const struct iops_host *host);
void transfer_write(const struct iops_host *host, struct iops_series *series,
                    const struct transfer *transfer);

typedef void transfer_reader(void *data, struct transfer *transfer);
void transfer_read_all(const struct iops_host *host, size_t node, transfer_reader *reader,
                       void *data);

#endif
