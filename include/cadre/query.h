/** @file
 * Queries from outside systems, presence masks, and revisions.
 *
 * A query is a set of filters on one archetype, or on a family (see family.h). The world caches its
 * result under that set, in any order of spelling, and each run looks only at the blocks of the
 * named columns that changed since the last. Deleting entities match only where a WITH or an ANY
 * names `deleting`.
 *
 * Queries are not state: hashes, snapshots and saves are blind to them. Hooks and initializers may
 * use only cadre_query_scan, cadre_query_test, the statistics, and masks short of setting one. */
#ifndef CADRE_QUERY_H
#define CADRE_QUERY_H

#include "system.h"

/** One condition on an entity. */
typedef struct cadre_filter {
    cadre_term_kind kind CADRE_IMPL_ZERO; /**< CADRE_TERM_WITH, _WITHOUT or _ANY. */
    cadre_component component CADRE_IMPL_ZERO;
    uint32_t key CADRE_IMPL_ZERO; /**< An isotope's key; other components ignore it. */
} cadre_filter;

/** The entities with every WITH, no WITHOUT and, if there are ANY filters, one of those. */
typedef struct cadre_query_desc {
    cadre_archetype archetype CADRE_IMPL_ZERO;
    const cadre_filter *filters CADRE_IMPL_ZERO;
    uint32_t filter_count CADRE_IMPL_ZERO;
} cadre_query_desc;

/** Names a cached query in one world until it is released there, and likewise in each clone that is
 * made meanwhile. Anywhere else it is refused. */
typedef struct cadre_query {
    uint32_t id; /**< 0 is null. */
    uint32_t generation;
    const char *site; /**< NULL, or the caller's "file:line" for messages. */
} cadre_query;

/** Matches in consecutive slots. */
typedef struct cadre_run {
    uint32_t first, count;
    uint32_t before; /**< Matches in earlier runs. */
} cadre_run;

/** Ascending runs, no two of which touch. */
typedef struct cadre_runs {
    const cadre_run *runs;
    uint32_t count;
    CADRE_IMPL_RANGE(const cadre_run, runs, const)
} cadre_runs;

/** What running queries has cost. Every run is a hit or a miss. */
typedef struct cadre_query_stats {
    uint64_t hits;     /**< Runs whose result stood. */
    uint64_t misses;   /**< Repairs and rebuilds together. */
    uint64_t repairs;  /**< Runs that updated the result from the changed blocks. */
    uint64_t rebuilds; /**< First runs, and those after the archetype's contents were replaced. */
    uint64_t blocks;   /**< Blocks of 512 slots that were looked at. */
    size_t bytes;      /**< Memory held now. */
    uint32_t queries;  /**< Queries cached now, those of systems included. */
} cadre_query_stats;

/** The world's shared handle for a set of filters, or null. Every call with that set gives the
 * same handle until someone releases it, and there is no need to. */
CADRE_API cadre_query cadre_query_lookup(cadre_world *world, const cadre_query_desc *desc);

/** A new handle for a set of filters, or null. It shares the cached result, but lasts until its own
 * release or the world's end. */
CADRE_API cadre_query cadre_query_prepare(cadre_world *world, const cadre_query_desc *desc);

/** Like cadre_query_lookup, for text such as `Unit: health, !stunned, sword | bow, stock[7]`.
 * For bad text or an unknown name, `position`, unless NULL, receives the offset in bytes. */
CADRE_API cadre_query cadre_query_parse(cadre_world *world, const char *text, size_t *position);

/** The archetype that a query is on; null, with an error, for a bad handle. */
CADRE_API cadre_archetype cadre_query_archetype(cadre_world *world, cadre_query query);

/** Ends a handle; a null one is accepted. A query that no handle or system holds is freed, and its
 * lists with it. */
CADRE_API cadre_status cadre_query_release(cadre_world *world, cadre_query query);

/** Runs the query and gives its shared, ascending list; `items` is NULL only on failure. The list
 * is untouched until the same query next runs, or a tick, flush, load, restore or rearrangement,
 * so the caller may create, delete and set while walking it. */
CADRE_API cadre_slots cadre_query_list(cadre_world *world, cadre_query query);

/** Like cadre_query_list, but refuses a query on any other archetype. */
CADRE_API cadre_slots cadre_query_list_in(cadre_world *world, cadre_archetype archetype,
    cadre_query query);

/** Like cadre_query_list, as runs. */
CADRE_API cadre_runs cadre_query_runs(cadre_world *world, cadre_query query);

/** Runs the query and counts its matches, without making a list. It works without memory too. */
CADRE_API uint32_t cadre_query_count(cadre_world *world, cadre_query query);

/** Like cadre_query_count, and stores the first `capacity` matches in the caller's array. The
 * shared list and runs stay as they are. */
CADRE_API uint32_t cadre_query_copy(cadre_world *world, cadre_query query, uint32_t *matches,
    uint32_t capacity);

/** Like cadre_query_copy, but from the columns: it neither reads nor fills the cache. */
CADRE_API uint32_t cadre_query_scan(cadre_world *world, const cadre_query_desc *desc,
    uint32_t *matches, uint32_t capacity);

/** Whether an entity matches now. Any slot may be asked about. This is not a run. */
CADRE_API bool cadre_query_test(cadre_world *world, cadre_query query, uint32_t slot);

/** The statistics of one query. */
CADRE_API cadre_query_stats cadre_query_describe(cadre_world *world, cadre_query query);

/** The statistics of all queries that the world and its systems have run, released ones too.
 * Systems count no hits. */
CADRE_API cadre_query_stats cadre_get_query_stats(cadre_world *world);

/** A filter on whichever component of an archetype has this name and type. */
typedef struct cadre_named_filter {
    cadre_term_kind kind CADRE_IMPL_ZERO;
    const char *name CADRE_IMPL_ZERO;
    const cadre_type *type CADRE_IMPL_ZERO; /**< NULL for a tag, or for any type. */
    uint32_t key CADRE_IMPL_ZERO;
} cadre_named_filter;

/** One archetype's share of a query across archetypes. */
typedef struct cadre_matches {
    cadre_archetype archetype;
    cadre_query query; /**< The shared handle of the filters that apply to it. */
    cadre_slots list;  /**< That query's shared list. */
} cadre_matches;

/** Runs a query on each archetype that has the component of every WITH and, if there are ANY
 * filters, of one of those. `*count` receives how many do, and `matches` the first `capacity` of
 * them, in order of declaration. A name that no archetype has is an error. */
CADRE_API cadre_status cadre_query_across(cadre_world *world, const cadre_named_filter *filters,
    uint32_t filter_count, cadre_matches *matches, uint32_t capacity, uint32_t *count);

/** A set of one archetype's components, short of isotopes and `deleting`. Zeroed, it is empty and
 * fits every archetype. */
typedef struct cadre_mask {
    uint32_t archetype;  /**< The id of its handle. */
    uint32_t word_count; /**< Later words count as zero, and are never read. */
    /** Bit i % 64 of word i / 64 stands for the component that cadre_component_at gives for i. */
    uint64_t words[CADRE_MAX_COMPONENTS / 64];
} cadre_mask;

/** Makes `*mask` the set of these components, which belong to one archetype. */
CADRE_API cadre_status cadre_mask_build(cadre_world *world, const cadre_component *components,
    uint32_t count, cadre_mask *mask);

/** Makes `*mask` the set of components that the entity has, required ones included. */
CADRE_API cadre_status cadre_mask_get(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    cadre_mask *mask);

/** Adds the mask's components as cadre_add does, then removes the entity's other optionals, tags
 * and finalizers; or fails and changes nothing. Required components and isotopes stay. */
CADRE_API cadre_status cadre_mask_set(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    const cadre_mask *mask);

/** Whether `mask` has all of `all` and none of `none`. NULL stands for the empty set. Masks of two
 * archetypes have no component in common. */
CADRE_API bool cadre_mask_matches(const cadre_mask *mask, const cadre_mask *all,
    const cadre_mask *none);

/** A number that grows when an entity of the archetype is created, deleted or freed.
 *
 * While a revision stands, so does what it covers. All revisions also grow when the archetype's
 * contents are replaced, as by a load or a rearrangement. They are 0 only on an error, and mean
 * nothing to another world. */
CADRE_API uint64_t cadre_archetype_revision(cadre_world *world, cadre_archetype archetype);

/** A number that grows when an entity gains or loses the component. */
CADRE_API uint64_t cadre_presence_revision(cadre_world *world, cadre_component component,
    uint32_t key);

/** Like cadre_presence_revision, and grows when a value is written, even with what it held. */
CADRE_API uint64_t cadre_value_revision(cadre_world *world, cadre_component component,
    uint32_t key);

/** Runs the query and gives a number that grows with each miss. The shared list stays as it is. */
CADRE_API uint64_t cadre_query_revision(cadre_world *world, cadre_query query);

#endif
