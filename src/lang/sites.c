#include "lang/sites.h"

#include "lang/locals.h"
#include "lang/neighbours.h"
#include "lang/pointers.h"

static bool is_checkable(const kl_mention *mention) {
    const kl_param *param = mention->param;
    return kl_access_is_subscripted(&mention->access) &&
           (param->role == KL_ROLE_INDEXED ||
            (param->role == KL_ROLE_POINTER && !param->moved && !param->captured));
}

static const kl_formula *zero_formula(kl_arena *arena) {
    kl_formula *formula = kl_arena_alloc(arena, sizeof *formula + sizeof(kl_term));
    if (formula)
        formula->terms[formula->count++] = (kl_term){KL_TERM_NUMBER, .dtype = KILN_INT32};
    return formula;
}

static void mark_divisors(kl_marks *marks, const kl_param *param, const kl_formula *formula) {
    for (int k = 0; formula && k < formula->count; k++) {
        const kl_term *term = &formula->terms[k];
        if (term->wraps)
            kl_mark(marks, param, KL_NEED_WRAPPING, KL_LAYER_DIVISOR, "kiln_period(",
                    kl_code_phrase(marks->code, term->divisor_first, term->divisor_end), ")");
    }
}

static void add_site(kl_marks *marks, const kl_mention *mention) {
    const kl_code *code = marks->code;
    kl_subscripts *known = &mention->param->subscripts;
    const kl_access *access = &mention->access;
    bool subscripted = kl_access_is_subscripted(access);
    size_t closer = code->tokens->items[subscripted ? access->opener : 0].partner;
    if (subscripted && !known->use_i)
        known->use_i = kl_depends_on_i(code, access->opener + 1, closer);

    const kl_formula *formulas[KILN_MAX_DIMS];
    int count = 0;
    bool too_many = ++known->site_count > KL_MAX_SITES;
    if (too_many && known->sites->in == UINT16_MAX)
        return;
    kl_arena *arena = &code->program->unit.arena;
    if (!subscripted)
        formulas[count++] = zero_formula(arena);
    for (size_t k = access->opener + 1; subscripted && k < closer && count < KILN_MAX_DIMS; k++) {
        size_t first = k;
        k = kl_code_find(code, first, ",");
        formulas[count++] = kl_formula_read(code, first, k);
    }
    count = too_many || mention->param->moved ? 0 : count;
    kl_site *site = kl_arena_alloc(arena, sizeof *site + (size_t)count * sizeof *formulas);
    if (!site) {
        known->site_count--;
        return;
    }
    bool updates = too_many || mention->retried || access->updated || access->addressed;
    *site = (kl_site){.next = known->sites,
                      .in = too_many ? UINT16_MAX : code->in,
                      .action = updates                         ? KL_UPDATES
                                : kl_mention_may_write(mention) ? KL_STORES
                                                                : KL_READS,
                      .by_axes = access->spelling == KL_SPELLED_AXES,
                      .count = count};
    memcpy((void *)site->subscripts, (const void *)formulas, (size_t)count * sizeof *formulas);
    known->sites = site;
    for (int k = 0; code->certain && k < count; k++)
        mark_divisors(marks, mention->param, formulas[k]);
}

/* Says whether the code steps from the address to other elements. */
static bool follow_address(const kl_mention *mention) {
    kl_subscripts *known = &mention->param->subscripts;
    kl_phrase address = mention->access.phrase;
    address.first--;
    kl_reach reach = kl_pointer_reach(address);
    known->address_as_number |= reach.as_number;
    if (mention->access.has_members)
        return false;
    *(mention->access.spelling == KL_SPELLED_AXES ? &known->steps_in_row : &known->steps) |=
        reach.steps;
    known->pointee_bytes = reach.bytes > known->pointee_bytes ? reach.bytes : known->pointee_bytes;
    return reach.steps;
}

static void mark_checks(kl_marks *marks, const kl_mention *mention, bool steps) {
    kl_param *param = mention->param;
    param->subscripts.checked_in |= marks->code->in;
    /* A plain pointer cannot check itself, so its subscripts go to an Indexed for the same array,
     * kiln_array_NAME. An address that the code steps from may be just past the end, as in C. */
    kl_mark(marks, param, KL_NEED_CHECKS, KL_LAYER_NAME,
            param->role == KL_ROLE_POINTER ? "kiln_array_" : NULL,
            kl_code_phrase(marks->code, mention->name, mention->name + 1),
            steps ? ".kiln_with_end()" : NULL);
}

/* The tokens of the condition of the loop at `index`, unless the loop is sure to end. */
static bool find_open_condition(const kl_code *code, size_t index, kl_phrase *condition) {
    const kl_tokens *tokens = code->tokens;
    kl_counted_loop counted;
    size_t keyword = kl_at_is(tokens, index, "do") ? code->scopes.statement_ends[index + 1] : index;
    if (!kl_at_in(tokens, keyword, "for while") || !kl_at_is(tokens, keyword + 1, "(") ||
        kl_read_counted_loop(code, index, &counted))
        return false;
    size_t first = keyword + 2;
    if (kl_at_is(tokens, keyword, "for"))
        first = kl_code_find(code, first, ";") + 1;
    *condition = kl_code_phrase(code, first, kl_code_find(code, first, ";"));
    for (size_t k = first; k < condition->end; k = kl_tokens_skip(tokens, k))
        if (code->scopes.scope_ends[k])
            return false;
    return condition->end <= tokens->items[keyword + 1].partner &&
           !(condition->end == first + 1 &&
             (kl_at_is(tokens, first, "0") || kl_at_is(tokens, first, "false")));
}

/* A checked read outside an array gives zero, so a loop such as `while (x[k] != v)` might never
 * end. This adds a test to its condition, which stops it after a bad subscript. */
static void mark_searches(kl_marks *marks, kl_mentions mentions) {
    const kl_code *code = marks->code;
    const kl_mention *next = mentions.first;
    size_t next_result = 0; /* a loop that returns a value has no other way out */
    for (size_t k = 0; k < code->tokens->count; k++) {
        kl_phrase condition;
        if (!find_open_condition(code, k, &condition))
            continue;
        while (next < mentions.end && (next->name < k || !is_checkable(next)))
            next++;
        while (next_result < code->tokens->count &&
               (next_result < k || !kl_at_is(code->tokens, next_result, "return") ||
                kl_at_is(code->tokens, next_result + 1, ";")))
            next_result++;
        size_t end = code->scopes.statement_ends[k];
        if (next == mentions.end || next->name >= end || next_result < end)
            continue;
        bool is_empty = condition.first == condition.end;
        const char *test =
            kl_arena_printf(&code->program->unit.arena, "%s%s.kiln_in_bounds()%s",
                            next->param->role == KL_ROLE_POINTER ? "kiln_array_" : "",
                            next->param->code_name, is_empty ? "" : " && (");
        kl_mark(marks, next->param, KL_NEED_CHECKS, KL_LAYER_STATEMENT, test, condition,
                is_empty ? NULL : ")");
    }
}

static kl_mentions list_mentions(const kl_code *code, kl_mention *room) {
    kl_mentions mentions = {room, room};
    for (size_t k = 0; k < code->tokens->count; k++) {
        kl_param *param = kl_param_at(code, k);
        if (!param || code->meanings[k].captured)
            continue;
        bool is_array = kl_param_is_array(param);
        kl_access access = kl_access_at(code, k, is_array);
        if (!is_array || kl_access_is_subscripted(&access) ||
            (access.spelling == KL_SPELLED_BARE && kl_access_through(code, k, &access)))
            *mentions.end++ = (kl_mention){param, k, access, false};
    }
    return mentions;
}

kiln_status kl_sites_read(kl_marks *marks) {
    const kl_code *code = marks->code;
    size_t most = 1;
    for (size_t k = 0; k < code->tokens->count; k++)
        most += kl_param_at(code, k) != NULL;
    kl_mention *room = malloc(most * sizeof *room);
    if (!room)
        return kl_out_of_memory();
    kl_mentions mentions = list_mentions(code, room);
    kl_follow_locals(code);
    kl_note_steps(code->names, code->tokens, 0, code->tokens->count);
    kl_neighbours_read(marks);
    kl_mark_hazards(marks, mentions);
    mark_searches(marks, mentions);
    for (const kl_mention *mention = mentions.first; mention < mentions.end; mention++) {
        bool steps = mention->access.addressed && follow_address(mention);
        if (is_checkable(mention))
            mark_checks(marks, mention, steps);
        if (!kl_param_is_shaped(mention->param))
            add_site(marks, mention);
    }
    free(room);
    return kl_marks_place(marks);
}
