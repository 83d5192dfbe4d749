/* Stands in for Microsoft's header when clang checks the public headers in its MSVC mode. */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
int memcmp(const void *first, const void *second, size_t size);
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
size_t strlen(const char *text);
#ifdef __cplusplus
}
#endif
