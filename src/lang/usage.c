#include "lang/usage.h"

#include "base/dtype.h"
#include "lang/access.h"
#include "lang/scopes.h"
#include "lang/signature.h"

typedef enum own_name { OWN_I, OWN_J, OWN_N, OWN_COORD, OWN_SHAPE, OWN_COUNT } own_name;
static const char *const own_names[OWN_COUNT] = {"i", "j", "n", "coord", "shape"};

/* A place in the user's text; `part` is NULL for none. */
typedef struct spot {
    const kl_part *part;
    uint32_t offset;
} spot;

/* What has been seen of one parameter. */
typedef struct tally {
    bool declared_output;
    kl_parts at_i_in;
    spot method;         /* x(r, c), x.size() or x.shape(k) */
    spot assigned_whole; /* `z = ...` for an array */
    spot as_number;      /* `x != 0` for an array */
    bool otherwise_used, referred_to;
} tally;

typedef struct scanner {
    kl_program *program;
    const kl_names *names;
    tally tallies[KILN_MAX_ARGS];

    /* Of the expansion being read. */
    const kl_part *part;
    kl_parts in;
    const kl_tokens *tokens;
    bool certain;
    size_t element_i; /* the index of the `i` in the latest element's x[i] */
    /* Where the local that hides a parameter, or one of kiln's names, goes out of scope. */
    uint32_t param_hidden_until[KILN_MAX_ARGS];
    uint32_t own_hidden_until[OWN_COUNT];
} scanner;

static bool has_element(const scanner *s, const kl_param *param) {
    if (s->in == KL_IN(POST))
        return s->program->pattern == KL_SCAN || param->from_outputs;
    return s->in & (KL_IN(OPERATION) | KL_IN(MAP) | KL_IN(SEGMENT));
}

static bool may_write(const scanner *s) {
    return (s->in & KL_STATEMENT_PARTS) ||
           (s->in == KL_IN(MAP) && s->program->pattern == KL_REDUCTION);
}

static kiln_status check_write(const scanner *s, const kl_param *param, const kl_token *token) {
    const char *name = param->name;
    const char *type = param->type.spelling;
    if (!may_write(s))
        return kl_token_error(s->part, token, "`%s` cannot be written in `%s`; write it in `post`",
                              name, s->part->label);
    if (param->role == KL_ROLE_VALUE && s->certain)
        return kl_token_error(s->part, token,
                              "`%s` is an input and cannot be assigned; declare it as `%s &%s` to "
                              "write to an array, or copy it to a local",
                              name, type, name);
    if (param->is_const && s->certain)
        return kl_token_error(s->part, token,
                              "`%s` is declared const and cannot be assigned; declare it as "
                              "`%s *%s` to make it an output",
                              name, type, name);
    return KILN_OK;
}

static kiln_status use_value(const scanner *s, kl_param *param, kl_access access,
                             const kl_token *token) {
    bool subscripted = access.form == KL_FORM_AT_I || access.form == KL_FORM_SUBSCRIPT;
    if (subscripted && s->certain && !param->type.named)
        return kl_token_error(s->part, token,
                              "`%s` is one element; drop the subscript, or declare it as `%s *%s`",
                              param->name, param->type.spelling, param->name);
    if (param->role != KL_ROLE_REFERENCE)
        return KILN_OK;
    if (!has_element(s, param))
        return kl_token_error(s->part, token,
                              "`%s` is the current element of an array, and `%s` has none; "
                              "declare it as `%s *%s` and subscript it",
                              param->name, s->part->label, param->type.spelling, param->name);
    param->addressed |= access.addressed;
    return KILN_OK;
}

static void use_array(scanner *s, kl_param *param, kl_access access, size_t index) {
    tally *seen = &s->tallies[param - s->program->params];
    spot here = {s->part, s->tokens->items[index].offset};
    if (access.form == KL_FORM_BARE && kl_at_is(s->tokens, index + 1, "=") && access.assigned)
        seen->assigned_whole = here;
    else if (access.as_number && s->certain)
        seen->as_number = here;
    else
        seen->otherwise_used = true;
    if (access.form == KL_FORM_BARE) {
        param->role = KL_ROLE_POINTER;
        return;
    }
    param->addressed |= access.addressed;
    seen->referred_to |= access.referred_to;
    param->needs_axes |= access.form == KL_FORM_AXES;
    if ((access.form == KL_FORM_AXES || access.form == KL_FORM_MEMBER) && s->certain)
        seen->method = here;
    if (access.form == KL_FORM_AT_I && has_element(s, param) &&
        index >= s->own_hidden_until[OWN_I]) {
        seen->at_i_in |= s->in;
        s->element_i = access.i_index;
    } else if (param->role == KL_ROLE_ELEMENT) {
        param->role = KL_ROLE_INDEXED;
    }
}

/* C++ would drop all but the last of x[row, col]. */
static kiln_status check_subscript(const scanner *s, const kl_param *param, size_t opener) {
    const kl_tokens *tokens = s->tokens;
    if (!s->certain || !kl_at_is(tokens, opener, "["))
        return KILN_OK;
    for (size_t k = opener + 1; k < tokens->items[opener].partner; k = kl_tokens_skip(tokens, k))
        if (kl_at_is(tokens, k, ","))
            return kl_token_error(s->part, &tokens->items[k],
                                  "[] takes one subscript; write `%s(row, col)`", param->name);
    return KILN_OK;
}

static kiln_status use_param(scanner *s, kl_param *param, size_t index) {
    const kl_token *token = &s->tokens->items[index];
    bool is_array = param->role != KL_ROLE_VALUE && param->role != KL_ROLE_REFERENCE;
    kl_access access = kl_access_at(s->names, s->tokens, index, is_array);
    bool bare = is_array && access.form == KL_FORM_BARE;
    param->used_in |= s->in;
    if (is_array) {
        KL_TRY(check_subscript(s, param, index + 1));
        use_array(s, param, access, index);
    } else {
        KL_TRY(use_value(s, param, access, token));
    }
    bool read_only = param->is_const || param->role == KL_ROLE_VALUE;
    if (access.assigned && !bare && !(access.indirect && read_only))
        KL_TRY(check_write(s, param, token));
    if (!read_only && may_write(s) &&
        (access.assigned || access.addressed || bare ||
         s->tallies[param - s->program->params].declared_output)) {
        param->output = true;
        param->written_in |= s->in;
    }
    return KILN_OK;
}

/* How many axes coord(k) or shape(k) needs, where k is a literal. */
static int axes_needed(const kl_tokens *tokens, size_t opener) {
    bool from_end = kl_at_is(tokens, opener + 1, "-");
    const kl_token *number = kl_token_at(tokens, opener + 1 + from_end);
    if (number->kind != KL_TOKEN_NUMBER || !kl_at_is(tokens, opener + 2 + from_end, ")"))
        return 0;
    int axis = 0;
    for (size_t k = 0; k < number->length && axis <= KILN_MAX_DIMS; k++) {
        if (number->text[k] < '0' || number->text[k] > '9')
            break;
        axis = 10 * axis + (number->text[k] - '0');
    }
    return axis + !from_end;
}

/* For a declaration in a form that kl_find_locals does not know. To take the user's `i` for kiln's
 * would read the wrong element, while the opposite slip only makes an array indexed. */
static bool may_be_own_i(const scanner *s, size_t index) {
    const kl_tokens *tokens = s->tokens;
    const kl_token *before = kl_token_at(tokens, index - 1);
    if (kl_token_is(before, "(") && kl_at_is(tokens, index + 1, ")"))
        return kl_at_is(tokens, index + 2, "=") &&
               !kl_names_have(s->names, kl_token_at(tokens, index - 2),
                              KL_NAME_ARGUMENT | KL_NAME_FUNCTION);
    return kl_token_is_identifier(before) || kl_token_is_type_keyword(before) ||
           kl_at_in(tokens, index + 1, "= { (");
}

static void use_own_name(scanner *s, own_name name, size_t index) {
    kl_program *program = s->program;
    if (name == OWN_I) {
        program->uses_i |= index == s->element_i ? 0 : s->in;
        if (may_be_own_i(s, index))
            s->own_hidden_until[OWN_I] = (uint32_t)s->tokens->count;
    } else if (kl_names_have(s->names, &s->tokens->items[index],
                             KL_NAME_DECLARED | KL_NAME_FUNCTION)) {
        return;
    } else if (name == OWN_J) {
        program->uses_j |= s->in;
    } else if (name == OWN_N) {
        program->uses_n |= s->in;
    } else {
        program->uses_axes |= s->in;
        int needed = kl_at_is(s->tokens, index + 1, "(") ? axes_needed(s->tokens, index + 1) : 0;
        if (s->certain && needed > program->least_ndim)
            program->least_ndim = needed;
    }
}

static int visible_param(const scanner *s, const kl_token *name) {
    if ((s->in == KL_IN(COMBINE) && kl_token_in(name, "a b")) ||
        (s->in == KL_IN(POST) && kl_token_is(name, "a")))
        return -1;
    int place = kl_param_find(s->program, name);
    return place >= 0 && s->program->params[place].from_outputs && s->in != KL_IN(POST) ? -1
                                                                                        : place;
}

static kiln_status read_name(scanner *s, size_t index, uint32_t scope_end) {
    const kl_token *token = &s->tokens->items[index];
    int place = visible_param(s, token);
    own_name own = OWN_I;
    while (own < OWN_COUNT && !kl_token_is(token, own_names[own]))
        own++;
    if (place < 0 && own == OWN_COUNT)
        return KILN_OK;
    uint32_t *hidden_until = place >= 0 ? &s->param_hidden_until[place] : &s->own_hidden_until[own];
    if (scope_end > *hidden_until)
        *hidden_until = scope_end;
    if (scope_end == index + 1 && place < 0)
        use_own_name(s, own, index); /* a lambda's capture */
    if (index < *hidden_until)
        return KILN_OK;
    if (place >= 0)
        return use_param(s, &s->program->params[place], index);
    if (own == OWN_I && index != s->element_i && s->certain &&
        kl_names_have(s->names, token, KL_NAME_DECLARED))
        return kl_token_error(s->part, token,
                              "`i` is the element's index, and hides the preamble's `i`; rename "
                              "that, or write `::i` for it");
    use_own_name(s, own, index);
    return KILN_OK;
}

/* Output, or a cast that could make a pointer of a number. */
static bool reaches_outside(const kl_tokens *tokens) {
    for (size_t k = 0; k < tokens->count; k++)
        if (kl_at_in(tokens, k, "printf assert asm __trap") ||
            (kl_at_is(tokens, k, "*") && kl_at_in(tokens, k + 1, ") >")))
            return true;
    return false;
}

static kiln_status read_expansion(void *context, const kl_tokens *tokens, bool certain) {
    scanner *s = context;
    s->tokens = tokens;
    s->certain = certain;
    s->element_i = SIZE_MAX;
    s->program->may_have_effect |= reaches_outside(tokens);
    memset(s->param_hidden_until, 0, sizeof s->param_hidden_until);
    memset(s->own_hidden_until, 0, sizeof s->own_hidden_until);
    uint32_t *scope_ends = kl_find_locals(tokens, s->in & KL_STATEMENT_PARTS);
    kiln_status status = scope_ends ? KILN_OK : kl_out_of_memory();
    for (size_t k = 0; k < tokens->count && status == KILN_OK; k++)
        if (tokens->items[k].kind == KL_TOKEN_NAME && !kl_at_in(tokens, k - 1, ". -> :: goto") &&
            !kl_at_is(tokens, k + 1, "::"))
            status = read_name(s, k, scope_ends[k]);
    free(scope_ends);
    return status;
}

static kiln_status conclude(kl_program *program, kl_param *param, const tally *seen) {
    const char *name = param->name;
    spot at = seen->assigned_whole;
    if (at.part && !seen->otherwise_used)
        return kl_syntax_error(at.part->label, at.part->text, at.offset,
                               "`%s` is an array; write `%s[i] = ...`, or declare it as `%s &%s`",
                               name, name, param->type.spelling, name);
    at = seen->as_number;
    if (at.part && !seen->otherwise_used)
        return kl_syntax_error(at.part->label, at.part->text, at.offset,
                               "`%s` is an array, and this is its address; write `%s[i]`, or "
                               "declare it as `%s %s`",
                               name, name, param->type.spelling, name);
    at = seen->method;
    if (at.part && param->role == KL_ROLE_POINTER)
        return kl_syntax_error(at.part->label, at.part->text, at.offset,
                               "`%s` is also used bare, which makes it a plain pointer with no "
                               "size or shape; write `&%s[0]` there",
                               name, name);
    if (param->role != KL_ROLE_ELEMENT)
        program->uses_i |= seen->at_i_in;
    /* A half that is subscripted freely is a float only to the end of its statement. */
    param->addressed |= seen->referred_to && param->output && param->role == KL_ROLE_INDEXED;
    program->may_have_effect |= param->written_in != 0;
    return KILN_OK;
}

kiln_status kl_usage_scan(kl_program *program, kl_reader *reader,
                          const kl_passage passages[KL_PART_COUNT]) {
    scanner *s = kl_arena_alloc(&reader->names.arena, sizeof *s);
    if (!s)
        return kl_out_of_memory();
    s->program = program;
    s->names = &reader->names;
    program->may_have_effect = program->unit.preamble.text != NULL;
    for (int k = 0; k < program->param_count; k++)
        s->tallies[k].declared_output = program->params[k].output;
    for (int id = 0; id < KL_PART_COUNT; id++) {
        s->part = &program->parts[id];
        s->in = (kl_parts)(1U << id);
        bool is_code = s->in & (KL_EXPRESSION_PARTS | KL_STATEMENT_PARTS);
        if (s->part->text)
            KL_TRY(kl_reader_expand(reader, &passages[id], is_code ? read_expansion : NULL, s));
    }
    for (int k = 0; k < program->param_count; k++)
        KL_TRY(conclude(program, &program->params[k], &s->tallies[k]));
    return KILN_OK;
}
