#include "system/via.h"

#include "store/references.h"

/* Calls `visit` for each match, until it returns false. Returns whether it came to the end. */
CDR_INLINE bool via_each(const cdr_matches *matches, bool (*visit)(void *context, uint32_t slot),
    void *context)
{
    for (uint32_t i = 0; !matches->runs && i < matches->count; i++) {
        if (!visit(context, matches->slots[i]))
            return false;
    }
    for (uint32_t i = 0; matches->runs && i < matches->run_count; i++) {
        const cdr_run run = matches->runs[i];
        for (uint32_t slot = run.first; slot < run.first + run.count; slot++) {
            if (!visit(context, slot))
                return false;
        }
    }
    return true;
}

void *cadre_via_get(const cadre_via *via, uint32_t slot)
{
    if (slot >= via->impl_count || via->impl_slots[slot] == 0)
        return NULL;
    const cdr_via *const own = (const cdr_via *)via;
    const cdr_column *const column = own->columns[cdr_targets_member(own->targets, slot)];
    return column ? cdr_column_find(column, via->impl_slots[slot]) : NULL;
}

cdr_targets *cdr_vias_share(const cdr_vias *vias, cdr_targets *targets)
{
    for (uint32_t i = 0; i < vias->terms.count; i++) {
        cdr_targets *const other = vias->terms.items[i]->targets;
        if (vias->terms.items[i]->narrows && other->link == targets->link &&
            other->holder == targets->holder && other->many == targets->many &&
            memcmp(other->places, targets->places,
                cdr_link_span(other->link) * sizeof *other->places) == 0)
            return other;
    }
    return targets;
}

/* No column has a value in slot 0. */
static inline bool via_reaches(const cdr_via *via, uint32_t slot)
{
    const cdr_column *const column = via->columns[cdr_targets_member(via->targets, slot)];
    return column && cdr_column_has(column, via->targets->slots[slot]);
}

bool cdr_vias_reach(const cdr_vias *vias, uint32_t slot)
{
    for (uint32_t i = 0; i < vias->terms.count; i++) {
        if (vias->terms.items[i]->narrows && !via_reaches(vias->terms.items[i], slot))
            return false;
    }
    return true;
}

/* The usual case, which takes a step for 64 rows: the value is required, and no match is null. */
static bool via_surely_reaches(const cdr_via *via, const cdr_matches *matches)
{
    if (!matches->runs)
        return false;
    for (uint32_t i = 0; i < via->member_count; i++) {
        if (!via->columns[i] || !via->columns[i]->shape.required)
            return false;
    }
    for (uint32_t i = 0; i < matches->run_count; i++) {
        const uint32_t first = matches->runs[i].first, end = first + matches->runs[i].count;
        if (cdr_bits_find(via->targets->named, first, end, false) != end)
            return false;
    }
    return true;
}

typedef struct via_sieve {
    const cdr_via *via;
    uint32_t *kept;
    size_t count;
} via_sieve;

static inline bool via_sift(void *context, uint32_t slot)
{
    via_sieve *const sieve = context;
    sieve->kept[sieve->count] = slot;
    sieve->count += via_reaches(sieve->via, slot);
    return true;
}

/* Each term sifts what those before it kept, in place. */
static bool via_sift_all(cdr_vias *vias, cdr_matches matches)
{
    vias->drops = false;
    for (uint32_t i = 0; i < vias->terms.count && matches.count != 0; i++) {
        const cdr_via *const via = vias->terms.items[i];
        if (!via->narrows || via_surely_reaches(via, &matches))
            continue;
        if (!CDR_RESERVE(&vias->store->allocator, &vias->kept, matches.count))
            return false;
        via_sieve sieve = {via, vias->kept.items, 0};
        (void)via_each(&matches, via_sift, &sieve);
        vias->kept.count = (uint32_t)sieve.count;
        if (vias->kept.count == matches.count)
            continue;
        vias->drops = true;
        matches = (cdr_matches){.count = vias->kept.count, .slots = vias->kept.items};
    }
    return true;
}

/* Whether a value that the term reaches came or went. A required one lasts as long as its entity,
 * and so as long as any reference to that. */
static bool via_presence_changed(const cdr_via *via, uint64_t since)
{
    for (uint32_t i = 0; i < via->member_count; i++) {
        const cdr_column *const column = via->columns[i];
        if (column && !column->shape.required && column->presence.latest > since)
            return true;
    }
    return false;
}

cadre_status cdr_vias_narrow(cdr_vias *vias, const cdr_query *query, cdr_matches *matches,
    cadre_error *error)
{
    uint64_t inputs = 1 + (query ? query->revision : 0);
    bool stale = !query;
    for (uint32_t i = 0; i < vias->terms.count; i++) {
        const cdr_via *const via = vias->terms.items[i];
        if (!via->narrows)
            continue;
        if (cdr_targets_are_void(via->targets)) /* the table may have shrunk */
            CDR_ARRAY_FREE(&vias->store->allocator, &vias->kept);
        if (!cdr_targets_refresh(via->targets, NULL))
            return CDR_NO_MEMORY(error, "following references");
        inputs += via->targets->revision;
        stale = stale || via_presence_changed(via, vias->since);
    }
    if (stale || inputs != vias->inputs) {
        vias->revision++;
        vias->inputs = 0;
        if (!via_sift_all(vias, *matches))
            return CDR_NO_MEMORY(error, "following references");
        vias->inputs = inputs;
        vias->since = cdr_clock_observe(&vias->store->clock);
    }
    if (vias->drops)
        *matches = (cdr_matches){.count = vias->kept.count, .slots = vias->kept.items};
    return CADRE_OK;
}

/* Whether a component that the term writes holds references or, with `or_watched`, is watched. */
static bool via_writes_tell(const cdr_via *via, bool or_watched)
{
    for (uint32_t i = 0; via->writes && i < via->member_count; i++) {
        const cdr_component *const component = via->components[i];
        if (component && (component->model->links.count != 0 || (or_watched && component->watched)))
            return true;
    }
    return false;
}

static inline bool via_open_row(void *context, uint32_t slot)
{
    const cdr_via *const via = context;
    const uint32_t member = cdr_targets_member(via->targets, slot);
    const uint32_t target = via->targets->slots[slot];
    return cdr_component_open(via->components[member], via->columns[member], target, target + 1);
}

cadre_status cdr_vias_open(const cdr_vias *vias, const cdr_matches *visited, cadre_error *error)
{
    for (uint32_t i = 0; i < vias->terms.count; i++) {
        cdr_via *const via = vias->terms.items[i];
        via->base.impl_slots = via->targets->slots;
        via->base.impl_members = via->targets->members;
        via->base.impl_count = via->targets->capacity;
        if (via_writes_tell(via, false) && !via_each(visited, via_open_row, via))
            return CDR_NO_MEMORY(error, "keeping the references that a system may write");
    }
    return CADRE_OK;
}

static inline bool via_stamp_row(void *context, uint32_t slot)
{
    const cdr_via *const via = context;
    cdr_column_stamp_row(via->columns[cdr_targets_member(via->targets, slot)],
        via->targets->slots[slot]);
    return true;
}

/* The same for one column, and too many rows to note. */
typedef struct via_stamper {
    cdr_stamps *stamps;
    const uint32_t *targets;
    uint64_t now;
} via_stamper;

static inline bool via_stamp_block(void *context, uint32_t slot)
{
    const via_stamper *const stamper = context;
    cdr_stamps_mark(stamper->stamps, stamper->targets[slot] >> CDR_BLOCK_SHIFT, stamper->now);
    return true;
}

void cdr_vias_stamp(const cdr_vias *vias, const cdr_matches *visited)
{
    for (uint32_t i = 0; i < vias->terms.count; i++) {
        cdr_via *const via = vias->terms.items[i];
        if (!via_writes_tell(via, true))
            continue;
        cdr_column *const only = via->member_count == 1 ? via->columns[0] : NULL;
        if (!only || (only->notes && visited->count <= only->notes_left)) {
            (void)via_each(visited, via_stamp_row, via);
            continue;
        }
        via_stamper stamper = {
            &only->writes, via->targets->slots, cdr_clock_now(&vias->store->clock)};
        (void)via_each(visited, via_stamp_block, &stamper);
    }
}

bool cdr_vias_are_sound(const cdr_vias *vias)
{
    for (uint32_t i = 0; i < vias->terms.count; i++) {
        if (vias->terms.items[i]->narrows && !cdr_targets_are_sound(vias->terms.items[i]->targets))
            return false;
    }
    return true;
}

void cdr_vias_free(cdr_vias *vias)
{
    for (uint32_t i = 0; i < vias->terms.count; i++) {
        if (vias->terms.items[i]->narrows)
            cdr_targets_free(vias->terms.items[i]->targets);
    }
    CDR_ARRAY_FREE(&vias->store->allocator, &vias->kept);
}
