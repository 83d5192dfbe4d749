/* Adding systems and initializers to a schema. */
#include "schema/schema.h"

static cadre_status schema_keep_terms(cadre_schema *schema, const cadre_term **terms,
    uint32_t count, bool nested)
{
    if (count > 0 && !*terms)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "its terms are null");
    cadre_term *const kept = CDR_ARENA_NEW(&schema->arena, cadre_term, count);
    if (!kept)
        return CDR_SCHEMA_NO_MEMORY(schema);
    for (uint32_t i = 0; i < count; i++) {
        cadre_term *const term = &kept[i];
        *term = (*terms)[i];
        if (term->kind < CADRE_TERM_READ || term->kind > CADRE_TERM_RECEIVES)
            return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "term %u is of no known kind", i);
        if (nested && term->term_count > 0)
            return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "terms nest only one level deep");
        CDR_TRY(cdr_schema_keep_component(schema, &term->declared));
        if (!term->component && term->declared)
            term->component = term->declared->name;
        CDR_TRY(cdr_schema_keep_text(schema, &term->archetype));
        CDR_TRY(cdr_schema_keep_text(schema, &term->component));
        CDR_TRY(cdr_schema_keep_text(schema, &term->field));
        CDR_TRY(cdr_schema_keep_type(schema, &term->type));
        CDR_TRY(schema_keep_terms(schema, &term->terms, term->term_count, true));
    }
    *terms = kept;
    return CADRE_OK;
}

static bool terms_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool terms_same_type(const cadre_type *a, const cadre_type *b)
{
    return a && b ? cdr_type_check(cdr_type_of(a), b, NULL) == CADRE_OK : a == b;
}

bool cdr_terms_equal(const cadre_term *a, uint32_t a_count, const cadre_term *b, uint32_t b_count)
{
    if (a_count != b_count)
        return false;
    for (uint32_t i = 0; i < a_count; i++, a++, b++) {
        if (a->kind != b->kind || a->key != b->key || !a->start != !b->start ||
            !a->merge != !b->merge || !terms_same_text(a->archetype, b->archetype) ||
            !terms_same_text(a->component, b->component) || !terms_same_text(a->field, b->field) ||
            !terms_same_type(a->type, b->type) ||
            !cdr_terms_equal(a->terms, a->term_count, b->terms, b->term_count))
            return false;
        if (a->declared && b->declared &&
            cdr_component_compare("", a->declared, b->declared, false, NULL) != CADRE_OK)
            return false;
    }
    return true;
}

static cadre_status schema_keep_system(cadre_schema *schema, cadre_system_desc *desc)
{
    if (!desc->run)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "it has no function to run");
    CDR_TRY(cdr_schema_keep_text(schema, &desc->name));
    CDR_TRY(cdr_schema_keep_text(schema, &desc->archetype));
    return schema_keep_terms(schema, &desc->terms, desc->term_count, false);
}

static bool schema_has_system(const cadre_schema *schema, const char *name)
{
    for (uint32_t i = 0; i < schema->systems.count; i++) {
        if (strcmp(schema->systems.items[i].options.name, name) == 0)
            return true;
    }
    return false;
}

static cadre_status schema_name_system(cadre_schema *schema, cdr_system_entry *entry)
{
    const char **const name = &entry->options.name;
    if (*name && schema_has_system(schema, *name))
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "another system has that name");
    if (*name)
        return cdr_schema_keep_text(schema, name);
    uint32_t number = 0;
    for (uint32_t i = 0; i < schema->systems.count; i++) {
        const cdr_system_entry *const other = &schema->systems.items[i];
        const size_t length = strlen(entry->desc.name);
        number += strncmp(other->options.name, entry->desc.name, length) == 0 &&
                  (other->options.name[length] == '#' || other->options.name[length] == '\0');
    }
    *name = entry->desc.name;
    while (*name && schema_has_system(schema, *name))
        *name = cdr_arena_format(&schema->arena, "%s#%u", entry->desc.name, ++number);
    return *name ? CADRE_OK : CDR_SCHEMA_NO_MEMORY(schema);
}

static cadre_status schema_keep_options(cadre_schema *schema, cdr_system_entry *entry)
{
    cadre_system_options *const options = &entry->options;
    CDR_TRY(cdr_schema_keep_text(schema, &options->partition));
    CDR_TRY(cdr_schema_keep_text(schema, &options->before));
    CDR_TRY(cdr_schema_keep_text(schema, &options->after));
    CDR_TRY(cdr_schema_keep_text(schema, &options->alias));
    CDR_TRY(cdr_schema_keep_value(schema, &options->params));
    CDR_TRY(cdr_schema_keep_value(schema, &options->local));
    if (options->key_count > 0 && !options->keys)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "its keys are null");
    uint32_t *const keys = CDR_ARENA_NEW(&schema->arena, uint32_t, options->key_count);
    entry->condition =
        options->condition ? CDR_ARENA_NEW(&schema->arena, cadre_system_desc, 1) : NULL;
    if (!keys || (options->condition && !entry->condition))
        return CDR_SCHEMA_NO_MEMORY(schema);
    options->keys =
        options->key_count ? memcpy(keys, options->keys, options->key_count * sizeof *keys) : NULL;
    if (!options->condition)
        return CADRE_OK;
    *entry->condition = *options->condition;
    options->condition = entry->condition;
    if (!entry->condition->name)
        entry->condition->name = "condition";
    return schema_keep_system(schema, entry->condition);
}

cadre_status cadre_schema_add_system(cadre_schema *schema, const cadre_system_desc *desc,
    const cadre_system_options *options)
{
    CDR_TRY(cdr_schema_begin(schema, desc, "system"));
    cdr_system_entry entry = {.desc = *desc};
    if (options)
        entry.options = *options;
    const char *const name = entry.options.name ? entry.options.name : desc->name;
    if (!name || !name[0])
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "a system has no name");
    if (!desc->name)
        entry.desc.name = name;
    if (schema_keep_system(schema, &entry.desc) != CADRE_OK ||
        schema_name_system(schema, &entry) != CADRE_OK ||
        schema_keep_options(schema, &entry) != CADRE_OK) {
        cdr_error_prefix(&schema->error, "system '%s': ", name);
        return schema->error.status;
    }
    if (entry.options.partition) {
        const cadre_partition_desc partition = {.name = entry.options.partition};
        CDR_TRY(cadre_schema_add_partition(schema, &partition));
    }
    return CDR_PUSH(&schema->allocator, &schema->systems, entry) ? CADRE_OK
                                                                 : CDR_SCHEMA_NO_MEMORY(schema);
}

cadre_initializer_desc *cdr_schema_find_initializer(const cadre_schema *schema,
    const cadre_initializer_desc *desc)
{
    for (uint32_t i = 0; i < schema->initializers.count; i++) {
        cadre_initializer_desc *const known = &schema->initializers.items[i];
        if (strcmp(known->name, desc->name) == 0 &&
            strcmp(known->archetype, desc->archetype) == 0 &&
            cdr_terms_equal(known->terms, known->term_count, desc->terms, desc->term_count))
            return known;
    }
    return NULL;
}

cadre_status cadre_schema_add_initializer(cadre_schema *schema, const cadre_initializer_desc *desc)
{
    CDR_TRY(cdr_schema_begin(schema, desc, "initializer"));
    cadre_initializer_desc kept = *desc;
    if (!kept.name || !kept.archetype || !kept.run)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "initializer '%s' lacks its name, its archetype or its function",
            kept.name ? kept.name : "");
    CDR_TRY(cdr_schema_keep_text(schema, &kept.name));
    CDR_TRY(cdr_schema_keep_text(schema, &kept.archetype));
    if (schema_keep_terms(schema, &kept.terms, kept.term_count, true) != CADRE_OK) {
        cdr_error_prefix(&schema->error, "initializer '%s': ", kept.name);
        return schema->error.status;
    }
    if (cdr_schema_find_initializer(schema, &kept))
        return CADRE_OK;
    return CDR_PUSH(&schema->allocator, &schema->initializers, kept) ? CADRE_OK
                                                                     : CDR_SCHEMA_NO_MEMORY(schema);
}
