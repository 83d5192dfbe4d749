/* The world's errors and memory, for add-ons. */
#include "world/world.h"

#include <cadre/unstable.h>

#include <stdarg.h>
#include <stdio.h>

cadre_status cadre_unstable_fail(cadre_world *world, cadre_status status, const char *format, ...)
{
    if (!cdr_world_readable(world, "an add-on's function", NULL))
        return cdr_world_refusal(world);
    /* Longer than a message, so that the cut is made between characters. */
    char text[sizeof world->scratch.message + 8];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return CDR_WORLD_FAIL(world, NULL, status, "%s", text);
}

const cadre_allocator *cadre_unstable_allocator(const cadre_world *world)
{
    static const cadre_allocator heap = {0};
    return world ? &world->desc.allocator : &heap;
}

void *cadre_unstable_resize(const cadre_allocator *allocator, void *block, size_t old_size,
    size_t new_size)
{
    return cdr_resize(allocator, block, old_size, new_size, CDR_ALIGNMENT);
}

void cadre_unstable_release(const cadre_allocator *allocator, void *block, size_t size)
{
    cdr_release(allocator, block, size, CDR_ALIGNMENT);
}
