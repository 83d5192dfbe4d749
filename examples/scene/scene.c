/* A scene hierarchy with transforms. Deleting a node takes its subtree along, and a node with a
 * texture stays until the frames that drew it have left the graphics device. */
#include <cadre/cadre.h>
#include <stdio.h>

#define FRAMES_IN_FLIGHT 3

CADRE_REFS(Node);

/* (cosine, sine) is the direction of the x axis. */
CADRE_STRUCT(Transform, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, cosine),
    CADRE_FIELD(float, sine));

CADRE_STRUCT(Texture, CADRE_FIELD(uint32_t, handle), CADRE_FIELD(uint32_t, frames_idle));

/* Stands for a graphics device: a bit for each texture that it holds. */
CADRE_STRUCT(Device, CADRE_FIELD(uint32_t, textures));

CADRE_ARCHETYPE(Node,
    CADRE_REQUIRED(cadre_string, name),
    CADRE_OPTIONAL(NodeRef, parent, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(Transform, local),
    CADRE_REQUIRED(Transform, placed),
    CADRE_FINALIZER(Texture, texture));

static Transform compose(Transform outer, Transform inner)
{
    return (Transform){outer.x + outer.cosine * inner.x - outer.sine * inner.y,
        outer.y + outer.sine * inner.x + outer.cosine * inner.y,
        outer.cosine * inner.cosine - outer.sine * inner.sine,
        outer.sine * inner.cosine + outer.cosine * inner.sine};
}

/* A parent is placed before its children, wherever they lie. */
CADRE_EACH(place, Node, CADRE_READ(local), CADRE_WRITE(placed),
    CADRE_FROM_PARENT(parent, placed, outer))
{
    *placed = outer ? compose(*outer, *local) : *local;
}

CADRE_EACH(release_textures, Node, CADRE_WITH(deleting), CADRE_WRITE(texture),
    CADRE_WRITE_GLOBAL(Device, device), CADRE_COMMANDS(Node, nodes))
{
    if (++texture->frames_idle < FRAMES_IN_FLIGHT)
        return;
    device->textures &= ~(1U << texture->handle);
    CADRE_REMOVE(nodes, Node, texture, self);
}

static NodeRef add_node(cadre_world *world, const char *name, NodeRef parent, Transform local)
{
    cadre_string text = {0};
    cadre_string_set(&text, name);
    const NodeRef node = CADRE_CREATE(world, Node, .name = text, .local = local);
    if (parent.slot != 0)
        CADRE_SET(world, Node, parent, node, parent);
    return node;
}

static void load_texture(cadre_world *world, NodeRef node, uint32_t handle)
{
    if (CADRE_SET(world, Node, texture, node, (Texture){.handle = handle}) == CADRE_OK)
        CADRE_GET_GLOBAL(world, Device)->textures |= 1U << handle;
}

static void print_scene(cadre_world *world)
{
    const NodeList order = CADRE_PARENTS_FIRST(world, Node, parent);
    for (uint32_t i = 0; i < order.count; i++) {
        const Transform *placed = CADRE_GET(world, Node, placed, order.refs[i]);
        printf("%-8s at (%g, %g)\n", cadre_string_text(CADRE_GET(world, Node, name, order.refs[i])),
            (double)placed->x, (double)placed->y);
    }
}

static uint32_t waiting(cadre_world *world)
{
    return cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Node)).deleting;
}

static bool play(cadre_world *world)
{
    const NodeRef ship = add_node(world, "ship", (NodeRef){0}, (Transform){10, 0, 0, 1});
    const NodeRef flag = add_node(world, "flag", ship, (Transform){-3, 0, 1, 0});
    const NodeRef turret = add_node(world, "turret", ship, (Transform){2, 0, 0, 1});
    const NodeRef barrel = add_node(world, "barrel", turret, (Transform){1, 0, 1, 0});
    load_texture(world, flag, 0);
    load_texture(world, barrel, 1);
    bool good = cadre_tick(world) == CADRE_OK;
    print_scene(world);
    const Transform *tip = CADRE_GET(world, Node, placed, barrel);
    good = good && tip && tip->x == 9 && tip->y == 2;

    /* The barrel falls with the turret, and keeps it readable while the texture is released. */
    CADRE_DELETE(world, Node, turret);
    uint32_t ticks = 0;
    do {
        good = good && cadre_tick(world) == CADRE_OK;
        printf("tick %u: %u nodes, %u waiting\n", ++ticks, CADRE_COUNT(world, Node),
            waiting(world));
    } while (good && waiting(world) != 0);
    print_scene(world);
    return good && ticks == FRAMES_IN_FLIGHT && CADRE_COUNT(world, Node) == 2 &&
           CADRE_GET_GLOBAL(world, Device)->textures == 1;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_GLOBAL(schema, Device, .pinned = true, .transient = true);
    CADRE_ADD_SYSTEM(schema, place);
    CADRE_ADD_SYSTEM(schema, release_textures);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    const bool good = world && play(world);
    cadre_world_destroy(world);
    return good ? 0 : 1;
}
