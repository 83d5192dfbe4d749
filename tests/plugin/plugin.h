/* What a host and its plugins agree on. */
#ifndef PLUGIN_H
#define PLUGIN_H

#include <cadre/cadre.h>

typedef struct plugin {
    void (*declare)(cadre_schema *schema);
    /* The unit's health plus its shield, or -1. */
    float (*strength)(cadre_world *world, uint32_t slot);
    uint32_t (*spawn)(cadre_world *world, float health);
} plugin;

#ifdef _WIN32
#define PLUGIN_EXPORT __declspec(dllexport)
#else
#define PLUGIN_EXPORT __attribute__((visibility("default")))
#endif

#endif
