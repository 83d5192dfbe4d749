/* A matcher is a set of filters reduced to the presence columns that decide it. It works a group of
 * CDR_FAN blocks at a time, and keeps no result. */
#ifndef CDR_MATCHER_H
#define CDR_MATCHER_H

#include "base/kernels.h"
#include "query/filters.h"

#define CDR_GROUP_WORDS (CDR_FAN * CDR_BLOCK_WORDS)

typedef struct cdr_source {
    cdr_column *column;           /* NULL while its isotope has no such key: it is then empty */
    const cdr_component *isotope; /* NULL for other components */
    uint32_t key;
    cdr_combination how; /* CDR_OR for ANY, CDR_AND for WITH, CDR_AND_NOT for WITHOUT */
} cdr_source;

typedef struct cdr_matcher {
    const cdr_kernels *kernels;
    const cdr_table *table;
    cdr_source *sources; /* in the order above; none if nothing can match */
    uint32_t source_count;
    uint32_t any_count; /* how many have CDR_OR */
} cdr_matcher;

/* The sources that a matcher may need beyond one for each filter: the live set and `deleting`. */
#define CDR_IMPLIED_SOURCES 2U

/* `filters` are finished, and `sources` has room for them and the implied ones. */
cdr_matcher cdr_matcher_make(const cdr_filters *filters, const cdr_kernels *kernels,
    cdr_source *sources);

static inline uint32_t cdr_matcher_groups(const cdr_matcher *matcher)
{
    return ((matcher->table->capacity >> CDR_BLOCK_SHIFT) + CDR_FAN - 1) >> CDR_FAN_SHIFT;
}

/* The blocks of a group that can hold a match, going by which were ever stamped. */
uint32_t cdr_matcher_candidates(const cdr_matcher *matcher, uint32_t group);

/* The groups of a region, and the blocks of a group, in which a source changed after `since`. */
uint32_t cdr_matcher_changed_groups(const cdr_matcher *matcher, uint32_t region, uint64_t since);
uint32_t cdr_matcher_changed_blocks(const cdr_matcher *matcher, uint32_t group, uint64_t since);

/* Returns which of `blocks` have a match. Only their part of `words` then means anything. */
uint32_t cdr_matcher_match(const cdr_matcher *matcher, uint32_t group, uint32_t blocks,
    uint64_t words[CDR_GROUP_WORDS]);

#define CDR_INTERSECTED 4U

/* A group's matches as the bits that are in all of some sets, each of which may be inverted. */
typedef struct cdr_intersection {
    const uint64_t *words[CDR_INTERSECTED];
    uint64_t flips[CDR_INTERSECTED]; /* all ones to invert; never for the first */
} cdr_intersection;

/* False unless a few dense columns decide the group, without an ANY. */
bool cdr_matcher_intersection(const cdr_matcher *matcher, uint32_t group, cdr_intersection *sets);

/* Any slot may be asked about. It looks each key up afresh. */
bool cdr_matcher_test(const cdr_matcher *matcher, uint32_t slot);

/* Counts the matches, and stores the first `capacity`. */
uint32_t cdr_matcher_scan(const cdr_matcher *matcher, uint32_t *slots, uint32_t capacity);

/* Expands a block of `count` matches into `slots` from `at` on, as far as `capacity` allows. It
 * writes nothing past the last match. */
void cdr_expand_exactly(const cdr_kernels *kernels, const uint64_t *words, uint32_t count,
    uint32_t block, uint32_t *slots, uint32_t at, uint32_t capacity);

#endif
