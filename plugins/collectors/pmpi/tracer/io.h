/* MPI-IO: bytes, blocked time, and the intervals that the worker drains. */
#ifndef PLUGINS_PMPI_TRACER_IO_H
#define PLUGINS_PMPI_TRACER_IO_H

#include "pmpi/tracer/files.h"
#include "pmpi/tracer/requests.h"

/* Calls that move no data. */
void io_manage(const struct call *call, MPI_File file);
void io_manage_slot(const struct call *call, int slot);
void io_sync(const struct call *call, MPI_File file);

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

void io_begin_run(enum io_direction direction, uint64_t start);

HOT uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

HOT uint64_t since(uint64_t from, uint64_t to)
{
    return to > from ? to - from : 0;
}

/* A gap too short to hide a transfer in does not end a run, so a loop of small writes is one. */
HOT struct interval *run_at(enum io_direction direction, uint64_t start)
{
    struct interval *run = &tracer.segment->io[direction].run;

    if (UNLIKELY(start > run->end + tracer.shortest_window || run->operations == UINT32_MAX))
        io_begin_run(direction, start);
    return run;
}

HOT void add_blocked(enum io_direction direction, int slot, uint64_t ticks)
{
    tracer.segment->io[direction].blocked += ticks;
    tracer.segment->files[slot].blocked += ticks;
    thread.blocked_in_io += ticks;
}

HOT void add_bytes(enum io_direction direction, int slot, uint64_t bytes)
{
    struct segment *segment = tracer.segment;

    segment->io[direction].bytes += bytes;
    segment->io[direction].operations++;
    segment->files[slot].bytes[direction] += bytes;
    segment->files[slot].operations[direction]++;
}

HOT void transfer(const struct call *call, enum io_direction direction, int slot, uint64_t bytes)
{
    struct interval *run = run_at(direction, call->start);

    add_blocked(direction, slot, call->end - call->start);
    run->active += call->end - later(call->start, run->end < call->end ? run->end : call->end);
    run->end = later(run->end, call->end);
    run->blocked += call->end - call->start;
    run->bytes += bytes;
    run->operations++;
}

HOT void io_write(struct call *call, MPI_File file, MPI_Count count, MPI_Datatype type)
{
    int slot = files_slot(file);

    call->sent = bytes_of(count, type);
    add_bytes(IO_WRITE, slot, call->sent);
    transfer(call, IO_WRITE, slot, call->sent);
}

/* A read can end early, at the end of the file. */
HOT uint64_t bytes_read(uint64_t asked, const MPI_Status *status)
{
    return status && bytes_in(status) < asked ? bytes_in(status) : asked;
}

HOT void io_read(struct call *call, MPI_File file, MPI_Count count, MPI_Datatype type,
                 const MPI_Status *status)
{
    int slot = files_slot(file);

    call->received = bytes_read(bytes_of(count, type), status);
    add_bytes(IO_READ, slot, call->received);
    transfer(call, IO_READ, slot, call->received);
}

#endif
