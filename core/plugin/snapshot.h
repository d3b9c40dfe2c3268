/* The environment that a job's script leaves behind, kept in the job's spool folder. */
#ifndef CORE_PLUGIN_SNAPSHOT_H
#define CORE_PLUGIN_SNAPSHOT_H

#include "base/invocation.h"

#define SNAPSHOT_EXPLICIT "explicit" /* from `iops snapshot` */
#define SNAPSHOT_SHELL "shell"       /* from the hook in bash */
#define SNAPSHOT_INITIAL "initial"

/* Where the snapshot of this source is. The caller frees it. */
char *snapshot_path(const char *spool, const char *source);
/* Fill in the best snapshot and return its source. For SNAPSHOT_INITIAL nothing is filled in. */
const char *snapshot_load(const char *spool, struct invocation *final, double deadline);

#endif
