/* The descriptions that every program needs. */
#include <cadre/owned.h>

#include <string.h>

#define BUILTIN(T, what)                                                        \
    {                                                                           \
        .name = #T, .kind = (what), .size = sizeof(T), .alignment = _Alignof(T) \
    }

static const cadre_type builtin_types[] = {
    BUILTIN(bool, CADRE_TYPE_BOOL),
    BUILTIN(char, CADRE_TYPE_CHAR),
    BUILTIN(int8_t, CADRE_TYPE_INT),
    BUILTIN(int16_t, CADRE_TYPE_INT),
    BUILTIN(int32_t, CADRE_TYPE_INT),
    BUILTIN(int64_t, CADRE_TYPE_INT),
    BUILTIN(uint8_t, CADRE_TYPE_UINT),
    BUILTIN(uint16_t, CADRE_TYPE_UINT),
    BUILTIN(uint32_t, CADRE_TYPE_UINT),
    BUILTIN(uint64_t, CADRE_TYPE_UINT),
    BUILTIN(float, CADRE_TYPE_FLOAT),
    BUILTIN(double, CADRE_TYPE_FLOAT),
    BUILTIN(cadre_string, CADRE_TYPE_STRING),
};

const cadre_type *cadre_builtin_type(const char *name)
{
    for (size_t i = 0; name && i < sizeof builtin_types / sizeof *builtin_types; i++) {
        if (strcmp(builtin_types[i].name, name) == 0)
            return &builtin_types[i];
    }
    return NULL;
}
