/* A study's combinations, for a person to read. */
#ifndef CORE_CLI_COMBINATIONS_H
#define CORE_CLI_COMBINATIONS_H

#include "cli/grid.h"
#include "cli/reader.h"

/* The swept variables, such as "size=4 jobs=2"; empty if there are none. The caller frees it. */
char *combinations_describe(const struct run *run, int execution);
/* The same as cells. For execution 0, their names. */
void combinations_add_cells(struct grid *grid, const struct run *run, int execution);
/* A table of one metric's statistics, if it has any. */
void combinations_print(FILE *out, const struct reader *reader, const char *metric, int most_rows);

#endif
