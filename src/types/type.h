/* Types as a schema keeps them: validated, copied, and with one layout for each name.
 *
 * Hooks are no part of that. Two addresses may be one header's static function in two files, or the
 * functions of two modules that chose one name, and nothing tells which. So a type with hooks has
 * a *twin* for each further description: the same but for its hooks, which are that description's.
 */
#ifndef CDR_TYPE_H
#define CDR_TYPE_H

#include "base/memory.h"
#include "base/name_index.h"
#include "types/kinds.h"

/* One archetype that a family reference may name. */
typedef struct cdr_type_member {
    const char *name;
    uint64_t hash; /* of that; it stands for the member's number in hashes */
} cdr_type_member;

/* A description, and what follows from it. */
typedef struct cdr_type {
    cadre_type desc; /* the types of its fields and element are the `desc` of other cdr_types */
    uint64_t fingerprint; /* of its layout; the typed layer computes the same at compile time */
    uint32_t saved_size;  /* bytes that each value takes in a save; 0 if that varies */
    uint32_t depth;       /* levels of nesting, itself included */
    bool owned;           /* has something to drop, here or in a field */
    bool references;      /* holds strong references, here or in a field */
    bool weaks;           /* holds weak references, likewise */
    bool bools;           /* holds bools, likewise */
    bool families;        /* holds family references, weak or not, likewise */
    bool verbatim;        /* a save holds its first `saved_size` bytes: any padding comes last */
    bool packed;          /* its bytes are its value: no padding, no heap, no save hook */
    bool canonical; /* packed, and without family references: it is hashed and compared as bytes */
    bool bare;      /* no heap, hook or strong reference, so it may lie at any address */
    bool copyable;  /* false if a drop hook lacks a copy hook */
    bool saveable;  /* false if an opaque type with hooks lacks save and load */
    bool hooked;    /* has a hook, here or in a part */
    uint32_t member_count; /* of a family reference, weak or not; else 0 */
    const cdr_type_member *members;
    const struct cdr_type *original; /* of a twin: the set's type of that name; else NULL */
    struct cdr_type *next_twin;      /* a list, which starts at the original */
} cdr_type;

/* What a type and its twins have in common. */
static inline const cdr_type *cdr_type_original(const cdr_type *type)
{
    return type->original ? type->original : type;
}

/* Only for a description that a schema or an image owns. */
static inline const cdr_type *cdr_type_of(const cadre_type *desc)
{
    return (const cdr_type *)desc;
}

/* How many values a field holds. */
static inline uint32_t cdr_field_length(const cadre_field *field)
{
    return field->count ? field->count : 1;
}

/* Fills in what follows from `type->desc`, whose parts have been derived already. */
void cdr_type_derive(cdr_type *type);

/* The rest of that, which takes memory: the members of a family reference. They have passed
 * cdr_members_validate. False without memory. */
bool cdr_type_list_members(cdr_type *type, cdr_arena *arena);

/* Zeroed, it is empty. */
typedef struct cdr_type_list {
    const cdr_type **items;
    uint32_t count, capacity;
    cdr_name_index positions; /* by the address of the original */
    cdr_arena arena;          /* for that */
} cdr_type_list;

void cdr_type_list_free(cdr_type_list *list, const cadre_allocator *allocator);

/* Adds a type and all that it contains, each after its parts, unless the list has it or a twin.
 * False without memory. */
bool cdr_type_gather(cdr_type_list *list, const cadre_allocator *allocator, const cdr_type *type);

/* The position of a type or a twin in a list, or the list's count. */
uint32_t cdr_type_position(const cdr_type_list *list, const cdr_type *type);

/* Zeroed, it is empty. It is freed as a CDR_ARRAY, and the index lies in the types' arena. */
typedef struct cdr_type_set {
    cdr_type **items;
    uint32_t count, capacity;
    cdr_name_index positions;
} cdr_type_set;

/* Validates `desc`, and finds or adds the set's type with that name and those hooks. */
cadre_status cdr_type_intern(cdr_type_set *set, cdr_arena *arena, const cadre_type *desc,
    const cdr_type **type, cadre_error *error);

/* The same, but what has hooks is given to no other caller, so that they can be replaced alone. */
cadre_status cdr_type_intern_apart(cdr_type_set *set, cdr_arena *arena, const cadre_type *desc,
    const cdr_type **type, cadre_error *error);

/* The same with no set, for a type that may share its name with another. */
cadre_status cdr_type_intern_alone(cdr_arena *arena, const cadre_type *desc, const cdr_type **type,
    cadre_error *error);

/* The set's type of that name, or NULL. */
cdr_type *cdr_type_find(const cdr_type_set *set, const char *name);

/* Whether a user's description has the layout of `type`; if not, the error says where it differs.
 * Rules, aliases and the addresses of hooks are not layout. */
cadre_status cdr_type_check(const cdr_type *type, const cadre_type *desc, cadre_error *error);

/* The same, and also with the same rules and the same hooks present: the same declaration. */
cadre_status cdr_type_check_declaration(const cdr_type *type, const cadre_type *desc,
    cadre_error *error);

/* Whether two descriptions have the same functions as their own hooks. */
bool cdr_type_shares_hooks(const cadre_type *a, const cadre_type *b);

/* Gives `to` the hooks that `from` has of its own. */
void cdr_type_take_hooks(cadre_type *to, const cadre_type *from);

/* How many types a kept one is directly made of, and each of them: its fields' or its element. */
static inline uint32_t cdr_type_part_count(const cadre_type *desc)
{
    return desc->element ? 1 : desc->field_count;
}

static inline const cadre_type *cdr_type_part(const cadre_type *desc, uint32_t index)
{
    return cdr_kind_of(desc)->has_element ? desc->element : desc->fields[index].type;
}

/* Whether a user's description, and all that it contains, is well formed. */
cadre_status cdr_type_validate(const cadre_type *desc, cadre_error *error);

/* The part of that for a family reference's target: from 1 to CADRE_MAX_MEMBERS names, each once.
 */
cadre_status cdr_members_validate(const cadre_type *desc, cadre_error *error);

/* cadre_impl_hash_name of any text. */
uint64_t cdr_name_fingerprint(const char *name);

/* The same for the members of a family, comma-separated. */
uint64_t cdr_members_fingerprint(const char *members);

#endif
