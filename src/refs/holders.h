/* Answers to "who refers to this entity?", for the host and for messages. */
#ifndef CDR_HOLDERS_H
#define CDR_HOLDERS_H

#include "refs/refs.h"

#include <cadre/reference.h>

/* As cadre_get_holders, for a live or null target. A family's member has a link of its own. */
cadre_status cdr_holders_through(cdr_refs *refs, cdr_link_place place, uint32_t target,
    cadre_slots *list, cadre_error *error);

/* As cadre_parents_first. */
cadre_status cdr_holders_parents_first(cdr_refs *refs, cdr_link_place place, cadre_slots *list,
    cadre_error *error);

/* As cadre_list_holders, for a live entity. */
cadre_status cdr_holders_list(cdr_refs *refs, uint32_t archetype, uint32_t slot,
    cadre_holder *holders, uint32_t capacity, uint32_t *count, cadre_error *error);

/* Writes the CADRE_ERROR_DANGLING for the first of `count` such entities, and gives CADRE_OK. */
cadre_status cdr_holders_describe_dangling(cdr_refs *refs, uint32_t archetype, uint32_t slot,
    uint64_t count, cadre_error *error);

#endif
