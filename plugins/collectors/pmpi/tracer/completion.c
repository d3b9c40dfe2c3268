#include "pmpi/tracer/completion.h"

#include "pmpi/tracer/io.h"
#include "pmpi/tracer/notices.h"

#include <stdlib.h>

enum { ON_STACK = 32 };

/* What one call does with the requests that it names. */
struct completion {
    bool waits;
    int count; /* 0 if none of them is tracked */
    int transfers, messages;
    struct request **tracked;
    void *allocated;
};

struct scratch {
    struct request *tracked[ON_STACK];
    MPI_Status statuses[ON_STACK];
};

/* Look the handles up before the call nulls them. *statuses is replaced if the caller ignores it,
 * since only a status tells what was received. */
HOT struct completion begin(struct scratch *scratch, const struct call *call, bool waits, int count,
                            const MPI_Request *handles, MPI_Status **statuses, bool ignored)
{
    struct completion completion = {.waits = waits, .tracked = scratch->tracked};
    MPI_Status *own = scratch->statuses;

    if (!requests_table.count || count <= 0 || !handles)
        return completion;
    if (UNLIKELY(count > ON_STACK)) {
        own = completion.allocated = malloc((size_t)count * (sizeof *own + sizeof(void *) + 4));
        if (!own)
            return completion;
        completion.tracked = (struct request **)(own + count + count % 2);
    }
    completion.count = count;
    for (int i = 0; i < count; i++) {
        struct request *request = completion.tracked[i] = requests_find(requests_key(handles[i]));

        if (request)
            request->claimed = true;
        if (UNLIKELY(request && request->kind == REQUEST_IO)) {
            completion.transfers++;
            if (waits)
                io_await(request, call->start);
        } else {
            completion.messages += handles[i] != MPI_REQUEST_NULL;
        }
    }
    if (ignored)
        *statuses = own;
    return completion;
}

static bool was_cancelled(const MPI_Status *status)
{
    int cancelled = 0;

    PMPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

/* status is NULL if the request failed. */
HOT void complete(struct completion *completion, int index, const MPI_Status *status)
{
    struct request *request =
        index >= 0 && index < completion->count ? completion->tracked[index] : NULL;

    if (!request)
        return;
    if (UNLIKELY(request->kind == REQUEST_IO)) {
        request->done = true;
        request->bytes = status ? request->bytes : 0;
        io_settle(request, status);
        return;
    }
    if (request->active && status && !(UNLIKELY(request->cancelled) && was_cancelled(status)))
        tracer_add_late_bytes(request->profiles, request->call, bytes_in(status),
                              request->issued - request->start);
    request->active = false;
    if (request->kind == REQUEST_RECEIVE) {
        requests_remove(request);
        completion->tracked[index] = NULL;
    }
}

#define EACH_TRANSFER(completion, request)                                                         \
    for (int index = 0; index < (completion)->count; index++)                                      \
        for (struct request *request = (completion)->tracked[index];                               \
             request && request->kind == REQUEST_IO; request = NULL)

/* A call that also waits for messages is blocked by I/O only until the last transfer ends. */
static uint64_t time_blocked(const struct completion *completion, uint64_t from, uint64_t to,
                             bool *maybe)
{
    uint64_t last_end = from;

    *maybe = false;
    if (completion->messages == 0)
        return to - from;
    EACH_TRANSFER (completion, request) {
        uint64_t end = request->done ? notices_ended_at(request->notice) : from;

        *maybe |= !end;
        last_end = end > last_end ? end : last_end;
    }
    return (*maybe || last_end > to ? to : last_end) - from;
}

static void account_transfers(struct completion completion, uint64_t start, uint64_t end)
{
    /* A loop of tests with nothing in between is a wait by another name. */
    bool spinning = !completion.waits && start - thread.last_io_test < tracer.shortest_window / 200;
    uint64_t from = spinning ? thread.last_io_test : start;
    bool maybe;
    uint64_t blocked = time_blocked(&completion, from, end, &maybe);
    double weights = 0;

    EACH_TRANSFER (&completion, request) {
        weights += (double)request->bytes + 1;
        if (request->done)
            io_await(request, from);
    }
    EACH_TRANSFER (&completion, request) {
        double share = ((double)request->bytes + 1) / weights;

        io_block_on(request, (uint64_t)((double)blocked * share), maybe);
        if (!request->done)
            continue;
        io_finish(request, end, spinning || (!maybe && blocked >= tracer.shortest_window));
        completion.tracked[index] = NULL;
    }
    thread.last_io_test = completion.waits ? 0 : end;
}

/* After a failure, only the handles say which requests are gone. */
HOT int finish(struct completion *completion, struct call *call, const MPI_Request *handles,
               int code)
{
    for (int i = 0; UNLIKELY(code != MPI_SUCCESS) && i < completion->count; i++)
        if (handles[i] == MPI_REQUEST_NULL)
            complete(completion, i, NULL);
    if (UNLIKELY(completion->transfers))
        account_transfers(*completion, call->start, call->end);
    for (int i = 0; i < completion->count; i++)
        if (completion->tracked[i])
            completion->tracked[i]->claimed = false;
    if (UNLIKELY(completion->allocated))
        free(completion->allocated);
    call_leave(call, MPI_COMM_NULL);
    return code;
}

void completion_end_split(const struct call *call, MPI_File file, const MPI_Status *status)
{
    struct request *request = requests_find(requests_file_key(file));
    struct completion completion = {.waits = true, .count = 1, .transfers = 1, .tracked = &request};

    if (!request)
        return;
    complete(&completion, 0, status);
    account_transfers(completion, call->start, call->end);
}

/* on_success says which requests the call has completed. */
#define COMPLETION(name, waits, named, handles, statuses, ignore, args, on_success)                \
    struct call call;                                                                              \
    struct scratch scratch;                                                                        \
                                                                                                   \
    if (!call_enter(&call, CALL_##name))                                                           \
        return NEXT(name) args;                                                                    \
    struct completion completion =                                                                 \
        begin(&scratch, &call, waits, named, handles, &statuses, statuses == ignore);              \
    call_go();                                                                                     \
    int code = NEXT(name) args;                                                                    \
    call_stop(&call);                                                                              \
    if (code == MPI_SUCCESS && completion.count)                                                   \
        on_success;                                                                                \
    return finish(&completion, &call, handles, code)

HOT void complete_some(struct completion *completion, int count, const int *indices,
                       const MPI_Status *statuses)
{
    for (int i = 0; i < count; i++)
        complete(completion, indices ? indices[i] : i, &statuses[i]);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): MPICH's MPI_STATUS_IGNORE */

int wrap_Wait(MPI_Request *request, MPI_Status *status)
{
    COMPLETION(Wait, true, 1, request, status, MPI_STATUS_IGNORE, (request, status),
               complete(&completion, 0, status));
}

int wrap_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    COMPLETION(Test, false, 1, request, status, MPI_STATUS_IGNORE, (request, flag, status),
               complete(&completion, *flag ? 0 : -1, status));
}

int wrap_Waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    COMPLETION(Waitall, true, count, requests, statuses, MPI_STATUSES_IGNORE,
               (count, requests, statuses), complete_some(&completion, count, NULL, statuses));
}

int wrap_Testall(int count, MPI_Request *requests, int *flag, MPI_Status *statuses)
{
    COMPLETION(Testall, false, count, requests, statuses, MPI_STATUSES_IGNORE,
               (count, requests, flag, statuses),
               complete_some(&completion, *flag ? count : 0, NULL, statuses));
}

int wrap_Waitany(int count, MPI_Request *requests, int *index, MPI_Status *status)
{
    COMPLETION(Waitany, true, count, requests, status, MPI_STATUS_IGNORE,
               (count, requests, index, status), complete(&completion, *index, status));
}

int wrap_Testany(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status)
{
    COMPLETION(Testany, false, count, requests, status, MPI_STATUS_IGNORE,
               (count, requests, index, flag, status),
               complete(&completion, *flag ? *index : -1, status));
}

int wrap_Waitsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses)
{
    COMPLETION(Waitsome, true, count, requests, statuses, MPI_STATUSES_IGNORE,
               (count, requests, done, indices, statuses),
               complete_some(&completion, *done, indices, statuses));
}

int wrap_Testsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses)
{
    COMPLETION(Testsome, false, count, requests, statuses, MPI_STATUSES_IGNORE,
               (count, requests, done, indices, statuses),
               complete_some(&completion, *done, indices, statuses));
}

/* It completes nothing, but can be where the library does the transfer. */
int wrap_Request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    COMPLETION(Request_get_status, false, 1, (&request), status, MPI_STATUS_IGNORE,
               (request, flag, status), (void)0);
}

/* NOLINTEND(performance-no-int-to-ptr) */
