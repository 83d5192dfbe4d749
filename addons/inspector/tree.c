/* The request `tree`. A hierarchy is a field's name: each archetype that has one strong reference
 * under that name takes part in it, and so does each that such a reference can name. */
#include "scan.h"

#include <stdio.h>

enum {
    MOST_PATH = 256,
    MOST_FIELDS = 256 /* in one component, for the schema's list */
};

static bool can_name(const cadre_world *world, const cadre_type *type, cadre_archetype archetype)
{
    cadre_archetype target;
    for (uint32_t i = 0; (target = cdr_target_archetype(world, type, i)).id != 0; i++) {
        if (target.id == archetype.id)
            return true;
    }
    return false;
}

/* ---- The schema's list ---- */

typedef struct finding {
    cadre_world *world;
    cadre_archetype archetype;
    json_t *found[2]; /* by field: those that lead back to their archetype, and all */
    char path[CADRE_MAX_DEPTH * (CADRE_MAX_NAME + 1) + CADRE_MAX_NAME + 2];
    uint32_t visits;
    bool failed;
} finding;

static void find_fields(finding *search, const cadre_type *type, size_t length)
{
    for (uint32_t i = 0; i < type->field_count && search->visits++ < MOST_FIELDS; i++) {
        const cadre_field *const field = &type->fields[i];
        const size_t added = strlen(field->name) + 1;
        if (field->count != 0 || length + added >= sizeof search->path)
            continue;
        (void)snprintf(search->path + length, added + 1, ".%s", field->name);
        find_fields(search, field->type, length + added);
    }
    if (!cdr_is_strong(type))
        return;
    json_t *const all = search->found[1];
    if (!json_object_get(all, search->path))
        search->failed |= json_object_set_new(all, search->path, json_array()) != 0;
    json_t *const holders = json_object_get(all, search->path);
    search->failed |=
        json_array_append_new(holders,
            cdr_json_name(cadre_unstable_name(search->world, search->archetype))) != 0;
    if (can_name(search->world, type, search->archetype))
        search->failed |= json_object_set(search->found[0], search->path, holders) != 0;
}

json_t *cdr_hierarchies_json(cadre_world *world)
{
    finding search = {.world = world, .found = {json_object(), json_object()}};
    for (uint32_t i = 0; (search.archetype = cadre_archetype_at(world, i)).id != 0; i++) {
        cadre_component component;
        for (uint32_t j = 0; (component = cadre_component_at(world, search.archetype, j)).id; j++) {
            const cadre_component_desc *const desc = cadre_component_describe(world, component);
            (void)snprintf(search.path, sizeof search.path, "%s", desc->name);
            search.visits = 0;
            if (desc->type && !cdr_has_keys(desc))
                find_fields(&search, desc->type, strlen(search.path));
        }
    }
    json_t *list = search.failed ? NULL : json_array();
    for (size_t i = 0; i < 2; i++) {
        json_t *const fields = search.found[i];
        for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at)) {
            const char *const field = json_object_iter_key(at);
            if (i == 0 || !json_object_get(search.found[0], field))
                list = cdr_json_push(list, json_pack("{s:s, s:O}", "field", field, "archetypes",
                                               json_object_iter_value(at)));
        }
    }
    json_decref(search.found[0]);
    json_decref(search.found[1]);
    return list;
}

/* ---- One turn's view of a hierarchy ---- */

typedef struct branch {
    cadre_archetype archetype;
    cdr_gauge parent;
} branch;

typedef struct hierarchy {
    cdr_request *request;
    byte_buffer branches; /* the archetypes that have the field */
    cadre_entity sought;  /* by `find`; else its slot is 0 */
} hierarchy;

/* `ordinal` is the sought node's, from 1; or 0 if there is no such node. */
static json_t *with_position(json_t *reply, uint64_t ordinal)
{
    return ordinal ? cdr_json_with(reply, "position", json_integer((json_int_t)ordinal - 1))
                   : reply;
}

static const branch *branch_at(const hierarchy *tree, size_t index)
{
    return index < tree->branches.size / sizeof(branch)
               ? (const branch *)(const void *)tree->branches.data + index
               : NULL;
}

static const branch *branch_of(const hierarchy *tree, cadre_archetype archetype)
{
    const branch *at;
    for (size_t i = 0; (at = branch_at(tree, i)) && at->archetype.id != archetype.id; i++)
        continue;
    return at;
}

static bool find_branches(hierarchy *tree, const char *field)
{
    branch at;
    for (uint32_t i = 0; (at.archetype = cadre_archetype_at(tree->request->world, i)).id; i++) {
        if (!cdr_gauge_open(tree->request, at.archetype, field, &at.parent))
            return false;
        /* Holders are found by a path without keys or indexes. */
        if (at.parent.fixed && at.parent.count == 0 && cdr_is_strong(at.parent.type) &&
            !strchr(field, '[') && !buffer_put(&tree->branches, &at, sizeof at))
            return false;
    }
    if (tree->branches.size == 0)
        cdr_refuse(tree->request, CADRE_ERROR_UNKNOWN,
            "no archetype has a field '%.200s' that holds one strong reference", field);
    return tree->branches.size != 0;
}

/* With slot 0 for a root. An entity whose parent is deleting is one. */
static cadre_entity parent_of(cadre_world *world, const branch *own, uint32_t slot)
{
    const cdr_reading reading = own ? cdr_gauge_read(&own->parent, slot) : (cdr_reading){0};
    cadre_entity parent = {0};
    if (reading.type)
        parent = cdr_referent(world, reading.type, reading.data);
    if (parent.slot != 0 && cdr_is_deleting(world, parent))
        parent.slot = 0;
    return parent;
}

/* Those in one branch. The list lasts until the same entity's is next asked for. */
static bool children_in(const hierarchy *tree, const branch *own, cadre_entity parent,
    cadre_slots *children)
{
    cadre_world *const world = tree->request->world;
    const cdr_field *const field = &own->parent.field;
    *children = (cadre_slots){0};
    if (!can_name(world, own->parent.type, parent.archetype))
        return true;
    *children = cadre_get_holders_of(world, field->component, *field->path ? field->path : NULL,
        parent.archetype, (cadre_family_ref){parent.slot, 0});
    if (!children->items)
        cdr_refuse_as_world(tree->request);
    return children->items != NULL;
}

static json_t *node_json(const hierarchy *tree, cadre_entity entity)
{
    json_int_t count = 0;
    const branch *own;
    for (size_t i = 0; (own = branch_at(tree, i)) != NULL; i++) {
        cadre_slots children;
        if (!children_in(tree, own, entity, &children))
            return NULL;
        count += children.count;
    }
    return cdr_json_with(cdr_link(tree->request->world, entity.archetype, entity.slot), "children",
        json_integer(count));
}

static json_t *path_json(const hierarchy *tree, cadre_entity entity)
{
    cadre_world *const world = tree->request->world;
    cadre_entity path[MOST_PATH];
    size_t count = 0;
    for (; entity.slot != 0 && count < MOST_PATH; count++) {
        for (size_t i = 0; i < count; i++) {
            if (path[i].slot == entity.slot && path[i].archetype.id == entity.archetype.id)
                entity.slot = 0; /* a circle */
        }
        if (entity.slot == 0)
            break;
        path[count] = entity;
        entity = parent_of(world, branch_of(tree, entity.archetype), entity.slot);
    }
    json_t *list = json_array();
    while (count-- > 0)
        list = cdr_json_push(list, cdr_link(world, path[count].archetype, path[count].slot));
    return list;
}

static json_t *children_json(const hierarchy *tree, cadre_entity parent, const cdr_window *page)
{
    /* Copied first: an entity may be its own child, and counting those asks for this list again. */
    cadre_entity shown[CDR_MOST_PAGE];
    size_t count = 0;
    uint64_t total = 0, ordinal = 0;
    const branch *own;
    for (size_t i = 0; (own = branch_at(tree, i)) != NULL; i++) {
        cadre_slots children;
        if (!children_in(tree, own, parent, &children))
            return NULL;
        for (uint64_t at = page->offset + count - total; count < page->limit && at < children.count;
             at++)
            shown[count++] = (cadre_entity){own->archetype, children.items[at]};
        for (uint32_t j = 0; own->archetype.id == tree->sought.archetype.id && j < children.count;
             j++) {
            if (children.items[j] == tree->sought.slot)
                ordinal = total + j + 1;
        }
        total += children.count;
    }
    json_t *nodes = json_array();
    for (size_t i = 0; nodes && i < count; i++)
        nodes = cdr_json_push(nodes, node_json(tree, shown[i]));
    return cdr_json_with(with_position(cdr_page_reply(page, total, "nodes", nodes), ordinal),
        "path", path_json(tree, parent));
}

/* ---- Roots, which take a scan ---- */

typedef struct rooting {
    uint32_t index; /* of the archetype that is being scanned */
    cdr_scan scan;
    uint64_t total, ordinal;
    json_t *nodes;
    cdr_window page;
    /* For one turn. */
    const hierarchy *tree;
    cadre_archetype archetype;
    const branch *own;
} rooting;

static bool enter(cdr_request *request, void *context, cadre_archetype archetype, uint32_t member)
{
    (void)request;
    (void)member;
    rooting *const roots = context;
    roots->archetype = archetype;
    roots->own = branch_of(roots->tree, archetype);
    return true;
}

static bool note_roots(cdr_request *request, void *context, const uint32_t *slots, uint32_t count)
{
    rooting *const roots = context;
    for (uint32_t i = 0; roots->nodes && i < count; i++) {
        if (parent_of(request->world, roots->own, slots[i]).slot != 0)
            continue;
        if (roots->total >= roots->page.offset &&
            roots->total - roots->page.offset < roots->page.limit)
            roots->nodes = cdr_json_push(roots->nodes,
                node_json(roots->tree, (cadre_entity){roots->archetype, slots[i]}));
        roots->total++;
        if (slots[i] == roots->tree->sought.slot &&
            roots->archetype.id == roots->tree->sought.archetype.id)
            roots->ordinal = roots->total;
    }
    return roots->nodes != NULL;
}

static bool takes_part(const hierarchy *tree, cadre_archetype archetype)
{
    const branch *own;
    for (size_t i = 0; (own = branch_at(tree, i)) != NULL; i++) {
        if (own->archetype.id == archetype.id ||
            can_name(tree->request->world, own->parent.type, archetype))
            return true;
    }
    return false;
}

static void end_rooting(cadre_inspector *inspector, void *job)
{
    json_decref(((rooting *)job)->nodes);
    cadre_unstable_release(&inspector->allocator, job, sizeof(rooting));
}

static json_t *roots_json(const hierarchy *tree, const cdr_window *page)
{
    cdr_request *const request = tree->request;
    rooting *roots = request->job;
    if (!roots) {
        request->job = roots = cdr_request_allocate(request, sizeof *roots);
        request->end_job = end_rooting;
        if (!roots)
            return NULL;
        *roots = (rooting){.nodes = json_array(), .page = *page};
    }
    roots->tree = tree;
    cadre_archetype at;
    for (; (at = cadre_archetype_at(request->world, roots->index)).id != 0; roots->index++) {
        if (takes_part(tree, at) &&
            !cdr_scan_on(request, &roots->scan, cadre_unstable_name(request->world, at),
                &(cdr_scan_visitor){enter, note_roots, roots}))
            return NULL;
        roots->scan = (cdr_scan){0};
    }
    json_t *const reply = cdr_page_reply(page, roots->total, "nodes", json_incref(roots->nodes));
    return cdr_json_with(with_position(reply, roots->ordinal), "path", json_array());
}

json_t *cdr_answer_tree(cdr_request *request)
{
    const char *field = "", *named = NULL, *find = NULL;
    cdr_window page;
    cadre_entity parent = {0}, sought = {0};
    if (!cdr_take_text(request, "field", true, &field) ||
        !cdr_take_text(request, "parent", false, &named) || !cdr_take_window(request, &page) ||
        (named && !cdr_take_entity(request, "parent", &parent)) ||
        !cdr_take_text(request, "find", false, &find) ||
        (find && !cdr_take_entity(request, "find", &sought)))
        return NULL;
    hierarchy tree = {request, {.allocator = &request->inspector->allocator}, sought};
    json_t *const reply = !find_branches(&tree, field) ? NULL
                          : named                      ? children_json(&tree, parent, &page)
                                                       : roots_json(&tree, &page);
    buffer_free(&tree.branches);
    return reply;
}
