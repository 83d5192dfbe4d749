/* What a CADRE_TERM_RANDOM is bound to. A stream is made afresh from its key and its entity, so
 * there is nothing to keep, move or save. */
#ifndef CDR_DICE_H
#define CDR_DICE_H

#include "system/timing.h"

#include <cadre/chunk.h>

/* For the system's term `position`. NULL without memory. */
cadre_impl_dice *cdr_dice_create(const cdr_model *model, const cdr_system_model *system,
    uint32_t position, const cdr_timing *timing, bool avx2, cdr_arena *arena);

#endif
