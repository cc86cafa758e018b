/* Which parts and stages each kind of kernel has, and the order in which they are read. */
#include "lang/signature.h"
#include "lang/usage.h"

enum {
    FOLD_REQUIRED = KL_IN(TYPE) | KL_IN(MAP) | KL_IN(COMBINE) | KL_IN(NEUTRAL),
    WITH_RESULTS = KL_IN(SIGNATURE) | KL_IN(OUTPUTS) | KL_IN(POST)
};

enum {
    ELEMENT_PARTS = KL_IN(MAP) | KL_IN(EACH),
    WORKER_PARTS = KL_IN(LOOP_PREP) | KL_IN(OPERATION) | KL_IN(AFTER_LOOP),
    OPERATOR_PARTS = KL_IN(COMBINE) | KL_IN(NEUTRAL)
};

typedef struct pattern {
    const char *name;
    const char *phrase;
    kl_parts required, optional;
    uint64_t flags;
    kl_stage_spec stages[KL_STAGE_COUNT];
} pattern;

static const pattern patterns[] = {
    [KL_ELEMENTWISE] = {"elementwise", "an elementwise kernel", KL_IN(SIGNATURE) | KL_IN(OPERATION),
                        KL_AROUND_ELEMENTS,
                        .stages = {{"map", WORKER_PARTS, WORKER_PARTS,
                                    .domain = KL_OVER_ELEMENTS}}},
    [KL_REDUCTION] = {"reduction", "a reduction", FOLD_REQUIRED,
                      WITH_RESULTS | KL_IN(WHERE) | KL_IN(KEY) | KL_IN(EACH),
                      .stages = {{"map", KL_IN(WHERE) | KL_IN(KEY) | ELEMENT_PARTS, ELEMENT_PARTS,
                                  KL_OVER_ELEMENTS, .has_j = true},
                                 {"post", KL_IN(POST), KL_IN(POST), .domain = KL_OVER_RESULTS},
                                 {"combine", OPERATOR_PARTS, .domain = KL_OVER_PAIRS}}},
    [KL_SCAN] =
        {"scan", "a scan", FOLD_REQUIRED, WITH_RESULTS | KL_IN(SEGMENT), KILN_SCAN_EXCLUSIVE,
         .stages = {{"map", KL_IN(MAP) | KL_IN(SEGMENT), .domain = KL_OVER_ELEMENTS, .has_j = true},
                    {"post", KL_IN(POST), KL_IN(POST), KL_OVER_ELEMENTS, .has_j = true,
                     .has_before = true},
                    {"combine", OPERATOR_PARTS, .domain = KL_OVER_PAIRS, .in_order = true}}},
    [KL_SELECT] = {"select", "a select", KL_IN(WHERE), WITH_RESULTS,
                   .stages = {{"map", KL_IN(WHERE), .domain = KL_OVER_ELEMENTS},
                              {"post", KL_IN(POST), KL_IN(POST), KL_OVER_ELEMENTS,
                               .has_rank = true}}},
    [KL_SORT] = {"sort", "a sort", KL_IN(TYPE) | KL_IN(KEY), WITH_RESULTS, KILN_SORT_DESCENDING,
                 .stages = {{"map", KL_IN(KEY), .domain = KL_OVER_ELEMENTS, .has_j = true},
                            {"post", KL_IN(POST), KL_IN(POST), KL_OVER_ELEMENTS, .has_j = true,
                             .has_rank = true}}},
};

typedef struct parser {
    kl_program *program;
    const pattern *pattern;
    kl_reader reader;
    kl_passage passages[KL_PART_COUNT];
    bool exclusive;
} parser;

static const char *unless_blank(const char *text) {
    if (!text)
        return NULL;
    const char *start = kl_skip_byte_order_mark(text);
    return start[strspn(start, " \t\r\n\f\v")] ? text : NULL;
}

static void name_parts(kl_part *parts, const kl_program_text *text,
                       const kiln_kernel_options *options) {
    const char *const given[KL_PART_COUNT][2] = {
        [KL_PART_SIGNATURE] = {"signature", text->signature},
        [KL_PART_OUTPUTS] = {"outputs", options->outputs},
        [KL_PART_TYPE] = {"type", text->type},
        [KL_PART_LOOP_PREP] = {"loop_prep", options->loop_prep},
        [KL_PART_OPERATION] = {"operation", text->operation},
        [KL_PART_AFTER_LOOP] = {"after_loop", options->after_loop},
        [KL_PART_WHERE] = {"where", text->pattern == KL_SELECT ? text->where : options->where},
        [KL_PART_KEY] = {"key", text->pattern == KL_SORT ? text->key : options->key},
        [KL_PART_MAP] = {"map", text->map},
        [KL_PART_SEGMENT] = {"segment", options->segment},
        [KL_PART_COMBINE] = {text->pattern == KL_SCAN ? "scan" : "reduce", text->combine},
        [KL_PART_NEUTRAL] = {"neutral", text->neutral},
        [KL_PART_POST] = {"post", options->post},
        [KL_PART_EACH] = {"each", options->each},
    };
    for (int id = 0; id < KL_PART_COUNT; id++)
        parts[id] = (kl_part){.label = given[id][0], .text = unless_blank(given[id][1])};
}

static kiln_status check_options(const kl_program *program, const pattern *kind,
                                 const kiln_kernel_options *options) {
    const char *phrase = kind->phrase;
    kl_parts allowed = kind->required | kind->optional;
    for (int id = 0; id < KL_PART_COUNT; id++)
        if (program->parts[id].text && !(allowed >> id & 1))
            return kl_refuse("%s takes no `%s`", phrase, program->parts[id].label);
    if (unless_blank(options->constants))
        return kl_refuse("%s takes no `constants`, which are for raw kernels", phrase);
    if (options->flags & ~(uint64_t)(KILN_SCAN_EXCLUSIVE | KILN_SORT_DESCENDING))
        return kl_refuse("kiln_kernel_options.flags has a flag that kiln %s does not know, or one "
                         "that is for calls",
                         KILN_VERSION);
    if (options->flags & ~kind->flags & KILN_SCAN_EXCLUSIVE)
        return kl_refuse("%s cannot be exclusive: KILN_SCAN_EXCLUSIVE is for scans", phrase);
    if (options->flags & ~kind->flags)
        return kl_refuse("%s cannot be descending: KILN_SORT_DESCENDING is for sorts", phrase);
    if (kind->required & KL_IN(WHERE) && unless_blank(options->where))
        return kl_refuse("%s takes its `where` as an argument, and not among the options", phrase);
    if (kind->required & KL_IN(KEY) && unless_blank(options->key))
        return kl_refuse("%s takes its `key` as an argument, and not among the options", phrase);
    if (kl_program_has_bins(program) && program->parts[KL_PART_EACH].text)
        return kl_refuse("a reduction with a `key` takes no `each`; look up the bins' results in "
                         "an elementwise kernel");
    return KILN_OK;
}

static kiln_status trim_expression(kl_passage *passage) {
    kl_tokens *tokens = &passage->tokens;
    while (kl_at_is(tokens, tokens->count - 1, ";")) {
        char *semicolon = &passage->code[tokens->items[--tokens->count].offset];
        if (*semicolon == ';') /* and not in a header */
            *semicolon = ' ';
    }
    KL_TRY(kl_tokens_pair(tokens, passage->part, KL_LENIENT));
    for (size_t k = 0; k < tokens->count && !passage->conditional; k = kl_tokens_skip(tokens, k))
        if (kl_at_in(tokens, k, "; return"))
            return kl_token_error(passage->part, &tokens->items[k],
                                  "`%s` is one expression; put statements in a function in the "
                                  "preamble",
                                  passage->part->label);
    return KILN_OK;
}

static kiln_status read_part(parser *p, int id) {
    kl_part *part = &p->program->parts[id];
    kl_passage *passage = &p->passages[id];
    if (part->text)
        KL_TRY(kl_reader_add(&p->reader, part, passage));
    if (part->text && (KL_EXPRESSION_PARTS >> id & 1))
        KL_TRY(trim_expression(passage));
    /* Statements may be all directives and comments; anything else needs a token. */
    if (!passage->tokens.count && !(KL_STATEMENT_PARTS >> id & 1))
        part->text = part->code = NULL;
    kl_parts required = p->pattern->required & ~(p->program->rounds.count ? KL_IN(TYPE) : 0);
    if (!part->text && required >> id & 1)
        return kl_refuse("%s needs its `%s`, which is missing or blank", p->pattern->phrase,
                         part->label);
    return KILN_OK;
}

static bool is_taken(const parser *p, const char *name) {
    kl_token token = kl_name_token(name);
    return kl_param_find(p->program, &token) >= 0 || kl_names_define(&p->reader.names, &token);
}

static kiln_status add_post(parser *p, const char *text) {
    kl_part *post = &p->program->parts[KL_PART_POST];
    post->text = text;
    if (!post->text)
        return kl_out_of_memory();
    p->reader.text_bytes = 0; /* the limit is on the user's texts */
    return kl_reader_add(&p->reader, post, &p->passages[KL_PART_POST]);
}

static kiln_status add_default_post(parser *p, const char *output) {
    if (p->exclusive && is_taken(p, "before"))
        return kl_refuse("an exclusive scan stores `before`, which an argument or the preamble "
                         "hides; rename that");
    const char *value = p->exclusive ? "before" : kl_program_has_type(p->program) ? "a" : "i";
    p->program->has_default_post = true;
    return add_post(p, kl_arena_printf(&p->reader.names.arena, "%s%s = %s", output,
                                       kl_program_ranks(p->program) ? "" : "[i]", value));
}

/* The parts after the fold that mention each of the outputs, and `out` in their place. */
typedef struct mentions {
    const kl_program *program;
    kl_parts reading;
    kl_parts of_param[KILN_MAX_ARGS], of_out;
} mentions;

static kiln_status note_mentions(void *context, const kl_tokens *tokens, bool certain) {
    mentions *seen = context;
    (void)certain;
    for (size_t k = 0; k < tokens->count; k++) {
        if (tokens->items[k].kind != KL_TOKEN_NAME || kl_at_in(tokens, k - 1, ". -> ::"))
            continue;
        int place = kl_param_find(seen->program, &tokens->items[k]);
        if (place >= 0)
            seen->of_param[place] |= seen->reading;
        else if (kl_at_is(tokens, k, "out"))
            seen->of_out |= seen->reading;
    }
    return KILN_OK;
}

static kiln_status find_mentions(parser *p, mentions *seen) {
    for (int id = KL_PART_POST; id <= KL_PART_EACH; id++) {
        seen->reading = (kl_parts)(1U << id);
        if (p->program->parts[id].text)
            KL_TRY(kl_reader_expand(&p->reader, &p->passages[id], note_mentions, seen));
    }
    return KILN_OK;
}

static const kl_type index_type = {KILN_INT64, .spelling = "int64_t"};

static kiln_status add_output(kl_program *program, kl_param param) {
    if (program->param_count == KILN_MAX_ARGS)
        return kl_fail(KILN_ERROR_SYNTAX,
                       "signature: a kernel may have at most %d arguments, and the result is one",
                       KILN_MAX_ARGS);
    param.output = param.from_outputs = true;
    program->params[program->param_count++] = param;
    return KILN_OK;
}

static kiln_status add_default_output(parser *p, kl_parts mentioned_in) {
    kl_program *program = p->program;
    const char *code_name = "out";
    if (program->parts[KL_PART_POST].text) {
        if (!mentioned_in)
            return KILN_OK;
    } else {
        code_name = is_taken(p, "out") ? "kiln_out" : "out";
        KL_TRY(add_default_post(p, code_name));
    }
    bool ranked = kl_program_ranks(program);
    return add_output(program,
                      (kl_param){"out", code_name,
                                 kl_program_has_type(program) ? program->accumulator : index_type,
                                 ranked ? KL_ROLE_REFERENCE : KL_ROLE_ELEMENT, .ranked = ranked,
                                 .of_results = mentioned_in != KL_IN(EACH)});
}

static kiln_status read_results(parser *p) {
    kl_program *program = p->program;
    bool has_outputs = program->parts[KL_PART_OUTPUTS].text;
    bool has_post = program->parts[KL_PART_POST].text;
    bool has_each = program->parts[KL_PART_EACH].text;
    if (has_outputs && !has_post && !has_each)
        return kl_refuse("`outputs` needs a `post` that stores in them");
    if (p->exclusive && has_post)
        return kl_refuse("an exclusive scan takes no `post`; drop the flag, and store `before` "
                         "in `post`");
    if (has_outputs)
        KL_TRY(kl_signature_parse(program, &p->reader, &p->passages[KL_PART_OUTPUTS]));
    if (program->parts[KL_PART_TYPE].text)
        KL_TRY(kl_accumulator_parse(program, &p->reader, &p->passages[KL_PART_TYPE]));
    if (has_each && !has_post)
        KL_TRY(add_post(p, ";"));
    mentions seen = {.program = program};
    if (has_each || !has_outputs)
        KL_TRY(find_mentions(p, &seen));
    for (int k = 0; k < program->param_count; k++)
        program->params[k].of_results &= seen.of_param[k] != KL_IN(EACH);
    return has_outputs ? KILN_OK : add_default_output(p, seen.of_out);
}

/* A macro may hide kiln's other names, but these are parameters of every function that has them. */
static kiln_status check_macros(const parser *p) {
    static const char *const fixed[] = {"i", "a", "b"};
    size_t count =
        1 + (size_t)kl_program_has_type(p->program) + kl_program_has_accumulator(p->program);
    for (size_t k = 0; k < count; k++) {
        kl_token name = kl_name_token(fixed[k]);
        if (kl_macro_replaces(&p->reader.names, &name))
            return kl_fail(KILN_ERROR_SYNTAX, "the macro `%s` would replace %s; rename it",
                           fixed[k],
                           !k           ? "the element's index"
                           : count == 2 ? "the key"
                                        : "an operand of `reduce` or `scan`");
    }
    return KILN_OK;
}

static void note_sums(const parser *p) {
    const kl_tokens *combine = &p->passages[KL_PART_COMBINE].tokens;
    const kl_tokens *map = &p->passages[KL_PART_MAP].tokens;
    p->program->adds = combine->count == 3 && kl_at_is(combine, 1, "+") &&
                       ((kl_at_is(combine, 0, "a") && kl_at_is(combine, 2, "b")) ||
                        (kl_at_is(combine, 0, "b") && kl_at_is(combine, 2, "a")));
    p->program->counts = p->program->adds && map->count == 1 && kl_at_is(map, 0, "1");
}

static kiln_status read_program(parser *p, const kiln_kernel_options *options) {
    kl_program *program = p->program;
    KL_TRY(kl_reader_open(&p->reader, &program->unit, p->pattern->name, "preamble",
                          unless_blank(options->preamble), options));
    KL_TRY(check_macros(p));
    for (int id = 0; id < KL_PART_COUNT; id++)
        KL_TRY(read_part(p, id));
    note_sums(p);
    if (kl_program_has_bins(program))
        program->phrase = "a keyed reduction";
    if (program->parts[KL_PART_SIGNATURE].text)
        KL_TRY(kl_signature_parse(program, &p->reader, &p->passages[KL_PART_SIGNATURE]));
    if (kl_program_has_post(program))
        KL_TRY(read_results(p));
    for (int id = KL_PART_SIGNATURE; id <= KL_PART_TYPE; id++)
        KL_TRY(kl_generics_check(program, &p->reader, &p->passages[id]));
    KL_TRY(kl_usage_scan(program, &p->reader, p->passages));
    if (!kl_program_selects(program))
        return KILN_OK;
    program->may_have_effect = true;
    return add_output(program,
                      (kl_param){"count", "kiln_count", index_type, KL_ROLE_REFERENCE,
                                 .is_count = true, .of_results = true, .always_stored = true,
                                 .used_in = KL_IN(POST), .written_in = KL_IN(POST)});
}

kiln_status kl_program_parse(const kl_program_text *text, const kiln_kernel_options *options,
                             kl_program *program) {
    memset(program, 0, sizeof *program);
    const pattern *kind = &patterns[text->pattern];
    program->phrase = kind->phrase;
    program->rounds = text->rounds;
    program->descending = options->flags & KILN_SORT_DESCENDING;
    program->is_generated = text->is_generated;
    for (; program->stage_count < KL_STAGE_COUNT && kind->stages[program->stage_count].name;
         program->stage_count++)
        program->stages[program->stage_count] = kind->stages[program->stage_count];
    name_parts(program->parts, text, options);
    KL_TRY(check_options(program, kind, options));
    parser p = {
        .program = program, .pattern = kind, .exclusive = options->flags & KILN_SCAN_EXCLUSIVE};
    kiln_status status = kl_reader_close(&p.reader, read_program(&p, options));
    for (int id = 0; id < KL_PART_COUNT; id++)
        kl_tokens_free(&p.passages[id].tokens);
    if (status != KILN_OK)
        kl_program_free(program);
    return status;
}

void kl_program_free(kl_program *program) {
    kl_unit_free(&program->unit);
    memset(program, 0, sizeof *program);
}
