/* One quantity on one node while one job runs, gathered from an RRD file in one or more reads. */
#ifndef PLUGINS_RRD_TRACK_H
#define PLUGINS_RRD_TRACK_H

#include <glib.h>
#include <stdbool.h>

struct quantity {
    char *pattern;           /* of the files' paths; NULL if it is not read */
    char *source;            /* NULL for a file's only one */
    bool sole_source_serves; /* whatever its name */
    bool peaks;              /* prefer archives of maxima */
    double min, max;         /* readings outside are rejected */
};

/* A mean over (from, to], in seconds since the epoch. */
struct row {
    double from, to, value;
};

struct track {
    char *path;
    GArray *rows; /* of struct row: the known ones, in order */
    double read_to;
    int rejected;
    double coarsest; /* the longest row */

    /* From the last read. */
    char *error;
    double last_update;
    double silence; /* how long a writer that is alive may say nothing */
};

struct track *track_new(const char *path, double start);
void track_free(void *data);
/* Add the rows up to a time, as far as the file has finished them. */
void track_advance(struct track *track, const struct quantity *quantity, double until);

#endif
