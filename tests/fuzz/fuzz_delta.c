/* Any bytes, framed as a delta with right checksums, are refused with the world untouched or give a
 * valid world that runs, saves and writes deltas again. The first byte chooses the world. */
#include "deltas.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static delta_scene scenes[DELTA_SCENES];

/* Writes each scene's own step as a seed, before the fuzzer reads its seeds. */
/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    for (uint32_t i = 0; i < DELTA_SCENES; i++) {
        scenes[i] = delta_scene_create(i);
        const saved step = step_in(scenes[i].delta);
        char path[sizeof SEEDS + 16];
        (void)snprintf(path, sizeof path, SEEDS "%u", i);
        FILE *const file = fopen(path, "wb");
        CHECK(file && fputc((int)i, file) != EOF && fwrite(step.bytes, step.size, 1, file) == 1);
        CHECK_EQ(fclose(file), 0);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    delta_scene *const scene = &scenes[data[0] % DELTA_SCENES];
    CHECK(cadre_delta_apply(scene->world, data, size) != CADRE_ERROR_MEMORY);
    (void)try_step(scene, data + 1, size - 1);
    return 0;
}
