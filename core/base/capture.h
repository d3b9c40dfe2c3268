/* Running a command for its output, within limits of time and size. */
#ifndef CORE_BASE_CAPTURE_H
#define CORE_BASE_CAPTURE_H

#include "base/process.h"

struct capture {
    int status; /* a wait status; -1 if the command had to be ended */
    bool timed_out, truncated;
    GString *out, *err;
};

/* Uses the argv, environment and directory of spec. The command gets no input, and nothing of its
 * process group outlives a timeout. Release the result with capture_clear. */
struct capture capture_run(struct process_spec spec, double deadline, size_t limit);
void capture_clear(struct capture *capture);

#endif
