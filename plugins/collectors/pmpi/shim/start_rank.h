/* What the collector tells the program in start_rank.c. */
#ifndef PLUGINS_PMPI_SHIM_START_RANK_H
#define PLUGINS_PMPI_SHIM_START_RANK_H

#define START_RANK_SHIM "OMPI_IOPS_SHIM"
#define START_RANK_STEM "OMPI_IOPS_PMPI"
/* A program built with ASan would otherwise refuse to start behind a preloaded library. */
#define START_RANK_ASAN_OPTION "verify_asan_link_order=0"

#endif
