#include "parsed.h"

#include "base/text.h"

kl_program program;

kiln_status parse(const strings *given) {
    kl_program_free(&program);
    return kl_program_parse(&given->text, &given->options, &program);
}

const char *roles(const strings *given) {
    static const char *const names[] = {"element", "indexed", "pointer", "value", "reference"};
    static kl_text line;
    if (parse(given) != KILN_OK)
        return kiln_error();
    line.length = 0;
    for (int k = 0; k < program.param_count; k++) {
        const kl_param *param = &program.params[k];
        kl_text_printf(&line, "%s%s:%s%s%s%s%s", k ? " " : "", param->name, names[param->role],
                       param->output ? "!" : "", param->addressed ? "&" : "",
                       param->needs_axes ? "#" : "", param->used_in ? "" : "-");
    }
    return line.data;
}

const char *repeated(const char *head, const char *middle, size_t count, const char *tail) {
    static kl_text text;
    text.length = 0;
    kl_text_add(&text, head);
    while (count--)
        kl_text_add(&text, middle);
    kl_text_add(&text, tail);
    assert_false(text.failed);
    return text.data;
}
