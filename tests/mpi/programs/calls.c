/* Calls with known sizes, on two ranks. Arguments that MPI ignores are poisoned. The first argument
 * names a scenario. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, peer;
static double out[1000], in[1000];

static void point_to_point(void)
{
    MPI_Request requests[100];
    MPI_Datatype type;
    MPI_Comm reversed;

    MPI_Irecv(in, 1000, MPI_DOUBLE, MPI_ANY_SOURCE, 0, WORLD, &requests[0]);
    MPI_Send(out, 10, MPI_DOUBLE, peer, 0, WORLD);
    MPI_Send(out, 10, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    for (int i = 0; i < 50; i++) {
        MPI_Irecv(in + i, 8, MPI_BYTE, peer, 1, WORLD, &requests[i]);
        MPI_Isend(out, 3, MPI_BYTE, peer, 1, WORLD, &requests[50 + i]);
    }
    MPI_Waitall(100, requests, MPI_STATUSES_IGNORE);
    MPI_Irecv(in, 1, MPI_DOUBLE, peer, 99, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);

    MPI_Send_init(out, 5, MPI_INT, peer, 2, WORLD, &requests[0]);
    MPI_Recv_init(in, 50, MPI_INT, peer, 2, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    /* The second type gets the first one's handle, and ranks are not those of the world. */
    MPI_Comm_split(WORLD, 0, peer, &reversed);
    for (int length = 1; length <= 2; length++) {
        MPI_Type_contiguous(length, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Sendrecv(out, 1 + rank, type, rank, 3, in, 9, type, rank, 3, reversed,
                     MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
    }
    MPI_Comm_free(&reversed);
}

static void collectives(void)
{
    const int counts[] = {1, 2}, places[] = {0, 1}, *poison = (const int *)"";
    MPI_Comm alone, inter;
    MPI_Request request;
    MPI_Win window;

    MPI_Bcast(out, 4, MPI_INT, 0, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, in, 3, MPI_INT, WORLD);
    if (rank == 0) {
        MPI_Gatherv(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, 0, WORLD);
        MPI_Scatter(out, 5, MPI_INT, MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, 0, WORLD);
    } else {
        MPI_Gatherv(out, 2, MPI_INT, NULL, NULL, poison, MPI_DATATYPE_NULL, 0, WORLD);
        MPI_Scatter(NULL, -1, MPI_DATATYPE_NULL, in, 5, MPI_INT, 0, WORLD);
    }
    MPI_Iallgather(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Comm_split(WORLD, rank, 0, &alone);
    MPI_Intercomm_create(alone, 0, WORLD, peer, 0, &inter);
    if (rank == 0)
        MPI_Gather(NULL, -1, MPI_DATATYPE_NULL, in, 7, MPI_INT, MPI_ROOT, inter);
    else
        MPI_Gather(out, 7, MPI_INT, NULL, -1, MPI_DATATYPE_NULL, 0, inter);

    MPI_Win_allocate(800, 8, MPI_INFO_NULL, WORLD, &poison, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 6, MPI_DOUBLE, peer, 0, 6, MPI_DOUBLE, window);
    MPI_Get(in, 2, MPI_DOUBLE, peer, 10, 2, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (MPI_Ssend(out, 1, MPI_INT, 77, 0, WORLD) == MPI_SUCCESS)
        abort();
}

static void *exchange_with_self(void *tag)
{
    for (int i = 0, sent = 0, got; i < 500; i++) {
        MPI_Request request;

        MPI_Irecv(&got, 1, MPI_INT, rank, *(int *)tag, WORLD, &request);
        MPI_Send(&sent, 1, MPI_INT, rank, *(int *)tag, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t ids[4];
    int tags[] = {0, 1, 2, 3};

    for (int i = 0; i < 4; i++)
        pthread_create(&ids[i], NULL, exchange_with_self, &tags[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
}

static void die(const char *how)
{
    MPI_Barrier(WORLD);
    usleep(300000);
    if (rank == 1)
        MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    usleep(300000);
    if (strcmp(how, "abort") == 0)
        MPI_Abort(WORLD, 5);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    const char *scenario = argc > 1 ? argv[1] : "";
    int level;

    MPI_Init_thread(&argc, &argv,
                    strcmp(scenario, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    peer = 1 - rank;
    if (strcmp(scenario, "messages") == 0)
        point_to_point();
    else if (strcmp(scenario, "collectives") == 0)
        collectives();
    else if (strcmp(scenario, "threads") == 0)
        threads();
    else if (*scenario)
        die(scenario);
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
