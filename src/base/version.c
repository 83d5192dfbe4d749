#include <cadre/base.h>

#define VERSION_TEXT(major, minor, patch) #major "." #minor "." #patch
#define VERSION_EXPAND(major, minor, patch) VERSION_TEXT(major, minor, patch)

const char *cadre_version(void)
{
    return VERSION_EXPAND(CADRE_VERSION_MAJOR, CADRE_VERSION_MINOR, CADRE_VERSION_PATCH);
}
