/* Huge pages, on Linux. */
#if defined(__linux__) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE /* NOLINT(*reserved*,cert-dcl*): for madvise */
#endif

#include "base/pages.h"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

/* Two huge pages, so that at least one lies whole inside the block. */
#define PAGES_WORTHWHILE_BYTES ((size_t)4 << 20)

void cdr_prefer_huge_pages(const cadre_allocator *allocator, void *block, size_t size)
{
    if (size < PAGES_WORTHWHILE_BYTES || (allocator && allocator->allocate))
        return;
#ifdef MADV_HUGEPAGE
    /* The range is rounded outwards: a mapping with two kinds of advice cannot be remapped. */
    const size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((unsigned char *)block - lead, lead + size, MADV_HUGEPAGE);
#else
    (void)block;
#endif
}
