/* A plan's life, and the sections of its files. */
#include "plan.h"

scene_plan scene_plan_make(cadre_world *world, const cadre_allocator *allocator,
    const scene_files *files, scene_errors *errors)
{
    const byte_buffer empty = {.allocator = allocator};
    const scene_table table = {.allocator = allocator};
    const scene_arena arena = {.allocator = allocator};
    return (scene_plan){.world = world,
        .allocator = allocator,
        .errors = errors,
        .files = files,
        .opened = cadre_save_describe(world) != NULL,
        .arena = arena,
        .schema = table,
        .name_arena = arena,
        .names = table,
        .entities = empty,
        .states = empty,
        .prefabs = empty,
        .rows = empty,
        .patches = empty,
        .finishes = empty,
        .keys = empty,
        .keyed_rows = empty,
        .key_names = table,
        .picks = empty,
        .touched = empty,
        .keyed = empty,
        .text = empty};
}

void scene_plan_free(scene_plan *plan)
{
    for (uint32_t i = 0; i < SCENE_COUNT(scene_finish, plan->finishes); i++)
        scene_drop_draft(&SCENE_ITEMS(scene_finish, plan->finishes)[i]);
    for (uint32_t i = 0; i < scene_row_count(plan); i++) {
        const cadre_unstable_row *const row = scene_row_at(plan, i);
        if (row->value)
            cadre_value_drop(scene_row_type(plan, row), row->value);
    }
    byte_buffer *const buffers[] = {&plan->entities, &plan->states, &plan->prefabs, &plan->rows,
        &plan->patches, &plan->finishes, &plan->keys, &plan->keyed_rows, &plan->picks,
        &plan->touched, &plan->keyed, &plan->text};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        buffer_free(buffers[i]);
    scene_table_free(&plan->schema);
    scene_table_free(&plan->names);
    scene_table_free(&plan->key_names);
    scene_arena_free(&plan->name_arena);
    scene_arena_free(&plan->arena);
}

static bool within_limits(scene_plan *plan, scene_node *where, uint64_t entities, uint64_t cost,
    bool of_prefabs)
{
    const unsigned share = of_prefabs ? SCENE_PREFABS_SHARE : 1;
    const char *const whole = of_prefabs ? "the prefabs expand" : "the scene expands";
    if (entities <= SCENE_MAX_ENTITIES / share && cost <= SCENE_MAX_COST / share)
        return !plan->errors->stopped;
    where->flags &= (uint8_t)~SCENE_BLAMED;
    if (entities > SCENE_MAX_ENTITIES / share)
        scene_fail(plan->errors, where, CADRE_ERROR_LIMIT, "%s to more than %u entities", whole,
            (unsigned)(SCENE_MAX_ENTITIES / share));
    else
        scene_fail(plan->errors, where, CADRE_ERROR_LIMIT, "%s to more than %u MiB of values",
            whole, (unsigned)(SCENE_MAX_COST / share >> 20));
    plan->errors->stopped = true;
    return false;
}

bool scene_check_limits(scene_plan *plan, scene_node *where)
{
    const uint32_t count = scene_entity_count(plan);
    if (plan->entity == CADRE_UNSTABLE_GLOBAL ||
        scene_entity_at(plan, plan->entity)->prefab == SCENE_NONE)
        return within_limits(plan, where, count, plan->cost, false);
    return within_limits(plan, where, count - plan->root_count + scene_prefab_count(plan),
        plan->cost, true);
}

/* The section, if it is a mapping with something in it; else NULL. */
static scene_node *mapping_in(const scene_plan *plan, const scene_node *root, const char *name,
    const char *wanted)
{
    scene_node *const section = scene_member(root, name);
    if (section && section->kind == SCENE_MAPPING)
        return section;
    if (section && !scene_is_blank(section) && !scene_is_null(section))
        scene_expected(plan->errors, section, wanted);
    return NULL;
}

static bool is_prefab_name(const scene_plan *plan, scene_node *name)
{
    if (name->kind != SCENE_SCALAR || name->count == 0 || name->flags & SCENE_HAS_NUL)
        return scene_expected(plan->errors, name, "the name of a prefab");
    return name->count <= CADRE_MAX_NAME ||
           scene_fail(plan->errors, name, CADRE_ERROR_LIMIT,
               "the name of a prefab is limited to %d bytes", CADRE_MAX_NAME);
}

static void declare_prefab(scene_plan *plan, scene_node *name, scene_node *body)
{
    if (!is_prefab_name(plan, name))
        return;
    if (scene_find_archetype(plan, name->text, name->count) != SCENE_NONE)
        scene_fail(plan->errors, name, CADRE_ERROR_DUPLICATE,
            "the prefab %s has the name of an archetype", scene_show(name).text);
    const uint32_t index = scene_add_entity(plan, body, SCENE_NONE);
    scene_prefab *const prefab =
        index != SCENE_NONE ? scene_append(plan, &plan->prefabs, sizeof *prefab) : NULL;
    if (!prefab)
        return;
    *prefab = (scene_prefab){.name = name->text, .base = SCENE_NONE, .archetype = SCENE_NONE};
    scene_entity_at(plan, index)->prefab = index;
    scene_entity_at(plan, index)->key = scene_name_entity(plan, index, SCENE_SPACE_PREFABS, name);
    scene_node *const abstract = scene_member(body, "$abstract");
    if (abstract)
        scene_read_bool(plan, abstract, &prefab->abstract);
}

static void declare_prefabs(scene_plan *plan, const scene_node *root)
{
    const scene_node *const section =
        mapping_in(plan, root, "prefabs", "a mapping from names to prefabs");
    for (uint32_t i = 0; section && i < section->count && !plan->errors->stopped; i++)
        declare_prefab(plan, scene_key_at(section, i), scene_value_at(section, i));
    scene_node *const external = scene_member(root, "external");
    for (uint32_t i = 0; i < scene_item_count(external); i++) {
        scene_node *const name = scene_item_at(external, i);
        if (is_prefab_name(plan, name) && scene_table_get(&plan->names, SCENE_SPACE_EXTERNAL,
                                              name->text, name->count) == SCENE_NONE)
            scene_name_entity(plan, 0, SCENE_SPACE_EXTERNAL, name);
    }
}

static void declare_entity(scene_plan *plan, scene_node *name, scene_node *body)
{
    scene_node *const inner = scene_member(body, "$name");
    if (name && inner)
        scene_fail(plan->errors, inner, CADRE_ERROR_SYNTAX, "this entity is already named %s",
            scene_show(name).text);
    const uint32_t index = scene_add_entity(plan, body, SCENE_NONE);
    if (index == SCENE_NONE || !(name || inner))
        return;
    scene_entity *const entity = scene_entity_at(plan, index);
    entity->key = entity->name =
        scene_name_entity(plan, index, SCENE_SPACE_ENTITIES, name ? name : inner);
}

static void declare_list(scene_plan *plan, const scene_node *list)
{
    for (uint32_t i = 0; i < list->count && !plan->errors->stopped; i++)
        declare_entity(plan, NULL, &list->items[i]);
}

static void declare_entities(scene_plan *plan, const scene_node *root)
{
    scene_node *section = scene_member(root, "entities");
    if (section && section->kind == SCENE_LIST) {
        declare_list(plan, section);
        return;
    }
    section = mapping_in(plan, root, "entities", "a mapping from names to entities, or a list");
    uint64_t count = scene_entity_count(plan); /* aliases may repeat a long list */
    for (uint32_t i = 0; section && i < section->count; i++)
        count += scene_item_count(scene_value_at(section, i));
    if (!section || !within_limits(plan, section, count, 0, false))
        return;
    if (!scene_table_reserve(&plan->names, section->count))
        scene_starve(plan->errors);
    for (uint32_t i = 0; i < section->count && !plan->errors->stopped; i++) {
        if (scene_value_at(section, i)->kind == SCENE_LIST)
            declare_list(plan, scene_value_at(section, i));
        else
            declare_entity(plan, scene_key_at(section, i), scene_value_at(section, i));
    }
}

/* Reads an entity that has no parent, and then all that this adds. */
static void read_tree(scene_plan *plan, uint32_t root)
{
    uint32_t next = scene_entity_count(plan);
    scene_read_entity(plan, root);
    while (next < scene_entity_count(plan) && !plan->errors->stopped)
        scene_read_entity(plan, next++);
}

static void read_prefabs(scene_plan *plan)
{
    for (uint32_t i = 0; i < scene_prefab_count(plan); i++)
        scene_resolve_prefab(plan, i);
    for (uint32_t i = 0; i < scene_prefab_count(plan); i++) {
        if (plan->errors->stopped || plan->errors->quiet)
            break;
        scene_prefab *const prefab = scene_prefab_at(plan, i);
        const uint64_t before = plan->cost;
        prefab->first_part = scene_entity_count(plan);
        read_tree(plan, i);
        prefab->part_count = scene_entity_count(plan) - prefab->first_part;
        prefab->cost = plan->cost - before;
    }
    plan->prefab_rows = scene_row_count(plan);
}

typedef struct forecast {
    uint64_t entities, cost;
} forecast;

/* Adds what the copies of prefabs in a value will bring, wherever they lie. A scalar names a prefab
 * only where an `entity` is expected. */
static void foresee_value(const scene_plan *plan, scene_node *node, bool entity, forecast *sum)
{
    bool copies = entity;
    for (uint32_t i = 0; node->kind == SCENE_LIST && i < node->count; i++) {
        if (node->items[i].kind != SCENE_SCALAR)
            foresee_value(plan, &node->items[i], false, sum);
    }
    for (uint32_t i = 0; node->kind == SCENE_MAPPING && i < node->count; i++) {
        scene_node *const key = scene_key_at(node, i), *const value = key + 1;
        if (value->kind == SCENE_SCALAR) {
            copies = copies || scene_is(key, "$is");
        } else if (value->kind == SCENE_LIST || !scene_is(key, "$parts")) {
            foresee_value(plan, value, false, sum);
        } else {
            for (uint32_t j = 0; j < value->count; j++)
                foresee_value(plan, scene_value_at(value, j), true, sum);
        }
    }
    const uint32_t prefab = copies ? scene_prefab_of(plan, node) : SCENE_NONE;
    if (prefab != SCENE_NONE) {
        sum->entities += scene_prefab_at(plan, prefab)->part_count;
        sum->cost += scene_prefab_at(plan, prefab)->cost;
    }
}

/* The prefabs' sizes are known by now, so too many copies are refused before any is made, and the
 * names of their parts get room at once. */
static void foresee_copies(scene_plan *plan)
{
    forecast sum = {scene_entity_count(plan), plan->cost};
    for (uint32_t i = scene_prefab_count(plan); i < plan->root_count; i++) {
        scene_node *const node = scene_entity_at(plan, i)->node;
        foresee_value(plan, node, true, &sum);
        if (!within_limits(plan, node, sum.entities, sum.cost, false))
            return;
    }
    if (!scene_table_reserve(&plan->names, (size_t)(sum.entities - scene_entity_count(plan))))
        scene_starve(plan->errors);
}

static void read_global(scene_plan *plan, uint32_t index, const scene_layer *layers, uint32_t count)
{
    const cadre_type *const type = cadre_global_at(plan->world, index);
    plan->given[index] = plan->global_given = scene_zeroed(plan, type->size, 1);
    const cadre_unstable_row *const row = scene_add_row(plan, index, type, layers[count - 1].node);
    if (!row || !plan->global_given)
        return;
    plan->global = row->value;
    plan->global_size = type->size;
    plan->path[0] = (scene_step){.name = type->name};
    plan->path_length = 1;
    scene_read_value(plan, type, row->value, layers, count, (scene_rules){0});
    plan->global_size = 0;
}

/* Each file that gives a global is a layer of it. */
static void read_globals(scene_plan *plan, const scene_documents *documents)
{
    scene_layer **const layers =
        scene_zeroed(plan, plan->global_count * sizeof *layers, sizeof(void *));
    uint32_t *const counts = scene_zeroed(plan, plan->global_count * sizeof *counts, 4);
    plan->entity = CADRE_UNSTABLE_GLOBAL;
    plan->subject = NULL;
    for (uint32_t file = 0; layers && counts && file < scene_root_count(documents); file++) {
        const scene_node *const section = mapping_in(plan, scene_root_at(documents, file),
            "globals", "a mapping from the types of globals to their values");
        for (uint32_t i = 0; section && i < section->count; i++) {
            const uint32_t index = scene_find_global(plan, scene_key_at(section, i));
            if (index == SCENE_NONE)
                continue;
            if (!layers[index])
                layers[index] =
                    scene_zeroed(plan, SCENE_MAX_LAYERS * sizeof **layers, sizeof(void *));
            if (counts[index] == SCENE_MAX_LAYERS)
                scene_fail(plan->errors, scene_key_at(section, i), CADRE_ERROR_LIMIT,
                    "more than %u files give this global", SCENE_MAX_LAYERS);
            else if (layers[index])
                layers[index][counts[index]++] =
                    (scene_layer){scene_value_at(section, i), SCENE_NONE, false};
        }
    }
    for (uint32_t i = 0; layers && counts && i < plan->global_count && !plan->errors->stopped;
         i++) {
        if (counts[i] != 0)
            read_global(plan, i, layers[i], counts[i]);
    }
}

void scene_plan_read(scene_plan *plan, const scene_documents *documents)
{
    const uint32_t files = scene_root_count(documents);
    plan->entity = CADRE_UNSTABLE_GLOBAL;
    if (!scene_layout_read(plan))
        return;
    for (uint32_t i = 0; i < files; i++)
        scene_read_keys(plan, mapping_in(plan, scene_root_at(documents, i), "keys",
                                  "a mapping from archetypes to their isotopes"));
    for (uint32_t i = 0; i < files; i++)
        declare_prefabs(plan, scene_root_at(documents, i));
    for (uint32_t i = 0; i < files; i++)
        declare_entities(plan, scene_root_at(documents, i));
    plan->root_count = scene_entity_count(plan);
    plan->cost = 0; /* so far it has only followed the size of the files */
    read_prefabs(plan);
    if (!plan->errors->stopped && plan->cost != 0)
        foresee_copies(plan);
    for (uint32_t i = scene_prefab_count(plan); i < plan->root_count && !plan->errors->stopped; i++)
        read_tree(plan, i);
    read_globals(plan, documents);
    if (!plan->errors->stopped)
        scene_link(plan);
    if (!plan->errors->stopped && !plan->errors->quiet)
        scene_check_unique(plan);
}
