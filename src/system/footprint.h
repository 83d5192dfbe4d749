/* The memory that a system keeps for the references that it follows, and for its order. */
#ifndef CDR_FOOTPRINT_H
#define CDR_FOOTPRINT_H

#include "system/chunks.h"
#include "system/runner.h"

/* The bytes that are due to one table. A family's order is divided by the members' slots. */
size_t cdr_chunks_footprint(const cdr_chunks *chunks, const cdr_table *table);
size_t cdr_runner_footprint(const cdr_runner *runner, const cdr_table *table);

#endif
