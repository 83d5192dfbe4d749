/* A cascade down a million links in random slot order, on a stack of 512 KB. */
#include "check.h"

#if defined(__linux__)
#include <sys/resource.h>
#endif

#define LINKS (1U << 20)

CADRE_REFS(Link);
CADRE_STRUCT(Hook, CADRE_FIELD(LinkRef, above, .on_delete = CADRE_CASCADE));
CADRE_ARCHETYPE(Link, CADRE_REQUIRED(Hook, hook));

/* This generator has full period, so following it from slot 1 visits every slot once. */
CADRE_EACH(connect_links, Link, CADRE_WRITE(hook))
{
    const uint32_t above = 1 + ((self.slot - 1) * 1664525U + 1013904223U) % LINKS;
    hook->above.slot = self.slot == 1 ? 0 : above;
}

int main(void)
{
#if defined(__linux__)
    /* Linux applies the limit whenever the stack grows. */
    const struct rlimit stack = {512UL * 1024, 512UL * 1024};
    CHECK_EQ(setrlimit(RLIMIT_STACK, &stack), 0);
#endif
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Link);
    CADRE_ADD_SYSTEM(schema, connect_links);
    cadre_world *const world = make_world(schema, 1, NULL);
    const cadre_archetype links = CADRE_ARCHETYPE_OF(world, Link);
    CHECK_OK(cadre_create_many(world, links, LINKS, NULL, NULL));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(cadre_count(world, links), LINKS);

    CHECK_OK(cadre_delete(world, links, 1));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(cadre_count(world, links), 0);
    CHECK_EQ(cadre_archetype_describe(world, links).deleting, 0);
    cadre_world_destroy(world);
    return 0;
}
