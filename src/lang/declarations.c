#include "lang/declarations.h"

typedef struct cursor {
    kl_names *names;
    const kl_tokens *tokens;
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

static void note(const cursor *c, size_t index, unsigned facts) {
    const kl_token *token = kl_token_at(c->tokens, index);
    if (kl_token_is_identifier(token))
        kl_names_note(c->names, token, facts);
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
            note(c, k, KL_NAME_DECLARED);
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
    note(c, name, KL_NAME_DECLARED | (c->in_typedef ? KL_NAME_TYPE : 0));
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
            note(c, name, KL_NAME_FUNCTION);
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

void kl_note_declarations(kl_names *names, const kl_tokens *tokens) {
    cursor c = {.names = names, .tokens = tokens};
    while (c.at < tokens->count)
        if (!skip_attribute(&c))
            read_item(&c);
}
