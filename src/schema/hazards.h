/* Which terms can observe the order of slots. Each kind's row in term_kinds.h says when. */
#ifndef CDR_HAZARDS_H
#define CDR_HAZARDS_H

#include "schema/model.h"

#include <cadre/order_free.h>

/* Stores at most `capacity`, and returns how many there are. */
uint32_t cdr_model_list_hazards(const cdr_model *model, cadre_hazard *hazards, uint32_t capacity);

#endif
