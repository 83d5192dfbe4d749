/* Any path and text, a line each, are refused and change nothing, or give a value whose own text
 * parses back to it. */
#include "crate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *text_of(const Crate *crate)
{
    const size_t size = cadre_value_print(CADRE_TYPE(Crate), crate, "", NULL, 0, NULL) + 1;
    char *const text = malloc(size);
    CHECK(text && size > 1);
    cadre_value_print(CADRE_TYPE(Crate), crate, "", text, size, NULL);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const path = calloc(size + 1, 1);
    CHECK(path);
    memcpy(path, data, size);
    char *text = path + strcspn(path, "\n");
    if (*text)
        *text++ = '\0';

    Crate crate = {0};
    CHECK_OK(cadre_value_parse(CADRE_TYPE(Crate), &crate, "",
        "{name: \"a\", route: [{}], seal: <Seal: 01>, leases: [{handle: 1}]}", NULL, NULL));
    char *wanted = text_of(&crate);
    cadre_error error;
    if (cadre_value_parse(CADRE_TYPE(Crate), &crate, path, text, NULL, &error) == CADRE_OK) {
        free(wanted);
        wanted = text_of(&crate);
        CHECK_OK(cadre_value_parse(CADRE_TYPE(Crate), &crate, "", wanted, NULL, NULL));
    } else {
        CHECK_CONTAINS(error.message, "column ");
    }
    char *const now = text_of(&crate);
    CHECK(strcmp(now, wanted) == 0);
    cadre_value_drop(CADRE_TYPE(Crate), &crate);
    CHECK_EQ(crate_held, 0);
    free(now);
    free(wanted);
    free(path);
    return 0;
}
