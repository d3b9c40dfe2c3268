/* Checking settings against declared options, and turning them into JSON. */
#ifndef CORE_CONFIG_VALUES_H
#define CORE_CONFIG_VALUES_H

#include "base/json.h"

#include <libconfig.h>

/* Where settings come from. */
struct origin {
    const char *name;   /* a file, or a command-line option */
    const char *folder; /* what relative paths start from; NULL for the current directory */
    bool has_lines;
};

/* Check one setting against an option of describe.h and store it as into[key]. A map's entries
 * are merged into those of earlier layers. */
bool values_read(const struct origin *origin, const config_setting_t *setting, const json_t *option,
                 json_t *into, const char *key, GError **error);
/* Read a setting as the option of its name. An unknown name is an error that offers the nearest
 * among the options and the NULL-terminated also_known, which may be NULL. */
bool values_read_member(const struct origin *origin, const config_setting_t *setting,
                        const json_t *options, const char *const *also_known, json_t *into,
                        GError **error);
bool values_expect_group(const struct origin *origin, const config_setting_t *setting,
                         GError **error);
/* Start the error with the file and line of the setting. Returns false. */
bool values_locate(const struct origin *origin, const config_setting_t *setting, GError **error);
/* Set such an error. */
bool values_refuse(const struct origin *origin, const config_setting_t *setting, GError **error,
                   const char *format, ...) G_GNUC_PRINTF(4, 5);
/* "FILE:LINE", or the option. */
json_t *values_where(const struct origin *origin, const config_setting_t *setting);

#define VALUES_EACH(group, member)                                                                 \
    for (const config_setting_t *member = config_setting_get_elem(group, 0); member;               \
         member = NULL)                                                                            \
        for (unsigned member##_index = 0;                                                          \
             (member = config_setting_get_elem(group, member##_index)); member##_index++)

#endif
