/* Adding one rank's profile or file to the sums of its launch, which are objects by name. */
#ifndef PLUGINS_PMPI_SUMMARY_MERGE_H
#define PLUGINS_PMPI_SUMMARY_MERGE_H

#include <jansson.h>

void merge_profile(json_t *profiles, const json_t *profile);
void merge_file(json_t *files, const json_t *file);
/* Add each number of part to sum; those named min_* and max_* keep their extreme. */
void merge_numbers(json_t *sum, const json_t *part);

#endif
