/* A run, for a person to read. */
#ifndef CORE_CLI_SUMMARY_H
#define CORE_CLI_SUMMARY_H

#include "store/run.h"

#include <stdio.h>

/* One line, such as "FAILED after 1.20 s: it exited with status 3". */
void summary_print_outcome(FILE *out, const json_t *status);
/* full adds the metrics that are marked as detail, and a line for each job. */
void summary_print(FILE *out, const struct run *run, bool full);

#endif
