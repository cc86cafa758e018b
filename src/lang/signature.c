#include "lang/signature.h"

#include "lang/types.h"

typedef struct parser {
    kl_program *program;
    kl_reader *reader;
    const kl_part *part;
    const kl_tokens *tokens;
    kl_tokens words; /* of the type being read, less its qualifiers */
} parser;

/* What stands around a parameter's type. Each is its token, or NULL. */
typedef struct declarator {
    const kl_token *name, *out, *raw, *constant, *pointer, *reference;
} declarator;

int kl_param_find(const kl_program *program, const kl_token *name) {
    for (int k = 0; k < program->param_count; k++)
        if (kl_token_is(name, program->params[k].code_name))
            return k;
    return -1;
}

static bool is_generic(const kl_reader *reader, const kl_token *word) {
    return word->length == 1 && word->text[0] >= 'A' && word->text[0] <= 'Z' &&
           !kl_names_define(&reader->names, word);
}

static kiln_status add_named_type(parser *p, kl_type *type) {
    kl_text text = {0};
    for (size_t k = 0; k < p->words.count; k++) {
        const kl_token *word = &p->words.items[k];
        kl_text_add(&text, k && word->spaced ? " " : "");
        kl_text_append(&text, word->text, word->length);
    }
    kl_arena *arena = &p->program->unit.arena;
    const char *spelling = text.failed ? NULL : kl_arena_copy(arena, text.data, text.length);
    kl_text_free(&text);
    kl_strings *named = &p->program->named_types;
    if (!named->items)
        named->items = (const char **)kl_arena_alloc(arena, (KILN_MAX_ARGS + 1) * sizeof(char *));
    if (!spelling || !named->items)
        return kl_out_of_memory();
    size_t index = 0;
    while (index < named->count && strcmp(named->items[index], spelling) != 0)
        index++;
    if (index == named->count)
        named->items[named->count++] = spelling;
    *type = (kl_type){.named = (uint8_t)(index + 1), .spelling = named->items[index]};
    return KILN_OK;
}

static kiln_status refuse_unknown(parser *p, const kl_token *word) {
    kl_names *names = &p->reader->names;
    kl_strings theirs = kl_names_list(names, KL_NAME_TYPE, &names->arena);
    const char *nearest = kl_nearest_type(word, &theirs);
    if (nearest)
        return kl_token_error(p->part, word, "unknown type `%.*s`; did you mean `%s`?",
                              KL_SPELL(word), nearest);
    return kl_token_error(p->part, word,
                          "unknown type `%.*s`; define it in the preamble, or use one capital "
                          "letter for a generic type",
                          KL_SPELL(word));
}

/* Refuses what is surely no type, and leaves the rest to the compiler. */
static kiln_status check_named_type(parser *p) {
    const kl_tokens *words = &p->words;
    const kl_token *first = words->items;
    if (words->count == 1 && kl_token_is(first, "void"))
        return kl_token_error(p->part, first,
                              "`void` has no values; name the type, or use a generic `T`");
    if (kl_at_in(words, 0, "long double") && kl_at_in(words, 1, "long double complex128") &&
        !(kl_at_is(words, 0, "long") && kl_at_is(words, 1, "long")))
        return kl_token_error(p->part, first, "a GPU has no `long double`; use `double`");
    if (kl_token_is_type_keyword(first) && !kl_at_is(words, words->count - 1, "*") &&
        !kl_at_is(words, 1, "__int128"))
        return kl_token_error(p->part, first, "this is no type; is a comma missing?");
    if (first->kind != KL_TOKEN_NAME && !kl_token_is(first, "::"))
        return kl_token_error(p->part, first, "expected a type");
    kl_type builtin;
    bool known = kl_names_have(&p->reader->names, first, KL_NAME_IN_PREAMBLE) ||
                 p->reader->includes.some_unread || is_generic(p->reader, first) ||
                 kl_builtin_type(&(kl_tokens){.items = words->items, .count = 1}, &builtin) ||
                 kl_at_in(words, 1, ":: (") || kl_token_is(first, "__int128") ||
                 (kl_token_is(first, "complex") && kl_at_is(words, 1, "<"));
    if (kl_token_is_identifier(first) && !known)
        return refuse_unknown(p, first);
    if (kl_token_is_identifier(first) && kl_token_at(words, 1)->kind == KL_TOKEN_NAME &&
        !kl_names_have(&p->reader->names, first, KL_NAME_MACRO))
        return kl_token_error(p->part, first, "this is no type; is a comma missing?");
    return KILN_OK;
}

static bool is_users_type(const kl_names *names, const kl_token *word) {
    const kl_name *name = kl_names_find(names, word);
    return name && !kl_token_is_keyword(word) &&
           (name->macro.definitions || (name->flags & KL_NAME_TYPE));
}

static kiln_status refuse_generic_name(const parser *p, const kl_token *letter) {
    return kl_token_error(p->part, letter,
                          "`%c` names both a generic type and a parameter; rename one",
                          letter->text[0]);
}

/* As with #define float double. */
static bool has_redefined_keyword(const parser *p) {
    for (size_t k = 0; k < p->words.count; k++)
        if (kl_token_is_type_keyword(&p->words.items[k]) &&
            kl_macro_replaces(&p->reader->names, &p->words.items[k]))
            return true;
    return false;
}

static kiln_status resolve_type(parser *p, kl_type *type) {
    const kl_token *first = p->words.items;
    if (p->words.failed)
        return kl_out_of_memory();
    if (has_redefined_keyword(p))
        return add_named_type(p, type);
    if (!is_users_type(&p->reader->names, first) && kl_builtin_type(&p->words, type))
        return KILN_OK;
    if (p->words.count == 1 && is_generic(p->reader, first)) {
        if (kl_param_find(p->program, first) >= 0)
            return refuse_generic_name(p, first);
        if (p->part != &p->program->parts[KL_PART_TYPE])
            kl_names_note(&p->reader->names, first, KL_NAME_GENERIC);
        *type = (kl_type){.generic = first->text[0],
                          .spelling = kl_arena_copy(&p->program->unit.arena, first->text, 1)};
        return type->spelling ? KILN_OK : kl_out_of_memory();
    }
    KL_TRY(check_named_type(p));
    return add_named_type(p, type);
}

static void add_words(parser *p, size_t index) {
    for (size_t end = kl_tokens_skip(p->tokens, index); index < end; index++)
        kl_tokens_add(&p->words, *kl_token_at(p->tokens, index));
}

static kiln_status add_indirection(const parser *p, declarator *d, const kl_token *token) {
    if (d->pointer || d->reference || kl_token_is(token, "&&"))
        return kl_token_error(p->part, token,
                              "a parameter is `T x`, `T *x` or `T &x`; an array of any number of "
                              "dimensions is `T *x`");
    *(kl_token_is(token, "&") ? &d->reference : &d->pointer) = token;
    return KILN_OK;
}

/* Sorts the tokens from `k` up to the parameter's name into the type's words and the rest. */
static kiln_status read_specifiers(parser *p, size_t k, size_t name, declarator *d) {
    for (; k < name; k = kl_tokens_skip(p->tokens, k)) {
        const kl_token *token = kl_token_at(p->tokens, k);
        bool after_type = d->pointer || d->reference;
        if (kl_token_in(token, "* & &&")) {
            KL_TRY(add_indirection(p, d, token));
        } else if (kl_token_is_qualifier(token) ||
                   kl_token_in(token, "struct union enum class __global")) {
            if (!after_type && kl_token_is(token, "const"))
                d->constant = token;
        } else if (after_type) {
            if (!kl_names_have(&p->reader->names, token, KL_NAME_MACRO))
                return kl_token_error(p->part, kl_token_at(p->tokens, k + 1),
                                      "expected a comma before this");
        } else if (!p->words.count && kl_token_in(token, "out raw") &&
                   !is_users_type(&p->reader->names, token)) {
            *(kl_token_is(token, "out") ? &d->out : &d->raw) = token;
        } else {
            add_words(p, k);
        }
    }
    return KILN_OK;
}

static kiln_status read_declarator(parser *p, size_t first, size_t end, declarator *d) {
    const kl_tokens *tokens = p->tokens;
    for (size_t k = first; k < end; k = kl_tokens_skip(tokens, k))
        if (kl_at_in(tokens, k, "= ;"))
            return kl_token_error(p->part, &tokens->items[k], "expected a comma, not `%.*s`",
                                  KL_SPELL(&tokens->items[k]));
    size_t name = end - 1;
    while (name > first && kl_at_is(tokens, name, "]") && tokens->items[name].partner > first)
        name = tokens->items[name].partner - 1;
    d->name = kl_token_at(tokens, name);
    KL_TRY(read_specifiers(p, first, name, d));
    for (size_t k = name + 1; k < end; k = kl_tokens_skip(tokens, k))
        KL_TRY(add_indirection(p, d, kl_token_at(tokens, k)));
    if (d->name->kind != KL_TOKEN_NAME || !p->words.count)
        return p->words.failed ? kl_out_of_memory()
                               : kl_token_error(p->part, d->name,
                                                "a parameter needs a type and a name, as in "
                                                "`float *x`");
    return KILN_OK;
}

static kiln_status check_name(const parser *p, const kl_token *name, bool from_outputs) {
    if (kl_token_is(name, "i"))
        return kl_token_error(p->part, name, "`i` is the element's index; rename the parameter");
    if (from_outputs && kl_program_has_type(p->program) && kl_token_is(name, "a"))
        return kl_token_error(p->part, name, "in `post`, `a` is the result; rename the output");
    if (kl_program_selects(p->program) && kl_token_is(name, "count"))
        return kl_token_error(p->part, name,
                              "a select stores its own `count`; rename the parameter");
    if (kl_macro_replaces(&p->reader->names, name))
        return kl_token_error(p->part, name,
                              "`%.*s` is also a macro, which would hide the parameter; rename one",
                              KL_SPELL(name));
    if (kl_names_have(&p->reader->names, name, KL_NAME_GENERIC))
        return refuse_generic_name(p, name);
    if (kl_param_find(p->program, name) >= 0)
        return kl_token_error(p->part, name, "there is already a parameter called `%.*s`",
                              KL_SPELL(name));
    return KILN_OK;
}

static kiln_status check_form(const parser *p, const declarator *d, const kl_param *param) {
    if (param->output && d->constant)
        return kl_token_error(p->part, d->constant, "the output `%s` cannot be const", param->name);
    if (param->output && param->role == KL_ROLE_VALUE)
        return kl_token_error(
            p->part, d->name, "an output is declared as `%s &%s`, or as `%s *%s` to write `%s[i]`",
            param->type.spelling, param->name, param->type.spelling, param->name, param->name);
    return KILN_OK;
}

static kl_role declared_role(const declarator *d) {
    if (d->raw)
        return KL_ROLE_INDEXED;
    if (d->pointer)
        return KL_ROLE_ELEMENT;
    return d->reference && !d->constant ? KL_ROLE_REFERENCE : KL_ROLE_VALUE;
}

static kiln_status read_parameter(parser *p, size_t first, size_t end) {
    kl_program *program = p->program;
    if (first == end)
        return kl_token_error(p->part, kl_token_at(p->tokens, end - (end == p->tokens->count)),
                              "a parameter is missing beside this comma");
    if (program->param_count == KILN_MAX_ARGS)
        return kl_token_error(p->part, &p->tokens->items[first],
                              "a kernel may have at most %d arguments", KILN_MAX_ARGS);
    declarator d = {0};
    kl_param param = {.from_outputs = p->part == &program->parts[KL_PART_OUTPUTS]};
    p->words.count = 0;
    KL_TRY(read_declarator(p, first, end, &d));
    if (kl_token_is_keyword(d.name))
        return kl_token_error(p->part, d.name,
                              "`%.*s` is a C++ keyword; the parameter needs a name",
                              KL_SPELL(d.name));
    KL_TRY(resolve_type(p, &param.type));
    KL_TRY(check_name(p, d.name, param.from_outputs));
    param.name = param.code_name =
        kl_arena_copy(&program->unit.arena, d.name->text, d.name->length);
    if (!param.name)
        return kl_out_of_memory();
    param.role = declared_role(&d);
    param.of_results = param.from_outputs;
    param.ranked =
        param.from_outputs && param.role == KL_ROLE_REFERENCE && kl_program_ranks(program);
    param.is_const = d.constant;
    param.is_raw = d.raw;
    param.takes_scalar =
        !d.pointer && !d.out && !param.from_outputs && (!d.reference || d.constant);
    param.output = d.out || param.from_outputs || (d.reference && !d.constant);
    KL_TRY(check_form(p, &d, &param));
    kl_names_note(&p->reader->names, d.name, KL_NAME_ARGUMENT);
    program->params[program->param_count++] = param;
    return KILN_OK;
}

static kiln_status read_parameters(parser *p) {
    for (size_t first = 0, end = 0; first <= p->tokens->count; first = ++end) {
        while (end < p->tokens->count && !kl_at_is(p->tokens, end, ","))
            end = kl_tokens_skip(p->tokens, end);
        KL_TRY(read_parameter(p, first, end));
    }
    return KILN_OK;
}

static kiln_status read_accumulator(parser *p) {
    bool pointer = kl_at_is(p->tokens, p->tokens->count - 1, "*");
    for (size_t k = 0; k < p->tokens->count; k = kl_tokens_skip(p->tokens, k))
        if (pointer || !kl_at_in(p->tokens, k, "const volatile struct union enum class"))
            add_words(p, k);
    if (!p->words.count && !p->words.failed)
        return kl_token_error(p->part, kl_token_at(p->tokens, 0), "expected a type");
    return resolve_type(p, &p->program->accumulator);
}

/* Macros stay unexpanded here: one that names a type is left to the compiler, like a typedef. */
static kiln_status parse(kl_program *program, kl_reader *reader, kl_passage *passage,
                         kiln_status (*read)(parser *)) {
    if (passage->conditional)
        return kl_syntax_error(passage->part->label, passage->part->text,
                               strcspn(passage->part->text, "#"),
                               "an #if cannot stand here; choose a type with it in the preamble");
    KL_TRY(kl_tokens_pair(&passage->tokens, passage->part, KL_STRICT));
    parser p = {program, reader, passage->part, &passage->tokens, {0}};
    kiln_status status = read(&p);
    kl_tokens_free(&p.words);
    return status;
}

kiln_status kl_signature_parse(kl_program *program, kl_reader *reader, kl_passage *passage) {
    return parse(program, reader, passage, read_parameters);
}

kiln_status kl_accumulator_parse(kl_program *program, kl_reader *reader, kl_passage *passage) {
    return parse(program, reader, passage, read_accumulator);
}

kiln_status kl_generics_check(const kl_program *program, const kl_reader *reader,
                              const kl_passage *passage) {
    for (size_t k = 0; k < passage->tokens.count; k++) {
        const kl_token *word = &passage->tokens.items[k];
        if (is_generic(reader, word) && !kl_names_have(&reader->names, word, KL_NAME_GENERIC) &&
            kl_param_find(program, word) < 0 && !kl_at_in(&passage->tokens, k - 1, ":: . ["))
            return kl_token_error(passage->part, word,
                                  "nothing binds the generic type `%c`; declare a parameter of "
                                  "just that type, or name a type here",
                                  word->text[0]);
    }
    return KILN_OK;
}
