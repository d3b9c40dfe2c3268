#include "pmpi/tracer/io.h"

#include "pmpi/tracer/files.h"
#include "pmpi/tracer/notices.h"

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t since(uint64_t from, uint64_t to)
{
    return to > from ? to - from : 0;
}

static uint32_t thread_id(void)
{
    return (uint32_t)((word)&thread >> 4);
}

static void publish(const struct interval *interval)
{
    struct segment *segment = tracer.segment;
    uint64_t written = atomic_load_explicit(&segment->ring_written, memory_order_relaxed);

    if (written - atomic_load_explicit(&segment->ring_read, memory_order_acquire) >= SEGMENT_RING) {
        segment->lost_intervals++;
        return;
    }
    segment->ring[written % SEGMENT_RING] = *interval;
    atomic_store_explicit(&segment->ring_written, written + 1, memory_order_release);
}

/* A gap too short to hide a transfer in does not end a run, so a loop of small writes is one. */
HOT void extend_run(enum io_direction direction, uint64_t start, uint64_t end, uint64_t blocked,
                    uint64_t bytes, bool exact)
{
    struct interval *run = &tracer.segment->io[direction].run;

    if (UNLIKELY(start > run->end + tracer.shortest_window || run->operations == UINT32_MAX)) {
        struct interval whole = *run;

        /* In this order, a kill in between loses the run and does not count it twice. */
        *run =
            (struct interval){.start = start, .end = start, .direction = direction, .exact = true};
        atomic_signal_fence(memory_order_seq_cst);
        if (whole.operations)
            publish(&whole);
    }
    run->active += since(later(start, run->end), end) + since(start, run->start);
    run->start = start < run->start ? start : run->start;
    run->end = later(run->end, end);
    run->blocked += blocked;
    run->bytes += bytes;
    run->exact &= exact;
    run->operations++;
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

void io_manage_slot(const struct call *call, int slot)
{
    uint64_t ticks = call->end - call->start;

    tracer.segment->io_management += ticks;
    tracer.segment->files[slot].blocked += ticks;
    thread.blocked_in_io += ticks;
}

void io_manage(const struct call *call, MPI_File file)
{
    io_manage_slot(call, files_slot(file));
}

HOT void transfer(const struct call *call, enum io_direction direction, int slot, uint64_t bytes)
{
    add_blocked(direction, slot, call->end - call->start);
    extend_run(direction, call->start, call->end, call->end - call->start, bytes, true);
}

/* It waits for earlier writes, so its time is theirs. */
void io_sync(const struct call *call, MPI_File file)
{
    transfer(call, IO_WRITE, files_slot(file), 0);
}

void io_write(struct call *call, MPI_File file, MPI_Count count, MPI_Datatype type)
{
    int slot = files_slot(file);

    call->sent = bytes_of(count, type);
    add_bytes(IO_WRITE, slot, call->sent);
    transfer(call, IO_WRITE, slot, call->sent);
}

/* A read can end early, at the end of the file. */
static uint64_t bytes_read(uint64_t asked, const MPI_Status *status)
{
    return status && bytes_in(status) < asked ? bytes_in(status) : asked;
}

void io_read(struct call *call, MPI_File file, MPI_Count count, MPI_Datatype type,
             const MPI_Status *status)
{
    int slot = files_slot(file);

    call->received = bytes_read(bytes_of(count, type), status);
    add_bytes(IO_READ, slot, call->received);
    transfer(call, IO_READ, slot, call->received);
}

void io_issue(struct call *call, enum io_direction direction, MPI_File file, MPI_Count count,
              MPI_Datatype type, uint64_t key)
{
    uint64_t bytes = bytes_of(count, type), ticks = call->end - call->start;
    uint8_t notice = notices_end(bytes);
    struct request *request = requests_add(key, REQUEST_IO);
    int slot = files_slot(file);

    add_blocked(direction, slot, ticks);
    if (direction == IO_WRITE) {
        call->sent = bytes;
        add_bytes(IO_WRITE, slot, bytes);
    }
    if (!request) {
        notices_release(notice);
        return;
    }
    requests_activate(request, call, MPI_COMM_NULL);
    request->peer = slot;
    request->bytes = bytes;
    request->awaited = 0;
    request->window = thread.blocked_in_io;
    request->blocked = ticks;
    request->issuer = thread_id();
    request->direction = direction;
    request->notice = notice;
    request->done = false;
}

void io_await(struct request *request, uint64_t now)
{
    if (request->awaited)
        return;
    /* What another thread was blocked for took no time from this one's computing. */
    uint64_t blocked = request->issuer == thread_id() ? thread.blocked_in_io - request->window : 0;
    request->awaited = later(now, request->issued);
    request->window = since(blocked, request->awaited - request->issued);
}

void io_block_on(struct request *request, uint64_t ticks, bool maybe)
{
    request->blocked += ticks;
    add_blocked(request->direction, request->peer, ticks);
    if (maybe)
        tracer.segment->io[request->direction].maybe_blocked += ticks;
}

void io_settle(struct request *request, const MPI_Status *status)
{
    if (request->direction != IO_READ)
        return;
    request->bytes = bytes_read(request->bytes, status);
    add_bytes(IO_READ, request->peer, request->bytes);
    tracer_add_late_bytes(request->profiles, request->call, request->bytes,
                          request->issued - request->start);
}

void io_finish(struct request *request, uint64_t seen_at, bool exact)
{
    uint64_t noticed = notices_ended_at(request->notice);
    uint64_t end = noticed && noticed < seen_at ? later(noticed, request->start + 1) : seen_at;

    exact |= noticed != 0;
    if (request->window < tracer.shortest_window) {
        bool mostly_blocked = request->blocked >= (end - request->start) / 10 * 9;

        extend_run(request->direction, request->start, end, request->blocked, request->bytes,
                   exact || mostly_blocked);
    } else {
        publish(&(struct interval){.start = request->start,
                                   .end = end,
                                   .issued = request->issued,
                                   .awaited = request->awaited,
                                   .window = request->window,
                                   .active = end - request->start,
                                   .blocked = request->blocked,
                                   .bytes = request->bytes,
                                   .operations = 1,
                                   .direction = request->direction,
                                   .exact = exact});
    }
    notices_release(request->notice);
    requests_remove(request);
}
