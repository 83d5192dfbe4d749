/* The requests about one state of a world, and how any request is run. */
#ifndef CDR_INSPECTOR_REQUESTS_H
#define CDR_INSPECTOR_REQUESTS_H

#include "common/value_json.h"
#include "session.h"

/* request.c */

cdr_request cdr_request_make(cadre_inspector *inspector, const json_t *arguments);

/* Calls the handler once, for about that long. Unless it sets `again`, the request has ended. */
void cdr_request_turn(cdr_request *request, uint64_t nanoseconds);

/* Frees its job. */
void cdr_request_end(cdr_request *request);

/* Zeroed memory of the inspector's; or NULL, with the request refused. */
void *cdr_request_allocate(cdr_request *request, size_t size);

/* The arguments `offset` and `limit`. */
typedef struct cdr_window {
    uint64_t offset, limit;
} cdr_window;

#define CDR_MOST_PAGE 500

bool cdr_take_window(cdr_request *request, cdr_window *window);

/* A reply with `total`, `offset`, and the items under `name`. */
json_t *cdr_page_reply(const cdr_window *window, uint64_t total, const char *name, json_t *items);

/* names.c */

static inline bool cdr_has_keys(const cadre_component_desc *desc)
{
    return desc->kind == CADRE_COMPONENT_ISOTOPE || desc->kind == CADRE_COMPONENT_DEFAULT_ISOTOPE;
}

static inline bool cdr_is_strong(const cadre_type *type)
{
    return type->kind == CADRE_TYPE_REFERENCE || type->kind == CADRE_TYPE_FAMILY_REFERENCE;
}

static inline bool cdr_is_weak(const cadre_type *type)
{
    return type->kind == CADRE_TYPE_WEAK || type->kind == CADRE_TYPE_FAMILY_WEAK;
}

/* The archetype at position `member` of what a reference can name; null past the last. */
cadre_archetype cdr_target_archetype(const cadre_world *world, const cadre_type *type,
    uint32_t member);

/* What a reference of any kind names. Its slot is 0 if it is null, or if that is no entity. */
cadre_entity cdr_referent(cadre_world *world, const cadre_type *type, const void *value);

bool cdr_is_deleting(cadre_world *world, cadre_entity entity);

/* Where a request's place lies: in a component of an entity or, without a slot, in a global. */
typedef struct cdr_spot {
    cadre_entity entity;
    cdr_field field;        /* of a global, only `path` */
    const cadre_type *type; /* of the whole value; NULL for a tag */
    const void *value;      /* NULL if it is absent, or a tag */
} cdr_spot;

bool cdr_take_spot(cdr_request *request, cdr_spot *spot);

/* The first keys of an isotope that an entity holds, or with slot 0 any. Gives how many it stored.
 */
uint32_t cdr_first_keys(cadre_world *world, cadre_component component, uint32_t slot,
    uint32_t *keys, uint32_t capacity);

uint32_t cdr_component_count(const cadre_world *world, cadre_archetype archetype);

json_t *cdr_whole_json(cadre_world *world, const cadre_type *type, const void *value,
    size_t budget);

/* The JSON of a component that the entity has. */
json_t *cdr_component_json(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t slot, size_t budget);

/* Adds the key's name to an object, if it has one. */
json_t *cdr_with_key_name(json_t *object, const char *member, cadre_world *world,
    cadre_component component, uint32_t key);

/* tree.c: the schema's `hierarchies`. */
json_t *cdr_hierarchies_json(cadre_world *world);

/* The handlers, each in the file of its name unless that is given. */
cdr_handler cdr_answer_schema, cdr_answer_rows, cdr_answer_tree, cdr_answer_points,
    cdr_answer_schedule;
cdr_handler cdr_answer_archetypes, cdr_answer_cells;               /* overview.c */
cdr_handler cdr_answer_entity, cdr_answer_get, cdr_answer_holders; /* entity.c */
cdr_handler cdr_answer_set, cdr_answer_add, cdr_answer_remove, cdr_answer_create, cdr_answer_clone,
    cdr_answer_spawn, cdr_answer_delete, cdr_answer_enable; /* changes.c */

#endif
