/* Links: where the strong references of a type lie, flattened for one holder.
 *
 * All that follows references does so through this file. Code that reads one in place, for speed,
 * first makes sure that the link is direct, or that the value is itself the reference. */
#ifndef CDR_LINK_H
#define CDR_LINK_H

#include "types/type.h"

/* One hop from a value towards its references. */
typedef struct cdr_link_step {
    enum {
        CDR_STEP_ARRAY, /* `count` values of `type`, from `offset` */
        CDR_STEP_LIST,  /* the items, of `type`, of the list at `offset` */
        CDR_STEP_TRACE  /* what the hook of the `type` at `offset` reports; always the last */
    } kind;
    uint32_t offset, count;
    const cdr_type *type;
} cdr_link_step;

/* The references of one field that point into one archetype. */
typedef struct cdr_link {
    const char *path; /* as "route.stops"; empty where the value itself is the reference */
    const char *target_name;
    uint32_t target; /* index of the archetype */
    cadre_rule rule; /* never CADRE_INHERIT */
    const cdr_link_step *steps;
    uint32_t step_count;
    uint32_t offset; /* of the reference, in what the last step gives or else in the value */
    uint32_t fixed;  /* how many references lie in the value's own bytes; 0 if on the heap */
    bool owns;       /* its targets go with the holder; the rule is then not CADRE_RESTRICT */
} cdr_link;

typedef struct cdr_links {
    const cdr_link *items;
    uint32_t count;
    uint32_t fixed; /* the sum over the links */
    bool owns;      /* one of them does */
} cdr_links;

/* Whether the link is exactly one reference, at `offset` of the value. Most are. */
static inline bool cdr_link_is_direct(const cdr_link *link)
{
    return link->step_count == 0;
}

/* Whether a value of `size` bytes is one reference and nothing else, so that a column of them is an
 * array of slots. */
static inline bool cdr_links_are_bare(const cdr_links *links, size_t size)
{
    return size == sizeof(uint32_t) && links->fixed == 1;
}

/* The reference of a direct link in `value`, which need not be aligned. */
static inline uint32_t cdr_link_read(const cdr_link *link, const void *value)
{
    uint32_t slot;
    memcpy(&slot, (const unsigned char *)value + link->offset, sizeof slot);
    return slot;
}

/* Hears of one reference of `link`, which may be null, and may overwrite it. `slot` is only as
 * aligned as the value, so a visitor of values that a user passed reads it with memcpy. */
typedef void cdr_link_visitor(void *context, const cdr_link *link, uint32_t *slot);

/* The part of cdr_link_each that is not inlined. */
bool cdr_link_follow(const cdr_link *link, void *value, cdr_link_visitor *visit, void *context);

/* Calls `visit` for each reference of the link in `value`, in a repeatable order. For a direct link
 * and a constant `visit` it compiles to the body of `visit`, so callers need no special case.
 * Returns false if a trace hook reported an archetype that its type does not declare. */
CDR_INLINE bool cdr_link_each(const cdr_link *link, void *value, cdr_link_visitor *visit,
    void *context)
{
    if (!CDR_LIKELY(cdr_link_is_direct(link)))
        return cdr_link_follow(link, value, visit, context);
    visit(context, link, (uint32_t *)(void *)((unsigned char *)value + link->offset));
    return true;
}

/* The same for every reference of the value, link after link. It always visits them all. */
CDR_INLINE bool cdr_links_each(const cdr_links *links, void *value, cdr_link_visitor *visit,
    void *context)
{
    bool declared = true;
    for (uint32_t i = 0; i < links->count; i++)
        declared &= cdr_link_each(&links->items[i], value, visit, context);
    return declared;
}

/* The first reference of the link in `value` that is not null, or 0. */
uint32_t cdr_link_first(const cdr_link *link, const void *value);

/* How many references of the link in `value` are `target`. */
uint32_t cdr_link_count(const cdr_link *link, const void *value, uint32_t target);

/* Copies the value's fixed references to `slots`: `links->fixed` of them, in order of visit. */
void cdr_links_gather(const cdr_links *links, const void *value, uint32_t *slots);

/* Flattens `type`. `targets` names the `target_count` archetypes by index. `rule` and `owns`
 * are the holder's; with `forced` they override those of fields. */
cadre_status cdr_links_build(cdr_links *links, cdr_arena *arena, const cdr_type *type,
    cadre_rule rule, bool owns, bool forced, const char *const *targets, uint32_t target_count,
    cadre_error *error);

/* For holders that are not components: fails if a link owns. */
cadre_status cdr_links_refuse_owning(const cdr_links *links, cadre_error *error);

#endif
