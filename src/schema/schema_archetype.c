/* Adding archetypes and extensions to a schema. */
#include "base/names.h"
#include "schema/model.h"
#include "schema/schema.h"

const char *cdr_component_kind_name(cadre_component_kind kind)
{
    static const char names[][16] = {
        "required", "computed", "optional", "tag", "finalizer", "isotope", "default isotope"};
    return (size_t)kind < sizeof names / sizeof *names ? names[kind] : "unknown";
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

cadre_status cdr_schema_keep_component(cadre_schema *schema, const cadre_component_desc **desc)
{
    if (!*desc)
        return CADRE_OK;
    cadre_component_desc *const kept = CDR_ARENA_NEW(&schema->arena, cadre_component_desc, 1);
    if (!kept)
        return CDR_SCHEMA_NO_MEMORY(schema);
    *kept = **desc;
    *desc = kept;
    if (!cdr_is_identifier(kept->name))
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "the name of component '%s' is not an identifier of at most %d bytes",
            kept->name ? kept->name : "", CADRE_MAX_NAME);
    CDR_TRY(cdr_schema_keep_text(schema, &kept->name));
    CDR_TRY(cdr_schema_keep_text(schema, &kept->alias));
    if (cdr_schema_keep_type(schema, &kept->type) != CADRE_OK) {
        cdr_error_prefix(&schema->error, "component '%s': ", kept->name);
        return schema->error.status;
    }
    const char *const fault = schema_component_fault(kept);
    if (fault)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "component '%s' %s", kept->name, fault);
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

const cadre_component_desc *cdr_archetype_desc_find(const cadre_archetype_desc *desc,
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
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_LIMIT, "it has %u components; the limit is %d",
            given.component_count, CADRE_MAX_COMPONENTS);
    const cadre_component_desc **const kept =
        CDR_ARENA_NEW(&schema->arena, const cadre_component_desc *, given.component_count);
    if (!kept)
        return CDR_SCHEMA_NO_MEMORY(schema);
    desc->components = kept;
    desc->component_count = 0;
    for (uint32_t i = 0; i < given.component_count; i++) {
        if (!given.components || !given.components[i])
            return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_ARGUMENT, "component %u is null", i);
        kept[i] = given.components[i];
        CDR_TRY(cdr_schema_keep_component(schema, &kept[i]));
        if (strcmp(kept[i]->name, "deleting") == 0 || cdr_archetype_desc_find(desc, kept[i]->name))
            return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA, "it already has a component '%s'",
                kept[i]->name);
        desc->component_count++;
    }
    return CADRE_OK;
}

static cadre_status schema_keep_archetype(cadre_schema *schema, cadre_archetype_desc *desc)
{
    if (!cdr_is_identifier(desc->name))
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "the name of archetype '%s' is not an identifier of at most %d bytes",
            desc->name ? desc->name : "", CADRE_MAX_NAME);
    CDR_TRY(cdr_schema_keep_text(schema, &desc->name));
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
        const cadre_component_desc *const own = cdr_archetype_desc_find(&known->desc, other->name);
        if (!own)
            return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_LAYOUT,
                "archetype '%s' is declared both with and without '%s'", name, other->name);
        CDR_TRY(cdr_component_compare(name, own, other, true, &schema->error));
    }
    if (known->desc.component_count != given->desc.component_count)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_LAYOUT,
            "archetype '%s' is declared with %u components and with %u", name,
            known->desc.component_count, given->desc.component_count);
    cadre_archetype_options *const options = &known->options;
    const uint32_t limit = given->options.max_slots;
    if (options->max_slots != 0 && limit != 0 && options->max_slots != limit)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_SCHEMA,
            "archetype '%s' is given two slot limits", name);
    options->max_slots = CDR_MAX(options->max_slots, limit);
    options->append_only |= given->options.append_only;
    options->alias = options->alias ? options->alias : given->options.alias;
    return CADRE_OK;
}

cadre_status cadre_schema_add_archetype(cadre_schema *schema, const cadre_archetype_desc *desc,
    const cadre_archetype_options *options)
{
    CDR_TRY(cdr_schema_begin(schema, desc, "archetype"));
    cdr_archetype_entry entry = {.desc = *desc};
    if (options)
        entry.options = *options;
    CDR_TRY(schema_keep_archetype(schema, &entry.desc));
    CDR_TRY(cdr_schema_keep_text(schema, &entry.options.alias));
    if (entry.options.max_slots > CADRE_MAX_SLOTS)
        return CDR_SCHEMA_FAIL(schema, CADRE_ERROR_LIMIT,
            "archetype '%s' asks for %u slots; the limit is %u", desc->name,
            entry.options.max_slots, CADRE_MAX_SLOTS);
    for (uint32_t i = 0; i < schema->archetypes.count; i++) {
        if (strcmp(schema->archetypes.items[i].desc.name, desc->name) == 0)
            return schema_merge_archetype(schema, &schema->archetypes.items[i], &entry);
    }
    return CDR_PUSH(&schema->allocator, &schema->archetypes, entry) ? CADRE_OK
                                                                    : CDR_SCHEMA_NO_MEMORY(schema);
}

cadre_status cadre_schema_add_extension(cadre_schema *schema, const cadre_archetype_desc *desc)
{
    CDR_TRY(cdr_schema_begin(schema, desc, "extension"));
    cadre_archetype_desc kept = *desc;
    CDR_TRY(schema_keep_archetype(schema, &kept));
    return CDR_PUSH(&schema->allocator, &schema->extensions, kept) ? CADRE_OK
                                                                   : CDR_SCHEMA_NO_MEMORY(schema);
}
