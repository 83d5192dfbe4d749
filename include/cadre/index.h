/** @file
 * Value indexes: finding the entities whose component has a given value.
 *
 * An index has each entity that is alive and has the component. Numbers are equal as with `==`, so
 * -0 is 0, except that every NaN equals every other. Strings and arrays of char are equal as text,
 * structs field by field, and lists item by item.
 *
 * What is found comes by id. Entities without one go first; they, and any with one id, come by
 * member and slot. A list whose `items` is NULL is a failure. `value` points to one of the
 * component's type, and is only read: a cadre_string needs just its `text` and `length`. */
#ifndef CADRE_INDEX_H
#define CADRE_INDEX_H

#include "base.h"

#include <string.h>

/** How one schema uses an index. */
typedef struct cadre_index_options {
    /** While two entities have one value, each tick and flush ends with CADRE_ERROR_DUPLICATE, and
     * names them. It does all its work even so, and both are found. An index on ids is unique. */
    bool unique CADRE_IMPL_ZERO;
} cadre_index_options;

/** What a CADRE_TERM_FIND gives a system: an index as of the system's start. */
typedef struct cadre_index cadre_index;

/** Adds an index on a component of an archetype or a family. Its type may hold no reference and
 * have no hook. `options` may be NULL. Repeating it is harmless: it is unique if any call says so.
 */
CADRE_API cadre_status cadre_schema_add_index(cadre_schema *schema, const char *archetype,
    const char *component, const cadre_index_options *options);

/** The options of the component's index, which last as long as the world; NULL if it has none. */
CADRE_API const cadre_index_options *cadre_index_describe(const cadre_world *world,
    cadre_component component);

/** The entities of an archetype whose component equals `value`. The world owns the list. It lasts
 * until the next tick or flush, or until this index is asked again after its entities or their
 * values changed. So a loop over it may change the world, or find, but not both. */
CADRE_API cadre_slots cadre_find(cadre_world *world, cadre_component component, const void *value);

/** The same for the component of a family. */
CADRE_API cadre_family_refs cadre_find_refs(cadre_world *world, cadre_component component,
    const void *value);

/** cadre_find inside a system, on any thread. It takes no memory, and fails only for a NULL
 * argument or an index on a family. The list is good during the system's call. */
CADRE_API cadre_slots cadre_index_find(const cadre_index *index, const void *value);

/** The same for an index on a family, and no other. */
CADRE_API cadre_family_refs cadre_index_find_refs(const cadre_index *index, const void *value);

/** @cond */

/* An empty one is zeroed. With slot 0 alone, `member` tells the library where the entities are. */
typedef struct cadre_impl_bucket {
    uint64_t key;
    cadre_family_ref who;
} cadre_impl_bucket;

/* How a cadre_index begins: what inlined code needs to find an integer. The `tail` of an indexed
 * component's entry in the directory really points to this. */
typedef struct cadre_impl_index {
    cadre_impl_bucket *buckets; /* a power of two of them, and never full */
    size_t mask;
    uint64_t factor;
    uint32_t shift;
    uint32_t word; /* 4 or 8 if a value is that many bytes, which are its key; else 0 */
    /* It has seen every write up to `since`, and is up to date if neither stamp is later. */
    uint64_t since;
    const uint64_t *latest[2];
} cadre_impl_index;

CADRE_IMPL_INLINE bool cadre_impl_index_stands(const cadre_impl_index *index)
{
    return *index->latest[0] <= index->since && *index->latest[1] <= index->since;
}

/* One multiplication spreads counts, the usual keys, more evenly than chance would. Each factor has
 * strides that it spreads badly, so the library takes another when it feels the strain. */
CADRE_IMPL_INLINE size_t cadre_impl_bucket_home(const cadre_impl_index *index, uint64_t bits)
{
    return (size_t)((bits ^ bits >> 32) * index->factor >> index->shift);
}

/* The bucket of a value of `size` bytes, which is `word`; an empty one if no entity has it. */
CADRE_IMPL_INLINE const cadre_impl_bucket *cadre_impl_bucket_of(const cadre_impl_index *index,
    const void *value, size_t size)
{
    uint32_t half = 0;
    uint64_t key = 0;
    if (size == sizeof half)
        key = ((void)memcpy(&half, value, sizeof half), half);
    else
        memcpy(&key, value, sizeof key);
    const cadre_impl_bucket *const buckets = index->buckets;
    size_t at = cadre_impl_bucket_home(index, key);
    /* The first step takes no branch: one that waits for memory and then fails stalls later finds.
     */
    at = (at + (buckets[at].key != key)) & index->mask;
    while (!CADRE_IMPL_LIKELY(buckets[at].key == key) &&
           (buckets[at].who.slot | buckets[at].who.member) != 0)
        at = (at + 1) & index->mask;
    return &buckets[at];
}

/* cadre_find for the index of a directory's entry. The world is idle, since that was found. */
CADRE_API cadre_slots cadre_impl_find_equal(cadre_world *world, const cadre_impl_index *index,
    const void *value, const char *site);

/** @endcond */

#endif
