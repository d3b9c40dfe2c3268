! One overlapped write and a few calls, through the binding that -DBINDING chooses: 1 for mpif.h,
! 2 for the mpi module, 3 for mpi_f08. Prints the bandwidth that the write requires.
program bindings
#if BINDING == 2
    use mpi
#elif BINDING == 3
    use mpi_f08
#endif
    implicit none
#if BINDING == 1
    include 'mpif.h'
#endif
#if BINDING == 3
    type(MPI_File) :: file
    type(MPI_Request) :: request
#else
    integer :: file, request
#endif
    integer, parameter :: numbers = 262144
    integer, save :: values(numbers) = 1
    integer :: error
    integer(kind=MPI_OFFSET_KIND) :: offset = 0
    double precision :: began, window

    call MPI_Init(error)
#ifdef PROFILES
    call ps_pmpi_profilePhase('sum  ')
    call ps_pmpi_profileComm(MPI_COMM_WORLD, 'world', error)
    if (error /= 0) stop 1
    call ps_pmpi_startProfile('nothing', error)
    if (error == 0) stop 2
    call ps_pmpi_resumeAllProfiles()
#endif
    call MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
#ifdef PROFILES
    call ps_pmpi_closeProfile('sum')
#endif
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, &
                       file, error)
    call MPI_File_iwrite_at(file, offset, values, numbers, MPI_INTEGER, request, error)
    began = MPI_Wtime()
    call sleep(1)
    window = MPI_Wtime() - began
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    call MPI_File_close(file, error)
    print '(i0)', nint(4 * numbers / window)
    call MPI_Finalize(error)
end program
