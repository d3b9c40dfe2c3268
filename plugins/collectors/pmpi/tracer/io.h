/* MPI-IO: bytes, blocked time, and the intervals that the worker drains. */
#ifndef PLUGINS_PMPI_TRACER_IO_H
#define PLUGINS_PMPI_TRACER_IO_H

#include "pmpi/tracer/requests.h"

/* Calls that move no data. */
void io_manage(const struct call *call, MPI_File file);
void io_manage_slot(const struct call *call, int slot);
void io_sync(const struct call *call, MPI_File file);

void io_write(struct call *call, MPI_File file, MPI_Count count, MPI_Datatype type);
void io_read(struct call *call, MPI_File file, MPI_Count count, MPI_Datatype type,
             const MPI_Status *status);

/* A nonblocking or split transfer: issued, perhaps waited or tested for, and finished. */
void io_issue(struct call *call, enum io_direction direction, MPI_File file, MPI_Count count,
              MPI_Datatype type, uint64_t key);
/* End its window at this time, unless it has ended. */
void io_await(struct request *request, uint64_t now);
void io_block_on(struct request *request, uint64_t ticks, bool maybe);
/* Take its size from the status, if it is a read. */
void io_settle(struct request *request, const MPI_Status *status);
/* seen_at is when its end was seen, and exact whether it was going on until then. */
void io_finish(struct request *request, uint64_t seen_at, bool exact);

#endif
