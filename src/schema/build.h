/* The steps that turn a model's schema into the model. */
#ifndef CDR_BUILD_H
#define CDR_BUILD_H

#include "schema/model.h"
#include "schema/schema.h"

/* A tracker that some term asks for, before its hidden components have places. */
typedef struct cdr_tracker_wish {
    uint32_t system, archetype, position, key, key_position;
    uint32_t next;     /* while laying out: the next wish in the same archetype, or CDR_NONE */
    const char *watch; /* for the host, whose `system` is CDR_NONE: the name of its watch */
} cdr_tracker_wish;

typedef struct cdr_model_builder {
    cdr_model *model;
    cadre_schema *schema;
    cdr_arena *arena;
    const char **names; /* of the archetypes */
    CDR_ARRAY(cdr_tracker_wish) wishes;
    CDR_ARRAY(cdr_cell_model) cells; /* `model->cells` points here until the end */
    cadre_error *error;
} cdr_model_builder;

#define CDR_MODEL_NO_MEMORY(builder) CDR_NO_MEMORY((builder)->error, "resolving a schema")

/* Makes a model, with one user, by calling `steps` on an empty one whose schema is empty. */
typedef cadre_status cdr_model_steps(cdr_model_builder *builder, const void *context);
cadre_status cdr_model_assemble(const cadre_allocator *allocator, cdr_model_steps *steps,
    const void *context, cdr_model **model, cadre_error *error);

/* Laying out: make room, then begin each archetype in turn and place its components. Names and
 * types are not copied. */
cadre_status cdr_model_make_room(cdr_model_builder *builder, uint32_t archetypes,
    size_t components);
cdr_archetype_model *cdr_model_begin_archetype(cdr_model_builder *builder, uint32_t index,
    const char *name, cadre_archetype_options options);
void cdr_model_place(cdr_model *model, cdr_archetype_model *archetype,
    const cadre_component_desc *desc, cdr_role role);

/* Checks `packed` and resolves `group_by`, once the components are placed. */
cadre_status cdr_model_resolve_packing(cdr_model_builder *builder, cdr_archetype_model *archetype);

/* Resolves the schema's families, once every archetype is laid out. */
cadre_status cdr_model_add_families(cdr_model_builder *builder);

/* Works out each component's links and each archetype's inbound ones. */
cadre_status cdr_model_link(cdr_model_builder *builder);

/* Adds to `wishes` the trackers that a system's terms ask for. */
cadre_status cdr_model_gather_wishes(cdr_model_builder *builder, uint32_t system);

/* Resolves the host's watches, and adds their trackers to `wishes`. */
cadre_status cdr_model_gather_watches(cdr_model_builder *builder);

/* Refuses a queue whose events could not wait for the host. */
cadre_status cdr_model_check_host_event(const cdr_model_builder *builder,
    const cdr_cell_model *queue);

/* Once the terms are resolved: adds a cell for each system that has parameters. */
cadre_status cdr_model_add_params(cdr_model_builder *builder);

/* Once the terms are resolved: adds the run counts, the seed, the time step and the count of ids,
 * each where something uses it. */
cadre_status cdr_model_add_simulation(cdr_model_builder *builder);

/* Refuses an archetype with two ids, or an id of another type. */
cadre_status cdr_model_check_id(const cdr_model_builder *builder,
    const cdr_archetype_model *archetype);

/* Fills in the hidden components, and adds the trackers' cells. */
cadre_status cdr_model_add_trackers(cdr_model_builder *builder);

cadre_status cdr_model_add_initializers(cdr_model_builder *builder);

/* Gives each default isotope its default. */
cadre_status cdr_model_add_defaults(cdr_model_builder *builder);

/* Runs the initializer of a default isotope, if the component is one and has one. */
void cdr_model_compute_default(const cdr_component_model *component);

/* Resolves the terms of one of the model's systems, and adds the cells that they need. */
cadre_status cdr_model_resolve_terms(cdr_model_builder *builder, uint32_t system);

/* Adds a cell and works out its links. A NULL name stands for a failed allocation. */
cadre_status cdr_model_add_cell(cdr_model_builder *builder, cdr_cell_model cell, uint32_t *index);

/* The type of that name from cadre_builtin_type. */
cadre_status cdr_model_builtin(cdr_model_builder *builder, const char *name, const cdr_type **type);

/* The component that a term names in an archetype, checked against what the term declares. */
cadre_status cdr_model_term_component(const cdr_model *model, uint32_t archetype,
    const cadre_term *term, uint32_t *component, cadre_error *error);

#endif
