/* For each target a set of holders, which can be read as an ascending array.
 *
 * A change costs about the same however many holders its target has, and leaves nothing to tidy
 * later. Up to two holders lie in the list's own record, up to CDR_POOL_MOST in a piece of the
 * pool, and more in a hub.
 *
 * The host may keep a list while it changes references. So the first change to a list that is
 * *lent* is made in a copy, and the host's array is *retired* until the loans are recalled. */
#ifndef CDR_HOLDER_LISTS_H
#define CDR_HOLDER_LISTS_H

#include "refs/hub.h"

#define CDR_HOLDERS_FEW 2U

/* A list's form is one of these, or else the shift of its piece. */
#define CDR_FORM_FEW 0U
#define CDR_FORM_HUB (CDR_POOL_MOST_SHIFT + 1)

typedef struct cdr_holder_list {
    union {
        uint32_t few[CDR_HOLDERS_FEW];
        uint32_t *piece;
        cdr_hub *hub;
    } in;
    uint32_t count;
    unsigned form : 4;
    unsigned lent : 1;     /* it may outlast a recall, which costs only a needless copy */
    unsigned retired : 27; /* one past the position of its former array among those; or 0 */
} cdr_holder_list;

typedef struct cdr_retired_list {
    uint32_t *piece;
    uint32_t capacity, target;
} cdr_retired_list;

/* Zeroed but for the pool's allocator, it has no target. */
typedef struct cdr_holder_lists {
    CDR_ARRAY(cdr_holder_list) targets; /* the owner lengthens it with zeroes */
    cdr_pool pool;
    uint64_t pairs;
    uint32_t hubs;
    bool lent; /* some list is */
    CDR_ARRAY(cdr_retired_list) retired;
    struct cdr_holder_lists *former; /* what a restart found lent */
} cdr_holder_lists;

void cdr_holder_lists_free(cdr_holder_lists *lists);
size_t cdr_holder_lists_bytes(const cdr_holder_lists *lists);

/* Leaves no target. It is false without memory, as are the others that give a bool. */
bool cdr_holder_lists_restart(cdr_holder_lists *lists);

/* Filling them all at once, after a restart: raise each list's `count` to what it will be, lay them
 * out, append each list's holders ascending, and finish. After a failure, only restart or free. */
bool cdr_holder_lists_lay_out(cdr_holder_lists *lists);
void cdr_holder_lists_finish(cdr_holder_lists *lists);

static inline void cdr_holder_list_append(cdr_holder_list *list, uint32_t holder)
{
    uint32_t *const items = list->form == CDR_FORM_FEW   ? list->in.few
                            : list->form == CDR_FORM_HUB ? list->in.hub->flat
                                                         : list->in.piece;
    items[list->count++] = holder;
}

/* Neither does anything if it is so already. */
bool cdr_holder_lists_add(cdr_holder_lists *lists, uint32_t target, uint32_t holder);
bool cdr_holder_lists_remove(cdr_holder_lists *lists, uint32_t target, uint32_t holder);

/* Whether the list has the holder. It disturbs no loan. */
bool cdr_holder_list_has(const cdr_holder_list *list, uint32_t holder);

/* Ascending, and good until the next change of any list. Any target may be asked about, by several
 * threads at once. It ends that target's loan. */
static inline cadre_slots cdr_holder_lists_read(const cdr_holder_lists *lists, uint32_t target)
{
    /* Slot 0 has no holders. */
    const cdr_holder_list *const list =
        &lists->targets.items[target < lists->targets.count ? target : 0];
    if (CDR_UNLIKELY(list->form == CDR_FORM_HUB))
        return (cadre_slots){cdr_hub_read(list->in.hub), list->count};
    return (cadre_slots){list->form == CDR_FORM_FEW ? list->in.few : list->in.piece, list->count};
}

/* The same, but good until that target is next read or the loans are recalled. */
bool cdr_holder_lists_lend(cdr_holder_lists *lists, uint32_t target, cadre_slots *holders);
void cdr_holder_lists_recall(cdr_holder_lists *lists);

#endif
