#include "lang/stand_ins.h"

#include <string.h>

static bool same_file(const kl_inclusion *one, const kl_inclusion *other) {
    return one->device == other->device && one->inode == other->inode;
}

/* NVRTC matches a stand-in by the name as written, whichever folder the #include is in. */
static bool is_ambiguous(const kl_inclusion *inclusion, const kl_inclusion *all) {
    for (; all; all = all->next)
        if (!strcmp(all->name, inclusion->name) && !same_file(all, inclusion))
            return true;
    return false;
}

static void add(kl_unit *unit, const char *name, const char *text) {
    for (const kl_stand_in *known = unit->stand_ins; known; known = known->next)
        if (!strcmp(known->name, name))
            return;
    kl_stand_in *added = kl_arena_alloc(&unit->arena, sizeof *added);
    name = kl_arena_copy(&unit->arena, name, strlen(name));
    text = kl_arena_copy(&unit->arena, text, strlen(text));
    if (added && name && text) {
        *added = (kl_stand_in){unit->stand_ins, name, text};
        unit->stand_ins = added;
    }
}

/* The text goes under its path, so that it finds its neighbours and errors name the file. */
static void add_header(kl_unit *unit, const kl_inclusion *header, const kl_inclusion *all) {
    const char *redirection = kl_arena_printf(&unit->arena, "#include \"%s\"\n", header->path);
    if (!redirection || strpbrk(header->path, "\"\r\n"))
        return;
    add(unit, header->path, header->text);
    for (const kl_inclusion *use = all; use; use = use->next)
        if (same_file(use, header) && !is_ambiguous(use, all))
            add(unit, use->name, redirection);
}

void kl_stand_ins_make(kl_unit *unit, const kl_inclusion *inclusions) {
    for (const kl_inclusion *header = inclusions; header; header = header->next)
        if (header->text)
            add_header(unit, header, inclusions);
}
