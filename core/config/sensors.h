/* The `ext_sensors` group: which sensor reads the jobs' nodes, and with which options. */
#ifndef CORE_CONFIG_SENSORS_H
#define CORE_CONFIG_SENSORS_H

#include "config/values.h"
#include "plugin/catalog.h"

/* sensors starts as an empty object. */
bool sensors_read(json_t *sensors, struct catalog *catalog, const struct origin *origin,
                  const config_setting_t *group, GError **error);
/* The plugin's description with "options" and the core's "settings"; JSON's null if there is
 * nothing to run. */
json_t *sensors_resolve(json_t *sensors, struct catalog *catalog, GError **error);

#endif
