/* Binding: each term of a system becomes the pointers that a run needs, once, when the world is
 * made. Columns, cells and queries never change their address, so that is enough. */
#ifndef CDR_BIND_H
#define CDR_BIND_H

#include "system/chunks.h"
#include "system/commands.h"
#include "system/contention.h"
#include "system/inputs.h"
#include "system/reductions.h"
#include "system/runner.h"
#include "system/timing.h"

/* A bound system: one part for each step of a run. */
typedef struct cdr_bound {
    cdr_chunks chunks;
    cdr_inputs inputs;
    cdr_writes writes;
    cdr_reductions reductions;
    cdr_commands commands;
    cdr_contention *contention;     /* NULL unless its runs need one */
    CDR_ARRAY(cdr_view *) at_start; /* for that to bind */
    cdr_timing timing;
    void **args;                  /* what each lane's arguments start as */
    CDR_ARRAY(cdr_column *) pins; /* the keys of isotopes that it keeps in being */
    bool splits;                  /* no chunk can reach what another writes */
    bool follows;                 /* a term follows a reference of the visited entity */
} cdr_bound;

/* Fills a zeroed `bound` from `arena`. cdr_unbind follows, even after a failure. */
cadre_status cdr_bind(cdr_bound *bound, const cdr_parts *parts, const cdr_system_model *system,
    cdr_arena *arena, cadre_error *error);

/* Lets go of all that is not the arena's. */
void cdr_unbind(cdr_bound *bound, const cadre_allocator *allocator);

#endif
