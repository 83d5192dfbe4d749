/* One number for each entity that a field of family references names, so that one reverse index
 * serves all the members, and works as that of a plain reference does.
 *
 * Numbers are given out in pages of 64 slots, when one of those is first met. So they take memory
 * only for what is referred to, and no table's growth changes them. Page 0 is nobody's. */
#ifndef CDR_NUMBERING_H
#define CDR_NUMBERING_H

#include "base/memory.h"

#define CDR_NUMBERING_PAGE 64U

/* Zeroed, it has given no number. */
typedef struct cdr_numbering {
    CDR_ARRAY(cdr_slot_array) members;  /* for each page of a member's slots, its first number */
    CDR_ARRAY(cadre_family_ref) firsts; /* for each page of numbers, its first entity */
} cdr_numbering;

/* An entity's number; one of page 0 if it has none. Anything may be asked about. */
static inline uint32_t cdr_numbering_find(const cdr_numbering *numbering, cadre_family_ref entity)
{
    if (entity.member >= numbering->members.count)
        return 0;
    const cdr_slot_array *const pages = &numbering->members.items[entity.member];
    const uint32_t page = entity.slot / CDR_NUMBERING_PAGE;
    return page < pages->count ? pages->items[page] + entity.slot % CDR_NUMBERING_PAGE : 0;
}

static inline cadre_family_ref cdr_numbering_entity(const cdr_numbering *numbering, uint32_t number)
{
    cadre_family_ref entity = numbering->firsts.items[number / CDR_NUMBERING_PAGE];
    entity.slot += number % CDR_NUMBERING_PAGE;
    return entity;
}

/* One past the greatest number. */
static inline uint32_t cdr_numbering_end(const cdr_numbering *numbering)
{
    return CDR_MAX(numbering->firsts.count, 1U) * CDR_NUMBERING_PAGE;
}

/* Gives numbers to the page of an entity that has none. False without memory, or numbers. */
bool cdr_numbering_add(cdr_numbering *numbering, const cadre_allocator *allocator,
    cadre_family_ref entity);

/* Takes back every number. */
void cdr_numbering_free(cdr_numbering *numbering, const cadre_allocator *allocator);

size_t cdr_numbering_bytes(const cdr_numbering *numbering);

#endif
