#include "pmpi/tracer/collectives.h"

#include "pmpi/tracer/messages.h"

struct shape {
    int rank, size;
    int peers; /* the size of the other group, if there is one */
    int inter;
};

static struct shape shape_of(MPI_Comm comm)
{
    struct shape shape = {tracer.segment->rank, tracer.segment->ranks, tracer.segment->ranks, 0};

    if (comm == MPI_COMM_WORLD)
        return shape;
    PMPI_Comm_rank(comm, &shape.rank);
    PMPI_Comm_size(comm, &shape.size);
    PMPI_Comm_test_inter(comm, &shape.inter);
    shape.peers = shape.size;
    if (shape.inter)
        PMPI_Comm_remote_size(comm, &shape.peers);
    return shape;
}

static bool is_root(struct shape shape, int root)
{
    return root == (shape.inter ? MPI_ROOT : shape.rank);
}

/* In an intercommunicator the root's whole group has no share of its own. */
static bool has_share(struct shape shape, int root)
{
    return !shape.inter || (root != MPI_ROOT && root != MPI_PROC_NULL);
}

static bool in_place(const struct buffer *buffer)
{
    return buffer->address == MPI_IN_PLACE; /* NOLINT(performance-no-int-to-ptr) */
}

static uint64_t part(const struct buffer *buffer, int peer)
{
    MPI_Count count = buffer->count;

    if (buffer->counts)
        count = buffer->count_size == sizeof(int) ? ((const int *)buffer->counts)[peer]
                                                  : ((const MPI_Count *)buffer->counts)[peer];
    return count > 0 ? bytes_of(count, buffer->types ? buffer->types[peer] : buffer->type) : 0;
}

static uint64_t whole(const struct buffer *buffer, int peers)
{
    uint64_t bytes = 0;

    if (!buffer->counts)
        return peers > 0 ? part(buffer, 0) * (uint64_t)peers : 0;
    for (int peer = 0; peer < peers; peer++)
        bytes += part(buffer, peer);
    return bytes;
}

/* This rank's share, which is in single or, if that is MPI_IN_PLACE, among all. */
static uint64_t share(const struct buffer *single, const struct buffer *all, struct shape shape)
{
    return in_place(single) ? part(all, shape.rank) : part(single, 0);
}

void collectives_exscan(struct call *call, MPI_Count count, MPI_Datatype type, MPI_Comm comm)
{
    call->sent = bytes_of(count, type);
    call->received = shape_of(comm).rank > 0 ? call->sent : 0;
}

void collectives_reduce(struct call *call, MPI_Count count, MPI_Datatype type, int root,
                        MPI_Comm comm)
{
    struct shape shape = shape_of(comm);

    if (has_share(shape, root))
        call->sent = bytes_of(count, type);
    if (is_root(shape, root))
        call->received = bytes_of(count, type);
}

void collectives_reduce_scatter(struct call *call, const struct buffer *shares, MPI_Comm comm)
{
    struct shape shape = shape_of(comm);

    call->sent = whole(shares, shape.size);
    call->received = part(shares, shape.rank);
}

void collectives_gather(struct call *call, const struct buffer *out, const struct buffer *in,
                        int root, MPI_Comm comm)
{
    struct shape shape = shape_of(comm);

    if (has_share(shape, root))
        call->sent = is_root(shape, root) ? share(out, in, shape) : part(out, 0);
    if (is_root(shape, root))
        call->received = whole(in, shape.peers);
}

void collectives_scatter(struct call *call, const struct buffer *out, const struct buffer *in,
                         int root, MPI_Comm comm)
{
    struct shape shape = shape_of(comm);

    if (is_root(shape, root))
        call->sent = whole(out, shape.peers);
    if (has_share(shape, root))
        call->received = is_root(shape, root) ? share(in, out, shape) : part(in, 0);
}

void collectives_allgather(struct call *call, const struct buffer *out, const struct buffer *in,
                           MPI_Comm comm)
{
    struct shape shape = shape_of(comm);

    call->sent = share(out, in, shape);
    call->received = whole(in, shape.peers);
}

void collectives_alltoall(struct call *call, const struct buffer *out, const struct buffer *in,
                          MPI_Comm comm)
{
    int peers = shape_of(comm).peers;

    call->received = whole(in, peers);
    call->sent = in_place(out) ? call->received : whole(out, peers);
}

void collectives_neighbors(struct call *call, const struct buffer *out, const struct buffer *in,
                           bool personal, MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, sources = 0, destinations = 0, weighted;

    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &sources, &destinations, &weighted);
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, shape_of(comm).rank, &sources);
        destinations = sources;
    } else if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &sources);
        destinations = sources *= 2;
    }
    call->sent = whole(out, personal ? destinations : destinations > 0);
    call->received = whole(in, sources);
}
