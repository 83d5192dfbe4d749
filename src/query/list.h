/* A query's matches as an ascending list. It follows the result only when asked to: until then it
 * notes the slots that came and went, so that it can be patched instead of expanded again. */
#ifndef CDR_LIST_H
#define CDR_LIST_H

#include "query/change.h"
#include "query/splice.h"

/* Zeroed, it is yet to be made. */
typedef struct cdr_match_list {
    cadre_slots view;
    /* One block: `headroom` entries, room for `capacity` matches, a margin, and `edits`. The list
     * begins at `slots`, which slides down through the headroom. */
    uint32_t *memory, *slots;
    uint32_t headroom, capacity;
    cdr_list_edit *edits; /* ascending */
    uint32_t edit_count, edit_capacity;
    bool patchable; /* the list and its edits together give the result */
} cdr_match_list;

/* Notes that a group of a patchable list's result is about to change. The list is untouched. */
void cdr_match_list_note(cdr_match_list *list, const cdr_result *result, uint32_t group,
    const cdr_group_change *change);

/* Makes the list equal to the result. Without memory it returns false and is untouched. */
bool cdr_match_list_update(cdr_match_list *list, const cdr_result *result,
    const cdr_kernels *kernels, const cadre_allocator *allocator);

void cdr_match_list_free(cdr_match_list *list, const cadre_allocator *allocator);
size_t cdr_match_list_bytes(const cdr_match_list *list);

#endif
