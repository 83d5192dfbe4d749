/* Links: where the strong references of a type lie, flattened for one holder. */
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
    uint32_t step_count; /* 0 for a direct link: one reference, at `offset` of the value */
    uint32_t offset;     /* of the reference, in what the last step gives */
    uint32_t fixed;      /* how many references lie in the value's own bytes; 0 if on the heap */
} cdr_link;

typedef struct cdr_links {
    const cdr_link *items;
    uint32_t count;
    uint32_t fixed; /* the sum over the links */
} cdr_links;

/* The reference of a direct link in `value`. */
static inline uint32_t cdr_link_read(const cdr_link *link, const void *value)
{
    uint32_t slot;
    memcpy(&slot, (const unsigned char *)value + link->offset, sizeof slot);
    return slot;
}

/* Calls `visit` for each reference of the link in `value`, null ones too, in a repeatable order.
 * Returns false if a trace hook reported an archetype that its type does not declare. */
bool cdr_link_visit(const cdr_link *link, void *value, void (*visit)(void *context, uint32_t *slot),
    void *context);

/* Copies the value's fixed references to `slots`: `links->fixed` of them, in order of visit. */
void cdr_links_gather(const cdr_links *links, const void *value, uint32_t *slots);

/* Flattens `type`. `targets` names the `target_count` archetypes by index. `rule` is the
 * holder's; with `forced` it overrides the rules of fields. */
cadre_status cdr_links_build(cdr_links *links, cdr_arena *arena, const cdr_type *type,
    cadre_rule rule, bool forced, const char *const *targets, uint32_t target_count,
    cadre_error *error);

#endif
