#include "lang/settings.h"

#include "lang/includes.h"

#include <string.h>

enum { LONGEST_NAME = 64 };

#define NAME_START "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
#define NAME_BYTES NAME_START "0123456789"

static const char *entry_name(kl_arena *arena, const char *name) {
    char *entry = kl_arena_printf(arena, "kiln_%.*s", LONGEST_NAME, name);
    for (char *at = entry; at && *at; at++)
        if (!strchr(NAME_BYTES, *at))
            *at = '_';
    return entry;
}

static size_t count_strings(const char *const *strings) {
    size_t count = 0;
    while (strings && strings[count])
        count++;
    return count;
}

/* The value of the option at `*at`, if it has either name; `*at` moves on to a separate value. */
static const char *option_value(const char *const **at, const char *short_name,
                                const char *long_name) {
    const char *option = **at;
    size_t length = strlen(long_name);
    if (strncmp(option, long_name, length) || !strchr("= ", option[length])) {
        length = strlen(short_name);
        if (strncmp(option, short_name, length))
            return NULL;
    }
    if (!option[length] && (*at)[1])
        return *++*at;
    return option + length + strspn(option + length, "= ");
}

static kiln_status add_folder(kl_unit *unit, const char *folder) {
    if (!folder[0])
        return kl_refuse("an include folder is empty; \".\" is the working directory");
    return kl_includes_add_folder(unit, folder);
}

static kiln_status add_define(kl_unit *unit, const char *text) {
    size_t name_length = strcspn(text, "=");
    size_t word_length = strspn(text, NAME_BYTES);
    if (!strspn(text, NAME_START) || (word_length < name_length && text[word_length] != '(') ||
        strpbrk(text, "\r\n"))
        return kl_refuse("the compiler option \"-D%.200s\" must be -DNAME or -DNAME=VALUE, on one "
                         "line",
                         text);
    const char *value = text[name_length] ? text + name_length + 1 : "1";
    unit->defines[unit->define_count++] =
        (kl_define){kl_arena_copy(&unit->arena, text, name_length),
                    kl_arena_copy(&unit->arena, value, strlen(value))};
    return KILN_OK;
}

static bool is_among(const char *text, const char *words) {
    kl_token word = {.text = text, .length = (uint32_t)strlen(text), .kind = KL_TOKEN_NAME};
    return kl_token_in(&word, words);
}

static kiln_status pass_on(kl_unit *unit, const char *name, const char *value) {
    kl_strings *passed = &unit->compiler_options;
    passed->items[passed->count++] = kl_arena_printf(&unit->arena, "%s%s", name, value);
    return KILN_OK;
}

/* To nvcc these concern host code, or allow what NVRTC always does. NVRTC refuses them. */
static bool is_for_nvcc_alone(const char *const **at) {
    const char *const *end = *at;
    const char *level = option_value(&end, "-O", "--optimize");
    if (level && is_among(level, "0 1 2 3")) {
        *at = end;
        return true;
    }
    return is_among(**at, "--expt-relaxed-constexpr --expt-extended-lambda --extended-lambda "
                          "-Wno-deprecated-gpu-targets");
}

static kiln_status add_option(kl_unit *unit, const char *const **at) {
    const char *value = option_value(at, "-D", "--define-macro");
    if (value)
        return add_define(unit, value);
    value = option_value(at, "-I", "--include-path");
    if (value)
        return add_folder(unit, value);
    value = option_value(at, "-Xptxas", "--ptxas-options");
    if (value)
        return pass_on(unit, "--ptxas-options=", value);
    /* The prelude needs C++17, which is the default. */
    value = option_value(at, "-std", "--std");
    if (value)
        return is_among(value, "c++03 c++11 c++14") ? KILN_OK : pass_on(unit, "--std=", value);
    return is_for_nvcc_alone(at) ? KILN_OK : pass_on(unit, **at, "");
}

kiln_status kl_settings_read(kl_unit *unit, const char *default_name,
                             const kiln_kernel_options *options) {
    kl_arena *arena = &unit->arena;
    bool named = options->name && options->name[0];
    if (!named && !strncmp(default_name, "kiln_", strlen("kiln_")))
        default_name += strlen("kiln_");
    unit->name = entry_name(arena, named ? options->name : default_name);
    size_t folder_count = count_strings(options->include_dirs);
    size_t option_count = count_strings(options->compiler_options);
    unit->include_dirs.items =
        (const char **)kl_arena_alloc(arena, (folder_count + option_count + 1) * sizeof(char *));
    unit->compiler_options.items =
        (const char **)kl_arena_alloc(arena, option_count * sizeof(char *));
    unit->defines = kl_arena_alloc(arena, option_count * sizeof *unit->defines);
    if (arena->failed)
        return kl_out_of_memory();
    for (size_t k = 0; k < folder_count; k++)
        KL_TRY(add_folder(unit, options->include_dirs[k]));
    for (const char *const *at = options->compiler_options; at && *at; at++)
        KL_TRY(add_option(unit, &at));
    return arena->failed ? kl_out_of_memory() : KILN_OK;
}
