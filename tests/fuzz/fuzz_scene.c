/* Any bytes are refused as a scene and change nothing, or give a valid world that can be written
 * and read back. A line of `===` parts the input: into the scene, what it is then reloaded as, and
 * the file `other.yaml`, which both may include. */
#include "harbour.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct piece {
    const uint8_t *bytes;
    size_t size;
} piece;

static piece next_piece(piece *rest)
{
    static const char parting[] = "\n===\n";
    const size_t length = sizeof parting - 1;
    const piece whole = *rest;
    for (size_t at = 0; at + length <= whole.size; at++) {
        if (memcmp(whole.bytes + at, parting, length) == 0) {
            *rest = (piece){whole.bytes + at + length, whole.size - at - length};
            return (piece){whole.bytes, at + 1};
        }
    }
    rest->size = 0;
    return whole;
}

static bool read_other(void *context, const char *path, const cadre_writer *to)
{
    const piece *const other = context;
    return strcmp(path, "other.yaml") == 0 && to->write(to->context, other->bytes, other->size);
}

static void hear(void *context, const cadre_scene_error *error)
{
    (void)context;
    CHECK(error->status != CADRE_OK && error->file && strchr(error->message, ':'));
}

static void settle(cadre_world *world, const cadre_scene *scene)
{
    CHECK_VALID(world);
    CHECK_OK(cadre_flush(world));
    /* What a finalizer keeps may still be referred to, which no scene can say. */
    if (cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Barge)).deleting == 0)
        harbour_check_round_trip(world, scene);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    piece other = {data, size};
    const piece first = next_piece(&other), second = next_piece(&other);
    static cadre_world *empty; /* a clone costs less than a new world */
    if (!empty)
        empty = harbour_create(NULL);
    cadre_world *const world = cadre_world_clone(empty, NULL);
    const ShipRef native = CADRE_CREATE(world, Ship, .id = 77, .tons = CADRE_SOME(1));
    uint64_t hash = cadre_hash(world);
    cadre_scene *const scene = cadre_scene_load_memory(world, "scene.yaml", first.bytes, first.size,
        &(cadre_scene_options){read_other, hear, &other});
    if (scene) {
        settle(world, scene);
        hash = cadre_hash(world);
        CHECK_OK(cadre_scene_reload_memory(scene, first.bytes, first.size));
        CHECK(cadre_hash(world) == hash);
        if (cadre_scene_reload_memory(scene, second.bytes, second.size) == CADRE_OK)
            settle(world, scene);
        else
            CHECK(cadre_hash(world) == hash);
        CHECK_OK(cadre_scene_unload(scene));
        CHECK_OK(cadre_flush(world));
    } else {
        CHECK(cadre_hash(world) == hash);
    }
    CHECK_VALID(world);
    CHECK(CADRE_ALIVE(world, Ship, native) && CADRE_COUNT(world, Ship) == 1);
    CHECK(cadre_prefab_at(world, 0).name[0] == '\0');
    cadre_scene_destroy(scene);
    cadre_world_destroy(world);
    CHECK_EQ(crate_held, 0);
    return 0;
}
