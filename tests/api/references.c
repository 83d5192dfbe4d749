/* Holders, hierarchies, roots and copies of entities. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Node);

CADRE_STRUCT(Link, CADRE_FIELD(NodeRef, next, .on_delete = CADRE_CLEAR),
    CADRE_FIELD(int32_t, cost));

CADRE_ARCHETYPE(Node,
    CADRE_OPTIONAL(NodeRef, parent, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(Link, link));

static const NodeRef top = {1}, other = {2}, child = {3};

/* The child's parent is the top, and its link leads to the other node. */
static cadre_world *plant(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node);
    cadre_world *world = make_world(schema, 1, NULL);
    CADRE_CREATE_MANY(world, Node, 2, NULL);
    CADRE_CREATE(world, Node, .parent = CADRE_SOME(top), .link = {other, 7});
    return world;
}

static void holders(void)
{
    cadre_world *world = plant();
    const cadre_component link = CADRE_COMPONENT_OF(world, Node, link);
    CHECK_EQ(CADRE_GET_HOLDERS(world, Node, parent, top).refs[0].slot, child.slot);
    CHECK_EQ(CADRE_GET_HOLDERS_BY(world, Node, link, next, Node, other).count, 1);
    CHECK_EQ(cadre_get_holders(world, link, "next", other.slot).items[0], child.slot);

    CHECK_EQ(CADRE_PARENTS_FIRST(world, Node, parent).refs[1].slot, child.slot);
    CHECK_EQ(CADRE_PARENTS_FIRST_BY(world, Node, link, next).refs[2].slot, child.slot);
    CHECK_EQ(cadre_parents_first(world, link, NULL).count, 3);

    cadre_holder holder;
    uint32_t count = 0;
    CHECK_OK(CADRE_LIST_HOLDERS(world, Node, other, &holder, 1, &count));
    CHECK(count == 1 && holder.kind == CADRE_HOLDER_ENTITY && holder.rule == CADRE_CLEAR);
    CHECK(strcmp(holder.name, "Node") == 0 && strcmp(holder.field, "next") == 0);
    CHECK(holder.component.id == link.id && holder.slot == child.slot);
    CHECK(holder.key == 0 && !holder.deleting);
    cadre_world_destroy(world);
}

static void roots(void)
{
    cadre_world *world = plant();
    NodeRef selection[2] = {top, child}, held = child;
    const cadre_root_desc desc = {.type = CADRE_TYPE(NodeRef),
        .values = selection,
        .count = 2,
        .on_delete = CADRE_CLEAR,
        .name = "selection"};
    CHECK_OK(cadre_root_add(world, &desc, NULL));

    cadre_holder holder;
    uint32_t count = 0;
    CHECK_OK(cadre_list_holders(world, CADRE_ARCHETYPE_OF(world, Node), 3, &holder, 1, &count));
    CHECK(count == 1 && holder.kind == CADRE_HOLDER_ROOT && holder.index == 1);

    CHECK_OK(CADRE_ROOT_ADD(world, NodeRef, &held, .on_delete = CADRE_RESTRICT));
    CADRE_DELETE(world, Node, top);
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_DANGLING);
    CHECK_OK(CADRE_ROOT_REMOVE(world, &held));
    CHECK_OK(cadre_flush(world));
    CHECK(selection[0].slot == 0 && selection[1].slot == 0 && CADRE_COUNT(world, Node) == 1);
    CHECK_OK(cadre_root_remove(world, selection, NULL));
    cadre_world_destroy(world);
}

static uint32_t redirect(void *context, cadre_entity target)
{
    (void)context;
    return target.slot == other.slot ? top.slot : 0;
}

static void note_copy(void *context, cadre_entity original, cadre_entity copy)
{
    ((uint32_t *)context)[original.slot] = copy.slot;
}

static void copies(void)
{
    cadre_world *source = plant(), *world = plant();
    const cadre_entity root = {.archetype = CADRE_ARCHETYPE_OF(source, Node), .slot = top.slot};
    uint32_t copy_of[4] = {0};
    const cadre_copy_options options = {
        .alone = false, .outside = redirect, .copied = note_copy, .context = copy_of};
    NodeRef copy = {0};
    CHECK_OK(cadre_copy_entities(world, source, &root, 1, &copy.slot, &options));

    const NodeRef copied_child = {copy_of[child.slot]};
    CHECK(copy.slot == 4 && CADRE_GET(world, Node, parent, copied_child)->slot == 4);
    CHECK_EQ(CADRE_GET(world, Node, link, copied_child)->next.slot, top.slot);
    cadre_world_destroy(source);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(holders);
    RUN(roots);
    RUN(copies);
    return 0;
}
