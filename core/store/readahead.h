/* Reading the status records of many jobs on several threads. Parsing them, and on a shared file
 * system waiting for them, is most of what `iops show` does. No thread outlives a call, so the
 * caller may fork. */
#ifndef CORE_STORE_READAHEAD_H
#define CORE_STORE_READAHEAD_H

#include "store/run.h"

enum { READAHEAD_JOBS = 128 };

/* Start it zeroed. */
struct readahead {
    int first, count;
    json_t *records[READAHEAD_JOBS];
};

/* The job's record if it is collected, and so final; otherwise NULL. Jobs are expected in order. */
json_t *readahead_take(struct readahead *ahead, const struct run *run, int job);
void readahead_clear(struct readahead *ahead);

#endif
