/* Aligning the clocks of a launch's nodes after the fact. No rank leaves a barrier before all have
 * entered it, which bounds how far two clocks can be apart. */
#ifndef PLUGINS_PMPI_SUMMARY_CLOCKS_H
#define PLUGINS_PMPI_SUMMARY_CLOCKS_H

#include "pmpi/segment.h"

#include <jansson.h>

/* For each mark, the last entry and the first exit on one node. Start it zeroed. */
struct clock {
    size_t count;
    double entered[SEGMENT_MARKS], left[SEGMENT_MARKS];
};

/* marks is a rank's list of [entered, left]. */
void clocks_add(struct clock *clock, const json_t *marks);

struct alignment {
    double offset; /* to add to the node's times: the least that the marks demand */
    double uncertainty;
};

struct alignment clocks_align(const struct clock *reference, const struct clock *clock);

#endif
