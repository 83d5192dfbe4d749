/* What a migration makes of each archetype and component. A load's pairing decides that, and the
 * parts of a world that are no state follow it. */
#ifndef CDR_SUCCESSION_H
#define CDR_SUCCESSION_H

#include "schema/model.h"

typedef struct cdr_succession {
    const cdr_model *former, *model;
    /* By the former model's indexes: the new model's, or CDR_NONE for what was removed. */
    const uint32_t *archetypes, *components;
} cdr_succession;

#endif
