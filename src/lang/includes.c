#include "lang/includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { MOST_HEADER_MEBIBYTES = 64 };

struct kl_seen_file {
    struct kl_seen_file *next;
    dev_t device;
    ino_t inode;
};

struct kl_lookup {
    struct kl_lookup *next;
    bool was_read; /* or else there was no such file */
    XXH128_hash_t contents;
    char path[];
};

/* A header being looked for. */
typedef struct search {
    kl_unit *unit;
    const char *name;
    kl_text path;
    struct stat file;
} search;

kiln_status kl_includes_add_folder(kl_unit *unit, const char *folder) {
    const char *absolute;
    if (folder[0] == '/') {
        absolute = kl_arena_copy(&unit->arena, folder, strlen(folder));
    } else {
        char *working = getcwd(NULL, 0);
        if (!working)
            return kl_fail(KILN_ERROR_FILE,
                           "the include folder \"%s\" is relative to a working directory that "
                           "cannot be found: %m",
                           folder);
        absolute = strcmp(folder, ".") ? kl_arena_printf(&unit->arena, "%s/%s", working, folder)
                                       : kl_arena_copy(&unit->arena, working, strlen(working));
        free(working);
    }
    if (!absolute)
        return kl_out_of_memory();
    unit->include_dirs.items[unit->include_dirs.count++] = absolute;
    return KILN_OK;
}

static struct kl_lookup *add_lookup(const search *wanted) {
    kl_unit *unit = wanted->unit;
    struct kl_lookup *lookup =
        kl_arena_alloc(&unit->arena, sizeof *lookup + wanted->path.length + 1);
    if (lookup) {
        memcpy(lookup->path, wanted->path.data, wanted->path.length);
        lookup->next = unit->lookups;
        unit->lookups = lookup;
    }
    return lookup;
}

static bool is_file(const char *path, struct stat *file) {
    return !stat(path, file) && S_ISREG(file->st_mode);
}

static bool is_in(search *wanted, const char *folder, size_t folder_length) {
    wanted->path.length = 0;
    kl_text_printf(&wanted->path, "%.*s/%s", (int)folder_length, folder, wanted->name);
    if (wanted->path.failed)
        return false;
    bool there = is_file(wanted->path.data, &wanted->file);
    if (!there && wanted->path.data[0] == '/')
        add_lookup(wanted);
    return there;
}

static bool is_on_path(search *wanted, const kl_strings *folders) {
    for (size_t k = 0; k < folders->count; k++)
        if (is_in(wanted, folders->items[k], strlen(folders->items[k])))
            return true;
    return false;
}

static bool find(kl_includes *includes, search *wanted, bool quoted, const char *includer) {
    if (wanted->name[0] == '/') {
        wanted->name++;
        return is_in(wanted, "", 0);
    }
    if (quoted && includer && is_in(wanted, includer, (size_t)(strrchr(includer, '/') - includer)))
        return true;
    kl_unit *unit = includes->unit;
    if (is_on_path(wanted, &unit->include_dirs))
        return true;
    /* The working directory joins the include folders once, in the place kept for it. */
    if (!quoted || includes->searches_working_directory || !is_in(wanted, ".", 1))
        return false;
    includes->searches_working_directory = true;
    return kl_includes_add_folder(unit, ".") == KILN_OK && is_on_path(wanted, &unit->include_dirs);
}

/* These are not the user's even where the toolkit is among the include folders, so the types that
 * they define stay built in. */
static bool is_supplied(const char *header) {
    kl_token name = {.text = header, .length = (uint32_t)strlen(header), .kind = KL_TOKEN_NAME};
    return kl_token_in(&name, "cuComplex.h cuda_bf16.h cuda_fp16.h cuda_runtime.h vector_types.h "
                              "cupy/complex.cuh pycuda-complex.hpp");
}

static bool is_new(kl_includes *includes, const struct stat *file) {
    for (const struct kl_seen_file *seen = includes->seen; seen; seen = seen->next)
        if (seen->device == file->st_dev && seen->inode == file->st_ino)
            return false;
    struct kl_seen_file *seen = kl_arena_alloc(includes->scratch, sizeof *seen);
    if (seen) {
        *seen = (struct kl_seen_file){includes->seen, file->st_dev, file->st_ino};
        includes->seen = seen;
    }
    return true;
}

static void add_to_digest(uint64_t digest[2], XXH128_hash_t hash) {
    uint64_t chain[] = {digest[0], digest[1], hash.low64, hash.high64};
    hash = XXH3_128bits(chain, sizeof chain);
    digest[0] = hash.low64;
    digest[1] = hash.high64;
}

static kiln_status read_file(kl_arena *arena, const char *path, size_t size, const char **text,
                             XXH128_hash_t *hash) {
    char *bytes = kl_arena_alloc(arena, size + 1);
    if (!bytes)
        return kl_out_of_memory();
    FILE *file = fopen(path, "rbe");
    size = file ? fread(bytes, 1, size, file) : 0;
    kiln_status status = KILN_OK;
    if (!file || ferror(file))
        status = kl_fail(KILN_ERROR_FILE, "cannot read the header %s: %m", path);
    if (file)
        fclose(file);
    *text = bytes;
    *hash = XXH3_128bits(bytes, size);
    return status;
}

static kiln_status load(kl_includes *includes, const search *found, kl_part *header) {
    size_t size = (size_t)found->file.st_size;
    includes->bytes += size;
    if (includes->bytes > (size_t)MOST_HEADER_MEBIBYTES << 20)
        return kl_fail(KILN_ERROR_FILE, "with %s the headers come to more than %d MiB",
                       found->path.data, MOST_HEADER_MEBIBYTES);
    struct kl_lookup *lookup = add_lookup(found);
    if (!lookup)
        return kl_out_of_memory();
    lookup->was_read = true;
    const char *text;
    KL_TRY(read_file(includes->scratch, lookup->path, size, &text, &lookup->contents));
    *header = (kl_part){.label = lookup->path, .text = kl_skip_byte_order_mark(text)};
    if (header->text != text) {
        includes->inclusions->path = header->label;
        includes->inclusions->text = header->text;
    }
    add_to_digest(includes->unit->header_digest, XXH3_128bits(lookup->path, found->path.length));
    add_to_digest(includes->unit->header_digest, lookup->contents);
    return KILN_OK;
}

static kiln_status include(kl_includes *includes, const char *name, const search *found,
                           kl_part *header) {
    kl_inclusion *inclusion = kl_arena_alloc(includes->scratch, sizeof *inclusion);
    if (!inclusion)
        return kl_out_of_memory();
    *inclusion = (kl_inclusion){.next = includes->inclusions,
                                .name = name,
                                .device = found->file.st_dev,
                                .inode = found->file.st_ino};
    includes->inclusions = inclusion;
    return is_new(includes, &found->file) ? load(includes, found, header) : KILN_OK;
}

static bool is_unchanged(const struct kl_lookup *lookup) {
    struct stat file;
    if (!is_file(lookup->path, &file))
        return !lookup->was_read;
    kl_arena arena = {0};
    const char *text;
    XXH128_hash_t contents;
    bool same =
        lookup->was_read &&
        read_file(&arena, lookup->path, (size_t)file.st_size, &text, &contents) == KILN_OK &&
        XXH128_isEqual(contents, lookup->contents);
    kl_arena_free(&arena);
    return same;
}

bool kl_unit_headers_unchanged(const kl_unit *unit) {
    const struct kl_lookup *lookup = unit->lookups;
    while (lookup && is_unchanged(lookup))
        lookup = lookup->next;
    return !lookup;
}

kiln_status kl_includes_read(kl_includes *includes, const kl_token *name, const char *includer,
                             kl_part *header) {
    const char *written = kl_arena_copy(includes->scratch, name->text + 1, name->length - 2);
    if (!written)
        return kl_out_of_memory();
    search wanted = {.unit = includes->unit, .name = written};
    kiln_status status = KILN_OK;
    if (is_supplied(wanted.name) || !find(includes, &wanted, name->text[0] == '"', includer))
        includes->some_unread = true;
    else
        status = include(includes, written, &wanted, header);
    if (wanted.path.failed)
        status = kl_out_of_memory();
    kl_text_free(&wanted.path);
    return status;
}
