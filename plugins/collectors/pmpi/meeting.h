/* How a process of the job leaves a file for its node's worker. */
#ifndef PLUGINS_PMPI_MEETING_H
#define PLUGINS_PMPI_MEETING_H

#include <limits.h>
#include <stdbool.h>

struct meeting_file {
    int fd;
    char draft[PATH_MAX];
};

/* False if the job does not run under iops, or this node has no worker. */
bool meeting_begin(struct meeting_file *file);
/* Give the file its final name, or with a NULL suffix delete it. Closes the descriptor. */
void meeting_end(struct meeting_file *file, const char *suffix);
/* Tell the worker why this process is not traced. False if there is none to tell. */
bool meeting_leave_note(const char *text);

#endif
