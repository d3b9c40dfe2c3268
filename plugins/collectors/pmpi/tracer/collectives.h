/* The bytes of collectives: all that this rank's buffers hold for the call. With MPI_IN_PLACE that
 * is its share of the other buffer. */
#ifndef PLUGINS_PMPI_TRACER_COLLECTIVES_H
#define PLUGINS_PMPI_TRACER_COLLECTIVES_H

#include "pmpi/tracer/tracer.h"

/* The arguments that describe one buffer. Nothing is read through them until it is needed. */
struct buffer {
    const void *address;
    MPI_Count count;
    const void *counts; /* if each peer has its own */
    size_t count_size;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

#define ONE(buf, number, of) (&(struct buffer){.address = (buf), .count = (number), .type = (of)})
#define MANY(buf, numbers, of)                                                                     \
    (&(struct buffer){                                                                             \
        .address = (buf), .counts = (numbers), .count_size = sizeof *(numbers), .type = (of)})
#define MIXED(buf, numbers, of)                                                                    \
    (&(struct buffer){                                                                             \
        .address = (buf), .counts = (numbers), .count_size = sizeof *(numbers), .types = (of)})

void collectives_exscan(struct call *call, MPI_Count count, MPI_Datatype type, MPI_Comm comm);
void collectives_reduce(struct call *call, MPI_Count count, MPI_Datatype type, int root,
                        MPI_Comm comm);
void collectives_reduce_scatter(struct call *call, const struct buffer *shares, MPI_Comm comm);
void collectives_gather(struct call *call, const struct buffer *out, const struct buffer *in,
                        int root, MPI_Comm comm);
void collectives_scatter(struct call *call, const struct buffer *out, const struct buffer *in,
                         int root, MPI_Comm comm);
void collectives_allgather(struct call *call, const struct buffer *out, const struct buffer *in,
                           MPI_Comm comm);
void collectives_alltoall(struct call *call, const struct buffer *out, const struct buffer *in,
                          MPI_Comm comm);
/* personal says that out has a part for each neighbor. */
void collectives_neighbors(struct call *call, const struct buffer *out, const struct buffer *in,
                           bool personal, MPI_Comm comm);

#endif
