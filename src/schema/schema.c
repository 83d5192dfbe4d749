/* A schema's life, and its globals, events, partitions and bundles. */
#include "schema/schema.h"

#include "types/value.h"

cadre_schema *cadre_schema_create_with(const cadre_allocator *allocator)
{
    const bool whole = cdr_allocator_is_whole(allocator);
    cadre_schema *const schema = CDR_NEW(whole ? allocator : NULL, cadre_schema, 1);
    if (!schema)
        return NULL;
    if (!whole)
        cdr_error_set(&schema->error, CADRE_ERROR_ARGUMENT, "the schema: " CDR_HALF_ALLOCATOR);
    else if (allocator)
        schema->allocator = *allocator;
    schema->arena.allocator = &schema->allocator;
    return schema;
}

cadre_schema *cadre_schema_create(void)
{
    return cadre_schema_create_with(NULL);
}

void cadre_schema_destroy(cadre_schema *schema)
{
    if (!schema)
        return;
    const cadre_allocator allocator = schema->allocator;
    for (uint32_t i = 0; i < schema->owned.count; i++) {
        const cadre_value *const value = &schema->owned.items[i];
        cdr_value_drop(cdr_type_of(value->type), (void *)value->data, 1);
    }
    CDR_ARRAY_FREE(&allocator, &schema->types);
    CDR_ARRAY_FREE(&allocator, &schema->archetypes);
    CDR_ARRAY_FREE(&allocator, &schema->extensions);
    CDR_ARRAY_FREE(&allocator, &schema->globals);
    CDR_ARRAY_FREE(&allocator, &schema->events);
    CDR_ARRAY_FREE(&allocator, &schema->systems);
    CDR_ARRAY_FREE(&allocator, &schema->initializers);
    CDR_ARRAY_FREE(&allocator, &schema->partitions);
    CDR_ARRAY_FREE(&allocator, &schema->bundle_names);
    CDR_ARRAY_FREE(&allocator, &schema->bundles);
    CDR_ARRAY_FREE(&allocator, &schema->owned);
    cdr_arena_free(&schema->arena);
    CDR_DELETE(&allocator, schema, 1);
}

cadre_status cdr_schema_begin(cadre_schema *schema, const void *desc, const char *what)
{
    if (!schema)
        return CADRE_ERROR_ARGUMENT;
    CDR_TRY(schema->error.status);
    if (!desc)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "a null %s was added", what);
    return CADRE_OK;
}

cadre_status cdr_schema_keep_text(cadre_schema *schema, const char **text)
{
    return cdr_arena_keep(&schema->arena, text) ? CADRE_OK : CDR_SCHEMA_NO_MEMORY(schema);
}

cadre_status cdr_schema_keep_type(cadre_schema *schema, const cadre_type **type)
{
    const cdr_type *kept;
    if (!*type)
        return CADRE_OK;
    CDR_TRY(cdr_type_intern(&schema->types, &schema->arena, *type, &kept, &schema->error));
    *type = &kept->desc;
    return CADRE_OK;
}

cadre_status cdr_schema_keep_value(cadre_schema *schema, cadre_value *value)
{
    if (!value->type != !value->data)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "a value lacks its type or its data");
    if (!value->type)
        return CADRE_OK;
    CDR_TRY(cdr_schema_keep_type(schema, &value->type));
    const cdr_type *const type = cdr_type_of(value->type);
    void *const copy = cdr_arena_allocate(&schema->arena, type->desc.size, type->desc.alignment);
    if (!copy || !CDR_RESERVE(&schema->allocator, &schema->owned, schema->owned.count + 1))
        return CDR_SCHEMA_NO_MEMORY(schema);
    CDR_TRY(cdr_value_copy(type, copy, value->data, &schema->allocator, &schema->error));
    value->data = copy;
    if (type->owned)
        schema->owned.items[schema->owned.count++] = *value;
    return CADRE_OK;
}

static cadre_status schema_merge_global(cadre_schema *schema, cdr_global_entry *entry,
    const cadre_global_options *options)
{
    const cadre_value *const known = &entry->options.initial;
    cadre_value initial = options->initial;
    entry->options.pinned |= options->pinned;
    entry->options.transient |= options->transient;
    CDR_TRY(cdr_schema_keep_value(schema, &initial));
    if (!initial.type)
        return CADRE_OK;
    CDR_TRY(cdr_type_check(entry->type, initial.type, &schema->error));
    if (known->type && !cdr_value_equal(entry->type, known->data, initial.data))
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "it has two different initial values");
    entry->options.initial = initial;
    return CADRE_OK;
}

cadre_status cadre_schema_add_global(cadre_schema *schema, const cadre_type *type,
    const cadre_global_options *options)
{
    CDR_TRY(cdr_schema_begin(schema, type, "global"));
    CDR_TRY(cdr_schema_keep_type(schema, &type));
    const cdr_global_entry fresh = {.type = cdr_type_of(type)};
    uint32_t index = 0;
    while (index < schema->globals.count && schema->globals.items[index].type != fresh.type)
        index++;
    if (index == schema->globals.count && !CDR_PUSH(&schema->allocator, &schema->globals, fresh))
        return CDR_SCHEMA_NO_MEMORY(schema);
    if (options && schema_merge_global(schema, &schema->globals.items[index], options) != CADRE_OK)
        cdr_error_prefix(&schema->error, "global '%s': ", type->name);
    return schema->error.status;
}

cadre_status cadre_schema_add_event(cadre_schema *schema, const cadre_type *type)
{
    CDR_TRY(cdr_schema_begin(schema, type, "event"));
    CDR_TRY(cdr_schema_keep_type(schema, &type));
    for (uint32_t i = 0; i < schema->events.count; i++) {
        if (schema->events.items[i] == cdr_type_of(type))
            return CADRE_OK;
    }
    return CDR_PUSH(&schema->allocator, &schema->events, cdr_type_of(type))
               ? CADRE_OK
               : CDR_SCHEMA_NO_MEMORY(schema);
}

cadre_status cadre_schema_add_partition(cadre_schema *schema, const cadre_partition_desc *desc)
{
    CDR_TRY(cdr_schema_begin(schema, desc, "partition"));
    cadre_partition_desc kept = *desc;
    if (!kept.name || !kept.name[0] || strchr(kept.name, ','))
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "the name of partition '%s' is empty or holds a comma", kept.name ? kept.name : "");
    CDR_TRY(cdr_schema_keep_text(schema, &kept.name));
    CDR_TRY(cdr_schema_keep_text(schema, &kept.before));
    CDR_TRY(cdr_schema_keep_text(schema, &kept.after));
    return CDR_PUSH(&schema->allocator, &schema->partitions, kept) ? CADRE_OK
                                                                   : CDR_SCHEMA_NO_MEMORY(schema);
}

cadre_status cadre_schema_add_bundle(cadre_schema *schema, const cadre_bundle *bundle)
{
    CDR_TRY(cdr_schema_begin(schema, bundle, "bundle"));
    cadre_bundle kept = *bundle;
    if (!kept.name || !kept.name[0])
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "a bundle has no name");
    for (uint32_t i = 0; i < schema->bundle_names.count; i++) {
        if (strcmp(schema->bundle_names.items[i], kept.name) == 0)
            return CADRE_OK;
    }
    CDR_TRY(cdr_schema_keep_text(schema, &kept.name));
    if (!CDR_PUSH(&schema->allocator, &schema->bundle_names, kept.name))
        return CDR_SCHEMA_NO_MEMORY(schema);
    if (kept.declare)
        kept.declare(kept.context, schema);
    CDR_TRY(schema->error.status);
    return CDR_PUSH(&schema->allocator, &schema->bundles, kept) ? CADRE_OK
                                                                : CDR_SCHEMA_NO_MEMORY(schema);
}

cadre_status cdr_schema_copy(cadre_schema *to, const cadre_schema *from)
{
    for (uint32_t i = 0; i < from->archetypes.count; i++) {
        const cdr_archetype_entry *const entry = &from->archetypes.items[i];
        CDR_TRY(cadre_schema_add_archetype(to, &entry->desc, &entry->options));
    }
    for (uint32_t i = 0; i < from->extensions.count; i++)
        CDR_TRY(cadre_schema_add_extension(to, &from->extensions.items[i]));
    for (uint32_t i = 0; i < from->globals.count; i++) {
        const cdr_global_entry *const entry = &from->globals.items[i];
        CDR_TRY(cadre_schema_add_global(to, &entry->type->desc, &entry->options));
    }
    for (uint32_t i = 0; i < from->events.count; i++)
        CDR_TRY(cadre_schema_add_event(to, &from->events.items[i]->desc));
    for (uint32_t i = 0; i < from->partitions.count; i++)
        CDR_TRY(cadre_schema_add_partition(to, &from->partitions.items[i]));
    for (uint32_t i = 0; i < from->systems.count; i++) {
        const cdr_system_entry *const entry = &from->systems.items[i];
        CDR_TRY(cadre_schema_add_system(to, &entry->desc, &entry->options));
    }
    for (uint32_t i = 0; i < from->initializers.count; i++)
        CDR_TRY(cadre_schema_add_initializer(to, &from->initializers.items[i]));
    return CADRE_OK;
}
