/* PSPMPI's XML: the profiles of all ranks, merged by name. */
#ifndef PLUGINS_PMPI_TRACER_XML_H
#define PLUGINS_PMPI_TRACER_XML_H

#include "pmpi/segment.h"

struct xml;

/* Starts with the first rank, which must outlive it. NULL if memory runs out. */
struct xml *xml_new(const struct segment *first);
void xml_add(struct xml *xml, const struct segment *rank);
bool xml_write(const struct xml *xml, FILE *file);
void xml_free(struct xml *xml);

#endif
