/* Spaces as a model has them: checked, and with their coordinates found. */
#ifndef CDR_SCHEMA_SPACES_H
#define CDR_SCHEMA_SPACES_H

#include "schema/build.h"

/* The most bytes of a point, padding included: what cadre_search has room for. */
#define CDR_MAX_POINT_SIZE 32U

/* How a space keeps coordinates. Narrower integers are widened. */
typedef enum cdr_space_form {
    CDR_SPACE_FLOAT,
    CDR_SPACE_DOUBLE,
    CDR_SPACE_INT32,
    CDR_SPACE_INT64
} cdr_space_form;

typedef struct cdr_space_model {
    const cdr_space_entry *entry;
    uint32_t subject; /* the index of its component or, on a family, of the shared one */
    bool on_family;
    const uint32_t *components; /* for each member; CDR_NONE where it lacks the component */
    uint32_t member_count;
    cdr_space_form form;
    uint32_t axes;
    uint32_t scalar_size, size; /* of a coordinate and of the whole, in the user's type */
} cdr_space_model;

/* Resolves and checks the schema's spaces, once the layout is final. */
cadre_status cdr_model_add_spaces(cdr_model_builder *builder);

/* The index of the space on a component, or on a shared one; else CDR_NONE and (unless `error` is
 * NULL) CADRE_ERROR_UNKNOWN. */
uint32_t cdr_model_find_space(const cdr_model *model, bool on_family, uint32_t subject,
    cadre_error *error);

/* Refuses a schema with a space that the model lacks, or has with other options. */
cadre_status cdr_model_check_spaces(const cdr_model *model, const cadre_schema *schema,
    cadre_error *error);

#endif
