/* References: from names to the plan's entities, and later from those to slots. */
#include "plan.h"

scene_patch *scene_add_patch(scene_plan *plan, const cadre_type *type, void *place,
    scene_layer layer, scene_rules rules)
{
    scene_patch *const patch = scene_append(plan, &plan->patches, sizeof *patch);
    const bool strong = scene_is_strong(type) || type->kind == CADRE_TYPE_OPAQUE;
    if (patch)
        *patch = (scene_patch){place, type, layer.node, scene_row_count(plan) - 1, layer.scope,
            SCENE_NONE, 0, rules.owns, strong && !rules.owns && rules.on_delete == CADRE_CASCADE,
            strong && rules.bare};
    return patch;
}

uint32_t scene_follow(const scene_table *names, uint32_t space, const char *path)
{
    for (;;) {
        const size_t length = strcspn(path, "/");
        space = scene_table_get(names, space, path, length);
        if (space == SCENE_NONE || path[length] == '\0')
            return space;
        path += length + 1;
    }
}

void scene_offer_space(scene_nearest *nearest, const scene_table *names, uint32_t space)
{
    nearest->errors->compared += names->count;
    if (!scene_may_offer(nearest))
        return;
    for (uint32_t i = 0; i < names->count; i++) {
        const scene_entry *const entry = &names->entries[i];
        if (entry->space == space && !scene_offer(nearest, entry->text))
            return;
    }
}

static uint32_t holder_of(const scene_plan *plan, const scene_patch *patch)
{
    return scene_row_at(plan, patch->row)->entity;
}

static const scene_prefab *prefab_around(const scene_plan *plan, uint32_t holder)
{
    const uint32_t index =
        holder != CADRE_UNSTABLE_GLOBAL ? scene_entity_at(plan, holder)->prefab : SCENE_NONE;
    return index != SCENE_NONE ? scene_prefab_at(plan, index) : NULL;
}

/* The entity around `at` in which a patch's names are looked for next, or SCENE_NONE. */
static uint32_t outwards(const scene_plan *plan, const scene_patch *patch, uint32_t at)
{
    return at == patch->scope ? SCENE_NONE : scene_entity_at(plan, at)->parent;
}

/* What the first name of a path means. */
static uint32_t find_start(const scene_plan *plan, const scene_patch *patch, size_t length)
{
    const char *const text = patch->node->text;
    const uint32_t holder = holder_of(plan, patch);
    if (text[0] == '$' && holder != CADRE_UNSTABLE_GLOBAL) {
        if (length == 5 && memcmp(text, "$root", length) == 0)
            return patch->scope;
        if (length == 5 && memcmp(text, "$self", length) == 0)
            return holder;
        if (length == 7 && memcmp(text, "$parent", length) == 0)
            return scene_entity_at(plan, holder)->parent;
    }
    for (uint32_t at = holder; at != SCENE_NONE; at = outwards(plan, patch, at)) {
        const uint32_t found = scene_entity_at(plan, at)->has_named
                                   ? scene_table_get(&plan->names, at, text, length)
                                   : SCENE_NONE;
        if (found != SCENE_NONE && scene_entity_at(plan, found)->named)
            return found;
    }
    return prefab_around(plan, holder)
               ? SCENE_NONE
               : scene_table_get(&plan->names, SCENE_SPACE_ENTITIES, text, length);
}

/* Makes the patch's component the value in hand, for a message. */
static void take_in_hand(scene_plan *plan, const scene_patch *patch)
{
    const cadre_unstable_row *const row = scene_row_at(plan, patch->row);
    const scene_component *const component = scene_row_component(plan, row);
    plan->subject =
        component ? plan->archetypes[scene_state_at(plan, row->entity)->archetype].name : NULL;
    plan->path[0] =
        (scene_step){.name = component ? component->desc->name : scene_row_type(plan, row)->name};
    plan->path_length = 1;
}

/* `within` has no part named by `length` bytes of `name`; if it is SCENE_NONE, nothing has. */
static void refuse_name(scene_plan *plan, const scene_patch *patch, uint32_t within,
    const char *name, size_t length)
{
    static const char *const words[] = {"$root", "$parent", "$self", "$null"};
    const uint32_t holder = holder_of(plan, patch);
    const scene_prefab *const prefab = prefab_around(plan, holder);
    if ((prefab && prefab->abstract) || patch->node->flags & SCENE_BLAMED ||
        (within != SCENE_NONE && scene_state_at(plan, within)->archetype == SCENE_NONE))
        return;
    const scene_node wanted = {
        .text = scene_arena_text(&plan->arena, name, length), .count = (uint32_t)length};
    if (!wanted.text) {
        scene_starve(plan->errors);
        return;
    }
    take_in_hand(plan, patch);
    scene_nearest nearest = scene_nearest_to(plan->errors, &wanted);
    if (within != SCENE_NONE) {
        scene_offer_space(&nearest, &plan->names, within);
        scene_refuse(plan, patch->node, CADRE_ERROR_UNKNOWN, "in %s, there is no part %s%s",
            scene_show(patch->node).text, scene_show(&wanted).text, scene_suggest(&nearest).text);
        return;
    }
    if (scene_table_get(&plan->names, SCENE_SPACE_PREFABS, name, length) != SCENE_NONE) {
        scene_refuse(plan, patch->node, CADRE_ERROR_UNKNOWN, "%s is a prefab, not an entity; %s",
            scene_show(&wanted).text,
            patch->owns ? "to make one here, write {$is: ...}"
                        : "name an entity that is made from it");
        return;
    }
    for (size_t i = 0; name[0] == '$' && i < sizeof words / sizeof *words; i++) {
        if (!scene_is(&wanted, words[i]))
            scene_offer(&nearest, words[i]);
    }
    for (uint32_t at = holder; at != SCENE_NONE; at = outwards(plan, patch, at)) {
        if (scene_entity_at(plan, at)->has_named)
            scene_offer_space(&nearest, &plan->names, at);
    }
    if (!prefab)
        scene_offer_space(&nearest, &plan->names, SCENE_SPACE_ENTITIES);
    scene_refuse(plan, patch->node, CADRE_ERROR_UNKNOWN, "%s %s%s",
        prefab ? "a prefab refers only to its own parts, and this one has no"
               : "there is no entity",
        scene_show(&wanted).text, scene_suggest(&nearest).text);
}

static uint32_t find_target(scene_plan *plan, const scene_patch *patch)
{
    if (patch->node->kind != SCENE_SCALAR || patch->node->flags & SCENE_HAS_NUL) {
        scene_expected(plan->errors, patch->node, "the name of an entity");
        return SCENE_NONE;
    }
    const char *name = patch->node->text;
    size_t length = strcspn(name, "/");
    uint32_t within = SCENE_NONE, found = find_start(plan, patch, length);
    while (found != SCENE_NONE && name[length] != '\0') {
        name += length + 1;
        length = strcspn(name, "/");
        within = found;
        found = scene_table_get(&plan->names, within, name, length);
    }
    if (found == SCENE_NONE)
        refuse_name(plan, patch, within, name, length);
    return found;
}

static bool fits_type(scene_plan *plan, scene_patch *patch)
{
    const uint32_t archetype = scene_state_at(plan, patch->target)->archetype;
    if (archetype == SCENE_NONE)
        return false;
    const char *const name = plan->archetypes[archetype].name;
    const uint32_t member = scene_position(patch->type->target, name);
    if (member != SCENE_NONE && (patch->place || member == patch->member)) {
        patch->member = (uint16_t)member;
        return true;
    }
    take_in_hand(plan, patch);
    return scene_refuse(plan, patch->node, CADRE_ERROR_REFERENCE,
        "expected %s %.300s, but %s is a %s",
        patch->place && strchr(patch->type->target, ',') ? "one of" : "a",
        patch->place ? patch->type->target : "different archetype",
        patch->node->kind == SCENE_SCALAR ? scene_show(patch->node).text : "this", name);
}

static void claim(scene_plan *plan, const scene_patch *patch)
{
    scene_entity *const part = scene_entity_at(plan, patch->target);
    if (part->owner == SCENE_NONE) {
        part->owner = holder_of(plan, patch);
        part->tied = true;
        return;
    }
    const scene_node *const owner = scene_entity_at(plan, part->owner)->node;
    take_in_hand(plan, patch);
    scene_refuse(plan, patch->node, CADRE_ERROR_REFERENCE, "%s already has an owner, at %s:%u",
        patch->node->kind == SCENE_SCALAR ? scene_show(patch->node).text : "this entity",
        scene_file_at(plan->files, owner->file)->path, owner->line);
}

/* Each walk marks its way up with its own number, and ends at any earlier mark. */
static void refuse_circles_of_owners(scene_plan *plan)
{
    const uint32_t count = scene_entity_count(plan);
    uint32_t *const marks = scene_zeroed(plan, (size_t)count * sizeof *marks, sizeof *marks);
    for (uint32_t i = 0; marks && i < count; i++) {
        uint32_t at = i;
        for (; at != SCENE_NONE && marks[at] == 0; at = scene_entity_at(plan, at)->owner)
            marks[at] = i + 1;
        if (at == SCENE_NONE || marks[at] != i + 1)
            continue;
        scene_fail(plan->errors, scene_entity_at(plan, at)->node, CADRE_ERROR_CYCLE,
            "a circle of owners: this entity owns itself, or what owns it");
        scene_entity_at(plan, at)->owner = SCENE_NONE;
    }
}

static void refuse_loose_parts(scene_plan *plan)
{
    for (uint32_t i = 0; i < scene_prefab_count(plan); i++) {
        const scene_prefab *const prefab = scene_prefab_at(plan, i);
        for (uint32_t j = 0; !prefab->abstract && j < prefab->part_count; j++) {
            const scene_entity *const part = scene_entity_at(plan, prefab->first_part + j);
            if (!part->tied &&
                scene_state_at(plan, prefab->first_part + j)->archetype != SCENE_NONE)
                scene_fail(plan->errors, part->node, CADRE_ERROR_REFERENCE,
                    "a part of a prefab must be owned, or refer to '$root' or another part under "
                    "CADRE_CASCADE");
        }
    }
}

void scene_link(scene_plan *plan)
{
    bool owned_by_name = false;
    for (uint32_t i = 0; i < SCENE_COUNT(scene_patch, plan->patches) && !plan->errors->stopped;
         i++) {
        scene_patch *const patch = &SCENE_ITEMS(scene_patch, plan->patches)[i];
        const scene_node *const later = i + SCENE_AHEAD < SCENE_COUNT(scene_patch, plan->patches)
                                            ? patch[SCENE_AHEAD].node
                                            : NULL;
        if (later && later->kind == SCENE_SCALAR)
            scene_table_expect(&plan->names, SCENE_SPACE_ENTITIES, later->text, later->count);
        if (!patch->place && scene_is_nobody(patch->node))
            continue;
        if (patch->cascades && holder_of(plan, patch) != CADRE_UNSTABLE_GLOBAL)
            scene_entity_at(plan, holder_of(plan, patch))->tied = true;
        if (patch->target == SCENE_NONE) {
            patch->target = find_target(plan, patch);
            owned_by_name |= patch->owns;
        }
        if (patch->target != SCENE_NONE && patch->owns)
            claim(plan, patch);
        if (patch->target != SCENE_NONE && !fits_type(plan, patch))
            patch->target = SCENE_NONE;
    }
    if (owned_by_name)
        refuse_circles_of_owners(plan);
    if (!plan->opened) /* a save does not say what cascades */
        refuse_loose_parts(plan);
}

static const cadre_unstable_entity *target_of(const scene_plan *plan, const scene_patch *patch)
{
    static const cadre_unstable_entity nothing = {0};
    return patch->target != SCENE_NONE ? scene_state_at(plan, patch->target) : &nothing;
}

static void write_reference(const scene_patch *patch, const cadre_unstable_entity *target)
{
    const cadre_family_ref strong = {target->slot, patch->member};
    const cadre_family_weak weak = {target->weak.id, target->weak.generation, patch->member};
    /* A plain reference is how a family's begins. */
    memcpy(patch->place, scene_is_strong(patch->type) ? (const void *)&strong : (const void *)&weak,
        patch->type->size);
}

typedef struct rewriting {
    const scene_plan *plan;
    uint32_t next;
} rewriting;

static void write_traced(void *context, const char *archetype, uint32_t *slot)
{
    rewriting *const job = context;
    const scene_patch *const patches = SCENE_ITEMS(scene_patch, job->plan->patches);
    (void)archetype;
    *slot = job->next < SCENE_COUNT(scene_patch, job->plan->patches)
                ? target_of(job->plan, &patches[job->next++])->slot
                : 0;
}

static bool finish_value(scene_plan *plan, scene_finish *finish)
{
    if (!finish->draft) {
        cadre_unstable_trace(finish->type, finish->place, write_traced,
            &(rewriting){plan, finish->first_patch});
        return true;
    }
    const cadre_status status = cadre_value_copy(finish->type, finish->place, finish->draft);
    scene_drop_draft(finish);
    if (status == CADRE_ERROR_MEMORY)
        return scene_starve(plan->errors);
    return status == CADRE_OK || plan->errors->quiet ||
           scene_fail(plan->errors, finish->node, status, "the copy hook of %s failed",
               finish->type->name);
}

/* Takes the nulls out of each list of references that owns. */
static void close_gaps(const cadre_type *type, unsigned char *value, bool owns)
{
    for (uint32_t i = 0; type->kind == CADRE_TYPE_STRUCT && i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        for (size_t j = 0; j < (field->count != 0 ? field->count : 1); j++)
            close_gaps(field->type, value + field->offset + j * field->type->size,
                owns || field->owns);
    }
    if (type->kind != CADRE_TYPE_LIST)
        return;
    cadre_list *const list = (cadre_list *)(void *)value;
    const size_t size = type->element->size;
    uint32_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        unsigned char *const item = (unsigned char *)list->items + i * size;
        close_gaps(type->element, item, owns);
        if (!owns || !scene_is_strong(type->element) || load_little(item, 4) != 0)
            memmove((unsigned char *)list->items + kept++ * size, item, size);
    }
    list->count = kept;
}

bool scene_write_references(scene_plan *plan, uint32_t first, uint32_t end)
{
    const scene_patch *const patches = SCENE_ITEMS(scene_patch, plan->patches);
    const uint32_t count = SCENE_COUNT(scene_patch, plan->patches);
    bool gaps = false;
    for (uint32_t i = 0; i < count && patches[i].row < end; i++) {
        const scene_patch *const patch = &patches[i];
        if (patch->row < first || !patch->place)
            continue;
        cadre_unstable_row *const row = scene_row_at(plan, patch->row);
        if (target_of(plan, patch)->slot != 0)
            write_reference(patch, target_of(plan, patch));
        else if (patch->bare && scene_is_optional(scene_row_component(plan, row)->desc))
            row->action = CADRE_UNSTABLE_SKIP;
        else
            gaps |= patch->owns;
    }
    for (uint32_t i = 0; i < SCENE_COUNT(scene_finish, plan->finishes); i++) {
        scene_finish *const finish = &SCENE_ITEMS(scene_finish, plan->finishes)[i];
        if (finish->row >= first && finish->row < end && !finish_value(plan, finish))
            return false;
    }
    for (uint32_t i = 0, done = SCENE_NONE; gaps && i < count && patches[i].row < end; i++) {
        if (patches[i].row < first || patches[i].row == done || !patches[i].owns ||
            target_of(plan, &patches[i])->slot != 0)
            continue;
        const cadre_unstable_row *const row = scene_row_at(plan, done = patches[i].row);
        close_gaps(scene_row_type(plan, row), row->value,
            scene_row_component(plan, row)->desc->owns);
    }
    return true;
}
