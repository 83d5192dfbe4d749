/* Value indexes as a model has them. */
#ifndef CDR_SCHEMA_INDEXES_H
#define CDR_SCHEMA_INDEXES_H

#include "schema/build.h"

#include <cadre/index.h>

typedef struct cdr_index_model {
    const cdr_index_entry *entry;
    cadre_index_options options;
    uint32_t subject; /* the index of its component or, on a family, of the shared one */
    bool on_family;
    const uint32_t *components; /* for each member; CDR_NONE where it lacks the component */
    uint32_t member_count;
    const cdr_type *type;
} cdr_index_model;

/* Resolves and checks the schema's indexes, once the layout is final. */
cadre_status cdr_model_add_indexes(cdr_model_builder *builder);

/* The position of the index on a component, or on a shared one; else CDR_NONE and (unless `error`
 * is NULL) CADRE_ERROR_UNKNOWN. */
uint32_t cdr_model_find_index(const cdr_model *model, bool on_family, uint32_t subject,
    cadre_error *error);

/* Refuses a schema with an index that the model lacks, or does not have as unique. */
cadre_status cdr_model_check_indexes(const cdr_model *model, const cadre_schema *schema,
    cadre_error *error);

#endif
