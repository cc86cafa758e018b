/* Marks the edits that make an update atomic, for the calls in which elements may meet.
 *
 * X += v needs only its X wrapped. X = f(X) becomes a compare-and-swap: it stores only if X still
 * has the value that it read, and otherwise runs again. If running again would repeat a side
 * effect, it runs once, and the kernel reports a fault when the swap fails.
 * templates/kernels/atomic_updates.cuh has the other half. */
#include "lang/declarations.h"
#include "lang/sites.h"

#include <stdio.h>

/* Assignments that nest are each read to their end, so the tokens read in all have a bound. */
enum { MOST_TOKENS_READ = 1 << 22 };

/* The tokens from `first` up to `end` that store to an element and may read it too. */
typedef struct update {
    kl_mention *store;
    size_t first, end;
    bool is_statement; /* and not a part of a larger expression */
} update;

/* Whether it reads what `store` writes, or a member of that. `place` gets the words that they
 * share. */
static bool reads_place(const kl_mention *read, const kl_mention *store, kl_phrase *place) {
    const kl_phrase *stored = &store->access.phrase;
    size_t count = stored->end - stored->first;
    *place = read->access.phrase;
    bool same = read->param == store->param && place->end - place->first >= count &&
                !read->access.assigned && !read->access.addressed;
    for (size_t k = 0; same && k < count; k++) {
        const kl_token *x = &stored->tokens->items[stored->first + k],
                       *y = &stored->tokens->items[place->first + k];
        same = x->length == y->length && !memcmp(x->text, y->text, x->length);
    }
    place->end = place->first + count;
    return same;
}

static bool writes_at(const kl_code *code, size_t index) {
    return kl_at_in(code->tokens, index, "= ++ -- " KL_UPDATE_SIGNS) ||
           kl_has_effect_at(code->names, &code->tokens->items[index]);
}

/* Whether the local is a lambda that captures nothing, or whose text writes nothing. */
static bool is_harmless_lambda(const kl_code *code, size_t declaration) {
    size_t captures = declaration + 2, end = kl_code_find(code, captures, ";");
    if (!kl_at_is(code->tokens, declaration + 1, "=") || !kl_at_is(code->tokens, captures, "["))
        return false;
    bool is_closed = kl_at_is(code->tokens, captures + 1, "]");
    for (size_t k = kl_tokens_skip(code->tokens, captures); k < end && !is_closed; k++)
        if (writes_at(code, k))
            return false;
    return true;
}

static bool may_change_local(const kl_code *code, size_t index) {
    if (kl_at_is(code->tokens, index + 1, "("))
        return !is_harmless_lambda(code, code->meanings[index].which);
    kl_access access = kl_access_at(code, index, false);
    const kl_token *called = NULL;
    kl_argument_place place;
    if (kl_phrase_is_argument(&access.phrase, &place))
        called = kl_token_at(code->tokens, place.callee);
    if (called && kl_referent_at(code, place.callee) == KL_REFERS_TO_LOCAL)
        return false; /* the lambda itself is judged */
    return kl_access_escapes(&access) ||
           (called && kl_names_have(code->names, called, KL_NAME_TAKES_POINTER));
}

/* Whether the tokens show no side effect but the store itself. */
static bool can_repeat(const kl_code *code, const update *found) {
    for (size_t k = found->first; k < found->end; k++) {
        const kl_param *param = kl_param_at(code, k);
        if (k != found->store->access.phrase.end && writes_at(code, k))
            return false;
        if (kl_referent_at(code, k) == KL_REFERS_TO_LOCAL && may_change_local(code, k))
            return false;
        if (param && param->output && kl_access_at(code, k, true).addressed)
            return false;
    }
    return true;
}

/* The `if` that has the statement from `first` to `end` as its whole body, or else `first`. */
static size_t guard_of(const kl_code *code, size_t first, size_t end) {
    const kl_tokens *tokens = code->tokens;
    bool braced = kl_at_is(tokens, first - 1, "{") && tokens->items[first - 1].partner == end + 1;
    size_t closer = first - 1 - braced;
    if (!kl_at_is(tokens, closer, ")") || kl_at_is(tokens, end + 1 + braced, "else"))
        return first;
    size_t keyword = (size_t)tokens->items[closer].partner - 1;
    return kl_at_is(tokens, keyword, "if") ? keyword : first;
}

/* A `:` ends the assignment unless it belongs to a `?` within it. */
static size_t end_of_assignment(const kl_code *code, size_t sign) {
    size_t end = sign;
    for (int open = 0;; end++) {
        end = kl_code_find(code, end, "; , ? :");
        open += kl_at_is(code->tokens, end, "?") - kl_at_is(code->tokens, end, ":");
        if (open < 0 || !kl_at_in(code->tokens, end, "? :"))
            return end;
    }
}

/* A statement's `if` belongs to it, as in `if (v > m[k]) m[k] = v`. */
static update find_update(const kl_code *code, kl_mention *store) {
    kl_phrase target = store->access.phrase;
    update found = {store, target.first, end_of_assignment(code, target.end), false};
    found.is_statement =
        code->in & KL_STATEMENT_PARTS && kl_may_start_statement(code->tokens, target.first) &&
        (found.end == code->tokens->count || kl_at_is(code->tokens, found.end, ";"));
    if (found.is_statement)
        found.first = guard_of(code, target.first, found.end);
    return found;
}

/* `name` is the variable that holds the state of the swap. */
static void mark_loop(kl_marks *marks, const update *found, const char *name) {
    kl_arena *arena = &marks->code->program->unit.arena;
    kl_param *param = found->store->param;
    const char *method = found->is_statement ? "kiln_is_due(" : "kiln_repeat(";
    if (!can_repeat(marks->code, found)) {
        param->subscripts.updated_once_in |= marks->code->in;
        method = kl_arena_printf(arena,
                                 found->is_statement ? "kiln_is_first(kiln_sink, \"%s\""
                                                     : "kiln_once(kiln_sink, \"%s\", ",
                                 param->name);
    }
    if (!method)
        return; /* the arena remembers the failure */
    const char *opening =
        found->is_statement
            ? kl_arena_printf(arena, "for (kiln_attempts %s; %s.%s);) ", name, name, method)
            : kl_arena_printf(arena, "kiln_attempts().%s[&](kiln_attempts &%s) { return ", method,
                              name);
    kl_mark(marks, param, KL_NEED_ATOMICS, KL_LAYER_STATEMENT, opening,
            kl_code_phrase(marks->code, found->first, found->end),
            found->is_statement ? NULL : "; })");
}

static void mark_swap(kl_marks *marks, kl_mentions mentions, const update *found) {
    kl_arena *arena = &marks->code->program->unit.arena;
    kl_mention *store = found->store, *read = store;
    kl_phrase place;
    char name[40];
    snprintf(name, sizeof name, "kiln_attempt_%td", store - mentions.first);
    while (read > mentions.first && read[-1].name > found->first)
        read--;
    for (; read < mentions.end && read->name < found->end; read++)
        if (reads_place(read, store, &place)) {
            read->retried = store->retried = true;
            kl_mark(marks, store->param, KL_NEED_ATOMICS, KL_LAYER_ATOMIC,
                    kl_arena_printf(arena, "%s.kiln_read(", name), place, ")");
        }
    if (!store->retried)
        return;
    kl_mark(marks, store->param, KL_NEED_ATOMICS, KL_LAYER_ATOMIC,
            kl_arena_printf(arena, "%s.kiln_write(", name), store->access.phrase, ")");
    mark_loop(marks, found, name);
}

void kl_mark_updates(kl_marks *marks, kl_mentions mentions) {
    size_t tokens_read = 0;
    for (kl_mention *mention = mentions.first; mention < mentions.end; mention++) {
        kl_param *param = mention->param;
        if (kl_param_is_shaped(param) || !param->output)
            continue;
        if (mention->access.updated) {
            kl_mark(marks, param, KL_NEED_ATOMICS, KL_LAYER_ATOMIC, "kiln_atomically(",
                    mention->access.phrase, ")");
        } else if (kl_access_is_store(&mention->access) && tokens_read < MOST_TOKENS_READ) {
            update found = find_update(marks->code, mention);
            tokens_read += found.end - found.first;
            mark_swap(marks, mentions, &found);
        }
        if (mention->access.updated || mention->retried)
            param->subscripts.updated_in |= marks->code->in;
    }
}
