/* Noting edits to a list of matches, and patching it with them. */
#include "query/list.h"

/* One edit costs about as much as expanding this many matches. A list has room for no more edits
 * than pay, and once that is full it is expanded afresh. */
#define LIST_MATCHES_PER_EDIT 32U
#define LIST_MIN_EDITS 8U

/* Edits that come out of order are sorted only while there are at most this many in all. */
#define LIST_MAX_REORDERED 64U

/* Edits with fewer matches than this between them, on average, are made in one sweep. It keeps the
 * list on a cache line's edge. */
#define LIST_SWEPT_GAP 256U
#define LIST_LINE (CDR_CACHE_LINE / (uint32_t)sizeof(uint32_t))

static uint32_t list_whole_lines(uint32_t entries)
{
    return (entries + LIST_LINE - 1) / LIST_LINE * LIST_LINE;
}

/* Sorts the edits from `first` on into those of earlier runs, of which each may undo one. */
static bool list_reorder_edits(cdr_match_list *list, uint32_t first)
{
    if (list->edit_count > LIST_MAX_REORDERED)
        return false;
    cdr_list_edit *const edits = list->edits;
    uint32_t count = first, at = 0;
    for (uint32_t i = first; i < list->edit_count; i++) {
        const cdr_list_edit edit = edits[i];
        while (at < count && edits[at].slot < edit.slot)
            at++;
        if (at < count && edits[at].slot == edit.slot) {
            memmove(edits + at, edits + at + 1, (--count - at) * sizeof *edits);
        } else {
            memmove(edits + at + 1, edits + at, (count++ - at) * sizeof *edits);
            edits[at] = edit;
        }
    }
    list->edit_count = count;
    return true;
}

static uint64_t list_changed_words(const uint8_t *blocks)
{
    return (uint64_t)blocks[0] | (uint64_t)blocks[1] << 8 | (uint64_t)blocks[2] << 16 |
           (uint64_t)blocks[3] << 24 | (uint64_t)blocks[4] << 32 | (uint64_t)blocks[5] << 40 |
           (uint64_t)blocks[6] << 48 | (uint64_t)blocks[7] << 56;
}

/* Eight blocks at a time, since each loop costs a branch that cannot be predicted. */
void cdr_match_list_note(cdr_match_list *list, const cdr_result *result, uint32_t group,
    const cdr_group_change *change)
{
    const uint32_t *const places = result->groups.items[group]->places;
    cdr_list_edit *const start = list->edits + list->edit_count;
    const cdr_list_edit *const end = list->edits + list->edit_capacity;
    cdr_list_edit *next = start;
    for (uint32_t first = 0; first < CDR_FAN; first += 8) {
        for (uint64_t left = list_changed_words(change->changed + first); left; left &= left - 1) {
            const uint32_t word = first * CDR_BLOCK_WORDS + cdr_lowest_bit(left);
            const uint64_t after = change->words[word];
            uint64_t bits = after ^ cdr_result_words(result,
                                        places[word / CDR_BLOCK_WORDS])[word % CDR_BLOCK_WORDS];
            do {
                if (next == end) {
                    list->patchable = false;
                    return;
                }
                const uint32_t bit = cdr_lowest_bit(bits);
                next->slot = (group * CDR_GROUP_WORDS + word) * 64 + bit;
                next++->added = (uint32_t)(after >> bit & 1);
            } while (bits &= bits - 1);
        }
    }
    const uint32_t earlier = list->edit_count;
    list->edit_count = (uint32_t)(next - list->edits);
    if (CDR_UNLIKELY(earlier != 0 && start[-1].slot >= start->slot))
        list->patchable = list_reorder_edits(list, earlier);
}

/* An edit's position is its rank in the result, less what the edits before it have added. */
static void list_locate_edits(const cdr_match_list *list, const cdr_result *result,
    const cdr_kernels *kernels)
{
    cdr_list_edit *edit = list->edits;
    cdr_list_edit *const end = edit + list->edit_count;
    uint32_t before = 0; /* matches in earlier groups, less those additions; it may wrap */
    for (uint32_t index = 0; edit < end; index++) {
        const cdr_result_group *const group = result->groups.items[index];
        if (!group)
            continue;
        if (edit->slot >> (CDR_BLOCK_SHIFT + CDR_FAN_SHIFT) == index) {
            uint32_t offsets[CDR_FAN];
            offsets[0] = 0;
            for (uint32_t i = 1; i < CDR_FAN; i++)
                offsets[i] = offsets[i - 1] + group->census[i - 1].bits;
            for (; edit < end && edit->slot >> (CDR_BLOCK_SHIFT + CDR_FAN_SHIFT) == index; edit++) {
                const uint32_t block = (edit->slot >> CDR_BLOCK_SHIFT) % CDR_FAN;
                const uint64_t *const words = cdr_result_words(result, group->places[block]);
                edit->position =
                    before + offsets[block] + kernels->rank(words, edit->slot % CDR_BLOCK_SLOTS);
                before -= edit->added * 2 - 1;
            }
        }
        before += group->count;
    }
}

/* Moves the slots between an edit and the next. */
static void list_shift(const cdr_match_list *list, uint32_t index, ptrdiff_t shift)
{
    const cdr_list_edit *const edit = &list->edits[index];
    const uint32_t first = edit->position + !edit->added;
    const uint32_t end = index + 1 < list->edit_count ? edit[1].position : list->view.count;
    uint32_t *const from = list->slots + first;
    if (end != first)
        memmove(from + shift, from, (end - first) * sizeof *from);
}

/* For edits that are far apart, or all in one place. Each slot moves once: those that go down
 * first, from the front; then the rest, from the back. */
static void list_patch(const cdr_match_list *list)
{
    ptrdiff_t shift = 0;
    for (uint32_t i = 0; i < list->edit_count; i++) {
        shift += (ptrdiff_t)list->edits[i].added * 2 - 1;
        if (shift < 0)
            list_shift(list, i, shift);
    }
    for (uint32_t i = list->edit_count; i-- > 0;) {
        cdr_list_edit *const edit = &list->edits[i];
        if (shift > 0)
            list_shift(list, i, shift);
        shift -= (ptrdiff_t)edit->added * 2 - 1;
        /* A removal writes over its own slot, which spares an unpredictable branch. */
        uint32_t *const targets[] = {
            &edit->slot, list->slots + ((ptrdiff_t)edit->position + shift)};
        *targets[edit->added] = edit->slot;
    }
}

/* With edits close together, a memmove for each spends its time choosing a way to copy. So the
 * whole list moves down instead, far enough that what is written never comes within a stride of
 * what is yet to be read. */
static void list_sweep(cdr_match_list *list, uint32_t count, const cdr_kernels *kernels)
{
    const uint32_t additions = (list->edit_count + count - list->view.count) / 2;
    const uint32_t drop = list_whole_lines(additions + CDR_SPLICE_STRIDE + 1);
    if ((size_t)(list->slots - list->memory) < drop)
        list->slots = memmove(list->memory + list->headroom, list->slots,
            list->view.count * sizeof *list->slots);
    list->slots -= drop;
    cdr_splice(kernels, list->slots, list->slots + drop, list->view.count, list->edits,
        list->edit_count);
}

static uint64_t list_entries(const cdr_match_list *list)
{
    return (uint64_t)list->headroom + list->capacity + CDR_SPLICE_STRIDE;
}

size_t cdr_match_list_bytes(const cdr_match_list *list)
{
    const uint64_t bytes = list_entries(list) * sizeof(uint32_t) +
                           (uint64_t)list->edit_capacity * sizeof(cdr_list_edit);
    return list->capacity != 0 ? (size_t)CDR_MIN(bytes, SIZE_MAX) : 0;
}

static bool list_replace_memory(cdr_match_list *list, uint32_t count,
    const cadre_allocator *allocator)
{
    /* Slack, so that a list that gains a few matches can be patched where it is. */
    cdr_match_list fresh = {.capacity = count + count / 4 + 16,
        .edit_capacity = LIST_MIN_EDITS + count / LIST_MATCHES_PER_EDIT};
    /* Enough for any one sweep, and for several of the usual kind. */
    fresh.headroom =
        list_whole_lines(fresh.edit_capacity + CDR_SPLICE_STRIDE + 1 + CDR_MIN(count / 8, 512));
    fresh.memory = cdr_allocate(allocator, cdr_match_list_bytes(&fresh), CDR_CACHE_LINE);
    if (!fresh.memory)
        return false;
    fresh.slots = fresh.memory + fresh.headroom;
    fresh.edits = (cdr_list_edit *)(fresh.memory + list_entries(&fresh));
    cdr_match_list_free(list, allocator);
    *list = fresh;
    return true;
}

bool cdr_match_list_update(cdr_match_list *list, const cdr_result *result,
    const cdr_kernels *kernels, const cadre_allocator *allocator)
{
    const bool fits = list->slots && result->count <= list->capacity;
    if (!fits && !list_replace_memory(list, result->count, allocator))
        return false;
    if (fits && list->patchable) {
        list_locate_edits(list, result, kernels);
        if (list->view.count / LIST_SWEPT_GAP < list->edit_count)
            list_sweep(list, result->count, kernels);
        else
            list_patch(list);
    } else {
        cdr_result_copy(result, kernels, list->slots, result->count);
    }
    list->view = (cadre_slots){list->slots, result->count};
    list->edit_count = 0;
    list->patchable = true;
    return true;
}

void cdr_match_list_free(cdr_match_list *list, const cadre_allocator *allocator)
{
    cdr_release(allocator, list->memory, cdr_match_list_bytes(list), CDR_CACHE_LINE);
    *list = (cdr_match_list){0};
}
