/* A launch's file transfers in the JSON of TMIO, which FTIO reads. */
#ifndef PLUGINS_PMPI_SUMMARY_TMIO_H
#define PLUGINS_PMPI_SUMMARY_TMIO_H

#include "pmpi/summary/launches.h"

json_t *tmio_describe(const struct launch *launch);

#endif
