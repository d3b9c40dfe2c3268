/* GNU ld script. At run time the program loads libpspmpi.so.0 from this folder. */
INPUT(iops/mpi/anchor.o iops/mpi/link.so)
