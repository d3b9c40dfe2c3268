/* Which collectors run, and with what options. */
#ifndef CORE_CONFIG_PROBES_H
#define CORE_CONFIG_PROBES_H

#include "config/values.h"
#include "plugin/catalog.h"

/* The state before any layer: shared settings, and under "plugins" each collector's choices. */
json_t *probes_new(void);
/* Apply one layer's `probes` group. */
bool probes_read(json_t *probes, struct catalog *catalog, const struct origin *origin,
                 const config_setting_t *group, GError **error);
/* Apply --plugins. */
bool probes_select(json_t *probes, struct catalog *catalog, const char *list, GError **error);
/* The collectors that are on: their descriptions, with the values as "options" and an "interval".
 * One that is on only by default and cannot be loaded has "refused" instead. */
json_t *probes_resolve(json_t *probes, struct catalog *catalog);

#endif
