#include "lang/locals.h"

#include "lang/access.h"

/* What is not found within these bounds stays unknown, which costs only speed. */
enum { LONGEST_DECLARATION = 256, WORK_PER_TOKEN = 32 };

static bool is_local(const kl_code *code, size_t index, uint32_t declaration) {
    return kl_referent_at(code, index) == KL_REFERS_TO_LOCAL &&
           code->meanings[index].which == declaration;
}

bool kl_local_type(const kl_code *code, size_t declaration, kl_phrase *type) {
    const kl_tokens *tokens = code->tokens;
    size_t first = declaration;
    for (; first > 0 && !kl_at_in(tokens, first - 1, "; { } ( ["); first--) {
        if (declaration - first > LONGEST_DECLARATION)
            return false;
        if (kl_at_in(tokens, first - 1, ") ]") && tokens->items[first - 1].partner < first)
            first = tokens->items[first - 1].partner + 1;
    }
    *type = kl_code_phrase(code, first, first);
    while (!code->scopes.scope_ends[type->end])
        type->end++;
    bool is_parameter = kl_at_is(tokens, first - 1, "(") && !kl_at_in(tokens, first - 2, "for if");
    return !is_parameter && (type->end == declaration || kl_at_is(tokens, declaration - 1, ","));
}

static bool read_start(const kl_code *code, size_t first, size_t end, kl_counted_loop *loop) {
    size_t k = first;
    while (k < end && !is_local(code, k, loop->counter))
        k = kl_tokens_skip(code->tokens, k);
    bool is_assigned = k < end && kl_at_is(code->tokens, k + 1, "=") &&
                       (k == first || k == loop->counter || kl_at_is(code->tokens, k - 1, ","));
    loop->start = kl_code_phrase(code, k + 2, kl_code_find(code, k + 2, ", ;"));
    return is_assigned;
}

static bool read_step(const kl_code *code, size_t first, kl_counted_loop *loop) {
    const kl_tokens *tokens = code->tokens;
    size_t end = kl_code_find(code, first, ",");
    bool is_prefixed = kl_at_in(tokens, first, "++ --");
    size_t sign = first + !is_prefixed;
    loop->step = kl_code_phrase(code, first + 2, end);
    return is_local(code, first + is_prefixed, loop->counter) &&
           (end == first + 2 ? kl_at_is(tokens, sign, loop->up ? "++" : "--")
                             : kl_at_is(tokens, sign, loop->up ? "+=" : "-="));
}

bool kl_read_counted_loop(const kl_code *code, size_t index, kl_counted_loop *loop) {
    const kl_tokens *tokens = code->tokens;
    if (!kl_at_is(tokens, index, "for") || !kl_at_is(tokens, index + 1, "("))
        return false;
    size_t condition = kl_code_find(code, index + 2, ";") + 1;
    if (!kl_at_is(tokens, condition - 1, ";") ||
        kl_referent_at(code, condition) != KL_REFERS_TO_LOCAL ||
        !kl_at_in(tokens, condition + 1, "< <= > >="))
        return false;
    *loop = (kl_counted_loop){
        .counter = code->meanings[condition].which,
        .limit = kl_code_phrase(code, condition + 2, kl_code_find(code, condition + 2, "; &&")),
        .up = kl_at_in(tokens, condition + 1, "< <="),
        .inclusive = kl_at_in(tokens, condition + 1, "<= >="),
        .condition_end = kl_code_find(code, condition + 2, "; || or ? ,"),
        .head_end = tokens->items[index + 1].partner};
    return kl_at_is(tokens, loop->condition_end, ";") &&
           read_start(code, index + 2, condition - 1, loop) &&
           read_step(code, loop->condition_end + 1, loop);
}

/* Marks the uses of the counter that the loop's condition guards, if only the step changes it. */
static void follow_counter(const kl_code *code, size_t index, const kl_counted_loop *loop) {
    size_t end = code->scopes.statement_ends[index];
    int changes = 0;
    for (size_t k = loop->start.first; k < end; k++)
        changes += is_local(code, k, loop->counter) && kl_access_at(code, k, false).assigned;
    for (size_t k = loop->limit.end; changes == 1 && k < end; k++)
        if (is_local(code, k, loop->counter) && (k < loop->condition_end || k > loop->head_end))
            code->meanings[k].loop = (uint32_t)index + 1;
}

bool kl_depends_on_i(const kl_code *code, size_t first, size_t end) {
    for (size_t k = first; k < end; k++) {
        kl_referent referent = kl_referent_at(code, k);
        if (referent == KL_REFERS_TO_I || referent == KL_REFERS_TO_COORD ||
            (referent == KL_REFERS_TO_LOCAL && code->meanings[code->meanings[k].which].from_i))
            return true;
        if (referent == KL_REFERS_TO_PARAM && kl_at_in(code->tokens, k + 1, "[ ("))
            k = kl_tokens_skip(code->tokens, k + 1) - 1;
    }
    return false;
}

/* Whether a `?:` or a comma gives this very phrase as its value, and so may give it to be written.
 */
static bool is_passed_on(const kl_phrase *phrase) {
    const kl_tokens *tokens = phrase->tokens;
    size_t before = phrase->first - 1, after = phrase->end;
    kl_argument_place place;
    if (kl_at_is(tokens, before, ","))
        return kl_at_is(tokens, after, ")") && !kl_phrase_is_argument(phrase, &place);
    return kl_at_in(tokens, before, "? :") && kl_at_in(tokens, after, ": , ; ) ] }");
}

/* Grows it into the expression that passes it on; false if that starts too far back. */
static bool take_in_surroundings(const kl_code *code, kl_phrase *phrase) {
    const kl_tokens *tokens = code->tokens;
    const char *starts = kl_at_is(tokens, phrase->first - 1, ",") ? "(" : "( [ { , ; = return";
    size_t first = phrase->first - 1, end = phrase->end;
    for (; first > 0 && !kl_at_in(tokens, first - 1, starts); first--) {
        if (phrase->end - first > LONGEST_DECLARATION)
            return false;
        if (kl_at_in(tokens, first - 1, ") ] }") && tokens->items[first - 1].partner < first)
            first = tokens->items[first - 1].partner + 1;
    }
    for (; end < tokens->count && !kl_at_in(tokens, end, ", ; ) ] }");
         end = kl_tokens_skip(tokens, end))
        if (end - first > LONGEST_DECLARATION)
            return false;
    *phrase = kl_code_phrase(code, first, end);
    return true;
}

/* Whether a member, a lambda's result or the operand of a stream's `>>` could refer to it. */
static bool may_bind_reference(const kl_code *code, const kl_phrase *phrase) {
    const kl_tokens *tokens = code->tokens;
    size_t before = phrase->first - 1, after = phrase->end;
    kl_phrase type;
    if (kl_at_is(tokens, before, ">>") && kl_referent_at(code, before - 1) == KL_REFERS_TO_LOCAL)
        return !kl_local_type(code, code->meanings[before - 1].which, &type) ||
               !kl_phrase_dtype(&type);
    kl_argument_place place;
    return (kl_at_is(tokens, before, "return") && kl_at_is(tokens, after, ";")) ||
           (kl_at_in(tokens, before, "{ ,") && kl_at_in(tokens, after, ", }") &&
            !kl_phrase_is_argument(phrase, &place));
}

static bool may_change_unseen(const kl_code *code, kl_access access) {
    while (!kl_access_escapes(&access) && !may_bind_reference(code, &access.phrase)) {
        if (!is_passed_on(&access.phrase))
            return false;
        if (!take_in_surroundings(code, &access.phrase))
            return true;
        access = kl_access_of(code, access.phrase);
        if (access.assigned)
            return true;
    }
    return true;
}

static void follow_mention(const kl_code *code, size_t index) {
    kl_meaning *local = &code->meanings[code->meanings[index].which];
    kl_access access = kl_access_at(code, index, false);
    if (code->meanings[index].which != index) {
        local->assigned |= access.assigned;
        local->escapes |= may_change_unseen(code, access);
    }
    if (!kl_at_is(code->tokens, index + 1, "="))
        return;
    size_t end = index + 2;
    while (end - index < LONGEST_DECLARATION && !kl_at_in(code->tokens, end, ", ; ) ] }"))
        end = kl_tokens_skip(code->tokens, end);
    local->from_i |= end - index <= LONGEST_DECLARATION && kl_depends_on_i(code, index + 2, end);
}

static bool names_total(const kl_code *code, size_t index) {
    const kl_tokens *tokens = code->tokens;
    return kl_at_in(tokens, index, "a before") && !kl_at_in(tokens, index - 1, ". -> ::") &&
           kl_referent_at(code, index) == KL_REFERS_ELSEWHERE &&
           !kl_names_have(code->names, &tokens->items[index], KL_NAME_DECLARED | KL_NAME_FUNCTION);
}

static void follow_totals(const kl_code *code) {
    const kl_tokens *tokens = code->tokens;
    for (size_t k = 0; k < tokens->count; k++) {
        if (!names_total(code, k))
            continue;
        kl_access access = kl_access_at(code, k, false);
        const kl_token *previous = kl_token_at(tokens, k - 1);
        bool may_be_declared =
            kl_token_is_identifier(previous) || kl_token_is_type_keyword(previous);
        if (access.assigned || may_change_unseen(code, access) || may_be_declared)
            return;
    }
    for (size_t k = 0; k < tokens->count; k++)
        code->meanings[k].is_total = names_total(code, k);
}

void kl_follow_locals(const kl_code *code) {
    const kl_tokens *tokens = code->tokens;
    if (code->certain && code->in == KL_IN(POST) && code->program->stages[KL_STAGE_POST].has_before)
        follow_totals(code);
    /* A jump or a lambda could get round the head of a loop whose counter is declared earlier. */
    bool runs_in_order = true;
    for (size_t k = 0; k < tokens->count; k++) {
        if (kl_referent_at(code, k) == KL_REFERS_TO_LOCAL)
            follow_mention(code, k);
        runs_in_order &= !kl_at_in(tokens, k, "goto case") && !kl_starts_lambda(tokens, k);
    }
    int64_t work_left = WORK_PER_TOKEN * (int64_t)tokens->count;
    for (size_t k = 0; k < tokens->count && work_left > 0; k++) {
        kl_counted_loop loop;
        if (!kl_read_counted_loop(code, k, &loop) || code->meanings[loop.counter].escapes ||
            (loop.counter < k && !runs_in_order))
            continue;
        follow_counter(code, k, &loop);
        work_left -= code->scopes.statement_ends[k] - (int64_t)k;
    }
}
