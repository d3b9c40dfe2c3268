/* Reading libconfig text so that every version of the library gives the same result. */
#ifndef CORE_CONFIG_SOURCE_H
#define CORE_CONFIG_SOURCE_H

#include <glib.h>
#include <libconfig.h>
#include <stdbool.h>

enum { SOURCE_LIMIT = 1 << 20 };

/* config must be initialised. name starts each message, followed by the line. */
bool source_parse(config_t *config, const char *name, const char *text, size_t length,
                  GError **error);

#endif
