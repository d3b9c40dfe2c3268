/* The right to drive a run, held by one process at a time. It needs no file locks, which parallel
 * file systems often lack: each holder creates the next numbered file, and only one can. */
#ifndef CORE_STORE_LEASE_H
#define CORE_STORE_LEASE_H

#include "store/run.h"

struct lease;

/* The error's code is EBUSY if a living process holds it. */
struct lease *lease_take(const struct run *run, GError **error);
/* Call at least every HEARTBEAT_SECONDS. False if another process has taken over. */
bool lease_renew(const struct lease *lease);
void lease_free(struct lease *lease);
/* The identity of the living holder, or NULL. */
json_t *lease_holder(const struct run *run);

#endif
