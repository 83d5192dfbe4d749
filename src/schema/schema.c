/* Checking declarations, and copying them into a schema. */
#include "schema/schema.h"

#include "base/names.h"
#include "schema/model.h"
#include "types/value.h"

#define SCHEMA_FAIL(schema, status, ...) CDR_FAIL(&(schema)->error, status, __VA_ARGS__)
#define SCHEMA_NO_MEMORY(schema) CDR_NO_MEMORY(&(schema)->error, "filling a schema")

/* Adds to one of the schema's arrays, and gives a status. */
#define SCHEMA_PUSH(schema, array, value) \
    (CDR_PUSH(&(schema)->allocator, &(schema)->array, value) ? CADRE_OK : SCHEMA_NO_MEMORY(schema))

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

/* The guard of each adding function: the earlier error, or one for a null `desc`. */
static cadre_status schema_begin(cadre_schema *schema, const void *desc, const char *what)
{
    if (!schema)
        return CADRE_ERROR_ARGUMENT;
    CDR_TRY(schema->error.status);
    if (!desc)
        return SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "a null %s was added", what);
    return CADRE_OK;
}

/* Each `keep` replaces a pointer to the user's memory by one to the schema's copy. NULL stays. */
static cadre_status schema_keep_text(cadre_schema *schema, const char **text)
{
    return cdr_arena_keep(&schema->arena, text) ? CADRE_OK : SCHEMA_NO_MEMORY(schema);
}

static cadre_status schema_keep_type(cadre_schema *schema, const cadre_type **type)
{
    const cdr_type *kept;
    if (!*type)
        return CADRE_OK;
    CDR_TRY(cdr_type_intern(&schema->types, &schema->arena, *type, &kept, &schema->error));
    *type = &kept->desc;
    return CADRE_OK;
}

static cadre_status schema_keep_value(cadre_schema *schema, cadre_value *value)
{
    if (!value->type != !value->data)
        return SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "a value lacks its type or its data");
    if (!value->type)
        return CADRE_OK;
    CDR_TRY(schema_keep_type(schema, &value->type));
    const cdr_type *const type = cdr_type_of(value->type);
    void *const copy = cdr_arena_allocate(&schema->arena, type->desc.size, type->desc.alignment);
    if (!copy || !CDR_RESERVE(&schema->allocator, &schema->owned, schema->owned.count + 1))
        return SCHEMA_NO_MEMORY(schema);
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
    CDR_TRY(schema_keep_value(schema, &initial));
    if (!initial.type)
        return CADRE_OK;
    CDR_TRY(cdr_type_check(entry->type, initial.type, &schema->error));
    if (known->type && !cdr_value_equal(entry->type, known->data, initial.data))
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "it has two different initial values");
    entry->options.initial = initial;
    return CADRE_OK;
}

cadre_status cadre_schema_add_global(cadre_schema *schema, const cadre_type *type,
    const cadre_global_options *options)
{
    CDR_TRY(schema_begin(schema, type, "global"));
    CDR_TRY(schema_keep_type(schema, &type));
    const cdr_global_entry fresh = {.type = cdr_type_of(type)};
    uint32_t index = 0;
    while (index < schema->globals.count && schema->globals.items[index].type != fresh.type)
        index++;
    if (index == schema->globals.count && !CDR_PUSH(&schema->allocator, &schema->globals, fresh))
        return SCHEMA_NO_MEMORY(schema);
    if (options && schema_merge_global(schema, &schema->globals.items[index], options) != CADRE_OK)
        cdr_error_prefix(&schema->error, "global '%s': ", type->name);
    return schema->error.status;
}

cadre_status cadre_schema_add_event(cadre_schema *schema, const cadre_type *type)
{
    CDR_TRY(schema_begin(schema, type, "event"));
    CDR_TRY(schema_keep_type(schema, &type));
    for (uint32_t i = 0; i < schema->events.count; i++) {
        if (schema->events.items[i] == cdr_type_of(type))
            return CADRE_OK;
    }
    return SCHEMA_PUSH(schema, events, cdr_type_of(type));
}

cadre_status cadre_schema_add_partition(cadre_schema *schema, const cadre_partition_desc *desc)
{
    CDR_TRY(schema_begin(schema, desc, "partition"));
    cadre_partition_desc kept = *desc;
    if (!kept.name || !kept.name[0] || strchr(kept.name, ','))
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "the name of partition '%s' is empty or holds a comma", kept.name ? kept.name : "");
    CDR_TRY(schema_keep_text(schema, &kept.name));
    CDR_TRY(schema_keep_text(schema, &kept.before));
    CDR_TRY(schema_keep_text(schema, &kept.after));
    return SCHEMA_PUSH(schema, partitions, kept);
}

cadre_status cadre_schema_add_bundle(cadre_schema *schema, const cadre_bundle *bundle)
{
    CDR_TRY(schema_begin(schema, bundle, "bundle"));
    cadre_bundle kept = *bundle;
    if (!kept.name || !kept.name[0])
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "a bundle has no name");
    for (uint32_t i = 0; i < schema->bundle_names.count; i++) {
        if (strcmp(schema->bundle_names.items[i], kept.name) == 0)
            return CADRE_OK;
    }
    CDR_TRY(schema_keep_text(schema, &kept.name));
    /* Named before it declares, so that bundles which depend on each other come to an end. */
    CDR_TRY(SCHEMA_PUSH(schema, bundle_names, kept.name));
    if (kept.declare)
        kept.declare(kept.context, schema);
    CDR_TRY(schema->error.status);
    return SCHEMA_PUSH(schema, bundles, kept);
}

/* What is wrong with a description whose type is the schema's, or NULL. */
static const char *schema_component_fault(const cadre_component_desc *desc)
{
    const cdr_type *const type = cdr_type_of(desc->type);
    if ((uint32_t)desc->kind > CADRE_COMPONENT_DEFAULT_ISOTOPE)
        return "is of an unknown kind";
    if ((desc->kind == CADRE_COMPONENT_TAG) != !type)
        return type ? "is a tag, but has a type" : "has no type";
    if ((uint32_t)desc->on_delete > CADRE_CASCADE)
        return "has an unknown on_delete rule";
    if (desc->on_delete != CADRE_INHERIT && !(type && type->references))
        return "has an on_delete rule, but holds no reference";
    if (desc->sparse && desc->kind != CADRE_COMPONENT_OPTIONAL &&
        desc->kind != CADRE_COMPONENT_FINALIZER && desc->kind != CADRE_COMPONENT_ISOTOPE)
        return "is sparse, which only optionals, finalizers and optional isotopes can be";
    if (desc->tracked && type && !(type->copyable && type->saveable))
        return "is tracked, so its type needs a copy hook, and save and load hooks to compare it";
    return NULL;
}

static cadre_status schema_keep_component(cadre_schema *schema, const cadre_component_desc **desc)
{
    if (!*desc)
        return CADRE_OK;
    cadre_component_desc *const kept = CDR_ARENA_NEW(&schema->arena, cadre_component_desc, 1);
    if (!kept)
        return SCHEMA_NO_MEMORY(schema);
    *kept = **desc;
    *desc = kept;
    if (!cdr_is_identifier(kept->name))
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "the name of component '%s' is not an identifier of at most %d bytes",
            kept->name ? kept->name : "", CADRE_MAX_NAME);
    CDR_TRY(schema_keep_text(schema, &kept->name));
    CDR_TRY(schema_keep_text(schema, &kept->alias));
    if (schema_keep_type(schema, &kept->type) != CADRE_OK) {
        cdr_error_prefix(&schema->error, "component '%s': ", kept->name);
        return schema->error.status;
    }
    const char *const fault = schema_component_fault(kept);
    if (fault)
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "component '%s' %s", kept->name, fault);
    return CADRE_OK;
}

cadre_status cdr_component_compare(const char *archetype, const cadre_component_desc *known,
    const cadre_component_desc *given, bool options, cadre_error *error)
{
    if (known->kind != given->kind)
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "%s.%s is of the kind '%s', not '%s'", archetype,
            known->name, cdr_component_kind_name(known->kind),
            cdr_component_kind_name(given->kind));
    if (known->type && cdr_type_check(cdr_type_of(known->type), given->type, error) != CADRE_OK) {
        cdr_error_prefix(error, "%s.%s: ", archetype, known->name);
        return CADRE_ERROR_LAYOUT;
    }
    if (options && (known->on_delete != given->on_delete || known->tracked != given->tracked ||
                       known->sparse != given->sparse))
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "%s.%s is declared twice with other options",
            archetype, known->name);
    return CADRE_OK;
}

static const cadre_component_desc *schema_find_component(const cadre_archetype_desc *desc,
    const char *name)
{
    for (uint32_t i = 0; i < desc->component_count; i++) {
        if (strcmp(desc->components[i]->name, name) == 0)
            return desc->components[i];
    }
    return NULL;
}

static cadre_status schema_keep_components(cadre_schema *schema, cadre_archetype_desc *desc)
{
    const cadre_archetype_desc given = *desc;
    if (given.component_count > CADRE_MAX_COMPONENTS)
        return SCHEMA_FAIL(schema, CADRE_ERROR_LIMIT, "it has %u components; the limit is %d",
            given.component_count, CADRE_MAX_COMPONENTS);
    const cadre_component_desc **const kept =
        CDR_ARENA_NEW(&schema->arena, const cadre_component_desc *, given.component_count);
    if (!kept)
        return SCHEMA_NO_MEMORY(schema);
    desc->components = kept;
    desc->component_count = 0;
    for (uint32_t i = 0; i < given.component_count; i++) {
        if (!given.components || !given.components[i])
            return SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "component %u is null", i);
        kept[i] = given.components[i];
        CDR_TRY(schema_keep_component(schema, &kept[i]));
        if (strcmp(kept[i]->name, "deleting") == 0 || schema_find_component(desc, kept[i]->name))
            return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "it already has a component '%s'",
                kept[i]->name);
        desc->component_count++;
    }
    return CADRE_OK;
}

static cadre_status schema_keep_archetype(cadre_schema *schema, cadre_archetype_desc *desc)
{
    if (!cdr_is_identifier(desc->name))
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "the name of archetype '%s' is not an identifier of at most %d bytes",
            desc->name ? desc->name : "", CADRE_MAX_NAME);
    CDR_TRY(schema_keep_text(schema, &desc->name));
    if (schema_keep_components(schema, desc) != CADRE_OK)
        cdr_error_prefix(&schema->error, "archetype '%s': ", desc->name);
    return schema->error.status;
}

static cadre_status schema_merge_archetype(cadre_schema *schema, cdr_archetype_entry *known,
    const cdr_archetype_entry *given)
{
    const char *const name = known->desc.name;
    for (uint32_t i = 0; i < given->desc.component_count; i++) {
        const cadre_component_desc *const other = given->desc.components[i];
        const cadre_component_desc *const own = schema_find_component(&known->desc, other->name);
        if (!own)
            return SCHEMA_FAIL(schema, CADRE_ERROR_LAYOUT,
                "archetype '%s' is declared both with and without '%s'", name, other->name);
        CDR_TRY(cdr_component_compare(name, own, other, true, &schema->error));
    }
    if (known->desc.component_count != given->desc.component_count)
        return SCHEMA_FAIL(schema, CADRE_ERROR_LAYOUT,
            "archetype '%s' is declared with %u components and with %u", name,
            known->desc.component_count, given->desc.component_count);
    cadre_archetype_options *const options = &known->options;
    const uint32_t limit = given->options.max_slots;
    if (options->max_slots != 0 && limit != 0 && options->max_slots != limit)
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "archetype '%s' is given two slot limits",
            name);
    options->max_slots = CDR_MAX(options->max_slots, limit);
    options->append_only |= given->options.append_only;
    options->alias = options->alias ? options->alias : given->options.alias;
    return CADRE_OK;
}

cadre_status cadre_schema_add_archetype(cadre_schema *schema, const cadre_archetype_desc *desc,
    const cadre_archetype_options *options)
{
    CDR_TRY(schema_begin(schema, desc, "archetype"));
    cdr_archetype_entry entry = {.desc = *desc};
    if (options)
        entry.options = *options;
    CDR_TRY(schema_keep_archetype(schema, &entry.desc));
    CDR_TRY(schema_keep_text(schema, &entry.options.alias));
    if (entry.options.max_slots > CADRE_MAX_SLOTS)
        return SCHEMA_FAIL(schema, CADRE_ERROR_LIMIT,
            "archetype '%s' asks for %u slots; the limit is %u", desc->name,
            entry.options.max_slots, CADRE_MAX_SLOTS);
    for (uint32_t i = 0; i < schema->archetypes.count; i++) {
        if (strcmp(schema->archetypes.items[i].desc.name, desc->name) == 0)
            return schema_merge_archetype(schema, &schema->archetypes.items[i], &entry);
    }
    return SCHEMA_PUSH(schema, archetypes, entry);
}

cadre_status cadre_schema_add_extension(cadre_schema *schema, const cadre_archetype_desc *desc)
{
    CDR_TRY(schema_begin(schema, desc, "extension"));
    cadre_archetype_desc kept = *desc;
    CDR_TRY(schema_keep_archetype(schema, &kept));
    return SCHEMA_PUSH(schema, extensions, kept);
}

static cadre_status schema_keep_terms(cadre_schema *schema, const cadre_term **terms,
    uint32_t count, bool nested)
{
    if (count > 0 && !*terms)
        return SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "its terms are null");
    cadre_term *const kept = CDR_ARENA_NEW(&schema->arena, cadre_term, count);
    if (!kept)
        return SCHEMA_NO_MEMORY(schema);
    for (uint32_t i = 0; i < count; i++) {
        cadre_term *const term = &kept[i];
        *term = (*terms)[i];
        if (!cdr_term_kind_of(term->kind))
            return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "term %u is of no known kind", i);
        if (nested && term->term_count > 0)
            return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "terms nest only one level deep");
        CDR_TRY(schema_keep_component(schema, &term->declared));
        if (!term->component && term->declared)
            term->component = term->declared->name;
        CDR_TRY(schema_keep_text(schema, &term->archetype));
        CDR_TRY(schema_keep_text(schema, &term->component));
        CDR_TRY(schema_keep_text(schema, &term->field));
        CDR_TRY(schema_keep_type(schema, &term->type));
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
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "it has no function to run");
    CDR_TRY(schema_keep_text(schema, &desc->name));
    CDR_TRY(schema_keep_text(schema, &desc->archetype));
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
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "another system has that name");
    if (*name)
        return schema_keep_text(schema, name);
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
    return *name ? CADRE_OK : SCHEMA_NO_MEMORY(schema);
}

static cadre_status schema_keep_options(cadre_schema *schema, cdr_system_entry *entry)
{
    cadre_system_options *const options = &entry->options;
    CDR_TRY(schema_keep_text(schema, &options->partition));
    CDR_TRY(schema_keep_text(schema, &options->before));
    CDR_TRY(schema_keep_text(schema, &options->after));
    CDR_TRY(schema_keep_text(schema, &options->alias));
    CDR_TRY(schema_keep_value(schema, &options->params));
    CDR_TRY(schema_keep_value(schema, &options->local));
    if (options->key_count > 0 && !options->keys)
        return SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "its keys are null");
    uint32_t *const keys = CDR_ARENA_NEW(&schema->arena, uint32_t, options->key_count);
    entry->condition =
        options->condition ? CDR_ARENA_NEW(&schema->arena, cadre_system_desc, 1) : NULL;
    if (!keys || (options->condition && !entry->condition))
        return SCHEMA_NO_MEMORY(schema);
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
    CDR_TRY(schema_begin(schema, desc, "system"));
    cdr_system_entry entry = {.desc = *desc};
    if (options)
        entry.options = *options;
    const char *const name = entry.options.name ? entry.options.name : desc->name;
    if (!name || !name[0])
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "a system has no name");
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
    return SCHEMA_PUSH(schema, systems, entry);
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
    CDR_TRY(schema_begin(schema, desc, "initializer"));
    cadre_initializer_desc kept = *desc;
    if (!kept.name || !kept.archetype || !kept.run)
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "initializer '%s' lacks its name, its archetype or its function",
            kept.name ? kept.name : "");
    CDR_TRY(schema_keep_text(schema, &kept.name));
    CDR_TRY(schema_keep_text(schema, &kept.archetype));
    if (schema_keep_terms(schema, &kept.terms, kept.term_count, true) != CADRE_OK) {
        cdr_error_prefix(&schema->error, "initializer '%s': ", kept.name);
        return schema->error.status;
    }
    if (cdr_schema_find_initializer(schema, &kept))
        return CADRE_OK;
    return SCHEMA_PUSH(schema, initializers, kept);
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
