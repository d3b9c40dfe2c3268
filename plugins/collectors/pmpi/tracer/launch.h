/* What the ranks of one launch have in common, found without talking to them: an untraced rank
 * would never answer. */
#ifndef PLUGINS_PMPI_TRACER_LAUNCH_H
#define PLUGINS_PMPI_TRACER_LAUNCH_H

#include <stddef.h>

/* Letters, digits and _; empty if the launcher gives no sign. */
void launch_identify(char *name, size_t size);

#endif
