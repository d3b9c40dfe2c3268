/* Reading small kernel files once. The caller frees what is returned. */
#ifndef PLUGINS_COMMON_SYSFS_H
#define PLUGINS_COMMON_SYSFS_H

#include <glib.h>
#include <stdbool.h>

/* The text without blanks around it; NULL if the file cannot be read. name may be NULL. */
char *sysfs_text(const char *folder, const char *name);
bool sysfs_has(const char *folder, const char *name);
/* Names in natural order, so that card2 comes before card10. name may be NULL. */
char **sysfs_list(const char *folder, const char *name);

#endif
