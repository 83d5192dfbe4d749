/** @file
 * Stopping a C++ exception before it reaches the library, which is C and may be running on a thread
 * with nobody to catch it. */
#ifndef CADRE_TYPED_EXCEPTIONS_H
#define CADRE_TYPED_EXCEPTIONS_H

#include "../chunk.h"
#include "language.h"

/** @cond */

#if defined(__cpp_exceptions) && defined(__cplusplus)

extern "C++" {
#include <exception>
}

/* In a handler: what the exception says, good until the handler ends. The end of a thread and the
 * errors of other languages unwind too. They are no C++ exceptions, and must go on. */
CADRE_IMPL_APART const char *cadre_impl_what()
{
    if (!std::current_exception())
        throw;
    try {
        throw;
    } catch (const std::exception &caught) {
        return caught.what();
    } catch (...) {
        return "it is no std::exception";
    }
}

/* The library leaves the address of a chunk just after the value of a reduction's part. */
CADRE_IMPL_FUNCTION const cadre_chunk *cadre_impl_chunk_after(const void *part, size_t size)
{
    const cadre_chunk *chunk;
    memcpy(&chunk, static_cast<const unsigned char *>(part) + size, sizeof chunk);
    return chunk;
}

/* These enclose one entity's visit, so that what an exception skips does not depend on how the
 * entities fall into calls. Around a body that cannot throw they compile to nothing. */
#define CADRE_IMPL_TRYING try {
#define CADRE_IMPL_CATCHING(chunk)                                                    \
    }                                                                                 \
    catch (...)                                                                       \
    {                                                                                 \
        cadre_impl_fail(chunk, CADRE_ERROR_HOOK, cadre_impl_what(), CADRE_IMPL_SITE); \
    }

#else

#define CADRE_IMPL_TRYING
#define CADRE_IMPL_CATCHING(chunk)

#endif

/** @endcond */

#endif
