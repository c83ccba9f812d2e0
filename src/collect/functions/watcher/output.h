// Writes the records as the JSON that `record.rs` reads.

#ifndef PYSTATS_OUTPUT_H
#define PYSTATS_OUTPUT_H

#include "functions.h"

#include <inttypes.h>

static void write_text(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte < ' ' || *byte == '"' || *byte == '\\') {
            fprintf(out, "\\u%04x", *byte);
        } else {
            fputc(*byte, out);
        }
    }
    fputc('"', out);
}

static const char *comma_unless_first(size_t at) { return at ? "," : ""; }

static void write_counts(FILE *out, const Counts *counts) {
    fputs("\"counts\":[", out);
    for (size_t at = 0; at < counts->length; at++) {
        fprintf(out, "%s[%zu,%" PRIu64 "]", comma_unless_first(at), counts->items[at].counter, counts->items[at].value);
    }
    fputc(']', out);
}

static void write_site(FILE *out, const Site *site) {
    const char *instruction = OPCODE_NAMES[site->form];
    fprintf(out, "{\"offset\":%d,\"line\":%d,\"column\":%d,", site->offset, site->line < 0 ? 0 : site->line,
            site->column);
    fprintf(out, "\"family\":\"%s\",\"instruction\":\"%s\",\"executions\":%" PRIu64 "}", OPCODE_NAMES[site->family],
            instruction ? instruction : "", site->executions);
}

static void write_function(FILE *out, Function *function) {
    note_forms(function);
    fputs("\n{\"file\":", out);
    write_text(out, function->file);
    fputs(",\"name\":", out);
    write_text(out, function->name);
    fprintf(out, ",\"line\":%d,", function->line);
    write_counts(out, &function->without_callers.counts);
    fputs(",\"sites\":[", out);
    for (size_t at = 0; at < function->site_count; at++) {
        fputs(comma_unless_first(at), out);
        write_site(out, &function->sites[at]);
    }
    fputs("]}", out);
}

// Gives a number other than 0 to all that has counts, or leads to something that has.
static void mark_what_counted(void) {
    for (Function *function = functions; function; function = function->next) {
        function->number = function->without_callers.counts.length;
        for (size_t at = 0; at < function->site_count; at++) {
            function->number |= function->sites[at].executions > 0;
        }
    }
    for (size_t at = 0; at < stack_count; at++) {
        stacks[at]->number = stacks[at]->counts.length;
    }
    for (size_t at = stack_count; at-- > 0;) {
        stacks[at]->caller->number |= stacks[at]->number;
        stacks[at]->function->number |= stacks[at]->number;
    }
    outside.number = 0;
}

static void write_records(FILE *out) {
    mark_what_counted();
    fputs("{\"counters\":[", out);
    for (size_t at = 0; at < counter_count; at++) {
        fprintf(out, "%s\"%s\"", comma_unless_first(at), counter_names[at]);
    }
    fputs("],", out);
    write_counts(out, &outside.counts);

    fputs(",\"functions\":[", out);
    size_t written = 0;
    for (Function *function = functions; function; function = function->next) {
        if (function->number) {
            fputs(comma_unless_first(written), out);
            function->number = ++written;
            write_function(out, function);
        }
    }

    fputs("],\"stacks\":[", out);
    written = 0;
    for (size_t at = 0; at < stack_count; at++) {
        Stack *stack = stacks[at];
        if (stack->number) {
            fprintf(out, "%s\n{\"caller\":%zu,\"function\":%zu,", comma_unless_first(written), stack->caller->number,
                    stack->function->number);
            stack->number = ++written;
            write_counts(out, &stack->counts);
            fputc('}', out);
        }
    }
    fputs("]}\n", out);
}

// Writes a new file in `folder`. A file that is cut short is no JSON, so its reader notices.
static void write_file(const char *folder) {
    char path[PATH_MAX];
    PyOS_snprintf(path, sizeof(path), "%s/XXXXXX", folder);
    FILE *out = fdopen(mkstemp(path), "w");
    if (!out) {
        perror(path);
        return;
    }
    write_records(out);
    fclose(out);
}

#endif
