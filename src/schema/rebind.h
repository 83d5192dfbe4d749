/* A rebind first finds the *successor* of each of the model's functions in a fresh schema, which
 * changes nothing and may fail. Then it reports those that have none, and puts the others in place.
 *
 * What the fresh schema does not name may still have one: if it has the same old function as
 * something that is named, it *follows* that. */
#ifndef CDR_REBIND_H
#define CDR_REBIND_H

#include "schema/build.h"

/* Each pointer is into the fresh schema, or NULL. */
typedef struct cdr_system_successor {
    const cdr_system_entry *system;
    const cadre_system_desc *condition;
    bool follows;
    bool keeps_context; /* it follows a system that had another context */
    /* Ascending chains of the known systems whose descriptions have one name, and of those whose
     * conditions have. */
    uint32_t next_alike, next_condition;
    uint32_t next_placed; /* a chain of those whose successors' descriptions have one name */
} cdr_system_successor;

typedef struct cdr_type_successor {
    cdr_type *known;
    const cadre_type *fresh;
    bool followed; /* its twins with the same hooks have successors */
} cdr_type_successor;

typedef struct cdr_rebind {
    cdr_model *model;
    const cadre_schema *fresh;
    cadre_error *error;
    cdr_system_successor *systems;               /* by the model's indexes */
    const cadre_initializer_desc **initializers; /* by those of the model's schema */
    cdr_arena scratch;
    cdr_name_index chains;         /* the first system of each */
    cdr_name_index type_positions; /* in `types`, by the address of the known one */
    CDR_ARRAY(cdr_type_successor) types;
} cdr_rebind;

#define CDR_REBIND_NO_MEMORY(rebind) CDR_NO_MEMORY((rebind)->error, "matching functions")

/* Fills in `systems`. */
cadre_status cdr_rebind_match_systems(cdr_rebind *rebind);

/* Fills in `types`, once all else is matched and checked. */
cadre_status cdr_rebind_match_hooks(cdr_rebind *rebind);

/* The description whose own hooks one of the model's types is to take, or NULL. */
const cadre_type *cdr_rebind_hooks_for(const cdr_rebind *rebind, const cdr_type *known);

/* The successor of one of the model's initializers, or NULL. */
static inline const cadre_initializer_desc *cdr_rebind_initializer_for(const cdr_rebind *rebind,
    const cdr_initializer *known)
{
    return rebind->initializers[known->desc - rebind->model->schema->initializers.items];
}

/* Tells the caller of each function without a successor. */
cadre_status cdr_rebind_report(const cdr_rebind *rebind, const cadre_rebind_options *options);

#endif
