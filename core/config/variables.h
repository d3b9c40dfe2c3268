/* One entry of `vars`, as config/study.h describes it. */
#ifndef CORE_CONFIG_VARIABLES_H
#define CORE_CONFIG_VARIABLES_H

#include "config/values.h"

bool variables_read(json_t *variables, const struct origin *origin, const config_setting_t *setting,
                    GError **error);

#endif
