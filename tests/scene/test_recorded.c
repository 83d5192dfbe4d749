/* A recorder sees only what was stamped, so it shows that loads and reloads stamp all they write.
 */
#include "glade.h"

#include <cadre/record.h>

int main(void)
{
    static const char *const texts[] = {"entities: {a: {$is: Ranger, health: 1, skill: {bow: 1}, "
                                        "frozen: true, items: [x]}, x: Item}",
        "{globals: {Rules: {title: A, player: a}}, entities: {x: Item,\n"
        "  a: {$is: Ranger, health: 2, armor: 1, name: Al, skill: {bow: 2}, stock: {ore: 1}}}}",
        "{globals: {Rules: {title: B}}, entities: {b: {$is: Ranger, health: 3, held: {$is: "
        "Item}},\n"
        "  a: {$is: Ranger, health: 2, armor: 2, name: Bo, target: b}}}",
        "{}"};
    uint64_t hashes[LENGTH(texts)];
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_recorder *const recorder =
        cadre_recorder_start(world, NULL, &(cadre_recorder_options){.keyframe_ticks = 100});
    cadre_scene *const scene = load_text(world, "{}");
    CHECK(recorder);
    for (uint32_t i = 0; i < LENGTH(texts); i++) {
        CHECK_OK(try_again(scene, texts[i]));
        CHECK_OK(cadre_tick(world));
        hashes[i] = cadre_hash(world);
    }
    for (uint32_t i = LENGTH(texts); i-- > 0;) {
        CHECK_OK(cadre_recording_seek(cadre_recorder_recording(recorder), world, i + 1, NULL));
        CHECK(cadre_hash(world) == hashes[i]);
        CHECK_VALID(world);
    }
    CHECK_OK(cadre_recorder_stop(recorder));
    finish(world, scene);
    return 0;
}
