/* A system over a family. Each member that it visits is matched and cut as if the system were on
 * that archetype alone, and the run's chunks are numbered through them all. So commands, events and
 * reductions come in the order, and round in the way, of one system for each member. */
#ifndef CDR_SYSTEM_MEMBERS_H
#define CDR_SYSTEM_MEMBERS_H

#include "system/chunks.h"

typedef struct cdr_member {
    cdr_chunks chunks;
    void **args;          /* the system's, with those of own-row terms for this member */
    uint32_t position;    /* in the family */
    uint32_t first_chunk; /* in the prepared run */
    cdr_slack slack;      /* of the list of changed entities */
} cdr_member;

typedef struct cdr_members {
    cdr_member *items;   /* those that can match */
    uint32_t *own_terms; /* the positions of the own-row terms */
    uint32_t count, own_count;
} cdr_members;

/* Points a lane at number `index` of the members that can match, and gives that one's chunks. */
static inline const cdr_chunks *cdr_members_enter(const cdr_members *members, uint32_t index,
    cdr_lane *lane)
{
    const cdr_member *const member = &members->items[index];
    for (uint32_t i = 0; i < members->own_count; i++)
        lane->args[members->own_terms[i]] = member->args[members->own_terms[i]];
    lane->chunk.member = member->position;
    return &member->chunks;
}

/* cdr_chunks_cut and cdr_chunks_run for a family. */
cadre_status cdr_members_cut(cdr_chunks *whole, cadre_error *error);
void cdr_members_run(const cdr_members *members, uint32_t chunk, cdr_lane *lane);

/* Between ticks, now and then: frees lists that are far too long. */
void cdr_members_relax(const cdr_members *members, const cadre_allocator *allocator);

#endif
