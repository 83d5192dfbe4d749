/* Checking declarations, and copying them into a schema. */
#include "schema/schema.h"

#include "base/names.h"
#include "schema/families.h"
#include "types/value.h"

#define SCHEMA_FAIL(schema, status, ...) CDR_FAIL(&(schema)->error, status, __VA_ARGS__)
#define SCHEMA_NO_MEMORY(schema) CDR_NO_MEMORY(&(schema)->error, "filling a schema")

/* Adds to one of the schema's arrays, and gives a status. */
#define SCHEMA_PUSH(schema, array, value) \
    (CDR_PUSH(&(schema)->allocator, &(schema)->array, value) ? CADRE_OK : SCHEMA_NO_MEMORY(schema))

/* The spaces of a schema's `names`. */
enum {
    SCHEMA_ARCHETYPES,
    SCHEMA_FAMILIES,
    SCHEMA_GLOBALS,
    SCHEMA_EVENTS,
    SCHEMA_WATCHES,
    SCHEMA_BUNDLES,
    SCHEMA_SYSTEMS,
    SCHEMA_NUMBERED, /* by "stem": how many systems are named "stem#...", observers aside */
    SCHEMA_NUMBERED_OBSERVERS, /* and how many observers */
    SCHEMA_INITIALIZERS        /* the first of many spaces, over which archetypes are hashed */
};

static uint32_t schema_find(const cadre_schema *schema, uint32_t space, const char *name)
{
    return cdr_name_index_find(&schema->names, space, cdr_name_of(name));
}

/* Gives one of the schema's own texts a position, in place of any that it had. */
static cadre_status schema_index(cadre_schema *schema, uint32_t space, const char *name,
    uint32_t position)
{
    uint32_t *const kept =
        cdr_name_index_add(&schema->names, &schema->arena, space, cdr_name_of(name), 0);
    if (!kept)
        return SCHEMA_NO_MEMORY(schema);
    *kept = position;
    return CADRE_OK;
}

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
    CDR_ARRAY_FREE(&allocator, &schema->families);
    CDR_ARRAY_FREE(&allocator, &schema->globals);
    CDR_ARRAY_FREE(&allocator, &schema->events);
    CDR_ARRAY_FREE(&allocator, &schema->spaces);
    CDR_ARRAY_FREE(&allocator, &schema->indexes);
    CDR_ARRAY_FREE(&allocator, &schema->watches);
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
    CDR_TRY(cdr_type_intern_apart(&schema->types, &schema->arena, *type, &kept, &schema->error));
    *type = &kept->desc;
    return CADRE_OK;
}

static bool schema_same_type(const cdr_type *a, const cdr_type *b)
{
    return cdr_type_original(a) == cdr_type_original(b);
}

/* `place` is the type of what the value is for, or NULL. The copy has its hooks, and so is rebound
 * with it. */
static cadre_status schema_keep_value(cadre_schema *schema, cadre_value *value,
    const cadre_type *place)
{
    if (!value->type != !value->data)
        return SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "a value lacks its type or its data");
    if (!value->type)
        return CADRE_OK;
    CDR_TRY(schema_keep_type(schema, &value->type));
    if (place && schema_same_type(cdr_type_of(place), cdr_type_of(value->type)))
        value->type = place;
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
    CDR_TRY(schema_keep_value(schema, &initial, &entry->type->desc));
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
    uint32_t index = schema_find(schema, SCHEMA_GLOBALS, type->name);
    if (index == CDR_NONE) {
        index = schema->globals.count;
        CDR_TRY(SCHEMA_PUSH(schema, globals, fresh));
        CDR_TRY(schema_index(schema, SCHEMA_GLOBALS, type->name, index));
    }
    if (options && schema_merge_global(schema, &schema->globals.items[index], options) != CADRE_OK)
        cdr_error_prefix(&schema->error, "global '%s': ", type->name);
    return schema->error.status;
}

cadre_status cadre_schema_add_event_with(cadre_schema *schema, const cadre_type *type,
    const cadre_event_options *options)
{
    CDR_TRY(schema_begin(schema, type, "event"));
    CDR_TRY(schema_keep_type(schema, &type));
    uint32_t index = schema_find(schema, SCHEMA_EVENTS, type->name);
    if (index == CDR_NONE) {
        index = schema->events.count;
        CDR_TRY(SCHEMA_PUSH(schema, events, (cdr_event_entry){.type = cdr_type_of(type)}));
        CDR_TRY(schema_index(schema, SCHEMA_EVENTS, type->name, index));
    }
    if (!options)
        return CADRE_OK;
    if (options->max_waiting != 0 && !options->for_host)
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "event '%s' has '.max_waiting', which needs '.for_host = true'", type->name);
    cadre_event_options *const known = &schema->events.items[index].options;
    known->for_host |= options->for_host;
    known->max_waiting = CDR_MAX(known->max_waiting, options->max_waiting);
    return CADRE_OK;
}

cadre_status cadre_schema_add_event(cadre_schema *schema, const cadre_type *type)
{
    return cadre_schema_add_event_with(schema, type, NULL);
}

cadre_status cadre_schema_add_space(cadre_schema *schema, const char *archetype,
    const char *component, const cadre_space_options *options)
{
    CDR_TRY(schema_begin(schema, archetype ? component : NULL, "name for a space"));
    cdr_space_entry entry = {archetype, component, options ? *options : (cadre_space_options){0}};
    CDR_TRY(schema_keep_text(schema, &entry.archetype));
    CDR_TRY(schema_keep_text(schema, &entry.component));
    return SCHEMA_PUSH(schema, spaces, entry);
}

cadre_status cadre_schema_add_index(cadre_schema *schema, const char *archetype,
    const char *component, const cadre_index_options *options)
{
    CDR_TRY(schema_begin(schema, archetype ? component : NULL, "name for an index"));
    cdr_index_entry entry = {archetype, component, options ? *options : (cadre_index_options){0}};
    CDR_TRY(schema_keep_text(schema, &entry.archetype));
    CDR_TRY(schema_keep_text(schema, &entry.component));
    return SCHEMA_PUSH(schema, indexes, entry);
}

cadre_status cadre_schema_add_changes(cadre_schema *schema, const char *archetype,
    const char *component, uint32_t key)
{
    CDR_TRY(schema_begin(schema, archetype ? component : NULL, "name for the host's changes"));
    cdr_watch_entry entry = {archetype, component, key,
        cdr_arena_format(&schema->arena, "host:%s.%s[%u]", archetype, component, key)};
    if (!entry.name)
        return SCHEMA_NO_MEMORY(schema);
    if (schema_find(schema, SCHEMA_WATCHES, entry.name) != CDR_NONE)
        return CADRE_OK;
    CDR_TRY(schema_keep_text(schema, &entry.archetype));
    CDR_TRY(schema_keep_text(schema, &entry.component));
    CDR_TRY(SCHEMA_PUSH(schema, watches, entry));
    return schema_index(schema, SCHEMA_WATCHES, entry.name, schema->watches.count - 1);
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

bool cdr_schema_has_bundle(const cadre_schema *schema, const char *name)
{
    return schema_find(schema, SCHEMA_BUNDLES, name) != CDR_NONE;
}

static cadre_status schema_name_bundle(cadre_schema *schema, const char **name)
{
    CDR_TRY(schema_keep_text(schema, name));
    CDR_TRY(SCHEMA_PUSH(schema, bundle_names, *name));
    return schema_index(schema, SCHEMA_BUNDLES, *name, schema->bundle_names.count - 1);
}

cadre_status cadre_schema_add_bundle(cadre_schema *schema, const cadre_bundle *bundle)
{
    CDR_TRY(schema_begin(schema, bundle, "bundle"));
    cadre_bundle kept = *bundle;
    if (!kept.name || !kept.name[0])
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "a bundle has no name");
    if (cdr_schema_has_bundle(schema, kept.name))
        return CADRE_OK;
    /* Named before it declares, so that bundles which depend on each other come to an end. */
    CDR_TRY(schema_name_bundle(schema, &kept.name));
    const char *const outer = schema->declaring;
    schema->declaring = kept.name;
    if (kept.declare)
        kept.declare(kept.context, schema);
    schema->declaring = outer;
    CDR_TRY(schema->error.status);
    return SCHEMA_PUSH(schema, bundles, kept);
}

/* What is wrong with a description whose type is the schema's, or NULL. */
static const char *schema_component_fault(const cadre_component_desc *desc)
{
    const cdr_type *const type = cdr_type_of(desc->type);
    if ((uint32_t)desc->kind > CADRE_COMPONENT_ID)
        return "is of an unknown kind";
    if ((desc->kind == CADRE_COMPONENT_TAG) != !type)
        return type ? "is a tag, but has a type" : "has no type";
    if ((uint32_t)desc->on_delete > CADRE_CASCADE)
        return "has an unknown on_delete rule";
    if (desc->on_delete != CADRE_INHERIT && !(type && type->references))
        return "has an on_delete rule, but holds no reference";
    if (desc->owns && !(type && type->references))
        return type && type->weaks ? "has .owns, but holds only weak references"
                                   : "has .owns, but holds no reference";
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
                       known->sparse != given->sparse || known->owns != given->owns))
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "%s.%s is declared twice with other options",
            archetype, known->name);
    return CADRE_OK;
}

/* The search starts at `likely`, since an archetype is usually repeated in its own order. */
static const cadre_component_desc *schema_find_component(const cadre_archetype_desc *desc,
    const char *name, uint32_t likely)
{
    for (uint32_t i = 0; i < desc->component_count; i++) {
        const cadre_component_desc *const known =
            desc->components[(likely + i) % desc->component_count];
        if (strcmp(known->name, name) == 0)
            return known;
    }
    return NULL;
}

static cadre_status schema_keep_components(cadre_schema *schema, cadre_archetype_desc *desc,
    cdr_arena *scratch)
{
    const cadre_archetype_desc given = *desc;
    if (given.component_count > CADRE_MAX_COMPONENTS)
        return SCHEMA_FAIL(schema, CADRE_ERROR_LIMIT, "it has %u components; the limit is %d",
            given.component_count, CADRE_MAX_COMPONENTS);
    const cadre_component_desc **const kept =
        CDR_ARENA_NEW(&schema->arena, const cadre_component_desc *, given.component_count);
    cdr_name_index seen = {0};
    if (!kept || !cdr_name_index_reserve(&seen, scratch, given.component_count))
        return SCHEMA_NO_MEMORY(schema);
    desc->components = kept;
    desc->component_count = 0;
    for (uint32_t i = 0; i < given.component_count; i++) {
        if (!given.components || !given.components[i])
            return SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "component %u is null", i);
        kept[i] = given.components[i];
        CDR_TRY(schema_keep_component(schema, &kept[i]));
        if (strcmp(kept[i]->name, "deleting") == 0 ||
            *cdr_name_index_add(&seen, scratch, 0, cdr_name_of(kept[i]->name), i) != i)
            return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "it already has a component '%s'",
                kept[i]->name);
        desc->component_count++;
    }
    return CADRE_OK;
}

/* `what` is "archetype" or "family", here and below. */
static cadre_status schema_keep_archetype(cadre_schema *schema, cadre_archetype_desc *desc,
    const char *what)
{
    if (!cdr_is_identifier(desc->name))
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "the name of %s '%s' is not an identifier of at most %d bytes", what,
            desc->name ? desc->name : "", CADRE_MAX_NAME);
    CDR_TRY(schema_keep_text(schema, &desc->name));
    cdr_arena scratch = {.allocator = &schema->allocator};
    if (schema_keep_components(schema, desc, &scratch) != CADRE_OK)
        cdr_error_prefix(&schema->error, "%s '%s': ", what, desc->name);
    cdr_arena_free(&scratch);
    return schema->error.status;
}

static cadre_status schema_compare_components(cadre_schema *schema,
    const cadre_archetype_desc *known, const cadre_archetype_desc *given, const char *what)
{
    for (uint32_t i = 0; i < given->component_count; i++) {
        const cadre_component_desc *const other = given->components[i];
        const cadre_component_desc *const own = schema_find_component(known, other->name, i);
        if (!own)
            return SCHEMA_FAIL(schema, CADRE_ERROR_LAYOUT,
                "%s '%s' is declared both with and without '%s'", what, known->name, other->name);
        CDR_TRY(cdr_component_compare(known->name, own, other, true, &schema->error));
    }
    if (known->component_count != given->component_count)
        return SCHEMA_FAIL(schema, CADRE_ERROR_LAYOUT,
            "%s '%s' is declared with %u components and with %u", what, known->name,
            known->component_count, given->component_count);
    return CADRE_OK;
}

static cadre_status schema_merge_archetype(cadre_schema *schema, cdr_archetype_entry *known,
    const cdr_archetype_entry *given)
{
    const char *const name = known->desc.name;
    CDR_TRY(schema_compare_components(schema, &known->desc, &given->desc, "archetype"));
    cadre_archetype_options *const options = &known->options;
    const uint32_t limit = given->options.max_slots;
    if (options->max_slots != 0 && limit != 0 && options->max_slots != limit)
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "archetype '%s' is given two slot limits",
            name);
    const char *const groups = given->options.group_by;
    if (options->group_by && groups && strcmp(options->group_by, groups) != 0)
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "archetype '%s' is grouped by '%s' and by '%s'", name, options->group_by, groups);
    options->group_by = groups ? groups : options->group_by;
    options->packed |= given->options.packed;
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
    CDR_TRY(schema_keep_archetype(schema, &entry.desc, "archetype"));
    CDR_TRY(schema_keep_text(schema, &entry.options.alias));
    CDR_TRY(schema_keep_text(schema, &entry.options.group_by));
    if (entry.options.max_slots > CADRE_MAX_SLOTS)
        return SCHEMA_FAIL(schema, CADRE_ERROR_LIMIT,
            "archetype '%s' asks for %u slots; the limit is %u", desc->name,
            entry.options.max_slots, CADRE_MAX_SLOTS);
    const uint32_t known = cdr_schema_find_archetype(schema, desc->name);
    if (known != CDR_NONE)
        return schema_merge_archetype(schema, &schema->archetypes.items[known], &entry);
    CDR_TRY(SCHEMA_PUSH(schema, archetypes, entry));
    return schema_index(schema, SCHEMA_ARCHETYPES, entry.desc.name, schema->archetypes.count - 1);
}

uint32_t cdr_schema_find_archetype(const cadre_schema *schema, const char *name)
{
    return schema_find(schema, SCHEMA_ARCHETYPES, name);
}

cadre_status cadre_schema_add_extension(cadre_schema *schema, const cadre_archetype_desc *desc)
{
    CDR_TRY(schema_begin(schema, desc, "extension"));
    cadre_archetype_desc kept = *desc;
    CDR_TRY(schema_keep_archetype(schema, &kept, "archetype"));
    return SCHEMA_PUSH(schema, extensions, kept);
}

cadre_status cadre_schema_add_family(cadre_schema *schema, const cadre_family_desc *desc)
{
    CDR_TRY(schema_begin(schema, desc, "family"));
    cdr_family_entry entry = {{desc->name, desc->components, desc->component_count}, desc->members};
    CDR_TRY(schema_keep_archetype(schema, &entry.shared, "family"));
    CDR_TRY(schema_keep_text(schema, &entry.members));
    const uint32_t index = schema_find(schema, SCHEMA_FAMILIES, desc->name);
    if (index == CDR_NONE) {
        CDR_TRY(SCHEMA_PUSH(schema, families, entry));
        return schema_index(schema, SCHEMA_FAMILIES, entry.shared.name, schema->families.count - 1);
    }
    const cdr_family_entry *const known = &schema->families.items[index];
    CDR_TRY(cdr_members_compare(desc->name, known->members, entry.members, &schema->error));
    return schema_compare_components(schema, &known->shared, &entry.shared, "family");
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
            !a->merge != !b->merge || a->combine != b->combine || a->afresh != b->afresh ||
            a->order_free != b->order_free || !terms_same_text(a->archetype, b->archetype) ||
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

/* The system of that name, or NULL. */
static cdr_system_entry *schema_find_system(const cadre_schema *schema, const char *name,
    bool observers)
{
    const uint32_t index = schema_find(schema, SCHEMA_SYSTEMS, name);
    if (index == CDR_NONE || (!observers && schema->systems.items[index].options.observer))
        return NULL;
    return &schema->systems.items[index];
}

/* Counts a system under each stem that its name could have been made from, or takes that back. */
static cadre_status schema_count_numbered(cadre_schema *schema, const cadre_system_options *options,
    bool named)
{
    const char *const name = options->name;
    for (const char *mark = strchr(name, '#'); mark; mark = strchr(mark + 1, '#')) {
        uint32_t *const count = cdr_name_index_add(&schema->names, &schema->arena,
            options->observer ? SCHEMA_NUMBERED_OBSERVERS : SCHEMA_NUMBERED,
            (cdr_name){name, (size_t)(mark - name)}, 0);
        if (!count)
            return SCHEMA_NO_MEMORY(schema);
        *count = named ? *count + 1 : *count - 1;
    }
    return CADRE_OK;
}

static uint32_t schema_numbered(const cadre_schema *schema, uint32_t space, const char *stem)
{
    const uint32_t count = schema_find(schema, space, stem);
    return count == CDR_NONE ? 0 : count;
}

static cadre_status schema_index_system(cadre_schema *schema, const cdr_system_entry *entry)
{
    CDR_TRY(schema_count_numbered(schema, &entry->options, true));
    return schema_index(schema, SCHEMA_SYSTEMS, entry->options.name,
        (uint32_t)(entry - schema->systems.items));
}

/* The stem, or "stem#2" and so on, that is not `taken`; NULL without memory. */
static const char *schema_free_name(cadre_schema *schema, const char *stem, bool observers,
    const char *taken)
{
    uint32_t number = (schema_find_system(schema, stem, observers) != NULL) +
                      schema_numbered(schema, SCHEMA_NUMBERED, stem) +
                      (observers ? schema_numbered(schema, SCHEMA_NUMBERED_OBSERVERS, stem) : 0);
    const char *name = stem;
    while (name && (schema_find_system(schema, name, observers) || strcmp(name, taken) == 0))
        name = cdr_arena_format(&schema->arena, "%s#%u", stem, ++number);
    return name;
}

static cadre_status schema_name_system(cadre_schema *schema, cdr_system_entry *entry)
{
    const char **const name = &entry->options.name;
    CDR_TRY(schema_keep_text(schema, &entry->bundle));
    CDR_TRY(schema_keep_text(schema, &entry->origin));
    CDR_TRY(schema_keep_text(schema, &entry->numbered));
    CDR_TRY(schema_keep_text(schema, entry->stem ? &entry->stem : name));
    if (entry->stem)
        *name = schema_free_name(schema, entry->stem, entry->options.observer, "");
    if (!*name)
        return SCHEMA_NO_MEMORY(schema);
    cdr_system_entry *const holder = schema_find_system(schema, *name, true);
    if (!holder)
        return CADRE_OK;
    if (!holder->options.observer || !holder->stem || entry->options.observer)
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "another system has that name");
    /* State goes by the names of systems, so an observer gives way. */
    const char *const other = schema_free_name(schema, holder->stem, true, *name);
    if (!other)
        return SCHEMA_NO_MEMORY(schema);
    CDR_TRY(schema_count_numbered(schema, &holder->options, false));
    holder->options.name = other;
    return schema_index_system(schema, holder);
}

static cadre_status schema_keep_options(cadre_schema *schema, cdr_system_entry *entry)
{
    cadre_system_options *const options = &entry->options;
    CDR_TRY(schema_keep_text(schema, &options->partition));
    CDR_TRY(schema_keep_text(schema, &options->before));
    CDR_TRY(schema_keep_text(schema, &options->after));
    CDR_TRY(schema_keep_text(schema, &options->alias));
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

const cadre_type *cdr_system_term_type(const cadre_system_desc *desc, cadre_term_kind kind)
{
    for (uint32_t i = 0; desc && i < desc->term_count; i++) {
        if (desc->terms[i].kind == kind)
            return desc->terms[i].type;
    }
    return NULL;
}

static cadre_status schema_keep_system_values(cadre_schema *schema, cdr_system_entry *entry)
{
    const cadre_type *const params = cdr_system_term_type(&entry->desc, CADRE_TERM_PARAMS);
    CDR_TRY(schema_keep_value(schema, &entry->options.params,
        params ? params : cdr_system_term_type(entry->condition, CADRE_TERM_PARAMS)));
    return schema_keep_value(schema, &entry->options.local,
        cdr_system_term_type(&entry->desc, CADRE_TERM_LOCAL));
}

/* `entry` points to the user's memory, or to another schema's. */
static cadre_status schema_add_system(cadre_schema *schema, cdr_system_entry entry)
{
    const char *const name = entry.options.name ? entry.options.name : entry.stem;
    if (!name || !name[0])
        return SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "a system has no name");
    if (!entry.desc.name)
        entry.desc.name = name;
    if (schema_keep_system(schema, &entry.desc) != CADRE_OK ||
        schema_name_system(schema, &entry) != CADRE_OK ||
        schema_keep_options(schema, &entry) != CADRE_OK ||
        schema_keep_system_values(schema, &entry) != CADRE_OK) {
        cdr_error_prefix(&schema->error, "system '%s': ", name);
        return schema->error.status;
    }
    if (entry.options.partition) {
        const cadre_partition_desc partition = {.name = entry.options.partition};
        CDR_TRY(cadre_schema_add_partition(schema, &partition));
    }
    CDR_TRY(SCHEMA_PUSH(schema, systems, entry));
    return schema_index_system(schema, &schema->systems.items[schema->systems.count - 1]);
}

cadre_status cadre_schema_add_system_from(cadre_schema *schema, const cadre_system_desc *desc,
    const cadre_system_options *options, const char *origin)
{
    CDR_TRY(schema_begin(schema, desc, "system"));
    cdr_system_entry entry = {.desc = *desc, .bundle = schema->declaring, .origin = origin};
    if (options)
        entry.options = *options;
    entry.stem = entry.options.name ? NULL : desc->name;
    return schema_add_system(schema, entry);
}

cadre_status cadre_schema_add_system(cadre_schema *schema, const cadre_system_desc *desc,
    const cadre_system_options *options)
{
    return cadre_schema_add_system_from(schema, desc, options, NULL);
}

static uint32_t schema_initializer_space(const cadre_initializer_desc *desc)
{
    return SCHEMA_INITIALIZERS + (uint32_t)(cdr_name_fingerprint(desc->archetype) >> 33);
}

/* The index has the first with that name and archetype. Others differ in their terms, and are rare.
 */
cadre_initializer_desc *cdr_schema_find_initializer(const cadre_schema *schema,
    const cadre_initializer_desc *desc)
{
    for (uint32_t i = schema_find(schema, schema_initializer_space(desc), desc->name);
         i < schema->initializers.count; i++) {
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
    if (!cdr_name_index_add(&schema->names, &schema->arena, schema_initializer_space(&kept),
            cdr_name_of(kept.name), schema->initializers.count))
        return SCHEMA_NO_MEMORY(schema);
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
    for (uint32_t i = 0; i < from->families.count; i++) {
        const cdr_family_entry *const entry = &from->families.items[i];
        const cadre_family_desc desc = {entry->shared.name, entry->members,
            entry->shared.components, entry->shared.component_count};
        CDR_TRY(cadre_schema_add_family(to, &desc));
    }
    for (uint32_t i = 0; i < from->globals.count; i++) {
        const cdr_global_entry *const entry = &from->globals.items[i];
        CDR_TRY(cadre_schema_add_global(to, &entry->type->desc, &entry->options));
    }
    for (uint32_t i = 0; i < from->events.count; i++) {
        const cdr_event_entry *const entry = &from->events.items[i];
        CDR_TRY(cadre_schema_add_event_with(to, &entry->type->desc, &entry->options));
    }
    for (uint32_t i = 0; i < from->spaces.count; i++) {
        const cdr_space_entry *const entry = &from->spaces.items[i];
        CDR_TRY(cadre_schema_add_space(to, entry->archetype, entry->component, &entry->options));
    }
    for (uint32_t i = 0; i < from->indexes.count; i++) {
        const cdr_index_entry *const entry = &from->indexes.items[i];
        CDR_TRY(cadre_schema_add_index(to, entry->archetype, entry->component, &entry->options));
    }
    for (uint32_t i = 0; i < from->watches.count; i++) {
        const cdr_watch_entry *const entry = &from->watches.items[i];
        CDR_TRY(cadre_schema_add_changes(to, entry->archetype, entry->component, entry->key));
    }
    for (uint32_t i = 0; i < from->partitions.count; i++)
        CDR_TRY(cadre_schema_add_partition(to, &from->partitions.items[i]));
    for (uint32_t i = 0; i < from->systems.count; i++)
        CDR_TRY(schema_add_system(to, from->systems.items[i]));
    for (uint32_t i = 0; i < from->bundle_names.count; i++) {
        const char *name = from->bundle_names.items[i];
        CDR_TRY(schema_name_bundle(to, &name));
    }
    for (uint32_t i = 0; i < from->initializers.count; i++)
        CDR_TRY(cadre_schema_add_initializer(to, &from->initializers.items[i]));
    return CADRE_OK;
}
