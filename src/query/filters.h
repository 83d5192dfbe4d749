/* A set of filters in the one spelling under which it is cached. */
#ifndef CDR_FILTERS_H
#define CDR_FILTERS_H

#include "store/store.h"

#include <cadre/query.h>

/* Deleting entities match only where a WITH or an ANY names `deleting`. */
typedef struct cdr_filter {
    cadre_term_kind kind; /* WITH, WITHOUT or ANY */
    uint32_t component;   /* in the model; CDR_NONE for one that no entity has */
    uint32_t key;
} cdr_filter;

/* A filter as one number: from the top, its rank, its component and its key. Sorting them puts the
 * filters in the order in which a matcher applies them. */
typedef uint64_t cdr_packed_filter;

enum {
    CDR_RANK_ANY,
    CDR_RANK_WITH,
    CDR_RANK_WITHOUT
};

#define CDR_PACKED_NONE UINT32_C(0x3FFFFFFF) /* CDR_NONE, in the 30 bits of a component */
#define CDR_FILTERS_LOCAL 64                 /* so many filters are looked up without allocating */

/* It may point into itself, so it is not to be copied. */
typedef struct cdr_filters {
    const cdr_store *store;
    /* NULL unless the set is on a family. Its components are then among the model's shared ones,
     * and `archetype` is its first member. */
    const cdr_family_model *family;
    uint32_t archetype;
    uint32_t count, capacity;
    cdr_packed_filter *items;
    cdr_packed_filter local[CDR_FILTERS_LOCAL];
} cdr_filters;

static inline cdr_filter cdr_filter_unpack(cdr_packed_filter packed)
{
    const uint32_t rank = (uint32_t)(packed >> 62);
    const uint32_t component = (uint32_t)(packed >> 32) & CDR_PACKED_NONE;
    return (cdr_filter){rank == CDR_RANK_ANY    ? CADRE_TERM_ANY
                        : rank == CDR_RANK_WITH ? CADRE_TERM_WITH
                                                : CADRE_TERM_WITHOUT,
        component == CDR_PACKED_NONE ? CDR_NONE : component, (uint32_t)packed};
}

/* An empty set. cdr_filters_free must follow. */
static inline void cdr_filters_start(cdr_filters *filters, const cdr_store *store,
    uint32_t archetype)
{
    filters->store = store;
    filters->family = NULL;
    filters->archetype = archetype;
    filters->count = 0;
    filters->capacity = CDR_FILTERS_LOCAL;
    filters->items = filters->local;
}

/* Makes an empty set one on a family, unless that is NULL. */
static inline void cdr_filters_widen(cdr_filters *filters, const cdr_family_model *family)
{
    filters->family = family;
    if (family)
        filters->archetype = family->members[0];
}

/* The name of the archetype or family that the set is on. */
static inline const char *cdr_filters_subject(const cdr_filters *filters)
{
    return filters->family ? filters->family->name
                           : filters->store->model->archetypes[filters->archetype].name;
}

/* What the component of one of the set's filters is. */
static inline const cadre_component_desc *cdr_filters_describe(const cdr_filters *filters,
    uint32_t component)
{
    const cdr_model *const model = filters->store->model;
    return filters->family ? &model->shared[component].desc : &model->components[component].desc;
}

static inline bool cdr_filters_keyed(const cdr_filters *filters, uint32_t component)
{
    const cadre_component_kind kind = cdr_filters_describe(filters, component)->kind;
    return kind == CADRE_COMPONENT_ISOTOPE || kind == CADRE_COMPONENT_DEFAULT_ISOTOPE;
}

cadre_status cdr_filters_grow(cdr_filters *filters, cadre_error *error);

static inline cadre_status cdr_filters_add(cdr_filters *filters, cdr_filter filter,
    cadre_error *error)
{
    if (CDR_UNLIKELY(filters->count == filters->capacity))
        CDR_TRY(cdr_filters_grow(filters, error));
    const bool keyed = filter.component != CDR_NONE && cdr_filters_keyed(filters, filter.component);
    static const uint64_t ranks[] = {[CADRE_TERM_ANY] = CDR_RANK_ANY,
        [CADRE_TERM_WITH] = CDR_RANK_WITH,
        [CADRE_TERM_WITHOUT] = CDR_RANK_WITHOUT};
    filters->items[filters->count++] = ranks[filter.kind] << 62 |
                                       (uint64_t)(filter.component & CDR_PACKED_NONE) << 32 |
                                       (keyed ? filter.key : 0);
    return CADRE_OK;
}

/* Sorts the filters, drops repeats, and gives the set's hash. */
uint64_t cdr_filters_finish(cdr_filters *filters);

static inline void cdr_filters_free(cdr_filters *filters)
{
    if (CDR_UNLIKELY(filters->items != filters->local))
        CDR_DELETE(&filters->store->allocator, filters->items, filters->capacity);
}

#endif
