/* Noting edits to a list of matches, and patching it with them. */
#include "query/list.h"

/* One edit costs about as much as expanding this many matches. A list has room for no more edits
 * than pay, and once that is full it is expanded afresh. */
#define LIST_MATCHES_PER_EDIT 32U
#define LIST_MIN_EDITS 8U

/* An edit that comes out of order is inserted among at most this many. */
#define LIST_MAX_REORDERED 64U

/* For an edit that follows those of an earlier run. It may undo one of them. */
static bool list_insert_edit(cdr_match_list *list, cdr_list_edit edit)
{
    if (list->edit_count > LIST_MAX_REORDERED)
        return false;
    cdr_list_edit *place = list->edits;
    while (place->slot < edit.slot)
        place++;
    const size_t later = (size_t)(list->edits + list->edit_count - place);
    if (place->slot == edit.slot) {
        memmove(place, place + 1, (later - 1) * sizeof *place);
        list->edit_count--;
    } else {
        memmove(place + 1, place, later * sizeof *place);
        *place = edit;
        list->edit_count++;
    }
    return true;
}

static bool list_add_edit(cdr_match_list *list, cdr_list_edit edit)
{
    if (list->edit_count == list->edit_capacity)
        return false;
    if (CDR_UNLIKELY(list->edit_count && list->edits[list->edit_count - 1].slot >= edit.slot))
        return list_insert_edit(list, edit);
    list->edits[list->edit_count++] = edit;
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
    for (uint32_t first = 0; first < CDR_FAN; first += 8) {
        for (uint64_t left = list_changed_words(change->changed + first); left; left &= left - 1) {
            const uint32_t word = first * CDR_BLOCK_WORDS + cdr_lowest_bit(left);
            const uint64_t after = change->words[word];
            const uint64_t before =
                cdr_result_words(result, places[word / CDR_BLOCK_WORDS])[word % CDR_BLOCK_WORDS];
            for (uint64_t bits = before ^ after; bits; bits &= bits - 1) {
                const uint32_t bit = cdr_lowest_bit(bits);
                const cdr_list_edit edit = {
                    (group * CDR_GROUP_WORDS + word) * 64 + bit, (uint32_t)(after >> bit & 1), 0};
                if (!list_add_edit(list, edit)) {
                    list->patchable = false;
                    return;
                }
            }
        }
    }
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
    memmove(from + shift, from, (end - first) * sizeof *from);
}

/* Each slot moves once: those that go down first, from the front; then the rest, from the back. */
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

static size_t list_bytes(uint32_t capacity, uint32_t edit_capacity)
{
    const uint64_t bytes =
        (uint64_t)capacity * sizeof(uint32_t) + (uint64_t)edit_capacity * sizeof(cdr_list_edit);
    return (size_t)CDR_MIN(bytes, SIZE_MAX);
}

static bool list_replace_memory(cdr_match_list *list, uint32_t count,
    const cadre_allocator *allocator)
{
    /* Slack, so that a list that gains a few matches can be patched where it is. */
    const uint32_t capacity = count + count / 4 + 16;
    const uint32_t edit_capacity = LIST_MIN_EDITS + count / LIST_MATCHES_PER_EDIT;
    uint32_t *const slots =
        cdr_allocate(allocator, list_bytes(capacity, edit_capacity), CDR_CACHE_LINE);
    if (!slots)
        return false;
    cdr_match_list_free(list, allocator);
    *list = (cdr_match_list){.slots = slots,
        .capacity = capacity,
        .edits = (cdr_list_edit *)(slots + capacity),
        .edit_capacity = edit_capacity};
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
    cdr_release(allocator, list->slots, cdr_match_list_bytes(list), CDR_CACHE_LINE);
    *list = (cdr_match_list){0};
}

size_t cdr_match_list_bytes(const cdr_match_list *list)
{
    return list_bytes(list->capacity, list->edit_capacity);
}
