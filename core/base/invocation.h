/* A command with the environment and directory that it is to run in. It can hold secrets, so it
 * is only ever saved in a private folder. */
#ifndef CORE_BASE_INVOCATION_H
#define CORE_BASE_INVOCATION_H

#include <glib.h>
#include <stdbool.h>

struct invocation {
    char **argv, **environment;
    char *directory;
};

/* Save argv with this process's environment and directory. */
bool invocation_save(const char *path, const char *const *argv, GError **error);
bool invocation_load(const char *path, struct invocation *invocation);
void invocation_clear(struct invocation *invocation);

#endif
