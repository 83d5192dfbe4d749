/* Parsing a scene's files. Nothing here depends on a schema. */
#ifndef SCENE_DOCUMENT_H
#define SCENE_DOCUMENT_H

#include "files.h"

/* Set the allocators, and zero the rest. */
typedef struct scene_documents {
    scene_arena arena; /* the nodes and their texts */
    byte_buffer roots; /* a mapping for each file, after those that it includes */
    uint64_t aliased;
} scene_documents;

/* Parses the first file and all that it includes. False if one of them could not be had, so that
 * what the others lack would be no real error. */
bool scene_documents_read(scene_documents *documents, scene_files *files, scene_errors *errors);

void scene_documents_free(scene_documents *documents);

/* One file's part of that. */
bool scene_parse(scene_documents *documents, const scene_files *files, uint32_t file,
    scene_node *root, scene_errors *errors);

static inline uint32_t scene_root_count(const scene_documents *documents)
{
    return (uint32_t)(documents->roots.size / sizeof(scene_node));
}

static inline scene_node *scene_root_at(const scene_documents *documents, uint32_t index)
{
    return (scene_node *)(void *)documents->roots.data + index;
}

#endif
