#include "refs/numbering.h"

bool cdr_numbering_add(cdr_numbering *numbering, const cadre_allocator *allocator,
    cadre_family_ref entity)
{
    const uint32_t page = entity.slot / CDR_NUMBERING_PAGE;
    const uint32_t first = cdr_numbering_end(numbering);
    if (first > UINT32_MAX - CDR_NUMBERING_PAGE ||
        !CDR_EXTEND(allocator, &numbering->members, entity.member + 1))
        return false;
    cdr_slot_array *const pages = &numbering->members.items[entity.member];
    if (!CDR_EXTEND(allocator, pages, page + 1) ||
        !CDR_EXTEND(allocator, &numbering->firsts, first / CDR_NUMBERING_PAGE + 1))
        return false;
    pages->items[page] = first;
    numbering->firsts.items[first / CDR_NUMBERING_PAGE] =
        (cadre_family_ref){page * CDR_NUMBERING_PAGE, entity.member};
    return true;
}

void cdr_numbering_free(cdr_numbering *numbering, const cadre_allocator *allocator)
{
    for (uint32_t i = 0; i < numbering->members.count; i++)
        CDR_ARRAY_FREE(allocator, &numbering->members.items[i]);
    CDR_ARRAY_FREE(allocator, &numbering->members);
    CDR_ARRAY_FREE(allocator, &numbering->firsts);
}

size_t cdr_numbering_bytes(const cdr_numbering *numbering)
{
    size_t bytes = numbering->members.capacity * sizeof(cdr_slot_array) +
                   numbering->firsts.capacity * sizeof(cadre_family_ref);
    for (uint32_t i = 0; i < numbering->members.count; i++)
        bytes += numbering->members.items[i].capacity * sizeof(uint32_t);
    return bytes;
}
