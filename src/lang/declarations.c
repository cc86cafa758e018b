/* A rough reader of C++ declarations, which wants only the names. It takes the first name after a
 * type to be the one declared, and skips the rest by its brackets. It refuses nothing, since errors
 * are the compiler's to find. */
#include "lang/declarations.h"

#include "lang/pointers.h"
#include "lang/scopes.h"

typedef struct cursor {
    kl_names *names;
    const kl_tokens *tokens;
    bool certain;
    size_t at;
    bool in_typedef;
    bool has_type; /* so the next name may be the one declared */
} cursor;

static bool here(const cursor *c, const char *words) {
    return kl_at_in(c->tokens, c->at, words);
}

static void step(cursor *c) {
    c->at = kl_tokens_skip(c->tokens, c->at);
}

static void skip_until(cursor *c, const char *words) {
    while (c->at < c->tokens->count && !here(c, words))
        step(c);
}

static void note(const cursor *c, size_t index, unsigned flags) {
    const kl_token *token = kl_token_at(c->tokens, index);
    if (kl_token_is_identifier(token))
        kl_names_note(c->names, token, flags);
}

/* A name that is declared twice, in two branches of an #if, has no one value. */
static void note_variable(const cursor *c, size_t index, unsigned flags, bool is_constant_int) {
    const kl_token *token = kl_token_at(c->tokens, index);
    bool known = is_constant_int && c->certain && !kl_names_have(c->names, token, flags) &&
                 kl_at_is(c->tokens, index + 1, "=") && kl_at_in(c->tokens, index + 3, ", ; }");
    note(c, index, flags);
    kl_name *name = kl_names_find(c->names, token);
    if (name)
        name->constant = known ? c->tokens->items[index + 2] : (kl_token){0};
}

bool kl_is_impure_at(const kl_names *names, const kl_tokens *tokens, size_t index) {
    const kl_token *token = &tokens->items[index];
    bool is_unread =
        kl_at_is(tokens, index + 1, "(") &&
        (kl_at_is(tokens, index - 1, ".")
             ? !kl_token_in(token, "real imag")
             : kl_at_is(tokens, index - 1, "::") && !kl_at_is(tokens, index - 2, "std") &&
                   !kl_token_in(token, "min max lowest infinity"));
    return is_unread || kl_token_in(token, "printf assert __trap") ||
           (kl_token_is(token, "[") && kl_ends_operand(tokens, index - 1)) ||
           kl_token_is_atomic(token) || kl_names_have(names, token, KL_NAME_IMPURE);
}

bool kl_has_effect_at(const kl_names *names, const kl_token *token) {
    return kl_token_in(token, "printf asm") || kl_token_is_atomic(token) ||
           kl_names_have(names, token, KL_NAME_HAS_EFFECT);
}

/* What the function at `index` may do with its arguments. Its overloads count as one. */
static void note_function(const cursor *c, size_t index) {
    const kl_tokens *tokens = c->tokens;
    note(c, index, KL_NAME_FUNCTION);
    kl_name *function = kl_names_find(c->names, &tokens->items[index]);
    size_t end = kl_tokens_skip(tokens, index + 1), body = end;
    while (body < tokens->count && !kl_at_in(tokens, body, "{ ;"))
        body = kl_tokens_skip(tokens, body);
    kl_note_steps(c->names, tokens, body, kl_tokens_skip(tokens, body));
    for (size_t k = body; k < tokens->count && k < kl_tokens_skip(tokens, body); k++) {
        if (kl_is_impure_at(c->names, tokens, k))
            note(c, index, KL_NAME_IMPURE);
        if (kl_has_effect_at(c->names, &tokens->items[k]))
            note(c, index, KL_NAME_HAS_EFFECT);
    }
    uint32_t bit = 1;
    bool is_const = false, is_pointer = false;
    for (size_t k = index + 2; function && k < end; k = kl_tokens_skip(tokens, k)) {
        is_const |= kl_at_is(tokens, k, "const");
        is_pointer |= kl_at_is(tokens, k, "*") || kl_at_is(tokens, k + 1, "[");
        if (kl_at_in(tokens, k, "& &&") && !is_const)
            function->references |= kl_at_is(tokens, k + 1, "...") ? ~(bit - 1) : bit;
        if (is_pointer && !is_const)
            function->flags |= KL_NAME_TAKES_POINTER;
        if (is_pointer && kl_name_is_stepped(c->names, kl_token_at(tokens, k)))
            function->stepped_pointers |= bit;
        if (kl_at_is(tokens, k, ",")) {
            bit <<= 1;
            is_const = is_pointer = false;
        }
    }
}

static void end_declaration(cursor *c) {
    step(c);
    c->in_typedef = c->has_type = false;
}

static bool skip_attribute(cursor *c) {
    bool called = here(c, "__attribute__ __declspec __align__ __launch_bounds__ alignas");
    if (!called && !(here(c, "[") && kl_at_is(c->tokens, c->at + 1, "[")))
        return false;
    c->at += called;
    step(c);
    return true;
}

/* A template's parameters may hold anything, so its <> may not have been paired. */
static void skip_template_head(cursor *c) {
    int64_t depth = 0;
    for (c->at++; c->at < c->tokens->count && (depth > 0 || here(c, "<"));) {
        depth += here(c, "<") - here(c, ">") - 2 * here(c, ">>");
        c->at = here(c, "<") ? c->at + 1 : kl_tokens_skip(c->tokens, c->at);
    }
}

static void note_enumerators(const cursor *c) {
    size_t end = kl_tokens_skip(c->tokens, c->at);
    for (size_t k = c->at + 1; k < end; k = kl_tokens_skip(c->tokens, k))
        if (kl_at_in(c->tokens, k - 1, "{ ,"))
            note_variable(c, k, KL_NAME_DECLARED, kl_at_is(c->tokens, c->at - 1, "enum"));
}

static void read_class(cursor *c) {
    bool open_enum = here(c, "enum");
    c->at++;
    if (here(c, "class struct")) {
        open_enum = false;
        c->at++;
    }
    while (skip_attribute(c))
        continue;
    if (kl_token_at(c->tokens, c->at)->kind == KL_TOKEN_NAME) {
        if (kl_at_in(c->tokens, c->at + 1, "{ : ; final"))
            note(c, c->at, KL_NAME_DECLARED | KL_NAME_TYPE);
        c->at++;
    }
    if (here(c, ": final <"))
        skip_until(c, "{ ;");
    if (here(c, "{")) {
        if (open_enum)
            note_enumerators(c);
        step(c);
    }
    c->has_type = true;
}

/* Only the contents of an unnamed or inline namespace are visible outside it. */
static void read_namespace(cursor *c) {
    bool visible = kl_at_is(c->tokens, c->at - 1, "inline") || kl_at_is(c->tokens, c->at + 1, "{");
    skip_until(c, "{ ;");
    if (visible)
        c->at++;
    else
        step(c);
    c->has_type = false;
}

static void read_using(cursor *c) {
    if (kl_at_is(c->tokens, c->at + 2, "="))
        note(c, c->at + 1, KL_NAME_DECLARED | KL_NAME_TYPE);
    skip_until(c, ";");
}

static void skip_function(cursor *c) {
    skip_until(c, "{ ;");
    end_declaration(c);
}

static void read_variable(cursor *c, size_t name) {
    note_variable(c, name, KL_NAME_DECLARED | (c->in_typedef ? KL_NAME_TYPE : 0),
                  kl_at_is(c->tokens, name - 1, "int") &&
                      kl_at_in(c->tokens, name - 2, "const constexpr") &&
                      !kl_token_is_type_keyword(kl_token_at(c->tokens, name - 3)));
    skip_until(c, ", ;");
}

static void read_name(cursor *c) {
    const kl_tokens *tokens = c->tokens;
    size_t name = c->at++;
    bool qualified = kl_at_is(tokens, name - 1, "::");
    if (!c->has_type || !here(c, "( = ; , [ { __attribute__")) {
        c->has_type = true;
    } else if (here(c, "(") && kl_at_in(tokens, c->at + 1, "* &")) {
        return; /* the type before a declarator in parentheses */
    } else if (here(c, "(") && !c->in_typedef &&
               kl_token_at(tokens, c->at + 1)->kind != KL_TOKEN_NUMBER) {
        if (!qualified)
            note_function(c, name);
        skip_function(c);
    } else if (qualified) {
        skip_until(c, ";");
    } else {
        read_variable(c, name);
    }
}

static void read_item(cursor *c) {
    const kl_token *token = kl_token_at(c->tokens, c->at);
    if (here(c, "template")) {
        skip_template_head(c);
    } else if (here(c, "struct class union enum")) {
        read_class(c);
    } else if (here(c, "namespace")) {
        read_namespace(c);
    } else if (here(c, "using")) {
        read_using(c);
    } else if (here(c, "operator")) {
        skip_function(c);
    } else if (here(c, "{") && kl_token_at(c->tokens, c->at - 1)->kind == KL_TOKEN_STRING) {
        c->at++; /* into an extern "C" block */
    } else if (here(c, "; { }")) {
        end_declaration(c);
    } else if (here(c, "(") && c->has_type && kl_at_in(c->tokens, c->at + 1, "* &")) {
        read_variable(c, c->at + 2);
    } else if (kl_token_is_identifier(token) &&
               !here(c, "__device__ __host__ __global__ __constant__ __forceinline__")) {
        read_name(c);
    } else {
        c->in_typedef |= here(c, "typedef");
        c->has_type |= kl_token_is_type_keyword(token) || here(c, "decltype");
        step(c);
    }
}

void kl_note_declarations(kl_names *names, const kl_tokens *tokens, bool certain) {
    cursor c = {.names = names, .tokens = tokens, .certain = certain};
    while (c.at < tokens->count)
        if (!skip_attribute(&c))
            read_item(&c);
}
