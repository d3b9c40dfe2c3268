/* late MS: rank 1 reaches a barrier that much after the others. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long milliseconds = 300 + (rank == 1 ? strtol(argv[1], NULL, 10) : 0);
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
