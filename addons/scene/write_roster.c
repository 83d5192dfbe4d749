#include "write_roster.h"

#include "handle.h"
#include "write_common.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Owned entities deeper than this get names, so that a long chain does not nest. */
#define MOST_IN_PLACE 3

static void *roster_take(scene_roster *roster, size_t count, size_t size)
{
    void *const block =
        count <= SIZE_MAX / size ? scene_arena_take(&roster->arena, count * size, 16) : NULL;
    roster->no_memory |= !block;
    return block ? memset(block, 0, count * size) : NULL;
}

static void sort_buffer(byte_buffer *buffer, size_t size, int (*order)(const void *, const void *))
{
    if (buffer->size != 0)
        qsort(buffer->data, buffer->size / size, size, order);
}

/* ---- Finding entities ---- */

static int table_order(const void *a, const void *b)
{
    return strcmp(((const roster_table *)a)->name, ((const roster_table *)b)->name);
}

static void list_tables(scene_roster *roster)
{
    cadre_world *const world = roster->world;
    const uint32_t count = cadre_archetype_count(world);
    roster->tables = roster_take(roster, count + 1U, sizeof(roster_table));
    if (!roster->tables)
        return;
    for (; roster->table_count < count; roster->table_count++) {
        const cadre_archetype archetype = cadre_archetype_at(world, roster->table_count);
        const cadre_archetype_info info = cadre_archetype_describe(world, archetype);
        roster_table *const table = &roster->tables[roster->table_count];
        *table = (roster_table){info.name, archetype, .component_count = info.component_count,
            .end =
                cadre_column_get(world, cadre_component_find(world, archetype, "deleting"), 0).end};
        for (uint32_t i = 0; i < info.component_count; i++) {
            const cadre_component component = cadre_component_at(world, archetype, i);
            if (cadre_component_describe(world, component)->kind == CADRE_COMPONENT_ID)
                table->id = component;
        }
    }
    qsort(roster->tables, count, sizeof(roster_table), table_order);
}

static roster_table *table_named(const scene_roster *roster, const char *name)
{
    return bsearch(&(roster_table){.name = name}, roster->tables, roster->table_count,
        sizeof(roster_table), table_order);
}

static roster_target target_in(roster_table *table, uint32_t slot)
{
    const bool listed = table && table->entries && slot < table->end;
    return (roster_target){table, slot, listed ? table->entries[slot] : NULL};
}

static roster_target target_of(const scene_roster *roster, cadre_entity entity)
{
    for (uint32_t i = 0; i < roster->table_count; i++) {
        if (roster->tables[i].archetype.id == entity.archetype.id)
            return target_in(&roster->tables[i], entity.slot);
    }
    return target_in(NULL, entity.slot);
}

roster_target scene_roster_find(const scene_roster *roster, const char *archetype, uint32_t slot)
{
    return target_in(table_named(roster, archetype), slot);
}

roster_target scene_roster_follow(const scene_roster *roster, const cadre_type *type,
    const void *value)
{
    /* The four kinds are a slot or an id; then a generation, if weak; then a member, if any. */
    uint32_t words[3] = {0};
    memcpy(words, value, type->size);
    if (words[0] == 0)
        return target_in(NULL, 0);
    const bool weak = kind_is_weak(type->kind);
    char name[CADRE_MAX_NAME + 1];
    target_name(type, words[weak ? 2 : 1], name);
    roster_table *const table = table_named(roster, name);
    if (!weak)
        return target_in(table, words[0]);
    return target_in(table,
        table ? cadre_upgrade(roster->world, table->archetype, (cadre_weak){words[0], words[1]})
              : 0);
}

const uint32_t *scene_roster_keys(scene_roster *roster, cadre_component isotope, uint32_t slot,
    uint32_t *count)
{
    byte_buffer *const buffer = &roster->keys;
    for (*count = 16; buffer_reserve(buffer, *count * sizeof(uint32_t));) {
        uint32_t *const keys = (void *)buffer->data;
        const uint32_t room = (uint32_t)(buffer->capacity / sizeof(uint32_t));
        *count = slot != 0 ? cadre_keys(roster->world, isotope, slot, keys, room)
                           : cadre_named_keys(roster->world, isotope, keys, room);
        if (*count <= room)
            return keys;
    }
    *count = 0;
    return NULL;
}

/* NULL unless the entity is alive. */
static roster_entry *enlist(scene_roster *roster, roster_target target)
{
    roster_table *const table = target.table;
    if (target.entry || !table || !cadre_alive(roster->world, table->archetype, target.slot))
        return target.entry;
    if (!table->entries)
        table->entries = roster_take(roster, table->end, sizeof(roster_entry *));
    roster_entry *const entry = table->entries ? roster_take(roster, 1, sizeof *entry) : NULL;
    if (!entry || !buffer_put(&roster->entries, &entry, sizeof(roster_entry *)))
        return NULL;
    *entry = (roster_entry){table, target.slot, .rank = UINT32_MAX};
    if (table->id.id != 0) {
        entry->number = *(const cadre_id *)cadre_get(roster->world, table->id, 0, target.slot);
    } else {
        const cadre_weak weak = cadre_identity(roster->world, table->archetype, target.slot);
        entry->number = (uint64_t)weak.id << 32 | weak.generation;
    }
    table->entries[target.slot] = entry;
    return entry;
}

/* ---- What values refer to ---- */

/* A selection grows by what it owns, so who is mentioned is known only in a second pass. */
typedef struct survey {
    scene_roster *roster;
    bool gathering;
    roster_entry *holder; /* NULL for a global */
    const char *component;
    bool owns; /* while a hook traces */
} survey;

static void survey_target(const survey *pass, roster_target target, bool owning, bool may_nest)
{
    if (pass->gathering && owning)
        (void)enlist(pass->roster, target);
    if (pass->gathering || !target.entry)
        return;
    if (owning && may_nest && !target.entry->owner) {
        target.entry->owner = pass->holder;
        target.entry->owned_by = pass->component;
    } else {
        target.entry->mentioned = true;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a callback */
static void survey_traced(void *context, const char *archetype, uint32_t *slot)
{
    const survey *const pass = context;
    survey_target(pass, scene_roster_find(pass->roster, archetype, *slot), pass->owns, false);
}

static void survey_prefab(byte_buffer *prefabs, const unsigned char *value)
{
    const size_t size = sizeof(cadre_prefab);
    if (*value &&
        (prefabs->size == 0 || memcmp(prefabs->data + prefabs->size - size, value, size) != 0))
        buffer_put(prefabs, value, size);
}

static void survey_values(survey *pass, const cadre_type *type, const void *values, uint32_t count,
    bool owns)
{
    if (kind_is_plain(type->kind))
        return;
    const unsigned char *value = values;
    for (uint32_t i = 0; i < count; i++, value += type->size) {
        if (kind_is_reference(type->kind)) {
            survey_target(pass, scene_roster_follow(pass->roster, type, value),
                owns && !kind_is_weak(type->kind), true);
        } else if (type->kind == CADRE_TYPE_LIST) {
            const cadre_list list = list_at(value);
            survey_values(pass, type->element, list.items, list.count, owns);
        } else if (type->kind == CADRE_TYPE_PREFAB && !pass->gathering) {
            survey_prefab(&pass->roster->prefabs, value);
        } else if (type->trace) {
            pass->owns = owns;
            cadre_unstable_trace(type, (void *)value, survey_traced, pass);
        }
        for (uint32_t j = 0; j < type->field_count; j++) {
            const cadre_field *const field = &type->fields[j];
            survey_values(pass, field->type, value + field->offset, field->count ? field->count : 1,
                owns || field->owns);
        }
    }
}

static void survey_entity(survey *pass, roster_entry *entry)
{
    cadre_world *const world = pass->roster->world;
    pass->holder = entry;
    for (uint32_t i = 0; i < entry->table->component_count; i++) {
        const cadre_component component = cadre_component_at(world, entry->table->archetype, i);
        const cadre_component_desc *const desc = cadre_component_describe(world, component);
        if (!desc->type || kind_is_plain(desc->type->kind))
            continue;
        pass->component = desc->name;
        uint32_t count = 1;
        const uint32_t *const keys =
            scene_is_isotope(desc) ? scene_roster_keys(pass->roster, component, entry->slot, &count)
                                   : NULL;
        for (uint32_t j = 0; j < count; j++) {
            const void *const value = cadre_get(world, component, keys ? keys[j] : 0, entry->slot);
            if (value)
                survey_values(pass, desc->type, value, 1, desc->owns);
        }
    }
}

static int prefab_order(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(cadre_prefab));
}

static void survey_all(scene_roster *roster)
{
    survey pass = {roster, .gathering = true};
    for (size_t i = 0; !roster->whole && i < roster_count(roster); i++)
        survey_entity(&pass, roster_at(roster, i));
    pass.gathering = false;
    for (size_t i = 0; i < roster_count(roster); i++)
        survey_entity(&pass, roster_at(roster, i));
    pass.holder = NULL;
    for (uint32_t i = 0; roster->whole && cadre_global_at(roster->world, i); i++) {
        const cadre_cell_info global = cadre_cell_describe(roster->world, i);
        if (!global.transient)
            survey_values(&pass, global.type, global.values, global.count, false);
    }

    byte_buffer *const prefabs = &roster->prefabs;
    sort_buffer(prefabs, sizeof(cadre_prefab), prefab_order);
    const size_t size = prefabs->size;
    prefabs->size = 0;
    for (size_t at = 0; at < size; at += sizeof(cadre_prefab)) {
        cadre_prefab prefab;
        memcpy(&prefab, prefabs->data + at, sizeof prefab);
        survey_prefab(prefabs, (const unsigned char *)prefab.name);
    }
}

/* ---- Names ---- */

/* A name of the loaded scene. That of a deleted entity stays taken: it would mean another. */
typedef struct former_name {
    const char *text;
    size_t length;
    roster_entry *entry;
} former_name;

static int name_order(const void *left, const void *right)
{
    const former_name *const a = left, *const b = right;
    const int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}

static const former_name *name_in(const byte_buffer *names, const char *text, size_t length)
{
    return names->size == 0
               ? NULL
               : bsearch(&(former_name){text, length, NULL}, names->data,
                     names->size / sizeof(former_name), sizeof(former_name), name_order);
}

/* For each of the scene's records: its name, or the step to it from the one that it was written in.
 */
static const scene_entry **list_steps(scene_roster *roster, const scene_memory *memory)
{
    const uint32_t count = scene_record_count(memory);
    const scene_entry **const steps = roster_take(roster, count + 1U, sizeof(scene_entry *));
    for (size_t i = 0; steps && i < memory->names.count; i++) {
        const scene_entry *const step = &memory->names.entries[i];
        if (step->value >= count || (step->space >= count && step->space != SCENE_SPACE_ENTITIES))
            continue;
        /* A `$name` may be known further out too. Inner records have higher numbers. */
        const scene_entry *const best = steps[step->value];
        if (!best || step->space > best->space ||
            (step->space == best->space && strcmp(step->text, best->text) < 0))
            steps[step->value] = step;
    }
    return steps;
}

/* NULL for a part of what has no name. */
static const char *path_of(scene_roster *roster, const scene_entry *step, const char *const *paths)
{
    if (!step || step->space == SCENE_SPACE_ENTITIES)
        return step ? step->text : NULL;
    const size_t size = paths[step->space] ? strlen(paths[step->space]) + step->length + 2 : 0;
    char *const path = size != 0 && !strchr(step->text, '/') ? roster_take(roster, size, 1) : NULL;
    if (path)
        (void)snprintf(path, size, "%s/%s", paths[step->space], step->text);
    return path;
}

/* `leaves` receives the last step of each path. */
static void recall_names(scene_roster *roster, const cadre_scene *scene, byte_buffer *names,
    byte_buffer *leaves)
{
    const uint32_t count = scene_record_count(&scene->memory);
    const scene_entry **const steps = list_steps(roster, &scene->memory);
    const char **const paths = steps ? roster_take(roster, count + 1U, sizeof(char *)) : NULL;
    for (uint32_t i = 0; paths && i < count; i++) {
        const char *const path = paths[i] = path_of(roster, steps[i], paths);
        if (!path)
            continue;
        const cadre_unstable_entity found = scene_locate(scene, i);
        roster_entry *const entry = target_of(roster,
            (cadre_entity){cadre_archetype_at(roster->world, found.archetype), found.slot})
                                        .entry;
        const char *const leaf = path != steps[i]->text ? steps[i]->text : NULL;
        buffer_put(names, &(former_name){path, strlen(path), entry}, sizeof(former_name));
        if (leaf)
            buffer_put(leaves, &(former_name){leaf, strlen(leaf), entry}, sizeof(former_name));
        if (entry) {
            entry->name = path;
            entry->leaf = leaf;
            entry->rank = i;
        }
    }
    sort_buffer(names, sizeof(former_name), name_order);
    sort_buffer(leaves, sizeof(former_name), name_order);
}

/* Whether an entity in place in that component could be found by this name. */
static bool is_way_into(const char *leaf, const char *component)
{
    const size_t length = strlen(component);
    return strncmp(leaf, component, length) == 0 && strchr(".[", leaf[length]);
}

/* A name that it had only for being in place does not keep it from being so again. */
static bool may_be_in_place(const roster_entry *entry)
{
    return entry->owner && !entry->mentioned &&
           (entry->leaf ? is_way_into(entry->leaf, entry->owned_by) : !entry->name);
}

/* Its owner has a part with the name that it might get in place. */
static bool is_displaced(const roster_entry *entry)
{
    const roster_entry *part = entry->owner->first_part;
    while (part && !is_way_into(part->leaf, entry->owned_by))
        part = part->next_part;
    return part != NULL;
}

static bool is_in_place(const roster_entry *entry)
{
    uint32_t depth = 0;
    for (; depth <= MOST_IN_PLACE && may_be_in_place(entry); depth++)
        entry = entry->owner;
    return depth != 0 && depth <= MOST_IN_PLACE;
}

/* What a part is written in: NULL if that has gone, or the part would hide another name. */
static roster_entry *holder_of(const roster_entry *part, const byte_buffer *names)
{
    if (name_in(names, part->leaf, strlen(part->leaf)))
        return NULL;
    const former_name *const path =
        name_in(names, part->name, strlen(part->name) - strlen(part->leaf) - 1);
    roster_entry *const holder = path ? path->entry : NULL;
    if (!holder || holder->name != path->text || is_in_place(holder))
        return NULL;
    return !holder->leaf || holder_of(holder, names) ? holder : NULL;
}

/* As `Ship-7` for an id that was given, `Ship-x1F` for one that was made, and `Wolf-4` or
 * `Wolf-4.2` for a weak identity. An archetype's name has no '-', so no two of these are alike. */
static int print_stem(const roster_entry *entry, char *text, size_t size)
{
    const char *const name = entry->table->name;
    const uint64_t number = entry->number;
    if (entry->table->id.id != 0 && number > INT64_MAX)
        return snprintf(text, size, "%s-x%" PRIX64, name, number & INT64_MAX);
    if (entry->table->id.id != 0)
        return snprintf(text, size, "%s-%" PRIu64, name, number);
    if ((uint32_t)number == 0)
        return snprintf(text, size, "%s-%" PRIu64, name, number >> 32);
    return snprintf(text, size, "%s-%" PRIu64 ".%" PRIu32, name, number >> 32, (uint32_t)number);
}

static void invent_name(scene_roster *roster, roster_entry *entry, const byte_buffer *names,
    const byte_buffer *leaves)
{
    char text[CADRE_MAX_NAME + 48];
    const size_t stem = (size_t)print_stem(entry, text, sizeof text);
    size_t length = stem;
    for (uint32_t i = 2; name_in(names, text, length) || name_in(leaves, text, length); i++)
        length = stem + (size_t)snprintf(text + stem, sizeof text - stem, "-%" PRIu32, i);
    entry->name = scene_arena_text(&roster->arena, text, length);
    roster->no_memory |= !entry->name;
}

static int entry_order(const void *left, const void *right)
{
    const roster_entry *const a = *(roster_entry *const *)left, *const b =
                                                                    *(roster_entry *const *)right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->table != b->table)
        return a->table < b->table ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static void name_all(scene_roster *roster, const cadre_scene *scene)
{
    byte_buffer names = {.allocator = &roster->allocator}, leaves = names;
    if (scene)
        recall_names(roster, scene, &names, &leaves);
    sort_buffer(&roster->entries, sizeof(roster_entry *), entry_order);

    /* Every place is decided before a name changes, since those decide. */
    const size_t count = roster_count(roster);
    enum {
        KEEP,
        NEST,
        INVENT
    };
    uint8_t *const fates = roster_take(roster, count + 1, 1);
    for (size_t i = count; fates && i-- > 0;) {
        roster_entry *const entry = roster_at(roster, i);
        roster_entry *const holder = entry->leaf ? holder_of(entry, &names) : NULL;
        if (is_in_place(entry)) {
            fates[i] = NEST;
        } else if (holder) {
            entry->next_part = holder->first_part;
            holder->first_part = entry;
        } else if (!entry->name || entry->leaf) {
            fates[i] = INVENT;
        }
    }
    for (size_t i = 0; fates && i < count; i++) {
        roster_entry *const entry = roster_at(roster, i);
        if (fates[i] == KEEP)
            continue;
        entry->name = entry->leaf = NULL;
        entry->rank = UINT32_MAX;
        if (fates[i] == INVENT || is_displaced(entry))
            invent_name(roster, entry, &names, &leaves);
    }
    if (scene)
        sort_buffer(&roster->entries, sizeof(roster_entry *), entry_order);
    roster->no_memory |= names.failed || leaves.failed;
    buffer_free(&names);
    buffer_free(&leaves);
}

/* ---- The whole ---- */

static bool lacks_memory(const scene_roster *roster)
{
    return roster->no_memory || roster->entries.failed || roster->prefabs.failed ||
           roster->keys.failed;
}

cadre_status scene_roster_make(scene_roster *roster, cadre_world *world,
    const cadre_scene_write_options *options)
{
    const byte_buffer empty = {.allocator = &roster->allocator};
    *roster = (scene_roster){world, !options->entities, *cadre_unstable_allocator(world),
        {.allocator = &roster->allocator}, .entries = empty, .prefabs = empty, .keys = empty};
    list_tables(roster);
    for (uint32_t i = 0; roster->whole && i < roster->table_count; i++) {
        for (uint32_t slot = 1; slot < roster->tables[i].end && !lacks_memory(roster); slot++)
            (void)enlist(roster, target_in(&roster->tables[i], slot));
    }
    for (uint32_t i = 0; options->entities && i < options->entity_count; i++) {
        if (!enlist(roster, target_of(roster, options->entities[i])) && !lacks_memory(roster))
            return cadre_unstable_fail(world, CADRE_ERROR_REFERENCE,
                "cannot write the scene: item %u of the selection is no living entity of an "
                "archetype",
                i);
    }
    if (!lacks_memory(roster))
        survey_all(roster);
    if (!lacks_memory(roster))
        name_all(roster, options->names);
    return lacks_memory(roster) ? fail_for_memory(world) : CADRE_OK;
}

void scene_roster_free(scene_roster *roster)
{
    buffer_free(&roster->entries);
    buffer_free(&roster->prefabs);
    buffer_free(&roster->keys);
    scene_arena_free(&roster->arena);
}
