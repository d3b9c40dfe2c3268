/* mpiio blocking|collective|nonblocking MIB COMPUTE_MS: write a checkpoint, compute, and again. */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CHECKPOINTS = 4 };

static void checkpoint(const char *method, MPI_File file, MPI_Offset at, const char *data,
                       int bytes, MPI_Request *request)
{
    if (strcmp(method, "nonblocking") == 0)
        MPI_File_iwrite_at(file, at, data, bytes, MPI_BYTE, request);
    else if (strcmp(method, "collective") == 0)
        MPI_File_write_at_all(file, at, data, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    else
        MPI_File_write_at(file, at, data, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_File file;
    int rank;

    if (argc != 4)
        return 2;
    int bytes = (int)strtol(argv[2], NULL, 10) << 20;
    long compute_ms = strtol(argv[3], NULL, 10);
    char *data = calloc(1, (size_t)bytes);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, "checkpoint",
                  MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    double began = MPI_Wtime();
    for (int i = 0; i < CHECKPOINTS; i++) {
        checkpoint(argv[1], file, (MPI_Offset)rank * bytes, data, bytes, &request);
        nanosleep(&(struct timespec){compute_ms / 1000, compute_ms % 1000 * 1000000}, NULL);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("loop took %.6f s\n", MPI_Wtime() - began);
    MPI_File_close(&file);
    free(data);
    return MPI_Finalize();
}
