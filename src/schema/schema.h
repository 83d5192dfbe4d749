/* A schema: checked copies of the user's declarations, with their names not yet resolved. Every
 * type in it is one of `types` or a twin, and each use of a type has hooks of its own. */
#ifndef CDR_SCHEMA_H
#define CDR_SCHEMA_H

#include "base/error.h"
#include "base/name_index.h"
#include "types/type.h"

#include <cadre/index.h>
#include <cadre/schema.h>
#include <cadre/space.h>

typedef struct cdr_archetype_entry {
    cadre_archetype_desc desc;
    cadre_archetype_options options;
} cdr_archetype_entry;

typedef struct cdr_family_entry {
    cadre_archetype_desc shared; /* its name and components */
    const char *members;
} cdr_family_entry;

typedef struct cdr_global_entry {
    const cdr_type *type;
    cadre_global_options options;
} cdr_global_entry;

typedef struct cdr_event_entry {
    const cdr_type *type;
    cadre_event_options options;
} cdr_event_entry;

/* A component whose changes the host takes. */
typedef struct cdr_watch_entry {
    const char *archetype, *component;
    uint32_t key;
    const char *name; /* made of those three */
} cdr_watch_entry;

typedef struct cdr_space_entry {
    const char *archetype, *component;
    cadre_space_options options;
} cdr_space_entry;

typedef struct cdr_index_entry {
    const char *archetype, *component;
    cadre_index_options options;
} cdr_index_entry;

/* `options.name` is always set, and unique. */
typedef struct cdr_system_entry {
    cadre_system_desc desc;
    cadre_system_options options;
    cadre_system_desc *condition; /* options.condition, for rebinding */
    const char *stem;             /* its name before "#2" is added; NULL if it was given one */
    /* If a namesake was renamed after its bundle: the name that it had, as "update#2". Programs and
     * saves of release 1.0 use that. Else NULL. */
    const char *numbered;
    const char *bundle; /* the innermost that added it, or NULL */
    const char *origin; /* where it is defined, as "file:line", or NULL */
} cdr_system_entry;

struct cadre_schema {
    cadre_allocator allocator;
    cdr_arena arena;
    cadre_error error;    /* the first */
    cdr_name_index names; /* where things are in the arrays below */
    cdr_type_set types;
    CDR_ARRAY(cdr_archetype_entry) archetypes;
    CDR_ARRAY(cadre_archetype_desc) extensions;
    CDR_ARRAY(cdr_family_entry) families;
    CDR_ARRAY(cdr_global_entry) globals;
    CDR_ARRAY(cdr_event_entry) events;
    CDR_ARRAY(cdr_space_entry) spaces;
    CDR_ARRAY(cdr_index_entry) indexes;
    CDR_ARRAY(cdr_watch_entry) watches;
    CDR_ARRAY(cdr_system_entry) systems;
    CDR_ARRAY(cadre_initializer_desc) initializers;
    CDR_ARRAY(cadre_partition_desc) partitions;
    CDR_ARRAY(const char *) bundle_names; /* also of those still declaring */
    const char *declaring;                /* the innermost of those, or NULL */
    CDR_ARRAY(cadre_bundle) bundles;      /* dependencies first */
    CDR_ARRAY(cadre_value) owned;         /* the copied values that need dropping */
};

/* Whether two descriptions of one name are the same declaration; if not, says how they differ. */
cadre_status cdr_component_compare(const char *archetype, const cadre_component_desc *known,
    const cadre_component_desc *given, bool options, cadre_error *error);

/* Whether two lists of terms, each some schema's copy, declare the same. */
bool cdr_terms_equal(const cadre_term *a, uint32_t a_count, const cadre_term *b, uint32_t b_count);

/* The schema's initializer with the name, archetype and terms of `desc`, which is some schema's
 * copy, or NULL. */
cadre_initializer_desc *cdr_schema_find_initializer(const cadre_schema *schema,
    const cadre_initializer_desc *desc);

/* Its position in `archetypes`, or CDR_NONE. */
uint32_t cdr_schema_find_archetype(const cadre_schema *schema, const char *name);

bool cdr_schema_has_bundle(const cadre_schema *schema, const char *name);

/* The type of a system's first term of that kind, or NULL. `desc` may be NULL. */
const cadre_type *cdr_system_term_type(const cadre_system_desc *desc, cadre_term_kind kind);

/* Adds all of `from` to `to`, but of its bundles only the names. */
cadre_status cdr_schema_copy(cadre_schema *to, const cadre_schema *from);

#endif
