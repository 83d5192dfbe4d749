/* An estate is a set of archetypes that owning links connect, in either direction. Who owns whom in
 * one estate has no bearing on another, so systems that change different ones may overlap. */
#ifndef CDR_ESTATES_H
#define CDR_ESTATES_H

#include "schema/model.h"

/* Gives each archetype its `estate`, once the links are known. */
void cdr_model_find_estates(cdr_model *model);

#endif
