#include "system/gathered.h"

#include "system/family_inputs.h"
#include "system/view.h"

#define GATHERED_LEAST_ENTRIES 64U
#define GATHERED_LEAST_REFS 256U

/* Lists never move, so a full page is kept, and followed by one twice as large. */
typedef struct gathered_page {
    struct gathered_page *earlier;
    size_t used, capacity;
    cadre_family_ref refs[];
} gathered_page;

typedef struct gathered_entry {
    const cadre_view *view;
    cadre_family_ref target;
    cadre_family_refs list;
    uint64_t run; /* it is vacant in any other */
} gathered_entry;

struct cdr_gathered {
    const cadre_allocator *allocator;
    gathered_page *page;
    gathered_entry *entries; /* open-addressed, and at most half full */
    size_t count, capacity;  /* the second is a power of two, or 0 */
    uint64_t run;
    cdr_slack slack;
};

static size_t gathered_page_bytes(size_t capacity)
{
    const size_t bytes = cdr_bytes(capacity, sizeof(cadre_family_ref));
    return bytes > SIZE_MAX / 2 ? SIZE_MAX : sizeof(gathered_page) + bytes;
}

static void gathered_free_pages(const cadre_allocator *allocator, gathered_page **first)
{
    while (*first) {
        gathered_page *const page = *first;
        *first = page->earlier;
        cdr_release(allocator, page, gathered_page_bytes(page->capacity), CDR_ALIGNMENT);
    }
}

/* Room for `count` references, or NULL. */
static cadre_family_ref *gathered_take(cdr_gathered *gathered, uint32_t count)
{
    gathered_page *page = gathered->page;
    if (!page || page->capacity - page->used < count) {
        const size_t capacity = CDR_MAX(page ? page->capacity * 2 : GATHERED_LEAST_REFS, count);
        page = cdr_allocate(gathered->allocator, gathered_page_bytes(capacity), CDR_ALIGNMENT);
        if (!page)
            return NULL;
        page->earlier = gathered->page;
        page->used = 0;
        page->capacity = capacity;
        gathered->page = page;
    }
    page->used += count;
    return page->refs + page->used - count;
}

/* The entry of a question, or the vacant one where it belongs. */
static gathered_entry *gathered_seek(const cdr_gathered *gathered, const cadre_view *view,
    cadre_family_ref target)
{
    size_t at = (size_t)cadre_impl_mix((uintptr_t)view + target.member, (uint64_t)target.slot << 8);
    for (;; at++) {
        gathered_entry *const entry = &gathered->entries[at & (gathered->capacity - 1)];
        if (entry->run != gathered->run ||
            (entry->view == view && entry->target.slot == target.slot &&
                entry->target.member == target.member))
            return entry;
    }
}

static bool gathered_make_room(cdr_gathered *gathered)
{
    if (gathered->count < gathered->capacity / 2)
        return true;
    gathered_entry *const old = gathered->entries;
    const size_t old_capacity = gathered->capacity;
    const size_t capacity = CDR_MAX(old_capacity * 2, GATHERED_LEAST_ENTRIES);
    gathered_entry *const entries = CDR_NEW(gathered->allocator, gathered_entry, capacity);
    if (!entries)
        return false;
    gathered->entries = entries;
    gathered->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].run == gathered->run)
            *gathered_seek(gathered, old[i].view, old[i].target) = old[i];
    }
    CDR_DELETE(gathered->allocator, old, old_capacity);
    return true;
}

/* A list this short is merged again sooner than it is found, and takes no more room than an entry.
 */
#define GATHERED_SHORT 8U

/* The merged list of `count` holders, or NULL without memory. */
static const cadre_family_ref *gathered_merge(cdr_lane *lane, const cadre_view *view,
    cadre_family_ref target, const cadre_slots *parts, uint32_t count)
{
    const cadre_allocator *const allocator = &lane->store->allocator;
    if (!lane->gathered) {
        lane->gathered = CDR_NEW(allocator, cdr_gathered, 1);
        if (!lane->gathered)
            return NULL;
        *lane->gathered = (cdr_gathered){.allocator = allocator, .run = 1};
    }
    cdr_gathered *const gathered = lane->gathered;
    gathered_entry *entry = NULL;
    if (count > GATHERED_SHORT) {
        if (!gathered_make_room(gathered))
            return NULL;
        entry = gathered_seek(gathered, view, target);
        if (entry->run == gathered->run)
            return entry->list.items;
    }
    cadre_family_ref *const refs = gathered_take(gathered, count);
    if (!refs)
        return NULL;
    cadre_family_ref *next = refs;
    for (uint32_t i = 0; i < view->column->readable; i++)
        next = cdr_widen_slots(next, parts[i], i);
    if (entry) {
        *entry = (gathered_entry){view, target, {refs, count}, gathered->run};
        gathered->count++;
    }
    return refs;
}

cadre_slots cadre_impl_gather_holders(const cadre_chunk *chunk, const cadre_view *view,
    cadre_family_ref target)
{
    static const cadre_family_ref nobody = {0};
    const cadre_impl_member *const members = view->column->values;
    cadre_slots parts[CADRE_MAX_MEMBERS];
    uint64_t count = 0;
    for (uint32_t i = 0; i < view->column->readable; i++) {
        /* A plain reference comes as member 0, and only the view knows which member it is of. */
        const uint32_t member = target.member + ((const cdr_view *)members[i].view)->target_member;
        parts[i] =
            cadre_view_family_holders(members[i].view, (cadre_family_ref){target.slot, member});
        count += parts[i].count;
    }
    if (count == 0)
        return (cadre_slots){&nobody.slot, 0};
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cadre_family_ref *const refs =
        count <= UINT32_MAX ? gathered_merge(lane, view, target, parts, (uint32_t)count) : NULL;
    if (refs)
        return (cadre_slots){&refs->slot, (uint32_t)count};
    (void)CDR_FAILURE(&lane->failure, NULL, CADRE_ERROR_MEMORY,
        "out of memory while listing holders");
    return (cadre_slots){&nobody.slot, 0};
}

static size_t gathered_bytes(size_t refs, size_t entries)
{
    return refs * sizeof(cadre_family_ref) + entries * sizeof(gathered_entry);
}

void cdr_gathered_forget(cdr_gathered *gathered)
{
    if (!gathered || !gathered->page)
        return;
    gathered_page *const page = gathered->page;
    cdr_slack_note(&gathered->slack,
        gathered_bytes(page->earlier ? page->capacity : page->used, gathered->count * 2));
    gathered_free_pages(gathered->allocator, &page->earlier);
    page->used = gathered->count = 0;
    gathered->run++;
}

static void gathered_empty(cdr_gathered *gathered)
{
    gathered_free_pages(gathered->allocator, &gathered->page);
    CDR_DELETE(gathered->allocator, gathered->entries, gathered->capacity);
    gathered->entries = NULL;
    gathered->capacity = 0;
}

void cdr_gathered_relax(cdr_gathered *gathered)
{
    if (gathered &&
        cdr_slack_is_due(&gathered->slack,
            gathered_bytes(gathered->page ? gathered->page->capacity : 0, gathered->capacity)))
        gathered_empty(gathered);
}

void cdr_gathered_destroy(cdr_gathered *gathered)
{
    if (!gathered)
        return;
    gathered_empty(gathered);
    CDR_DELETE(gathered->allocator, gathered, 1);
}
