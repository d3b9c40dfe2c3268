/* A heat map of one curve: rows by time, each cell the highest value in it. */
#ifndef PLUGINS_REPORTERS_HTML_HEAT_H
#define PLUGINS_REPORTERS_HTML_HEAT_H

#include "shared/fields.h"

struct heat;

/* nodes names the rows; neighbours share one if there are many. With NULL, each name that heat_add
 * meets gets a row. */
struct heat *heat_new(const json_t *nodes, int columns, double seconds);
void heat_free(struct heat *heat);
/* from and to are seconds since the job's start. */
void heat_add(struct heat *heat, const char *name, double from, double to, double value);
/* "rows", "step" and "cells"; NULL if it would show nothing that the curve does not. */
json_t *heat_describe(const struct heat *heat);

#endif
