/* A hash table from names to numbers. One table serves several *spaces*, in each of which a name
 * stands for itself. It copies no name, and lies in an arena, so it needs no freeing. */
#ifndef CDR_NAME_INDEX_H
#define CDR_NAME_INDEX_H

#include "base/memory.h"
#include "base/names.h"

/* Zeroed, it is empty. */
typedef struct cdr_name_index {
    struct cdr_name_entry *entries;
    size_t count, capacity; /* the second is 0 or a power of two */
} cdr_name_index;

static inline cdr_name cdr_name_of(const char *text)
{
    return (cdr_name){text, strlen(text)};
}

/* A name that stands for an address, which is not NULL and is never read. */
static inline cdr_name cdr_name_of_address(const void *address)
{
    return (cdr_name){(const char *)address, SIZE_MAX};
}

/* The name's number, or CDR_NONE. */
uint32_t cdr_name_index_find(const cdr_name_index *index, uint32_t space, cdr_name name);

/* Makes sure that `more` names can be added without memory. */
bool cdr_name_index_reserve(cdr_name_index *index, cdr_arena *arena, size_t more);

/* Where the name's number is kept until the next addition. A new name is added with the number
 * `initial`. NULL without memory. */
uint32_t *cdr_name_index_add(cdr_name_index *index, cdr_arena *arena, uint32_t space, cdr_name name,
    uint32_t initial);

#endif
