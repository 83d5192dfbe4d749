/* The towers: what they aim at, and what their shots do. */
#ifndef COLONY_TOWERS_H
#define COLONY_TOWERS_H

#include "model.h"

void towers_add_systems(cadre_schema *schema);

#endif
