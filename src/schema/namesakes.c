#include "schema/namesakes.h"

#include "base/hasher.h"
#include "base/names.h"

/* An origin without its folders, since two libraries may reach one header by different paths. */
static const char *namesakes_file(const char *origin)
{
    const char *file = origin;
    for (const char *at = origin; *at; at++) {
        if (*at == '/' || *at == '\\')
            file = at + 1;
    }
    return file;
}

/* The folder that an origin's file lies in; empty if the origin does not tell. */
static cdr_name namesakes_folder(const char *origin)
{
    const char *const file = namesakes_file(origin);
    const char *const end = file - (file != origin);
    const char *start = end;
    while (start != origin && start[-1] != '/' && start[-1] != '\\')
        start--;
    return (cdr_name){start, start != end && *start != '.' ? (size_t)(end - start) : 0};
}

/* A header may be installed anywhere. But modules that were made from one template have source
 * files of one name, each in its own folder. */
static bool namesakes_same_origin(const char *a, const char *b)
{
    const char *const file = namesakes_file(a), *const extension = strrchr(file, '.');
    if (strcmp(file, namesakes_file(b)) != 0)
        return false;
    const cdr_name own = namesakes_folder(a), other = namesakes_folder(b);
    return (extension && extension[1] == 'h') || own.length == 0 || other.length == 0 ||
           (own.length == other.length && memcmp(own.text, other.text, own.length) == 0);
}

bool cdr_same_system(const cdr_system_entry *a, const cdr_system_entry *b)
{
    if (a->origin && b->origin)
        return namesakes_same_origin(a->origin, b->origin);
    /* A binding has one function for all scripts, and tells them apart by the context. */
    return a->desc.run == b->desc.run && (a->desc.context == b->desc.context || !a->bundle ||
                                             !b->bundle || cdr_same_bundle(a, b));
}

bool cdr_same_bundle(const cdr_system_entry *a, const cdr_system_entry *b)
{
    return a->bundle && b->bundle && strcmp(a->bundle, b->bundle) == 0;
}

bool cdr_same_file(const cdr_system_entry *a, const cdr_system_entry *b)
{
    if (!a->origin || !b->origin)
        return false;
    const char *const own = namesakes_file(a->origin), *const other = namesakes_file(b->origin);
    const size_t length = strcspn(own, ":");
    return strcspn(other, ":") == length && memcmp(own, other, length) == 0;
}

void cdr_system_identify(const cdr_system_entry *entry, cadre_error *error)
{
    cdr_error_append(error, "'%s'", entry->options.name);
    if (entry->bundle)
        cdr_error_append(error, " of bundle '%s'", entry->bundle);
    if (entry->origin)
        cdr_error_append(error, " (from %s)", entry->origin);
}

/* Each tracker has a queue of removed entities, so the cells stand for the shadows too. */
uint64_t cdr_outline_of_cell(const char *system, cdr_cell_kind kind, const char *name,
    const cdr_type *type)
{
    if (kind != CDR_CELL_LOCAL && kind != CDR_CELL_CURSOR && kind != CDR_CELL_REMOVED &&
        kind != CDR_CELL_RUNS)
        return 0;
    const size_t length = strlen(name), own = strlen(system);
    if (length < own || strcmp(name + length - own, system) != 0 ||
        (length > own && name[length - own - 1] != '@'))
        return 0;
    cdr_hasher hasher = {0};
    cdr_hasher_add_number(&hasher, (uint64_t)kind);
    cdr_hasher_add(&hasher, name, length - own);
    cdr_hasher_add_text(&hasher, type->desc.name);
    return cdr_hasher_result(&hasher);
}

const char *cdr_outline_next_owner(const char *owner)
{
    const char *const mark = strchr(owner, '@');
    return mark ? mark + 1 : NULL;
}

static void namesakes_outline(cdr_model *model)
{
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell_model *const cell = &model->cells[i];
        for (const char *tail = cell->transient ? NULL : cell->name; tail;
             tail = cdr_outline_next_owner(tail)) {
            const uint32_t flag = cdr_model_find_cell(model, CDR_CELL_DISABLED, tail, NULL);
            if (flag != CDR_NONE)
                model->systems[model->cells[flag].system].outline +=
                    cdr_outline_of_cell(tail, cell->kind, cell->name, cell->type);
        }
    }
}

/* Whether a load in another order would give each what is the other's. */
static bool namesakes_clash(const cdr_model *model, uint32_t a, uint32_t b)
{
    const uint64_t outline = model->systems[a].outline;
    return outline == model->systems[b].outline &&
           (outline != 0 ||
               model->systems[a].options->disabled != model->systems[b].options->disabled);
}

static cadre_status namesakes_refuse(const cdr_system_entry *a, const cdr_system_entry *b,
    cadre_error *error)
{
    cdr_error_set(error, CADRE_ERROR_SCHEMA, "the systems ");
    cdr_system_identify(a, error);
    cdr_error_append(error, " and ");
    cdr_system_identify(b, error);
    cdr_error_append(error,
        " are different functions named '%s', whose state a save could not tell apart; give one a "
        "'.name', or add each in a bundle of its own",
        a->desc.name);
    return CADRE_ERROR_SCHEMA;
}

/* All that have the stem are renamed, so that no name depends on which two were seen first. */
static cadre_status namesakes_qualify(cadre_schema *schema, const char *stem, cadre_error *error)
{
    for (uint32_t i = 0; i < schema->systems.count; i++) {
        cdr_system_entry *const entry = &schema->systems.items[i];
        if (!entry->stem || entry->options.observer || strcmp(entry->stem, stem) != 0)
            continue;
        entry->numbered = entry->options.name;
        if (!entry->bundle)
            continue;
        entry->stem = cdr_arena_format(&schema->arena, "%s.%s", entry->bundle, stem);
        if (!entry->stem)
            return CDR_NO_MEMORY(error, "resolving a schema");
    }
    return CADRE_OK;
}

/* The systems with one stem, observers aside, form an ascending chain. */
typedef struct namesakes_link {
    uint32_t first; /* CDR_NONE for one that is in no chain */
    uint32_t next;
    bool mixed; /* it and those before it are not plainly additions of one system */
} namesakes_link;

/* It implies cdr_same_system and, unlike that, is transitive. */
static bool namesakes_alike(const cdr_system_entry *a, const cdr_system_entry *b)
{
    if (a->origin || b->origin)
        return a->origin && b->origin && strcmp(a->origin, b->origin) == 0;
    return a->desc.run == b->desc.run && ((!a->bundle && !b->bundle) || cdr_same_bundle(a, b));
}

static cadre_status namesakes_chain(const cdr_model *model, namesakes_link *links,
    cadre_error *error)
{
    const cdr_system_entry *const entries = model->schema->systems.items;
    cdr_arena scratch = {.allocator = &model->allocator};
    cdr_name_index lasts = {0};
    const bool room = cdr_name_index_reserve(&lasts, &scratch, model->system_count);
    for (uint32_t i = 0; room && i < model->system_count; i++) {
        links[i] = (namesakes_link){CDR_NONE, CDR_NONE, false};
        if (!entries[i].stem || entries[i].options.observer)
            continue;
        uint32_t *const last =
            cdr_name_index_add(&lasts, &scratch, 0, cdr_name_of(entries[i].stem), i);
        links[i].first = *last == i ? i : links[*last].first;
        links[i].mixed = links[*last].mixed || !namesakes_alike(&entries[*last], &entries[i]);
        if (*last != i)
            links[*last].next = i;
        *last = i;
    }
    cdr_arena_free(&scratch);
    return room ? CADRE_OK : CDR_NO_MEMORY(error, "resolving a schema");
}

/* Compares a system with the earlier ones of its stem. */
static cadre_status namesakes_compare(cdr_model *model, namesakes_link *links, uint32_t index,
    bool *renamed, cadre_error *error)
{
    const cdr_system_entry *const later = &model->schema->systems.items[index];
    cdr_system_model *const systems = model->systems;
    for (uint32_t j = links[index].first, from = 0; j < index;) {
        const cdr_system_entry *const earlier = &model->schema->systems.items[j];
        const bool clash = namesakes_clash(model, j, index);
        const bool marked = systems[index].namesake && systems[j].namesake;
        const bool differ = j >= from && (clash || !marked) && !cdr_same_system(earlier, later);
        if (differ)
            systems[index].namesake = systems[j].namesake = true;
        if (!differ || !clash) {
            j = links[j].next;
            continue;
        }
        if (!renamed || cdr_same_bundle(earlier, later) || (!earlier->bundle && !later->bundle))
            return namesakes_refuse(earlier, later, error);
        CDR_TRY(namesakes_qualify(model->schema, later->stem, error));
        *renamed = true;
        /* Stems have changed, so it goes on in its new chain. */
        CDR_TRY(namesakes_chain(model, links, error));
        from = j + 1;
        j = links[index].first;
    }
    return CADRE_OK;
}

cadre_status cdr_namesakes_settle(cdr_model *model, bool *renamed, cadre_error *error)
{
    if (renamed)
        *renamed = false;
    namesakes_outline(model);
    namesakes_link *const links = CDR_NEW(&model->allocator, namesakes_link, model->system_count);
    if (!links)
        return CDR_NO_MEMORY(error, "resolving a schema");
    cadre_status status = namesakes_chain(model, links, error);
    for (uint32_t i = 0; status == CADRE_OK && i < model->system_count; i++) {
        const cdr_system_entry *const entry = &model->schema->systems.items[i];
        if (links[i].mixed && strcmp(entry->stem, entry->options.name) != 0)
            status = namesakes_compare(model, links, i, renamed, error);
    }
    CDR_DELETE(&model->allocator, links, model->system_count);
    return status;
}
