/* A set of filters in the one spelling under which it is cached. */
#ifndef CDR_TERMS_H
#define CDR_TERMS_H

#include "query/queries.h"

/* A filter as one number: from the top, its kind, its component and its key. Sorted, the ANY
 * filters come first, then WITH, then WITHOUT, which is the order in which they are applied. */
typedef uint64_t cdr_packed_filter;

#define CDR_PACKED_NONE UINT32_C(0x3FFFFFFF)
#define CDR_TERMS_LOCAL 64

/* It may point into itself, so it is not to be copied. */
typedef struct cdr_terms {
    const cdr_store *store;
    uint32_t archetype;
    uint32_t count, capacity;
    cdr_packed_filter *items;
    cdr_packed_filter local[CDR_TERMS_LOCAL];
} cdr_terms;

static inline cdr_filter cdr_filter_unpack(cdr_packed_filter packed)
{
    const uint32_t rank = (uint32_t)(packed >> 62);
    const uint32_t component = (uint32_t)(packed >> 32) & CDR_PACKED_NONE;
    return (cdr_filter){rank == 0 ? CADRE_TERM_ANY : (cadre_term_kind)(CADRE_TERM_WITH + rank - 1),
        component == CDR_PACKED_NONE ? CDR_NONE : component, (uint32_t)packed};
}

/* An empty set. cdr_terms_free must follow. */
static inline void cdr_terms_start(cdr_terms *terms, const cdr_store *store, uint32_t archetype)
{
    terms->store = store;
    terms->archetype = archetype;
    terms->count = 0;
    terms->capacity = CDR_TERMS_LOCAL;
    terms->items = terms->local;
}

cadre_status cdr_terms_grow(cdr_terms *terms, cadre_error *error);

static inline cadre_status cdr_terms_add(cdr_terms *terms, cdr_filter filter, cadre_error *error)
{
    if (CDR_UNLIKELY(terms->count == terms->capacity))
        CDR_TRY(cdr_terms_grow(terms, error));
    const bool keyed =
        filter.component != CDR_NONE && terms->store->model->components[filter.component].isotope;
    const uint64_t rank = filter.kind == CADRE_TERM_ANY ? 0 : filter.kind - CADRE_TERM_WITH + 1U;
    terms->items[terms->count++] = rank << 62 |
                                   (uint64_t)(filter.component & CDR_PACKED_NONE) << 32 |
                                   (keyed ? filter.key : 0);
    return CADRE_OK;
}

/* Sorts the filters, drops repeats, and gives the set's hash. */
uint64_t cdr_terms_finish(cdr_terms *terms);

static inline void cdr_terms_free(cdr_terms *terms)
{
    if (CDR_UNLIKELY(terms->items != terms->local))
        CDR_DELETE(&terms->store->allocator, terms->items, terms->capacity);
}

#endif
