#include "pmpi/tracer/requests.h"

#include "pmpi/tracer/notices.h"

struct requests requests_table;

void requests_plan_send(MPI_Request handle, MPI_Count count, MPI_Datatype type, int dest,
                        MPI_Comm comm)
{
    struct request *request =
        dest == MPI_PROC_NULL ? NULL : requests_add(requests_key(handle), REQUEST_PLANNED_SEND);

    if (request) {
        request->bytes = bytes_of(count, type);
        request->peer = peer_of(comm, dest);
    }
}

void requests_plan_receive(MPI_Request handle, int source)
{
    if (source != MPI_PROC_NULL)
        requests_add(requests_key(handle), REQUEST_PLANNED_RECEIVE);
}

void requests_start(struct call *call, int count, const MPI_Request *handles)
{
    for (int i = 0; i < count; i++) {
        struct request *request = requests_find(requests_key(handles[i]));

        if (request && request->kind == REQUEST_PLANNED_SEND) {
            call->sent = (call->sent == NO_SIZE ? 0 : call->sent) + request->bytes;
            count_pair(request->peer, request->bytes);
        } else if (request && request->kind == REQUEST_PLANNED_RECEIVE) {
            request->cancelled = false;
            requests_activate(request, call, MPI_COMM_NULL);
        }
    }
}

void requests_cancel(MPI_Request handle)
{
    struct request *request = requests_find(requests_key(handle));

    if (request)
        request->cancelled = true;
}

void requests_abandon(const MPI_Request *handle)
{
    struct request *request = handle ? requests_find(requests_key(*handle)) : NULL;

    if (!request)
        return;
    tracer.segment->untracked_requests += request->active && !request->cancelled;
    if (request->kind == REQUEST_IO)
        notices_release(request->notice);
    requests_remove(request);
}
