/* Everything on this node that counts storage traffic, each once. */
#ifndef PLUGINS_IO_SOURCES_H
#define PLUGINS_IO_SOURCES_H

#include "io/counters.h"

#include <glib.h>
#include <iops/host.h>

/* A device or file system that is being counted. */
struct stream {
    const char *source; /* "block", "nfs" or "lustre" */
    char *device, *path;
    struct counters last;
    uint64_t seen_in; /* the number of the last reading that had it */
};

struct sources;
typedef void sources_listener(void *data, const struct stream *stream,
                              const struct counters *added);

/* Takes a first reading. NULL, after host->unavailable, if there is nothing to count. */
struct sources *sources_open(const struct iops_host *host);
void sources_free(struct sources *self);
size_t sources_count(const struct sources *self);
/* Tell the listener, if there is one, what each stream has added in the seconds since the last
 * reading. */
void sources_read(struct sources *self, double seconds, sources_listener *listener, void *data);

#endif
