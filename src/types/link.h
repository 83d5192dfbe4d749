/* Links: where the strong references of a type lie, flattened for one holder.
 *
 * All that follows references does so through this file. Code that reads one in place, for speed,
 * first makes sure that the link is direct or a pair, or that the value is itself the reference.
 *
 * A link leads into one archetype. So a field of family references has one for each member. They
 * are adjacent, and the first is the field's *lead*; any other link is its own. Work that is not
 * about one archetype goes from lead to lead, and so costs the same however large a family is. */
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
    /* Of a family reference: its target's position in the family, and the family's size. Else 0. */
    uint32_t member, members;
    bool direct;
    bool owns; /* its targets go with the holder; the rule is then not CADRE_RESTRICT */
} cdr_link;

typedef struct cdr_links {
    const cdr_link *items;
    uint32_t count;
    uint32_t fixed; /* the numbers in the fixed references: one in each, or a family's two */
    bool owns;      /* one of them does */
    bool pairs;     /* all are single, and some are pairs */
} cdr_links;

/* A family reference whose member number is out of range has no link. Visitors hear of it through
 * the lead, as this slot, which is never live or issued. So it is as bad as any that dangles.
 * Overwriting it makes it null. */
#define CDR_STRANGER UINT32_C(0xFFFFFACE)

static inline const cdr_link *cdr_link_lead(const cdr_link *link)
{
    return link - link->member;
}

/* How many links a field has, given any of them. */
static inline uint32_t cdr_link_span(const cdr_link *link)
{
    return CDR_MAX(link->members, 1U);
}

/* Whether the link is exactly one plain reference, at `offset` of the value. Most are. */
static inline bool cdr_link_is_direct(const cdr_link *link)
{
    return link->direct;
}

/* Whether it is exactly one reference there, plain or a family's. */
static inline bool cdr_link_is_single(const cdr_link *link)
{
    return link->step_count == 0;
}

/* Whether it is exactly one family reference there. */
static inline bool cdr_link_is_pair(const cdr_link *link)
{
    return link->step_count == 0 && link->members != 0;
}

/* Whether a value of `size` bytes is one reference and nothing else, so that a column of them is an
 * array of slots. */
static inline bool cdr_links_are_bare(const cdr_links *links, size_t size)
{
    return size == sizeof(uint32_t) && links->fixed == 1;
}

/* The same for one family reference. */
static inline bool cdr_links_are_bare_pair(const cdr_links *links, size_t size)
{
    return size == sizeof(cadre_family_ref) && links->fixed == 2 && cdr_link_is_pair(links->items);
}

/* The slot of a single link's field in `value`, which need not be aligned. Unless the link is
 * direct, that may be a slot of any member. */
static inline uint32_t cdr_link_read(const cdr_link *link, const void *value)
{
    uint32_t slot;
    memcpy(&slot, (const unsigned char *)value + link->offset, sizeof slot);
    return slot;
}

/* Both halves of a pair. */
static inline cadre_family_ref cdr_link_read_pair(const cdr_link *link, const void *value)
{
    cadre_family_ref pair;
    memcpy(&pair, (const unsigned char *)value + link->offset, sizeof pair);
    return pair;
}

/* The slot that a single link has in `value`: 0 if the reference is to another member. */
static inline uint32_t cdr_link_slot(const cdr_link *link, const void *value)
{
    if (cdr_link_is_direct(link))
        return cdr_link_read(link, value);
    const cadre_family_ref pair = cdr_link_read_pair(link, value);
    return pair.member == link->member ? pair.slot : 0;
}

/* The link that the reference of a single lead follows in `value`, and its slot. A stranger counts
 * as null. */
static inline const cdr_link *cdr_lead_resolve(const cdr_link *lead, const void *value,
    uint32_t *slot)
{
    *slot = cdr_link_read(lead, value);
    if (cdr_link_is_direct(lead))
        return lead;
    const uint32_t member = cdr_link_read_pair(lead, value).member;
    if (member < lead->members)
        return lead + member;
    *slot = 0;
    return lead;
}

/* Hears of one reference of `link`, which may be null, and may overwrite it. A family reference
 * stays with its member, unless it becomes null. `slot` is only as aligned as the value, so a
 * visitor of values that a user passed reads it with memcpy. */
typedef void cdr_link_visitor(void *context, const cdr_link *link, uint32_t *slot);

/* The parts of cdr_link_each and cdr_lead_each that are not inlined. */
bool cdr_link_follow(const cdr_link *link, void *value, cdr_link_visitor *visit, void *context);
bool cdr_lead_follow(const cdr_link *lead, void *value, cdr_link_visitor *visit, void *context);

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

/* The same for all the links of a field in one pass. `visit` is told which each reference follows.
 */
CDR_INLINE bool cdr_lead_each(const cdr_link *lead, void *value, cdr_link_visitor *visit,
    void *context)
{
    if (!CDR_LIKELY(cdr_link_is_direct(lead)))
        return cdr_lead_follow(lead, value, visit, context);
    visit(context, lead, (uint32_t *)(void *)((unsigned char *)value + lead->offset));
    return true;
}

/* The same for every reference of the value, field after field. It always visits them all. */
CDR_INLINE bool cdr_links_each(const cdr_links *links, void *value, cdr_link_visitor *visit,
    void *context)
{
    bool declared = true;
    for (uint32_t i = 0; i < links->count; i += cdr_link_span(&links->items[i]))
        declared &= cdr_lead_each(&links->items[i], value, visit, context);
    return declared;
}

/* Gives `visit` each family reference of a field as it lies, null or not: the lead, and the address
 * of both halves. */
void cdr_lead_each_pair(const cdr_link *lead, void *value, cdr_link_visitor *visit, void *context);

/* Whether the trace hooks of two builds of an opaque type take the family references in `value` for
 * the same members. A name that only one type has is taken for a renaming. */
bool cdr_traces_agree(const cdr_type *former, const cdr_type *type, void *value);

/* The first reference of a field in `value` that is not null, or null. A plain one has member 0. */
cadre_family_ref cdr_lead_first(const cdr_link *lead, const void *value);

/* How many references of the link in `value` are `target`. */
uint32_t cdr_link_count(const cdr_link *link, const void *value, uint32_t target);

/* Copies the value's fixed references to `slots`: `links->fixed` numbers, in order of visit. */
void cdr_links_gather(const cdr_links *links, const void *value, uint32_t *slots);

/* Flattens `type`. `targets` names the `target_count` archetypes by index. `rule` and `owns`
 * are the holder's; with `forced` they override those of fields. */
cadre_status cdr_links_build(cdr_links *links, cdr_arena *arena, const cdr_type *type,
    cadre_rule rule, bool owns, bool forced, const char *const *targets, uint32_t target_count,
    cadre_error *error);

/* For holders that are not components: fails if a link owns. */
cadre_status cdr_links_refuse_owning(const cdr_links *links, cadre_error *error);

#endif
