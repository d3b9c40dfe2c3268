/* PSPMPI's three phases, created in another order on each rank. With an argument, also a
 * communicator's profile and each kind of misuse. */
#include <assert.h>
#include <pspmpi.h>

static void misuse(void)
{
    MPI_Comm copy;

    assert(ps_pmpi_profilePhase("p2p") == PS_ERR_EXISTS);
    assert(ps_pmpi_profilePhase(0) == PS_ERR_NAME);
    assert(ps_pmpi_startProfile("never made") == PS_ERR_UNKNOWN);
    assert(ps_pmpi_resumeProfile("p2p") == PS_ERR_CLOSED);
    assert(ps_pmpi_suspendProfile("PS_Default") == PS_ERR_DEFAULT);
    assert(ps_pmpi_profileComm(MPI_COMM_NULL, "none") == PS_ERR_COMM);

    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    assert(ps_pmpi_profileComm(copy, "<a & \"b\" \xff\xc3\xa9>") == PS_OK);
    MPI_Barrier(copy);
    ps_pmpi_resumeAllProfiles();
    MPI_Barrier(copy);
    MPI_Barrier(MPI_COMM_WORLD);
    ps_pmpi_suspendAllProfiles();
    MPI_Barrier(copy);
    ps_pmpi_closeAllProfiles();
    ps_pmpi_resumeAllProfiles();
    MPI_Barrier(copy);
}

int main(int argc, char **argv)
{
    static char buffer[5000];
    const int sizes[] = {15, 16, 499, 4095, 4096};
    int rank;

    ps_pmpi_profilePhase("initialize");
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    ps_pmpi_profilePhase(rank ? "collective" : "p2p");
    ps_pmpi_profilePhase(rank ? "p2p" : "collective");

    ps_pmpi_startProfile("initialize");
    MPI_Barrier(MPI_COMM_WORLD);
    ps_pmpi_closeProfile("initialize");

    ps_pmpi_resumeProfile("p2p");
    for (int i = 0; i < 5; i++)
        if (rank == 0)
            MPI_Send(buffer, sizes[i], MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(buffer, sizeof buffer, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ps_pmpi_closeProfile("p2p");

    ps_pmpi_resumeProfile("collective");
    MPI_Bcast(buffer, 100, MPI_BYTE, 0, MPI_COMM_WORLD);
    ps_pmpi_closeProfile("collective");
    if (argc > 1)
        misuse();
    return MPI_Finalize();
}
