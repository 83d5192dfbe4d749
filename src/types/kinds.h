/* The one table of the kinds of type. Whatever treats several kinds alike asks a kind's row, so a
 * new kind that is plain bytes needs only its enumerator in cadre/type.h and a row in kinds.c. */
#ifndef CDR_KINDS_H
#define CDR_KINDS_H

#include "types/print.h"
#include "types/scan.h"

#include <string.h>

/* What a kind's bytes are as a number, by which values can be put in order. */
typedef enum cdr_number_form {
    CDR_NO_NUMBER,
    CDR_NUMBER_UNSIGNED,
    CDR_NUMBER_SIGNED,
    CDR_NUMBER_FLOAT
} cdr_number_form;

typedef struct cdr_type_kind {
    const char *name;
    uint32_t size;      /* of every type of the kind; 0 if each says its own */
    uint32_t sizes;     /* if so, the powers of two that it may say, added up; 0 for any size */
    uint32_t alignment; /* the least; 0 for any */
    cdr_number_form number;
    uint32_t widens_to; /* a bit for each kind whose larger types hold all of its values exactly */

    /* The members of cadre_type that count. A type's entry in a save has them in this order. */
    bool has_size; /* a struct has none: it follows from the fields */
    bool has_fields, has_enumerators, has_element, has_target;

    bool named;  /* known by its name. Others are known by what they are: `int` is `int32_t`. */
    bool hooks;  /* may have drop and copy hooks */
    bool opaque; /* may have trace, save and load hooks */
    bool heap;   /* starts as a cadre_list does, and owns that block */
    bool strong; /* a reference that keeps its target from being freed */
    bool weak;   /* starts as a cadre_weak */
    bool family; /* either of those, and then a member number; its target is the members */

    /* NULL for a kind whose text is that of the parts inside it. A value may lie at any address
     * unless it owns memory or has hooks. `parse` gets it zeroed, and leaves it valid if it fails.
     */
    void (*print)(cdr_printer *printer, const cadre_type *type, const void *value);
    cadre_status (*parse)(cdr_scanner *scanner, const cadre_type *type, void *value);
} cdr_type_kind;

extern const cdr_type_kind cdr_type_kinds[];

/* The row of a number that a user or a save gave as a kind, or NULL. */
const cdr_type_kind *cdr_kind_find(uint32_t kind);

/* The row of a valid description. */
static inline const cdr_type_kind *cdr_kind_of(const cadre_type *type)
{
    return &cdr_type_kinds[type->kind];
}

bool cdr_kind_allows_size(const cdr_type_kind *kind, uint32_t size);

/* Whether a type is opaque and has hooks, so that its bytes are not its value. */
static inline bool cdr_type_is_hooked(const cadre_type *type)
{
    return cdr_kind_of(type)->opaque && (type->drop || type->copy || type->trace || type->save);
}

/* A reference of any kind as the widest, in which `id` stands for a strong one's slot. A family's
 * null is all zero, whatever its bytes are. `value` may lie at any address. */
static inline cadre_family_weak cdr_reference_read(const cdr_type_kind *kind, const void *value)
{
    const unsigned char *const bytes = value;
    cadre_family_weak read = {0, 0, 0};
    memcpy(&read.id, bytes, sizeof read.id);
    if (kind->family && read.id == 0)
        return read;
    if (kind->weak)
        memcpy(&read.generation, bytes + sizeof read.id, sizeof read.generation);
    if (kind->family)
        memcpy(&read.member, bytes + kind->size - sizeof read.member, sizeof read.member);
    return read;
}

static inline void cdr_reference_write(const cdr_type_kind *kind, void *value,
    cadre_family_weak written)
{
    if (kind->family && written.id == 0)
        written = (cadre_family_weak){0, 0, 0};
    const uint32_t numbers[] = {
        written.id, kind->weak ? written.generation : written.member, written.member};
    memcpy(value, numbers, CDR_MIN(kind->size, sizeof numbers));
}

/* Whether an integer has a sign. An enum does if one of its enumerators is negative. */
bool cdr_type_is_signed(const cadre_type *type);

/* Reads an integer, an enum, a bool or a char, sign-extended where it is signed. */
int64_t cdr_value_integer(const cadre_type *type, const void *value);

#endif
