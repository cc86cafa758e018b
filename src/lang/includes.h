/* The user's headers: where they are, and what they hold. */
#ifndef KL_LANG_INCLUDES_H
#define KL_LANG_INCLUDES_H

#include "lang/stand_ins.h"
#include "lang/tokens.h"

/* Starts as {0}, but for the first two. */
typedef struct kl_includes {
    kl_unit *unit;
    kl_arena *scratch;
    struct kl_seen_file *seen; /* each is read once, until this is cleared */
    kl_inclusion *inclusions;
    size_t bytes;
    bool searches_working_directory;
    bool some_unread; /* a header was left for the compiler to find */
} kl_includes;

/* Finds the header that `name` ("x.h" or <x.h>) means in the file `includer`, which is NULL for one
 * of the user's strings, and adds it to the unit's digest. `header` gets its path as the label; its
 * text stays NULL if it is not among the user's, or has been read before. */
kiln_status kl_includes_read(kl_includes *includes, const kl_token *name, const char *includer,
                             kl_part *header);

/* Adds `folder`, made absolute, to the unit's include_dirs, which must have room. */
kiln_status kl_includes_add_folder(kl_unit *unit, const char *folder);

#endif
