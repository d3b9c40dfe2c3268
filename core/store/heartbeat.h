/* Whether the process behind a record still lives. On its own machine the process table says so;
 * elsewhere only the age of a file that it keeps touching can. */
#ifndef CORE_STORE_HEARTBEAT_H
#define CORE_STORE_HEARTBEAT_H

#include "base/json.h"

enum { HEARTBEAT_SECONDS = 60, HEARTBEAT_SILENCE_SECONDS = 300 };

void heartbeat_touch(const char *path);
/* identity is from proctree_identity. */
bool heartbeat_alive(const char *path, const json_t *identity);

#endif
