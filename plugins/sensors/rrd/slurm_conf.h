/* SLURM's ext_sensors.conf. */
#ifndef PLUGINS_RRD_SLURM_CONF_H
#define PLUGINS_RRD_SLURM_CONF_H

#include "rrd/track.h"

/* Apply the text's settings. Returns NULL, or "LINE: problem" for the caller to free. */
char *slurm_conf_parse(const char *text, struct quantity *power, struct quantity *temperature);

#endif
